#include <cmath>

#include <lapsrl/agents/bandits/arm_scores.hpp>
#include <lapsrl/core/math.hpp>
#include <lapsrl/samplers/approximate/score_gaussian.hpp>

namespace lapsrl::detail {

void ArmScores::read_shared(const BanditModel& model, const ScoreGaussian& gaussian,
                            const Round& round, Index draws) {
  const Offer& offer = round.offer;
  heads_.resize(std::max(draws, std::ssize(heads_)));
  for (Vector& head : std::span(heads_).first(draws)) {
    round.rng.fill_normal(white_ = gaussian.head_mean());
    gaussian.displace(white_, head.setZero(white_.size()));
  }
  const std::uint64_t salt = round.rng();
  moments_.resize(offer.size());
  shifts_.resize(draws, offer.size());
  offer.for_each(round.context, [&](Index k, const Observation& seen) {
    model.lay_out(seen, offer.arms[k], score_);
    const ScoreRow& row = score_.row;
    moments_[k] = gaussian.tail_score(std::span(row.tail).subspan(score_.shared));
    moments_[k].mean += row.head.dot(gaussian.head_mean());
    for (Index j = 0; j < draws; ++j) shifts_(j, k) = row.head.dot(heads_[j]);
    for (const auto [weight, value] : std::span(row.tail).first(score_.shared)) {
      const auto [mean, variance] = gaussian.tail(weight);
      moments_[k].mean += value * mean;
      Rng own(salt + weight);  // Each arm that has this weight finds the same draws.
      for (double& shift : shifts_.col(k)) shift += value * std::sqrt(variance) * own.normal();
    }
  });
}

const ScoreGaussian* ArmScores::begin(const BanditModel& model, PosteriorSampler& sampler,
                                      const Round& round) {
  const Index first = round.offer.arms.front();
  const ScoreGaussian* gaussian = sampler.update(model, model.block_of(first));
  return gaussian != nullptr && model.lay_out(round.context, first, score_) ? gaussian : nullptr;
}

bool ArmScores::draw(const BanditModel& model, PosteriorSampler& sampler, const Round& round,
                     Vector& values) {
  const Offer& offer = round.offer;
  const ScoreGaussian* first = begin(model, sampler, round);
  if (first == nullptr) return false;
  const double spread = *sampler.gaussian_spread();
  round.rng.fill_normal(values);
  values *= spread;
  if (model.shares_weights()) {
    read_shared(model, *first, round, 1);
    for (Index k = 0; k < offer.size(); ++k)
      values[k] =
          moments_[k].mean + spread * shifts_(0, k) + std::sqrt(moments_[k].variance) * values[k];
    return true;
  }
  const ScoreRow& row = score_.row;
  const auto gaussian = [&](Index k) { return sampler.approximation(model, offer.arms[k]); };
  const auto finish = [&](Index k) {
    const auto [mean, variance] = gaussian(k)->score(row);
    return values[k] = mean + std::sqrt(variance) * values[k];
  };
  if (offer.features.size() > 0 || !row.tail.empty()) {
    offer.for_each(round.context, [&](Index k, const Observation& seen) {
      model.lay_out(seen, offer.arms[k], score_);
      finish(k);
    });
    return true;
  }
  // A variance costs the square of what a mean does, so it is found only where it may matter.
  means_.resize(offer.size());
  for (Index k = 0; k < offer.size(); ++k) means_[k] = gaussian(k)->head_mean().dot(row.head);
  const Index leader = std::ranges::max_element(means_) - means_.begin();
  const double widest = first->prior_std() * row.head.norm();
  double best = finish(leader);
  for (Index k = 0; k < offer.size(); ++k) {
    if (k == leader) continue;
    if (means_[k] + std::max(values[k], 0.0) * widest < best) {
      values[k] = -infinity;
    } else {
      best = std::max(best, finish(k));
    }
  }
  return true;
}

std::span<const Belief> ArmScores::beliefs(const BanditModel& model, PosteriorSampler& sampler,
                                           const Round& round) {
  const Offer& offer = round.offer;
  constexpr Index shared_draws = 4;
  const double widening = square(sampler.gaussian_spread().value_or(1));
  beliefs_.clear();
  const ScoreGaussian* first = begin(model, sampler, round);
  if (first == nullptr) return {};
  if (!model.shares_weights()) {
    offer.for_each(round.context, [&](Index k, const Observation& seen) {
      if (offer.features.size() > 0) model.lay_out(seen, offer.arms[k], score_);
      const auto [mean, variance] = sampler.approximation(model, offer.arms[k])->score(score_.row);
      beliefs_.push_back(Belief::normal(mean, widening * variance));
    });
    return beliefs_;
  }
  read_shared(model, *first, round, shared_draws);
  shifts_.colwise() -= shifts_.rowwise().mean().eval();
  // Centring has taken one arm's worth of their variance.
  const auto arms = static_cast<double>(offer.size());
  shifts_ *= std::sqrt(arms / std::max(arms - 1, 1.0));
  for (Index k = 0; k < offer.size(); ++k) {
    const auto [mean, variance] = moments_[k];
    beliefs_.push_back(
        Belief::normal(mean, widening * (variance + shifts_.col(k).squaredNorm() / shared_draws)));
  }
  return beliefs_;
}

}  // namespace lapsrl::detail
