#pragma once

// The posteriors of a Likelihood, which is given a whole batch in one call.

#include <lapsrl/models/potentials/data_potential.hpp>

#include "host.hpp"

namespace lapsrl::python {

/// The priors of a Likelihood or a Simulator. Requires the GIL.
std::vector<Distribution> priors_of(nb::handle model);

/// On contexts and rewards.
class BatchPotential : public DataPotential<Held, ContextReward> {
 public:
  /// Requires the GIL.
  BatchPotential(nb::handle likelihood, const std::shared_ptr<Host>& host);

  double likelihood_energy(const Vector& x, const Batch& batch, Vector& gradient) const final;
  double value(const Eigen::Ref<const Vector>& parameters, const Observation& context) const;

 private:
  /// Requires the GIL.
  virtual nb::object call(nb::handle function, nb::handle parameters, const Batch& batch) const;

  std::optional<Held> value_;
  // All the data, row after row, as it was at a revision. The GIL guards them.
  mutable std::uint64_t revision_ = 0;
  mutable std::vector<double> contexts_;
  mutable std::vector<double> rewards_;
};

/// On data that Python keeps. The function is given the numbers of a batch's rows, or None for all.
class RowsPotential final : public BatchPotential {
 public:
  /// Requires the GIL.
  RowsPotential(nb::handle likelihood, Index rows, const std::shared_ptr<Host>& host);

 private:
  nb::object call(nb::handle function, nb::handle parameters, const Batch& batch) const override;
};

}  // namespace lapsrl::python
