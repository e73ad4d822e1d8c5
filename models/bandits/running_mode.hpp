#pragma once

#include <cstdint>

#include <lapsrl/samplers/potential.hpp>

namespace lapsrl {
class Archive;
}

namespace lapsrl::detail {

/// The mode of one potential whose data changes by an observation at a time. A search reads all the
/// data, so there is a new one only when a sixty-fourth of it has changed, or on a network a
/// sixteenth. That keeps the mean cost of an observation constant.
class RunningMode {
 public:
  /// In unconstrained coordinates. It lasts until the next call.
  const Vector& of(const Potential& potential);

  void persist(Archive& archive);

 private:
  Vector mode_;
  std::uint64_t revision_ = 0;
  Index changes_ = 0;  ///< Of the potential, since the last search.
  Index searched_size_ = 0;
};

}  // namespace lapsrl::detail
