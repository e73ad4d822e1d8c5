#include <cmath>

#include <lapsrl/agents/bandits/arm_scores.hpp>
#include <lapsrl/core/math.hpp>
#include <lapsrl/samplers/approximate/score_gaussian.hpp>

namespace lapsrl::detail {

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
    shared_.read(model, *first, round.context, offer, 1, round.rng);
    for (Index k = 0; k < offer.size(); ++k) {
      const auto [mean, variance] = shared_.moments()[k];
      values[k] = mean + spread * shared_.shifts()(0, k) + std::sqrt(variance) * values[k];
    }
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
  for (Index k = 0; k < offer.size(); ++k) means_[k] = gaussian(k)->head_mean_score(row.head);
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
  shared_.read(model, *first, round.context, offer, shared_draws, round.rng);
  Matrix& shifts = shared_.shifts();
  shifts.colwise() -= shifts.rowwise().mean().eval();
  // Centring has taken one arm's worth of their variance.
  const auto arms = static_cast<double>(offer.size());
  shifts *= std::sqrt(arms / std::max(arms - 1, 1.0));
  for (Index k = 0; k < offer.size(); ++k) {
    const auto [mean, variance] = shared_.moments()[k];
    beliefs_.push_back(
        Belief::normal(mean, widening * (variance + shifts.col(k).squaredNorm() / shared_draws)));
  }
  return beliefs_;
}

}  // namespace lapsrl::detail
