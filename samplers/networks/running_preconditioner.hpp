#pragma once

#include <lapsrl/samplers/preconditioner.hpp>

namespace lapsrl::detail {

/// S^2 = width / root-mean-square gradient, for each parameter. The prior's own gradient, about
/// 1 / width, is a floor.
class RunningPreconditioner {
 public:
  /// The mean is over about so many steps of `memory`. A `uniform` one is the least of all entries.
  RunningPreconditioner(Vector widths, double memory, bool uniform);

  /// Requires an update().
  const Preconditioner& current() const { return current_; }
  void update(const Vector& gradient);
  void restart() { count_ = 0; }

  void persist(Archive& archive);

 private:
  Vector widths_;
  double memory_;
  bool uniform_;
  Vector squares_;
  Index count_ = 0;
  Preconditioner current_;
};

}  // namespace lapsrl::detail
