#include <algorithm>
#include <cmath>
#include <map>
#include <vector>

#include <lapsrl/models/bandits/learned_spreads.hpp>
#include <lapsrl/models/bandits/spread_evidence.hpp>

namespace lapsrl::detail {
namespace {

/// In shared deviations. Base rates of a few in a thousand are common.
constexpr double intercept_spread = 2.5;
/// With this many rows for each weight, the hyperprior of a group has half of its full variance.
constexpr double ample_rows = 30;
/// The hyperprior's scale is at least this share of the full one.
constexpr double least_share = 0.02;

std::optional<double> stated_spread(const SharedFeatures& features,
                                    const SharedArmsOptions& options, Index group) {
  if (group == 0) return intercept_spread * options.shared_std.value_or(1);
  return group < features.first_own_group() ? options.shared_std : options.own_std;
}

/// Exploring a weight pays only if it is used again, and its data says nothing of the spread until
/// then. So the hyperprior starts narrow, and widens with the `rows` for each weight. An arm's own
/// weights may be large only in log odds, and where no features of the arms explain them.
double hyperprior_scale(const SharedPotential& potential, Index group, double rows) {
  const SharedFeatures& features = potential.features();
  const bool may_be_large =
      potential.score_model()->link == ScoreLink::logistic && !features.has_arm_features();
  const double full = group < features.first_own_group() ? 1 : may_be_large ? 2.5 : 0.5;
  return full * std::max(std::sqrt(rows / (rows + ample_rows)), least_share);
}

/// What all rows say of one group.
struct GroupData {
  double uses = 0;
  double weights = 0;
  SpreadEvidence evidence = SpreadEvidence::Zero();
  std::map<Index, SpreadEvidence> by_arm{};

  double repeats() const { return weights > 0 ? uses / weights - 1 : 0; }
};

std::vector<GroupData> survey(const SharedPotential& potential, const ScoreGaussian& fit) {
  const SharedFeatures& features = potential.features();
  std::vector<GroupData> groups(features.groups());
  std::vector<bool> is_counted(potential.dimension());
  std::vector<SharedFeatures::Use> uses;
  for (Index i = 0; i < potential.size(); ++i) {
    const Index arm = potential.list_uses(i, uses);
    for (const auto [weight, number] : uses) {
      GroupData& group = groups[number];
      ++group.uses;
      if (is_counted[weight]) continue;
      is_counted[weight] = true;
      ++group.weights;
      const SpreadEvidence evidence =
          evidence_of(fit.marginal(weight), features.spread(number, arm));
      group.evidence += evidence;
      if (number >= features.first_own_group())
        group.by_arm.try_emplace(arm, SpreadEvidence::Zero()).first->second += evidence;
    }
  }
  return groups;
}

}  // namespace

Spreads first_spreads(const SharedPotential& potential, const SharedArmsOptions& options) {
  const SharedFeatures& features = potential.features();
  Spreads spreads{Vector(features.groups())};
  for (Index group = 0; group < features.groups(); ++group) {
    const bool is_dense =
        features.is_dense(group < features.first_own_group() ? group : features.shared_twin(group));
    spreads.by_group[group] =
        stated_spread(features, options, group)
            .value_or(hyperprior_scale(potential, group, is_dense ? ample_rows : 0));
  }
  return spreads;
}

Spreads learn_spreads(const SharedPotential& potential, const ScoreGaussian& fit,
                      const SharedArmsOptions& options) {
  const SharedFeatures& features = potential.features();
  const std::vector<GroupData> groups = survey(potential, fit);
  const Index first_own = features.first_own_group();
  Spreads spreads{Vector(features.groups())};
  if (!options.own_std) spreads.by_arm.resize(features.groups() - first_own, potential.arms());
  for (Index number = 0; number < features.groups(); ++number) {
    const GroupData& group = groups[number];
    const bool is_own = number >= first_own;
    const double rows = is_own ? groups[features.shared_twin(number)].repeats() /
                                     static_cast<double>(potential.arms())
                               : group.repeats();
    const double scale = hyperprior_scale(potential, number, rows);
    const std::optional<double> stated = stated_spread(features, options, number);
    const double pooled = stated ? *stated : estimate_spread(group.evidence, scale);
    spreads.by_group[number] = pooled;
    if (stated || !is_own) continue;
    // That one arm pays all users alike does not show that the others do. So each has a spread of
    // its own, which only its own data can bring below the hyperprior's scale. It stays at least
    // the pooled one: an arm that is seldom chosen would else come to seem known. Arms with
    // features are explored through the shared weights, from which wide ones of their own would
    // take.
    const double of_arm = features.has_arm_features() ? pooled : std::hypot(pooled, scale);
    spreads.by_group[number] = estimate_spread(SpreadEvidence::Zero(), of_arm);
    auto by_arm = spreads.by_arm.row(number - first_own);
    by_arm.setConstant(spreads.by_group[number]);
    for (const auto& [arm, evidence] : group.by_arm)
      by_arm[arm] = std::max(estimate_spread(evidence, of_arm), pooled);
  }
  return spreads;
}

bool spreads_differ(const SharedFeatures& features, const Spreads& learned) {
  const Index first_own = features.first_own_group();
  for (Index group = 0; group < features.groups(); ++group) {
    if (is_far(features.spreads().by_group[group], learned.by_group[group], tolerated_spread_ratio))
      return true;
    for (Index arm = 0; group >= first_own && arm < learned.by_arm.cols(); ++arm) {
      if (is_far(features.spread(group, arm), learned.by_arm(group - first_own, arm),
                 tolerated_spread_ratio))
        return true;
    }
  }
  return false;
}

}  // namespace lapsrl::detail
