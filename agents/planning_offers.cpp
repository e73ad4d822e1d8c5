// How a PlanningAgent chooses among the arms of an Offer.

#include <lapsrl/agents/planning_agent.hpp>
#include <lapsrl/planners/greedy.hpp>

namespace lapsrl {

ArmChoice PlanningAgent::play_offer(const Observation& context, const Offer& offer,
                                    std::optional<Index> draws) {
  if (!is_greedy_) return Agent::choose_among(context, offer, draws);
  offer.check(model_->spec(), context);
  time_ = model_->spec().horizon;
  plan_lost_ = true;
  if (++episode_ <= warmup_episodes_) return choose_uniformly(offer, draws.has_value(), rng_);
  if (!draws) return {pick(context, offer)};

  if (const auto known =
          draws == 0 && best_of_ == 1 ? beliefs(context, offer) : std::span<const Belief>();
      !known.empty()) {
    // The arm is drawn from the chances, so they are its true ones whatever the quadrature's error.
    fill_chances_of_best(known, values_);
    const Index position = rng_.categorical(std::span(values_.data(), values_.size()));
    return {position, values_[position]};
  }
  const Index position = pick(context, offer);
  const Index more = *draws > 0 ? *draws : usual_propensity_draws;
  Index hits = 1;
  for (Index k = 0; k < more; ++k) hits += pick(context, offer) == position ? 1 : 0;
  return {position, static_cast<double>(hits) / static_cast<double>(more + 1)};
}

Index PlanningAgent::pick(const Observation& context, const Offer& offer) {
  values_.resize(offer.size());
  Index best = 0;
  double highest = 0;
  for (Index k = 0; k < best_of_; ++k) {
    draw_values(context, offer, values_);
    const Index position = random_argmax(values_, rng_);
    if (k > 0 && values_[position] <= highest) continue;
    best = position;
    highest = values_[position];
  }
  return best;
}

void PlanningAgent::draw_values(const Observation& context, const Offer& offer, Vector& values) {
  parameters_.resize(model_->dimension());
  choose(parameters_);
  if (bandit_ != nullptr) {
    offer.for_each(context, [&](Index k, const Observation& seen) {
      values[k] = bandit_->arm_value(parameters_, seen, offer.arms[k]);
    });
    return;
  }
  const auto& world = static_cast<const ArmValues&>(model_->world(parameters_));
  const Vector* all = nullptr;
  offer.for_each(context, [&](Index k, const Observation& seen) {
    if (all == nullptr || offer.features.size() > 0) all = &world.values(seen);
    values[k] = (*all)[offer.arms[k]];
  });
}

std::span<const Belief> PlanningAgent::exact_beliefs(const Observation& context,
                                                     const Offer& offer) {
  beliefs_.clear();
  if (bandit_ == nullptr) return {};
  offer.for_each(context, [&](Index k, const Observation& seen) {
    if (std::ssize(beliefs_) < k) return;
    if (const auto belief = bandit_->exact_belief(seen, offer.arms[k])) beliefs_.push_back(*belief);
  });
  if (std::ssize(beliefs_) < offer.size()) return {};
  return beliefs_;
}

}  // namespace lapsrl
