#include <algorithm>
#include <cmath>

#include <lapsrl/agents/bandits/shared_scores.hpp>

namespace lapsrl::detail {

void SharedScores::read(const BanditModel& model, const ScoreGaussian& gaussian,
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
      const auto [mean, variance] = gaussian.tail(weight);
      moments_[k].mean += value * mean;
      Rng own(salt + weight);  // Each arm that has this weight finds the same draws.
      for (double& shift : shifts_.col(k)) shift += value * std::sqrt(variance) * own.normal();
    }
  });
}

}  // namespace lapsrl::detail
