#pragma once

// Columns of text, by the same rules for a file and a data frame.

#include <span>
#include <string_view>

#include <lapsrl/core/data/table.hpp>

namespace lapsrl::detail {

/// Sorts the categories of one of the table's columns and merges equal ones, so that the order of
/// the rows does not matter. Adds a warning if two look alike.
void sort_categories(Table& table, Column& column);

/// Whether `cell` is an integer that `value`, the nearest double, does not hold exactly.
bool is_rounded_integer(std::string_view cell, double value);

/// Whether a column with such integers holds ids, which are kept exact as text. Ids recur, or come
/// to when they are rounded; times in nanoseconds do neither. `values` may have NaNs.
bool are_long_ids(std::span<const double> values);

}  // namespace lapsrl::detail
