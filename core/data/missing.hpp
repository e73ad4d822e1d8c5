#pragma once

#include <set>
#include <string>

#include <lapsrl/core/dataset.hpp>

namespace lapsrl::detail {

/// Drops each row of `table` that has a missing value, with a warning, or throws InputError for the
/// first such value in reading order. The `needed` columns are those that cannot be ignored.
void settle_missing(Table& table, Missing missing, const std::set<std::string>& needed);

}  // namespace lapsrl::detail
