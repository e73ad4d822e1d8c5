#include <algorithm>
#include <cmath>
#include <vector>

#include <lapsrl/core/math.hpp>
#include <lapsrl/core/numerics/deviation.hpp>
#include <lapsrl/core/numerics/evenly_spread.hpp>
#include <lapsrl/core/numerics/rounding.hpp>
#include <lapsrl/models/networks/dynamics_prior.hpp>
#include <lapsrl/models/potentials/least_squares.hpp>

namespace lapsrl::detail {
namespace {

/// Up to about 1,000 places, evenly spread. A rare prize is among them.
std::vector<Index> sample_with_extremes(const Vector& rewards) {
  std::vector<Index> places = evenly_spread(rewards.size(), 1000);
  rewards.minCoeff(&places.emplace_back());
  rewards.maxCoeff(&places.emplace_back());
  return places;
}

/// Features whose sums are the piecewise linear functions of each coordinate, with a row for each
/// column of `actions`. They are few enough to leave most degrees of freedom.
Matrix hinges(const Matrix& actions) {
  const Index knots =
      std::clamp<Index>(std::min<Index>(actions.cols() / 4, 96) / actions.rows(), 1, 96);
  Matrix features(actions.cols(), knots * actions.rows());
  for (Index j = 0; j < actions.rows(); ++j) {
    const Vector places =
        Vector::LinSpaced(knots + 1, actions.row(j).minCoeff(), actions.row(j).maxCoeff());
    for (Index k = 0; k < knots; ++k)
      features.col(j * knots + k) = (actions.row(j).array() - places[k]).max(0);
  }
  return features;
}

}  // namespace

double least_reward_scale(const Eigen::Ref<const Matrix>& actions, const Vector& rewards,
                          bool has_ended, double prize) {
  constexpr double most_unexplained = 0.03;  // Of the spread. It allows for the hinges' error.
  constexpr double charge_for_time = 3;      // A mean of this many spreads.
  const double level = std::abs(rewards.mean());
  if (is_constant(rewards) && has_ended && rewards[0] > 0) return 0;
  if (is_constant(rewards)) return level > 0 ? level : 1;

  const double spread = deviation_of(rewards.array());
  const std::vector<Index> places = sample_with_extremes(rewards);
  const double unexplained =
      residual_deviation(hinges(actions(Eigen::indexing::all, places)), true, rewards(places))
          .value_or(0);
  if (unexplained > most_unexplained * spread) return 0;
  return level > charge_for_time * spread ? level : prize * spread;
}

void widen_spreads(const RowLayout& layout, const Matrix& data, const Outliers& seen,
                   std::optional<double> reward_scale, double prize, Vector& spreads) {
  // Episodes spent in one place must not make the rest of the known states seem far off.
  for (Index j = 0; j < layout.inputs; ++j) {
    if (spreads[j] > 0) spreads[j] = std::max(spreads[j], seen.range(j).width() / 8);
  }
  if (layout.targets == layout.changes) return;
  const Index reward = layout.outcome(OutcomeColumns::reward);
  const bool has_ended =
      layout.has_ends() && seen.range(layout.outcome(OutcomeColumns::end)).high > 0;
  const auto actions = data.middleRows(layout.changes, layout.inputs - layout.changes);
  Vector rewards = data.row(reward);
  if (has_ended) {
    rewards = (data.row(layout.outcome(OutcomeColumns::end)).array() > 0)
                  .select(data.row(layout.outcome(OutcomeColumns::end_reward)), data.row(reward));
  }
  const double least =
      reward_scale ? *reward_scale : least_reward_scale(actions, rewards, has_ended, prize);
  spreads[reward] = std::max(spreads[reward], least);
  if (!layout.has_ends()) return;
  // An end may pay as little or as much as another step.
  double& at_end = spreads[layout.outcome(OutcomeColumns::end_reward)];
  at_end = std::max(at_end, spreads[reward]);
}

}  // namespace lapsrl::detail
