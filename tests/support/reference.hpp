#pragma once

#include <string>

#include <lapsrl/core/dataset.hpp>

#include "tests/support/files.hpp"

namespace lapsrl::testing {

/// All columns of a file in tests/data whose last is named `last`.
inline Matrix reference(const std::string& name, const std::string& last) {
  const Dataset data = read_dataset({.path = source_path("tests/data/" + name), .target = last});
  Matrix all(data.rows(), data.features().cols() + 1);
  all << data.features(), data.numeric_target();
  return all;
}

}  // namespace lapsrl::testing
