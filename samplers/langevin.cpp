#include <lapsrl/samplers/adjusted/adjusted_chain.hpp>
#include <lapsrl/samplers/adjusted/gaussian_chain.hpp>
#include <lapsrl/samplers/approximate/slice_chain.hpp>
#include <lapsrl/samplers/chains/chain_kind.hpp>
#include <lapsrl/samplers/langevin.hpp>
#include <lapsrl/samplers/networks/annealing.hpp>
#include <lapsrl/samplers/networks/online_chain.hpp>
#include <lapsrl/samplers/networks/paced_chain.hpp>
#include <lapsrl/samplers/options/option_scopes.hpp>
#include <lapsrl/samplers/subsampling/subsampled_chain.hpp>
#include <lapsrl/samplers/unadjusted/adaptive_chain.hpp>
#include <lapsrl/samplers/unadjusted/prescribed_chain.hpp>

namespace lapsrl {
namespace {

void require_preconditioner(const LangevinOptions& options, const PotentialTraits& traits) {
  if (options.preconditioner != Preconditioning::dense || !traits.rugged) return;
  throw InputError("a neural network has no dense preconditioner; use diagonal or none");
}

}  // namespace

Langevin::Method AutoSampler::pick(const Target& target, const Chain& chain) const {
  using namespace detail;
  if (options().schedule != Schedule::adaptive) return draw_as<PrescribedChain>;
  if (chain.is_incremental && SliceChain::suits(target.potential(), options()))
    return draw_as<SliceChain>;
  if (PacedChain::suits(target)) return draw_as<PacedChain>;
  if (target.traits().rugged)
    return OnlineChain::suits(target, options()) ? draw_as<OnlineChain> : draw_reannealed;
  if (GaussianChain::suits(target, options())) return draw_as<GaussianChain>;
  return draw_as<SubsampledChain>;
}

Langevin::Method Langevin::pick(const Target& target, const Chain& /*chain*/) const {
  using namespace detail;
  if (options_.schedule != Schedule::adaptive) return draw_as<PrescribedChain>;
  if (PacedChain::suits(target)) return draw_as<PacedChain>;
  if (target.traits().rugged) return draw_annealed;
  return integrator_ == Integrator::metropolis ? draw_as<MalaChain> : draw_as<AdaptiveChain>;
}

SamplerReport Langevin::draw(const Potential& potential, double tolerance, Chain& chain,
                             Rng& rng) const {
  SamplerReport report{.draws = 1};
  const Target target(potential, report);
  require_preconditioner(options_, target.traits());
  detail::check_draw(potential, tolerance, chain);
  pick(target, chain)(*this, target, tolerance, chain, rng);
  return report;
}

void Langevin::persist(Archive& archive, Chain& chain) const {
  using namespace detail;
  archive.cache("langevin", cache_key(options_, integrator_, estimator_), [&](Archive& cache) {
    cache("incremental", chain.is_incremental);
    for (const auto persist_kind :
         {persist_as<PrescribedChain>, persist_as<MalaChain>, persist_as<AdaptiveChain>,
          persist_as<SliceChain>, persist_as<OnlineChain>, persist_as<PacedChain>,
          persist_as<GaussianChain>, persist_as<SubsampledChain>}) {
      persist_kind(cache, *this, chain);
    }
  });
}

Langevin::Langevin(Integrator integrator, Estimator estimator, const Options& options,
                   bool automatic)
    : integrator_(integrator),
      estimator_(options.estimator.value_or(estimator)),
      default_max_steps_(automatic ? 1000 : 100'000),
      options_(detail::resolve_options(validated(options), {integrator, estimator_, automatic})) {}

bool Langevin::applies(std::string_view option, Integrator integrator, Estimator estimator) {
  return detail::can_apply(option, {integrator, estimator});
}

void Langevin::check(const Potential& potential, double tolerance) const {
  require_preconditioner(options_, potential.traits());
  if (options_.schedule != Schedule::theory) return;
  detail::theory_plan(options_, {options_, potential}, potential, tolerance, 0);
}

AutoSampler::AutoSampler(const Options& options)
    : Langevin(Integrator::metropolis, Estimator::full, options, true) {}

bool AutoSampler::takes(std::string_view option) {
  return detail::can_apply(option, {Integrator::metropolis, Estimator::full, true});
}

const ScoreGaussian* AutoSampler::update(const Potential& potential, Chain& chain) const {
  if (!detail::SliceChain::suits(potential, options())) return nullptr;
  return &detail::memory_of<detail::SliceChain>(chain).update(potential, options());
}

const ScoreGaussian* AutoSampler::approximation(const Chain& chain) const {
  const auto* slice = std::any_cast<detail::SliceChain>(&chain.memory);
  return slice != nullptr ? &slice->gaussian() : nullptr;
}

detail::TestedGaussian* AutoSampler::tested(Chain& chain) const {
  auto* gaussian = std::any_cast<detail::GaussianChain>(&chain.memory);
  return gaussian != nullptr ? &gaussian->tested() : nullptr;
}

}  // namespace lapsrl
