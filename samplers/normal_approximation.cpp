#include <lapsrl/core/archive.hpp>
#include <lapsrl/samplers/approximate/laplace.hpp>
#include <lapsrl/samplers/detail/chain_memory.hpp>
#include <lapsrl/samplers/normal_approximation.hpp>

namespace lapsrl {

const ScoreGaussian* NormalApproximation::follow(const Potential& potential, Chain& chain) const {
  const LinearScores* scores = detail::linear_scores_of(potential);
  if (scores == nullptr) return nullptr;
  auto& gaussian = detail::memory_of<ScoreGaussian>(chain);
  gaussian.follow(potential, *scores, {});
  return &gaussian;
}

SamplerReport NormalApproximation::draw(const Potential& potential, double tolerance, Chain& chain,
                                        Rng& rng) const {
  detail::check_draw(potential, tolerance, chain);
  SamplerReport report{.draws = 1};
  if (const ScoreGaussian* gaussian = follow(potential, chain)) {
    gaussian->draw(options_.spread, rng, chain.position);
  } else {
    detail::memory_of<detail::Laplace>(chain).draw(Target(potential, report), options_.spread,
                                                   chain.position, rng);
  }
  return report;
}

void NormalApproximation::persist(Archive& archive, Chain& chain) const {
  using namespace detail;
  if (has_memory<ScoreGaussian>(archive, "moments", chain)) {
    archive("moments", memory_of<ScoreGaussian>(chain));
  } else if (has_memory<Laplace>(archive, "laplace", chain)) {
    archive("laplace", memory_of<Laplace>(chain), chain.position.size());
  }
}

}  // namespace lapsrl
