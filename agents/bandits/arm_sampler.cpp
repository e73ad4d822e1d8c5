#include <lapsrl/agents/bandits/arm_beliefs.hpp>
#include <lapsrl/agents/bandits/arm_sampler.hpp>
#include <lapsrl/agents/bandits/propensity.hpp>

namespace lapsrl::detail {

ArmChoice ArmSampler::choose(const Round& round, ChoosesArms& planner, Index best_of,
                             std::optional<Index> draws) {
  if (const auto known = draws == 0 && best_of == 1 ? beliefs(round) : std::span<const Belief>();
      !known.empty()) {
    fill_chances_of_best(known, values_);
    return choose_by_chances(values_, round.rng);
  }
  values_.resize(round.offer.size());
  return choose_repeatedly(draws, [&] {
    Index best = 0;
    double highest = 0;
    for (Index k = 0; k < best_of; ++k) {
      draw(round, values_);
      const Index position = planner.choose_arm(values_, round.rng);
      if (k > 0 && values_[position] <= highest) continue;
      best = position;
      highest = values_[position];
    }
    return best;
  });
}

void ArmSampler::draw(const Round& round, Vector& values) {
  const Offer& offer = round.offer;
  const Vector& parameters = round.choose_parameters();
  if (bandit_ != nullptr) {
    return offer.for_each(round.context, [&](Index k, const Observation& seen) {
      values[k] = bandit_->arm_value(parameters, seen, offer.arms[k]);
    });
  }
  const auto& world = static_cast<const ArmValues&>(model_.world(parameters));
  const Vector* all = nullptr;
  offer.for_each(round.context, [&](Index k, const Observation& seen) {
    if (all == nullptr || offer.features.size() > 0) all = &world.values(seen);
    values[k] = (*all)[offer.arms[k]];
  });
}

std::span<const Belief> ArmSampler::exact_beliefs(const Round& round) {
  if (bandit_ == nullptr) return {};
  fill_exact_beliefs(*bandit_, round.context, round.offer, beliefs_);
  return beliefs_;
}

void ExactArmSampler::draw(const Round& round, Vector& values) {
  const std::span<const Belief> known = exact_beliefs(round);
  if (known.empty()) return ArmSampler::draw(round, values);
  std::ranges::transform(known, values.begin(),
                         [&](const Belief& one) { return one.draw(round.rng); });
}

}  // namespace lapsrl::detail
