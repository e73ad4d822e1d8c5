#pragma once

// Environments, agents and models that are written in Python. Each calls an adapter of the package,
// which deals in flat arrays of doubles.

#include <lapsrl/models/potentials/data_potential.hpp>

#include "host.hpp"

namespace lapsrl::python {

/// The kind, the type's name and the adapter of each Python object in a config. The kind "value" is
/// an argument of gymnasium.make() that YAML cannot hold.
using Extras = std::vector<std::tuple<std::string, std::string, nb::object>>;

/// Of the type that stands for a Python object.
struct ObjectOptions {
  std::optional<std::string> fingerprint{};

  void fields(auto& field) {
    field("fingerprint", fingerprint,
          "Of the Python code and values, by which a results folder knows them. It is filled in.");
  }
};

/// The built-in components, the environment `gymnasium`, and these. Requires the GIL.
Registry registry_with(const Extras& extras, const std::shared_ptr<Host>& host);

/// Of a Task. Requires the GIL.
EnvSpec spec_of_task(nb::handle task, const std::shared_ptr<Host>& host);

/// The posterior of a Likelihood, which is given a batch in one call.
class BatchPotential final : public DataPotential<Held, ContextReward> {
 public:
  /// Requires the GIL.
  BatchPotential(nb::handle likelihood, const std::shared_ptr<Host>& host);

  double likelihood_energy(const Vector& x, const Batch& batch, Vector& gradient) const override;
  double value(const Eigen::Ref<const Vector>& parameters, const Observation& context) const;
};

}  // namespace lapsrl::python
