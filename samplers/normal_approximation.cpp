#include <lapsrl/core/archive.hpp>
#include <lapsrl/samplers/approximate/laplace.hpp>
#include <lapsrl/samplers/approximate/score_gaussian.hpp>
#include <lapsrl/samplers/chains/chain_memory.hpp>
#include <lapsrl/samplers/normal_approximation.hpp>

namespace lapsrl {

const ScoreGaussian* NormalApproximation::update(const Potential& potential, Chain& chain) const {
  if (!score_model_of(potential)) return nullptr;
  auto& gaussian = detail::memory_of<ScoreGaussian>(chain);
  gaussian.update(potential, {});
  return &gaussian;
}

const ScoreGaussian* NormalApproximation::approximation(const Chain& chain) const {
  return std::any_cast<ScoreGaussian>(&chain.memory);
}

SamplerReport NormalApproximation::draw(const Potential& potential, double tolerance, Chain& chain,
                                        Rng& rng) const {
  detail::check_draw(potential, tolerance, chain);
  SamplerReport report{.draws = 1};
  if (const ScoreGaussian* gaussian = update(potential, chain)) {
    gaussian->draw(options().spread, rng, chain.position);
  } else {
    detail::memory_of<detail::Laplace>(chain).draw(Target(potential, report), options().spread,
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
