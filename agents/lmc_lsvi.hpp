#pragma once

#include <string_view>

#include <lapsrl/agents/lapsrl.hpp>

namespace lapsrl {

/// Langevin Monte Carlo least-squares value iteration (Ishfaq et al., 2024). It is LaPSRL on a
/// posterior over values, which a config so gets on a task of any size.
class LmcLsvi final : public LaPsrl {
 public:
  using LaPsrl::LaPsrl;
  static constexpr std::string_view usual_model = "mlp_values";
};

}  // namespace lapsrl
