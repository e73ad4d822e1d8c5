#pragma once

#include <set>
#include <utility>

#include <lapsrl/core/point.hpp>

namespace lapsrl::detail {

/// How a table's episodes have ended.
struct EpisodeEnds {
  Index steps = 0;
  Index ends = 0;  ///< Terminations that no reward function foretold.
  bool lengths_differ = false;
  /// The states in which episodes have terminated, and none has gone on.
  std::set<Index> last_states{};
  Index time = 0;          ///< In the episode.
  Index first_length = 0;  ///< Of an episode, or 0 until one is over.

  /// `is_left` says whether an episode has gone on from `next`.
  void add(Index state, const Step& step, Index next, bool is_end, bool is_left) {
    ++steps;
    ++time;
    ends += is_end ? 1 : 0;
    last_states.erase(state);
    if (step.terminated && !is_left) last_states.insert(next);
    if (!step.terminated && !step.truncated) return;
    if (first_length == 0) first_length = time;
    lengths_differ = std::exchange(time, 0) != first_length || lengths_differ;
  }
};

}  // namespace lapsrl::detail
