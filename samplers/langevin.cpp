#include <fmt/format.h>

#include <lapsrl/core/archive.hpp>
#include <lapsrl/samplers/adjusted/auto_chain.hpp>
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

void check_call(const LangevinOptions& options, const Potential& potential, double tolerance,
                const Chain& chain) {
  require_preconditioner(options, potential);
  if (tolerance > 0 && potential.size() > 0 && potential.dimension() > 0 &&
      chain.position.size() == potential.dimension()) {
    return;
  }
  throw InputError(fmt::format(
      "a draw needs a positive tolerance, some observations and a start of the potential's "
      "dimension {}; it got tolerance {}, {} observations and a start of length {}",
      potential.dimension(), tolerance, potential.size(), chain.position.size()));
}

/// The memory of `chain` as a `Memory`, made from `arguments` if it holds anything else.
template <class Memory, class... Arguments>
Memory& memory_of(Chain& chain, const Arguments&... arguments) {
  auto* memory = std::any_cast<Memory>(&chain.memory);
  return memory != nullptr ? *memory : chain.memory.emplace<Memory>(arguments...);
}

/// Saves the chain's memory if it is a `Memory`, or loads one that is made from `arguments`.
template <class Memory, class... Arguments>
void persist_memory(Archive& archive, std::string_view name, const LangevinOptions& options,
                    Chain& chain, const Arguments&... arguments) {
  if (archive.loading() ? !archive.has(name) : chain.memory.type() != typeid(Memory)) return;
  archive(name, memory_of<Memory>(chain, arguments...), options, chain.position.size());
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
  check_call(options(), potential, tolerance, chain);
  SamplerReport report{.draws = 1};
  const Target target(potential, report);
  if (options_.schedule != Schedule::adaptive) {
    memory_of<PrescribedChain>(chain).draw(*this, target, tolerance, chain.position, rng);
  } else if (target.traits().rugged) {
    anneal(target, {integrator_, estimator_}, options_, chain.position, rng);
  } else if (integrator_ == Integrator::metropolis) {
    memory_of<MetropolisChain>(chain, options_, false)
        .draw(*this, target, tolerance, chain.position, rng);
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
    if (options_.schedule != Schedule::adaptive) {
      return persist_memory<PrescribedChain>(cache, "prescribed", options_, chain);
    }
    persist_memory<AutoChain>(cache, "auto", options_, chain);
    persist_memory<MetropolisChain>(cache, "metropolis", options_, chain, options_, false);
    persist_memory<AdaptiveChain>(cache, "adaptive", options_, chain, options_);
  });
}

SamplerReport AutoSampler::draw(const Potential& potential, double tolerance, Chain& chain,
                                Rng& rng) const {
  if (options().schedule != Schedule::adaptive) {
    return Langevin::draw(potential, tolerance, chain, rng);
  }
  check_call(options(), potential, tolerance, chain);
  SamplerReport report{.draws = 1};
  const Target target(potential, report);
  if (chain.is_last_draw && target.traits().rugged && !target.traits().online) {
    detail::reanneal(target, options(), chain.position, rng);
  } else {
    memory_of<detail::AutoChain>(chain).draw(*this, target, tolerance, chain.position, rng);
  }
  return report;
}

}  // namespace lapsrl
