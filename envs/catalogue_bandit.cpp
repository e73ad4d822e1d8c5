#include <algorithm>
#include <cmath>

#include <lapsrl/core/math.hpp>
#include <lapsrl/envs/catalogue_bandit.hpp>

namespace lapsrl {
namespace {

EnvSpec spec_of(const CatalogueBanditOptions& options) {
  if (options.shelf > options.items) throw OptionError("shelf", "must be at most `items`");
  return {.observation_space = Space::unbounded(options.features + options.item_features),
          .action_space = Space::discrete(options.items),
          .binary_rewards = true,
          .contextual = true,
          .arm_features = options.item_features};
}

}  // namespace

Vector CatalogueBandit::Tastes::wants(const Observation& context) const {
  Vector wanted = weights.rightCols(1);
  for (Index j = 0; j + 1 < weights.cols(); ++j) wanted += context[j] * weights.col(j);
  return wanted;
}

double CatalogueBandit::Tastes::chance(const Vector& wanted, Index item) const {
  return sigmoid(offsets[item] + items.col(item).dot(wanted));
}

const Vector& CatalogueBandit::Tastes::values(const Observation& context) const {
  const Vector wanted = wants(context);
  latest.resize(items.cols());
  for (Index item = 0; item < items.cols(); ++item) latest[item] = chance(wanted, item);
  return latest;
}

CatalogueBandit::CatalogueBandit(const Options& options)
    : Environment(spec_of(validated(options))), options_(options) {
  tastes_.items.setZero(options.item_features, options.items);
  tastes_.weights.setZero(options.item_features, options.features + 1);
  tastes_.offsets.setZero(options.items);
}

void CatalogueBandit::draw_instance(Rng& rng) {
  episodes_ = 0;
  rng.fill_normal(tastes_.weights);
  tastes_.weights /= std::sqrt(static_cast<double>(options_.item_features));
  tastes_.weights.leftCols(options_.features) /= std::sqrt(static_cast<double>(options_.features));
  rng.fill_normal(tastes_.items);
  for (double& offset : tastes_.offsets) offset = -2 + options_.own_std * rng.normal();
}

Observation CatalogueBandit::start(Rng& rng) {
  if (episodes_ % options_.turnover == 0) {
    offer_.arms.clear();
    for (Index k = 0; k < options_.shelf; ++k)
      offer_.arms.push_back((episodes_ / options_.turnover + k) % options_.items);
    std::ranges::sort(offer_.arms);
    offer_.features = tastes_.items(Eigen::indexing::all, offer_.arms);
    offer_.is_complete = options_.shelf == options_.items;
  }
  ++episodes_;
  context_ = Vector::Zero(options_.features + options_.item_features);
  rng.fill_normal(&context_[0], options_.features);
  return context_;
}

Step CatalogueBandit::advance(const Action& action, Rng& rng) {
  offer_.show(offer_.position(action.index()), context_);
  const double chance = tastes_.chance(tastes_.wants(context_), action.index());
  return {.observation = context_, .reward = rng.uniform() < chance ? 1.0 : 0.0};
}

double CatalogueBandit::optimal_value(const Observation& start) const {
  require_instance();
  const Vector wanted = tastes_.wants(start);
  double best = 0;
  for (const Index item : offer_.arms) best = std::max(best, tastes_.chance(wanted, item));
  return best;
}

double CatalogueBandit::gap(const Observation& observation, const Action& action,
                            Index /*time*/) const {
  return optimal_value(observation) - tastes_.chance(tastes_.wants(observation), action.index());
}

}  // namespace lapsrl
