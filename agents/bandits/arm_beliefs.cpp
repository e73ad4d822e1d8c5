#include <lapsrl/agents/bandits/arm_beliefs.hpp>
#include <lapsrl/core/math.hpp>

namespace lapsrl::detail {

void fill_exact_beliefs(const BanditModel& model, const Observation& context, const Offer& offer,
                        std::vector<Belief>& beliefs) {
  beliefs.clear();
  offer.for_each(context, [&](Index k, const Observation& seen) {
    if (std::ssize(beliefs) < k) return;
    if (const auto belief = model.exact_belief(seen, offer.arms[k])) beliefs.push_back(*belief);
  });
  if (std::ssize(beliefs) < offer.size()) beliefs.clear();
}

std::span<const Belief> ArmBeliefs::of(const BanditModel& model, BlockGaussians& gaussians,
                                       const Observation& context, const Offer& offer) {
  const Index first = offer.arms.front();
  if (gaussians.of(model, model.block_of(first)) != nullptr &&
      model.lay_out(context, first, score_)) {
    read_scores(model, gaussians, context, offer);
  } else {
    fill_exact_beliefs(model, context, offer, beliefs_);
  }
  return beliefs_;
}

void ArmBeliefs::read_scores(const BanditModel& model, BlockGaussians& gaussians,
                             const Observation& context, const Offer& offer) {
  const ScoreUnits units = model.score_units();
  const auto add = [&](Moments score) {
    beliefs_.push_back(
        Belief::normal(units.value(score.mean), square(units.scale) * score.variance));
  };
  beliefs_.clear();
  if (offer.features.size() > 0 || !model.shares_weights()) {
    return offer.for_each(context, [&](Index k, const Observation& seen) {
      if (offer.features.size() > 0) model.lay_out(seen, offer.arms[k], score_);
      add(gaussians.of(model, model.block_of(offer.arms[k]))->score(score_.row));
    });
  }
  // The arms differ only in their own weights.
  const ScoreGaussian& gaussian = *gaussians.of(model, 0);
  score_.row.tail.resize(score_.shared);
  const Moments shared = common_ == Common::kept ? gaussian.score(score_.row)
                                                 : Moments{gaussian.mean_score(score_.row)};
  for (const Index arm : offer.arms) {
    model.lay_out_own(arm, score_);
    const Moments own = gaussian.tail_score(std::span(score_.row.tail).subspan(score_.shared));
    add({shared.mean + own.mean, shared.variance + own.variance});
  }
}

}  // namespace lapsrl::detail
