#include <cmath>

#include <lapsrl/core/archive.hpp>
#include <lapsrl/core/math.hpp>
#include <lapsrl/models/bandits/slope_spread.hpp>
#include <lapsrl/models/bandits/spread_evidence.hpp>

namespace lapsrl::detail {

void SlopeSpread::start_learning(const EnvSpec& spec) {
  if (spec.observation_space.dimension() == 0) return;
  gain_ = first_gain_ = 1 / std::sqrt(static_cast<double>(spec.context_columns().size()));
  next_refit_ = first_spread_refit;
}

bool SlopeSpread::refit(const BanditModel& model) {
  if (first_gain_ == 0 || model.scales().added() < next_refit_) return false;
  next_refit_ = model.scales().added() + model.transitions().size() + 1;
  // Spreads are in units of the first here, so that the grid suits any number of slopes.
  SpreadEvidence evidence = SpreadEvidence::Zero();
  for (Index arm = 0; arm < model.blocks(); ++arm) {
    if (model.block(arm).size() == 0) continue;
    const ScoreGaussian& fit = *model.gaussians().of(model, arm);
    for (Index j = 0; j < model.spec().observation_space.dimension(); ++j) {
      const auto [mean, variance] = fit.marginal(j);
      evidence += evidence_of({mean / fit.prior_std(), variance / square(fit.prior_std())},
                              gain_ / first_gain_);
    }
  }
  const double learned = first_gain_ * estimate_spread(evidence, 1);
  if (!is_far(gain_, learned, tolerated_spread_ratio)) return false;
  gain_ = learned;
  return true;
}

void SlopeSpread::persist(Archive& archive) {
  archive.cache("slopes", cache_key(first_gain_), [&](Archive& cache) {
    cache("gain", gain_, Range{1e-6, 1e3});
    cache("next refit", next_refit_);
  });
}

}  // namespace lapsrl::detail
