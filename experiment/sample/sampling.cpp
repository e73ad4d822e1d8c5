#include <algorithm>
#include <cmath>
#include <set>

#include <fmt/format.h>

#include <lapsrl/core/text/phrases.hpp>
#include <lapsrl/experiment/sample/sampling.hpp>
#include <lapsrl/experiment/threads/parallel_for.hpp>
#include <lapsrl/samplers/abilities/compilable.hpp>
#include <lapsrl/samplers/guards/gradient_guard.hpp>
#include <lapsrl/samplers/guards/unwalled_potential.hpp>
#include <lapsrl/samplers/langevin.hpp>

namespace lapsrl {
namespace {

constexpr double max_numbers = 1e8;
/// Under a flat density on a half line, chains run on until the doubles end, and stay beyond this.
constexpr double runaway_draw = 1e290;

void summarise(ParameterDraws& parameter) {
  const Matrix& draws = parameter.draws;
  if (draws.cwiseAbs().minCoeff() > runaway_draw) {
    throw NumericalError(
        fmt::format("the posterior seems improper: {} grows without bound. Give it a prior.",
                    quote(parameter.name)));
  }
  parameter.mean = draws.mean();
  if (draws.size() > 1) {
    const Matrix deviations = draws.array() - parameter.mean;
    parameter.std =
        deviations.reshaped().blueNorm() / std::sqrt(static_cast<double>(draws.size() - 1));
  }
  parameter.diagnostics = diagnose(draws);
}

/// Adds a warning that names the parameters for which `is_bad` holds, if there are any.
void warn(std::vector<std::string>& warnings, const std::vector<ParameterDraws>& parameters,
          std::string_view problem, std::string_view advice, auto is_bad) {
  constexpr std::size_t most_named = 5;
  std::vector<std::string> names;
  for (const ParameterDraws& parameter : parameters) {
    if (is_bad(parameter)) names.push_back(quote(parameter.name));
  }
  if (names.empty()) return;
  const std::size_t named = std::min(names.size(), most_named);
  warnings.push_back(fmt::format(
      "{} for {}{}. {}", problem, join(std::span(names).first(named)),
      named < names.size() ? fmt::format(" and {} more", names.size() - named) : "", advice));
}

using MakeSampler = std::function<Owned<Sampler>()>;

void check_chains(const Potential& potential, const std::vector<std::string>& names,
                  const SamplingOptions& options, const MakeSampler& make_sampler) {
  validated(options);
  if (std::ssize(names) != potential.constrained_size()) {
    throw OptionError("model", "must name each of its parameters");
  }
  const double numbers = static_cast<double>(options.chains * options.draws) *
                         static_cast<double>(potential.constrained_size());
  if (numbers > max_numbers) {
    throw OptionError("draws",
                      fmt::format("chains x draws x parameters is {:.3g}, over the limit of {:g}",
                                  numbers, max_numbers));
  }
  try {
    PosteriorSampler(make_sampler(), options.init).check(potential, options.tolerance);
  } catch (const InputError& error) {
    throw OptionError("sampler", error.what());
  }
}

struct RunningChain {
  Index number;
  Rng rng;
  PosteriorSampler sampler;
  Index next;  ///< The number of its next draw.
};

SamplingResult run_chains(const Potential& potential, const std::vector<std::string>& names,
                          const SamplingOptions& options, const MakeSampler& make_sampler,
                          const ParallelOptions& parallel, const std::function<void()>& on_draw) {
  SamplingResult result{.sampler_setup = make_sampler()->setup()};
  std::set<std::string> taken = {"chain", "draw"};
  for (std::string name : names) {
    while (!taken.insert(name).second) name += '_';
    result.parameters.push_back({.name = name, .draws = Matrix(options.draws, options.chains)});
  }

  std::vector<SamplerReport> reports(options.chains);
  // Makes the draws of `chain` up to number `end`. Those of the warm-up count from below 0.
  const auto advance = [&](RunningChain& chain, Index end, const Chain* sibling) {
    Vector values;
    for (; chain.next < end; ++chain.next) {
      parallel.check_stop();
      reports[chain.number] +=
          sibling != nullptr && chain.next == -options.warmup
              ? chain.sampler.draw_beside(*sibling, potential, options.tolerance, chain.rng, values)
              : chain.sampler.draw(potential, options.tolerance, chain.rng, values);
      if (on_draw) on_draw();
      for (Index j = 0; j < values.size() && chain.next >= 0; ++j)
        result.parameters[j].draws(chain.next, chain.number) = values[j];
    }
  };
  const auto start = [&](Index number) {
    return RunningChain{number, Rng(derive_seed(options.seed, number, "chain")),
                        PosteriorSampler(make_sampler(), options.init), -options.warmup};
  };
  // The first draw of the first chain tunes the sampler for all.
  RunningChain first = start(0);
  detail::parallel_for(1, parallel,
                       [&](Index /*only*/) { advance(first, first.next + 1, nullptr); });
  const Chain tuned = first.sampler.only_chain();
  detail::parallel_for(options.chains, parallel, [&](Index number) {
    RunningChain chain = number == 0 ? std::move(first) : start(number);
    advance(chain, options.draws, &tuned);
  });
  for (const SamplerReport& report : reports) result.report += report;
  detail::parallel_for(std::ssize(result.parameters), parallel,
                       [&](Index j) { summarise(result.parameters[j]); });
  return result;
}

}  // namespace

void Sampling::check() const {
  if (!model || !make_sampler) throw InputError("sampling needs a model and a sampler");
  check_chains(model->potential(), model->parameter_names(), options, make_sampler);
}

SamplingResult run_sampling(const Sampling& sampling, const ParallelOptions& parallel,
                            const std::function<void()>& on_draw) {
  sampling.check();
  return run_chains(sampling.model->potential(), sampling.model->parameter_names(),
                    sampling.options, sampling.make_sampler, parallel, on_draw);
}

SamplingResult run_sampling(const Potential& potential, const SamplingOptions& options,
                            const MakeSampler& make_sampler, const ParallelOptions& parallel) {
  std::vector<std::string> names = potential.constrained_names();
  if (names.empty()) {
    for (Index j = 0; j < potential.constrained_size(); ++j)
      names.push_back(fmt::format("x[{}]", j));
  }
  const MakeSampler make = make_sampler ? make_sampler : [] { return AutoSampler(); };
  check_chains(potential, names, options, make);
  Rng rng(derive_seed(options.seed, 0, "preparation"));
  const auto* compilable = dynamic_cast<const detail::Compilable*>(&potential);
  const std::unique_ptr<Potential> compiled = compilable ? compilable->compiled(rng) : nullptr;
  const Potential& fastest = compiled ? *compiled : potential;
  detail::require_true_gradient(fastest, rng);
  const auto unwalled = detail::UnwalledPotential::of(fastest, rng);
  return run_chains(unwalled ? *unwalled : fastest, names, options, make, parallel, {});
}

const ParameterDraws& SamplingResult::operator[](std::string_view name) const {
  const auto found = std::ranges::find(parameters, name, &ParameterDraws::name);
  if (found != parameters.end()) return *found;
  throw InputError(fmt::format("the draws have no parameter {}", quote(name)));
}

std::vector<std::string> SamplingResult::warnings() const {
  std::vector<std::string> found = report.warnings(sampler_setup);
  warn(found, parameters, "a chain never moved",
       sampler_setup.adaptive == true
           ? "It has no effective sample size. " + sampler_setup.remedy_for_slow_mixing()
           : "It has no effective sample size. Lower a fixed step_size, or use the adaptive "
             "schedule.",
       [](const ParameterDraws& parameter) {
         const Matrix& draws = parameter.draws;
         return draws.rows() > 1 &&
                (draws.colwise().maxCoeff().array() == draws.colwise().minCoeff().array()).any();
       });
  // R-hat of independent draws exceeds 1 by about 1 / draws.
  warn(found, parameters, "the chains disagree (R-hat is over 1.01)",
       sampler_setup.remedy_for_slow_mixing(), [](const ParameterDraws& parameter) {
         const double chance = 8 / static_cast<double>(parameter.draws.rows());
         return parameter.diagnostics.rhat > 1 + std::max(0.01, chance);
       });
  warn(found, parameters, "the effective sample size is under a tenth of the draws",
       sampler_setup.remedy_for_slow_mixing(), [](const ParameterDraws& parameter) {
         const double enough = 0.1 * static_cast<double>(parameter.draws.size());
         const auto& [rhat, bulk, tail] = parameter.diagnostics;
         return bulk.value_or(enough) < enough || tail.value_or(enough) < enough;
       });
  return found;
}

}  // namespace lapsrl
