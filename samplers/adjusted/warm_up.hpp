#pragma once

#include <lapsrl/samplers/adjusted/transition.hpp>
#include <lapsrl/samplers/langevin.hpp>

namespace lapsrl::detail {

/// What an adjusted chain is allowed.
struct ChainSettings {
  /// Those of `mala`, `nuts` and `auto`.
  enum class Moves { langevin, trajectories, any };

  Moves moves = Moves::any;
  std::optional<Preconditioning> preconditioner{};
  Index searches = 0;
  Index max_steps = 0;
};

inline ChainSettings chain_settings(const Langevin& sampler, ChainSettings::Moves moves) {
  return {moves, sampler.options().preconditioner, *sampler.options().searches, sampler.budget()};
}

/// How a tuned transition performed.
struct Performance {
  /// The logarithm of the factor by which it shrinks the correlation with the start.
  double log_decay = -1;
  double cost = 1;       ///< Gradients for each time that the chain moved.
  bool unmixed = false;  ///< Whether chains from different starts still disagreed at the end.
};

/// What a warm-up has seen of the posterior as a whole. Another chain compares its own view.
struct Survey {
  enum class Method {
    none,      ///< There can be no second mode, or none is to be looked for.
    search,    ///< For all modes.
    descents,  ///< From the prior, where there are no modes to use.
  };

  /// Whether the chains agreed, and found no second mode and no wall.
  bool is_simple = false;
  Method method = Method::none;
  double log_mass = 0;  ///< Of the mode, or the greatest that a descent passed through.
};

struct WarmUp {
  Tuning tuning{};
  Performance performance{};
  ChainState draw{};
  Survey survey{};
};

/// Chooses and tunes a transition on pilot chains, and measures it. It brings the landscape up to
/// date, or empties it where the modes are of no use.
WarmUp warm_up(const ChainSettings& settings, const Target& target, Landscape& landscape, Rng& rng);

/// Where the tuning of MALA's step starts, and the most that it becomes.
double largest_euler_step(Index dimension);

/// Whether the data has doubled or halved since there were `then` observations, or `then` is 0.
inline bool has_outgrown(Index size, Index then) { return size >= 2 * then || 2 * size <= then; }

}  // namespace lapsrl::detail
