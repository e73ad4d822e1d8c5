#include <lapsrl/core/archive.hpp>
#include <lapsrl/samplers/adjusted/auto_chain.hpp>
#include <lapsrl/samplers/approximate/slice_chain.hpp>
#include <lapsrl/samplers/detail/chain_memory.hpp>
#include <lapsrl/samplers/detail/option_scopes.hpp>
#include <lapsrl/samplers/langevin.hpp>
#include <lapsrl/samplers/networks/annealing.hpp>
#include <lapsrl/samplers/unadjusted/adaptive_chain.hpp>
#include <lapsrl/samplers/unadjusted/prescribed_chain.hpp>

namespace lapsrl {
namespace {

void require_preconditioner(const LangevinOptions& options, const Potential& potential) {
  if (options.preconditioner != Preconditioning::dense || !potential.traits().rugged) return;
  throw InputError("a neural network has no dense preconditioner; use diagonal or none");
}

detail::AdjustedChain& mala_chain(const Langevin& sampler, Chain& chain) {
  using namespace detail;
  return memory_of<AdjustedChain>(chain, chain_settings(sampler, ChainSettings::Moves::langevin));
}

}  // namespace

bool Langevin::applies(std::string_view option, Integrator integrator, Estimator estimator) {
  return detail::can_apply(option, {integrator, estimator});
}

Langevin::Langevin(Integrator integrator, Estimator estimator, const Options& options,
                   bool automatic)
    : integrator_(integrator),
      estimator_(options.estimator.value_or(estimator)),
      default_max_steps_(automatic ? 1000 : 100'000),
      options_(detail::resolve_options(validated(options), {integrator, estimator_, automatic})) {}

SamplerReport Langevin::draw(const Potential& potential, double tolerance, Chain& chain,
                             Rng& rng) const {
  using namespace detail;
  require_preconditioner(options(), potential);
  detail::check_draw(potential, tolerance, chain);
  SamplerReport report{.draws = 1};
  const Target target(potential, report);
  if (options_.schedule != Schedule::adaptive) {
    memory_of<PrescribedChain>(chain).draw(*this, target, tolerance, chain.position, rng);
  } else if (target.traits().rugged) {
    anneal(target, {integrator_, estimator_}, options_, chain.position, rng);
  } else if (integrator_ == Integrator::metropolis) {
    mala_chain(*this, chain).draw(target, tolerance, chain.position, rng);
  } else {
    memory_of<AdaptiveChain>(chain, options_).draw(*this, target, tolerance, chain.position, rng);
  }
  return report;
}

void Langevin::check(const Potential& potential, double tolerance) const {
  require_preconditioner(options_, potential);
  if (options_.schedule != Schedule::theory) return;
  detail::theory_plan(options_, {options_, potential}, potential, tolerance, 0);
}

AutoSampler::AutoSampler(const Options& options)
    : Langevin(Integrator::metropolis, Estimator::full, options, true) {}

bool AutoSampler::takes(std::string_view option) {
  return detail::can_apply(option, {Integrator::metropolis, Estimator::full, true});
}

void Langevin::persist(Archive& archive, Chain& chain) const {
  using namespace detail;
  archive.cache("langevin", cache_key(options_, integrator_, estimator_), [&](Archive& cache) {
    const Index dimension = chain.position.size();
    if (options_.schedule != Schedule::adaptive) {
      if (has_memory<PrescribedChain>(cache, "prescribed", chain))
        cache("prescribed", memory_of<PrescribedChain>(chain), options_, dimension);
    } else if (has_memory<SliceChain>(cache, "slice", chain)) {
      cache("slice", memory_of<SliceChain>(chain));
    } else if (has_memory<AutoChain>(cache, "auto", chain)) {
      cache("auto", memory_of<AutoChain>(chain), *this, dimension);
    } else if (has_memory<AdjustedChain>(cache, "metropolis", chain)) {
      cache("metropolis", mala_chain(*this, chain), dimension);
    } else if (has_memory<AdaptiveChain>(cache, "adaptive", chain)) {
      cache("adaptive", memory_of<AdaptiveChain>(chain, options_), options_, dimension);
    }
  });
}

const ScoreGaussian* AutoSampler::follow(const Potential& potential, Chain& chain) const {
  using namespace detail;
  const LinearScores* scores = linear_scores_of(potential);
  if (scores == nullptr || !SliceChain::suits(potential, *scores->score_model(), options()))
    return nullptr;
  auto& slice = memory_of<SliceChain>(chain);
  slice.follow(potential, *scores, options());
  return &slice.gaussian();
}

const ScoreGaussian* AutoSampler::followed(const Chain& chain) const {
  const auto* slice = std::any_cast<detail::SliceChain>(&chain.memory);
  return slice != nullptr ? &slice->gaussian() : nullptr;
}

std::optional<TestedGaussian> AutoSampler::tested(const Chain& chain) const {
  const auto* memory = std::any_cast<detail::AutoChain>(&chain.memory);
  return memory != nullptr ? memory->gaussian().tested() : std::nullopt;
}

SamplerReport AutoSampler::draw(const Potential& potential, double tolerance, Chain& chain,
                                Rng& rng) const {
  if (options().schedule != Schedule::adaptive) {
    return Langevin::draw(potential, tolerance, chain, rng);
  }
  require_preconditioner(options(), potential);
  detail::check_draw(potential, tolerance, chain);
  if (potential.linear_scores() != nullptr) {
    auto* slice = std::any_cast<detail::SliceChain>(&chain.memory);
    if (slice != nullptr && follow(potential, chain) != nullptr)
      return slice->draw(options(), tolerance, chain.position, rng);
  }
  SamplerReport report{.draws = 1};
  const Target target(potential, report);
  if (chain.is_last_draw && target.traits().rugged && !target.traits().online) {
    detail::reanneal(target, options(), chain.position, rng);
  } else {
    detail::memory_of<detail::AutoChain>(chain).draw(*this, target, tolerance, chain, rng);
  }
  return report;
}

}  // namespace lapsrl
