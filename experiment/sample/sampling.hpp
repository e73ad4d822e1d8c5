#pragma once

#include <cstdint>
#include <functional>
#include <memory>
#include <string>
#include <vector>

#include <lapsrl/experiment/parallel.hpp>
#include <lapsrl/models/regression.hpp>
#include <lapsrl/samplers/diagnostics.hpp>
#include <lapsrl/samplers/posterior_sampler.hpp>

namespace lapsrl {

struct SamplingOptions {
  std::uint64_t seed = 0;
  Index chains = 4;
  Index draws = 1000;
  double tolerance = 0.01;
  Init init = Init::chained;
  Index warmup = 0;

  void fields(auto& field) {
    field("seed", seed, "The seed from which every random stream is derived.");
    field("chains", chains, Range{1, 1000}, "Independent chains.");
    field("draws", draws, Range{1, 1e7}, "Draws per chain. Each aims to be within the tolerance.");
    field("tolerance", tolerance, positive,
          "KL divergence allowed between a draw's distribution and the posterior.");
    field("init", init, "Start each draw from the prior, or from the last draw.");
    field("warmup", warmup, Range{0, 1e7},
          "Draws that each chain discards first. A sampler under a fixed schedule, or one of your "
          "own, may need some.");
  }
};

/// Chains of draws from one posterior.
struct Sampling {
  SamplingOptions options{};
  std::shared_ptr<const Regression> model{};
  std::function<Owned<Sampler>()> make_sampler{};

  /// Throws InputError if an option is out of range, the draws would be more than 10^8 numbers, or
  /// the sampler would refuse.
  void check() const;
};

struct ParameterDraws {
  /// The model's name for it, with underscores added until it differs from the others, and from
  /// "chain" and "draw".
  std::string name{};
  Matrix draws{};  ///< A row per draw and a column per chain.
  double mean = 0;
  std::optional<double> std{};  ///< Empty for a single draw.
  ChainDiagnostics diagnostics{};
};

struct SamplingResult {
  std::vector<ParameterDraws> parameters{};
  SamplerReport report{};
  SamplerSetup sampler_setup{};

  /// Throws InputError if there is no parameter of this name.
  const ParameterDraws& operator[](std::string_view name) const;

  /// One sentence for each reason to distrust the draws, with what to try.
  std::vector<std::string> warnings() const;
};

/// Runs the chains in parallel, after one warm-up that they share where the posterior is simple.
/// The result does not depend on the number of threads.
/// Throws as check() and the sampler do, and Interrupted. `on_draw` is called after each draw, from
/// any of the threads.
SamplingResult run_sampling(const Sampling& sampling, const ParallelOptions& parallel = {},
                            const std::function<void()>& on_draw = {});

/// Runs chains on any potential, by default with AutoSampler. Threads share the potential. Its
/// parameters are named by constrained_names(), or else x[0], x[1] and so on. It throws InputError
/// for a gradient that is wrong, and finds bounds on single coordinates that were not declared.
SamplingResult run_sampling(const Potential& potential, const SamplingOptions& options = {},
                            const std::function<Owned<Sampler>()>& make_sampler = {},
                            const ParallelOptions& parallel = {});

}  // namespace lapsrl
