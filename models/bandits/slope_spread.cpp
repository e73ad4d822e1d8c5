#include <algorithm>
#include <cmath>
#include <vector>

#include <lapsrl/core/archive.hpp>
#include <lapsrl/core/math.hpp>
#include <lapsrl/models/bandits/slope_spread.hpp>
#include <lapsrl/models/bandits/spread_evidence.hpp>

namespace lapsrl::detail {
namespace {

/// One arm with much data and no slopes, such as a safe one, would have the others seem flat too,
/// and they would not be explored. So the spread stays at least its first until the median arm has
/// this many rows for each weight, and then falls no faster than those grow.
constexpr double ample_rows_per_weight = 4;

double least_spread(const BanditModel& model) {
  std::vector<Index> rows(model.blocks());
  for (Index arm = 0; arm < model.blocks(); ++arm) rows[arm] = model.block(arm).size();
  const auto median = rows.begin() + (model.blocks() - 1) / 2;
  std::ranges::nth_element(rows, median);
  const double ample = ample_rows_per_weight * static_cast<double>(model.block(0).dimension());
  return ample / std::max(static_cast<double>(*median), ample);
}

}  // namespace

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
  const double learned = first_gain_ * std::max(estimate_spread(evidence, 1), least_spread(model));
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
