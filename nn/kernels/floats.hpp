#pragma once

#include <string_view>

#include <lapsrl/core/archive.hpp>

namespace lapsrl::detail {

/// The start of `buffer`, which is replaced by zeros if it is shorter than `size`.
inline float* with_room(Eigen::VectorXf& buffer, Index size) {
  if (buffer.size() < size) buffer.setZero(size);
  return buffer.data();
}

/// Saves or loads as many as there are. A file holds doubles, which give floats back exactly.
inline void persist_floats(Archive& archive, std::string_view name, Eigen::VectorXf& values) {
  Vector wide = values.cast<double>();
  archive(name, wide, values.size());
  archive.require((wide.array().abs() <= Eigen::NumTraits<float>::highest()).all(),
                  "a number is too large for single precision");
  if (archive.loading()) values = wide.cast<float>();
}

}  // namespace lapsrl::detail
