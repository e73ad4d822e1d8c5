#pragma once

#include <string_view>
#include <utility>

#include <lapsrl/agents/lapsrl.hpp>

namespace lapsrl {

/// Langevin Monte Carlo least-squares value iteration (Ishfaq et al., 2024). It is LaPSRL on a
/// posterior over values, which a config so gets however short the observations are.
class LmcLsvi final : public LaPsrl {
 public:
  static constexpr std::string_view usual_model = "mlp_values";

  /// Throws OptionError for any other model.
  LmcLsvi(Owned<Model> values, Owned<Planner> greedy, Owned<Sampler> langevin,
          const Options& options = {})
      : LaPsrl(std::move(values), std::move(greedy), std::move(langevin), options) {
    if (model().name() != usual_model)
      throw OptionError("model", "must be mlp_values for lmc_lsvi. The agent lapsrl takes any");
  }
};

}  // namespace lapsrl
