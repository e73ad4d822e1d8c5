#include <cmath>

#include <lapsrl/agents/arm_scores.hpp>

namespace lapsrl::detail {

void ArmScores::read_shared(const BanditModel& model, const ScoreGaussian& gaussian,
                            const Observation& context, const Offer& offer, Index draws, Rng& rng) {
  heads_.resize(std::max(draws, std::ssize(heads_)));
  for (Vector& head : std::span(heads_).first(draws)) {
    rng.fill_normal(white_ = gaussian.head_mean());
    gaussian.displace(white_, head.setZero(white_.size()));
  }
  const std::uint64_t salt = rng();
  moments_.resize(offer.size());
  shifts_.resize(draws, offer.size());
  offer.for_each(context, [&](Index k, const Observation& seen) {
    model.lay_out(seen, offer.arms[k], score_);
    const ScoreRow& row = score_.row;
    moments_[k] = gaussian.tail_score(std::span(row.tail).subspan(score_.shared));
    moments_[k].mean += row.head.dot(gaussian.head_mean());
    for (Index j = 0; j < draws; ++j) shifts_(j, k) = row.head.dot(heads_[j]);
    for (const auto [weight, value] : std::span(row.tail).first(score_.shared)) {
      const auto [mean, variance] = gaussian.tail()[weight];
      moments_[k].mean += value * mean;
      Rng own(salt + weight);  // Each arm that has this weight finds the same draws.
      for (double& shift : shifts_.col(k)) shift += value * std::sqrt(variance) * own.normal();
    }
  });
}

std::span<const Belief> ArmScores::read(const BanditModel& model, PosteriorSampler& sampler,
                                        const Observation& context, const Offer& offer,
                                        Shared shared, Rng& rng) {
  constexpr Index spread_draws = 4;
  beliefs_.clear();
  const ScoreGaussian* first = sampler.follow(model, model.block_of(offer.arms.front()));
  if (first == nullptr || !model.lay_out(context, offer.arms.front(), score_)) return {};
  if (!model.shares_weights()) {
    offer.for_each(context, [&](Index k, const Observation& seen) {
      const ScoreGaussian& gaussian = *sampler.follow(model, offer.arms[k]);
      model.lay_out(seen, offer.arms[k], score_);
      const Moments head = gaussian.head_score(score_.row.head);
      const Moments tail = gaussian.tail_score(score_.row.tail);
      beliefs_.push_back(Belief::normal(head.mean + tail.mean, head.variance + tail.variance));
    });
    return beliefs_;
  }
  const bool is_drawn = shared == Shared::drawn;
  read_shared(model, *first, context, offer, is_drawn ? 1 : spread_draws, rng);
  if (!is_drawn) shifts_.colwise() -= shifts_.rowwise().mean().eval();
  for (Index k = 0; k < offer.size(); ++k) {
    const auto [mean, variance] = moments_[k];
    beliefs_.push_back(
        is_drawn ? Belief::normal(mean + shifts_(0, k), variance)
                 : Belief::normal(mean, variance + shifts_.col(k).squaredNorm() / spread_draws));
  }
  return beliefs_;
}

}  // namespace lapsrl::detail
