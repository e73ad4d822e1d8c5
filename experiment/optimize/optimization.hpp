#pragma once

#include <cstdint>
#include <functional>
#include <memory>
#include <string>
#include <vector>

#include <lapsrl/experiment/parallel.hpp>
#include <lapsrl/samplers/optimize/optimizer.hpp>
#include <lapsrl/samplers/optimize/problem.hpp>

namespace lapsrl {

/// A level set or a ball, whose hitting time is measured.
struct TargetOptions {
  std::optional<double> level{};
  std::optional<std::string> measure{};
  OptionalList<double> center{};
  std::optional<double> radius{};
  bool stop = false;

  void fields(auto& field) {
    field("level", level, "The target is where the objective is at most this.");
    field("measure", measure,
          "A measure that `level` applies to in place of the objective, such as `angle_degrees`.");
    field("center", center, "The target is a ball around this point.");
    field("radius", radius, positive, "The radius of that ball.");
    field("stop", stop, "Whether a run ends when it reaches the target.");
  }
};

struct OptimizationOptions {
  std::uint64_t seed = 0;
  Index runs = 5;
  OptionalList<double> start{};
  std::optional<TargetOptions> target{};

  void fields(auto& field) {
    field("seed", seed, "The seed from which every random stream is derived.");
    field("runs", runs, Range{1, 1e5}, "Independent runs of each optimiser.");
    field("start", start, "Where each run starts. Default: uniform in the domain.");
    field("target", target, "A set whose hitting time to measure.");
  }
};

struct OptimizerEntry {
  /// Unique in the comparison. The optimiser's random stream is derived from it.
  std::string name{};
  std::shared_ptr<const Optimizer> optimizer{};
};

/// A comparison of optimisers. In each run they all meet the same data and the same start.
struct Optimization {
  OptimizationOptions options{};
  std::shared_ptr<const OptimizationProblem> problem{};
  std::vector<OptimizerEntry> optimizers{};
  /// In place of the problem's own.
  std::shared_ptr<const Domain> domain{};

  /// What the optimisers meet in `run`. Throws InputError if the parts do not fit together.
  ProblemInstance instance(Index run) const;
  /// The start and the target on that instance, which must outlive them. Throws InputError.
  Search search(const ProblemInstance& instance, Index run) const;
};

/// The runs of one optimiser. Each list has an entry for each run.
struct OptimizerRuns {
  std::string name{};
  std::vector<Optimum> optima{};
  std::vector<Vector> solutions{};  ///< In the user's coordinates.
  std::vector<Vector> measures{};
  std::vector<double> seconds{};
};

struct OptimizationResult {
  std::vector<std::string> coordinate_names{};
  std::vector<std::string> measure_names{};
  bool has_target = false;
  std::vector<OptimizerRuns> optimizers{};
};

/// Told of further progress, in thousandths of one search, from any of the threads.
using OptimizationProgress = std::function<void(Index thousandths)>;

/// The result does not depend on the number of threads, timings aside. Throws InputError before
/// any search, Interrupted, or the NumericalError of the first run that fails.
OptimizationResult run_optimization(const Optimization& optimization,
                                    const ParallelOptions& parallel = {},
                                    const OptimizationProgress& progress = {});

}  // namespace lapsrl
