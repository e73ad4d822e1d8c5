#include <algorithm>
#include <chrono>
#include <utility>

#include <fmt/format.h>

#include <lapsrl/core/text/phrases.hpp>
#include <lapsrl/experiment/optimize/optimization.hpp>
#include <lapsrl/experiment/threads/parallel_for.hpp>
#include <lapsrl/samplers/optimize/hitting_times.hpp>

namespace lapsrl {
namespace {

std::vector<std::string> measure_names(const ProblemInstance& instance) {
  std::vector<std::string> names(instance.measures.size());
  std::ranges::transform(instance.measures, names.begin(), &SolutionMeasure::name);
  return names;
}

/// A point that a user writes would mean nothing in coordinates that the user never sees.
void require_own_coordinates(const ProblemInstance& instance, const std::string& key) {
  if (!instance.to_solution) return;
  throw OptionError(key,
                    "is in the data's own units, but the search is not; set `standardize: false` "
                    "in the objective");
}

TargetSet target_set(const TargetOptions& target, const ProblemInstance& instance) {
  const bool is_level = target.level && !target.center && !target.radius;
  const bool is_ball = target.center && target.radius && !target.level && !target.measure;
  if (!is_level && !is_ball) {
    throw OptionError("target", "needs either a `level`, or a `center` and a `radius`");
  }
  if (is_ball) {
    require_own_coordinates(instance, "target.center");
    return ball_around(
        detail::read_point("target.center", *target.center, instance.objective->dimension()),
        *target.radius);
  }
  if (!target.measure) return sublevel_set(*instance.objective, *target.level);
  const auto found = std::ranges::find(instance.measures, *target.measure, &SolutionMeasure::name);
  if (found == instance.measures.end()) {
    throw OptionError("target.measure",
                      fmt::format("the objective has no measure {}. {}", quote(*target.measure),
                                  suggest(*target.measure, measure_names(instance))));
  }
  return [&measure = *found, level = *target.level](const Vector& x) {
    return measure.of(x) <= level;
  };
}

/// An empty result with room for every run.
OptimizationResult prepare_result(const Optimization& optimization) {
  const ProblemInstance first = optimization.instance(0);
  const Index dimension = first.solution(*optimization.search(first, 0).start).size();
  OptimizationResult result{first.names, measure_names(first),
                            optimization.options.target.has_value()};
  for (Index j = std::ssize(first.names); j < dimension; ++j) {
    result.coordinate_names.push_back(fmt::format("x{}", j));
  }
  const auto runs = static_cast<std::size_t>(optimization.options.runs);
  for (const OptimizerEntry& entry : optimization.optimizers) {
    result.optimizers.push_back({entry.name, std::vector<Optimum>(runs), std::vector<Vector>(runs),
                                 std::vector<Vector>(runs), std::vector<double>(runs)});
  }
  return result;
}

void run_one(const Optimization& optimization, const OptimizerEntry& entry, Index run,
             const ParallelOptions& parallel, const OptimizationProgress& progress,
             OptimizerRuns& out) {
  const ProblemInstance instance = optimization.instance(run);
  Search search = optimization.search(instance, run);
  search.seed = derive_seed(optimization.options.seed, run, "optimizer " + entry.name);
  const double steps = std::max(entry.optimizer->most_steps(), 1.0);
  Index reported = 0;
  const auto reach = [&](double share) {
    const auto thousandths = static_cast<Index>(1000 * std::clamp(share, 0.0, 1.0));
    if (thousandths <= reported || !progress) return;
    progress(thousandths - std::exchange(reported, thousandths));
  };
  search.observer = [&](Index step, const Vector& /*x*/) {
    parallel.check_stop();
    reach(static_cast<double>(step) / steps);
  };

  const auto began = std::chrono::steady_clock::now();
  out.optima[run] = entry.optimizer->minimize(*instance.objective, *instance.domain, search);
  out.seconds[run] =
      std::chrono::duration<double>(std::chrono::steady_clock::now() - began).count();
  reach(1);

  const Vector& x = out.optima[run].x;
  out.solutions[run] = instance.solution(x);
  out.measures[run].resize(std::ssize(instance.measures));
  std::ranges::transform(instance.measures, out.measures[run].begin(),
                         [&](const SolutionMeasure& measure) { return measure.of(x); });
  if (!out.solutions[run].allFinite() || !out.measures[run].allFinite()) {
    throw NumericalError("the solution or a measure of it is not finite");
  }
}

}  // namespace

ProblemInstance Optimization::instance(Index run) const {
  constexpr Index most_numbers = 250'000'000;
  constexpr Index numbers_in_trace = 500;
  if (!problem || optimizers.empty() ||
      !std::ranges::all_of(optimizers, [](auto& entry) { return entry.optimizer != nullptr; })) {
    throw InputError("an optimisation needs a problem and at least one optimiser");
  }
  Rng rng(derive_seed(validated(options).seed, run, "problem"));
  ProblemInstance drawn = problem->draw(rng);
  if (domain) {
    require_own_coordinates(drawn, "domain");
    drawn.domain = domain;
  }
  if (!drawn.objective || !drawn.domain)
    throw InputError("a problem needs an objective and a domain");
  const Index per_run =
      std::ssize(optimizers) * (2 * drawn.objective->dimension() + numbers_in_trace);
  if (options.runs > most_numbers / per_run) {
    throw OptionError("runs", fmt::format("would give over 2 GB of results; at most {} fit",
                                          most_numbers / per_run));
  }
  return drawn;
}

Search Optimization::search(const ProblemInstance& instance, Index run) const {
  Search search{.seed = derive_seed(options.seed, run, "start")};
  if (options.start) {
    require_own_coordinates(instance, "start");
    search.start = detail::read_point("start", *options.start, instance.objective->dimension());
  }
  search.start = detail::starting_point(*instance.objective, *instance.domain, search);
  if (options.target) {
    search.target = target_set(*options.target, instance);
    search.stop_at_target = options.target->stop;
  }
  return search;
}

OptimizationResult run_optimization(const Optimization& optimization,
                                    const ParallelOptions& parallel,
                                    const OptimizationProgress& progress) {
  OptimizationResult result = prepare_result(optimization);
  const Index count = std::ssize(optimization.optimizers);
  detail::parallel_for(optimization.options.runs * count, parallel, [&](Index task) {
    const OptimizerEntry& entry = optimization.optimizers[task % count];
    try {
      run_one(optimization, entry, task / count, parallel, progress,
              result.optimizers[task % count]);
    } catch (const NumericalError& error) {
      throw NumericalError(
          fmt::format("optimizer {}, run {}: {}", quote(entry.name), task / count, error.what()));
    }
  });
  return result;
}

}  // namespace lapsrl
