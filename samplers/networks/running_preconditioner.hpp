#pragma once

#include <lapsrl/core/math.hpp>
#include <lapsrl/samplers/preconditioner.hpp>

namespace lapsrl::detail {

/// S^2 = width / root-mean-square gradient, for each parameter. The prior's own gradient, about
/// 1 / width, is a floor.
class RunningPreconditioner {
 public:
  /// The mean is over about so many steps of `memory`. A `uniform` one is the least of all entries.
  /// S^2 times the mean square gradient, which is what heats a chain, is held to `most_noise`.
  RunningPreconditioner(Vector widths, double memory, bool uniform, double most_noise = infinity);

  /// Requires an update().
  const Preconditioner& current() const { return current_; }
  void update(const Vector& gradient);
  void restart() { count_ = 0; }

  void persist(Archive& archive);

 private:
  Vector widths_;
  double memory_;
  bool uniform_;
  double most_noise_;
  Vector squares_;
  Index count_ = 0;
  Preconditioner current_;
};

}  // namespace lapsrl::detail
