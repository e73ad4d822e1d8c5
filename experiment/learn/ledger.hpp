#pragma once

#include <chrono>
#include <optional>
#include <vector>

#include <lapsrl/experiment/learn.hpp>
#include <lapsrl/experiment/output/progress.hpp>

namespace lapsrl::detail {

/// The books of one call of learn(): it counts, reports, saves, and says when to stop.
class Ledger {
 public:
  /// Both must outlast it. Throws OptionError for bad options.
  Ledger(Agent& agent, const LearnOptions& options);

  bool is_done() const;
  bool wants_episodes() const { return !is_stopped_ && report_.episodes != options_.episodes; }
  /// How far the steps are past those that were asked for, if any were.
  Index overrun() const { return options_.steps ? report_.steps - *options_.steps : 0; }

  void count_step();
  /// Once the agent has observed all of it. Throws NumericalError for a return that is not finite.
  void count_episode(double total_reward, Index steps);
  /// Saves the last checkpoint, and gives the returns.
  std::vector<double> close() &&;

 private:
  double seconds() const;
  void show_progress();
  void warn_once();
  void save();

  Agent& agent_;
  const LearnOptions& options_;
  std::chrono::steady_clock::time_point start_ = std::chrono::steady_clock::now();
  LearningReport report_;
  PredictionReport earlier_predictions_;
  std::vector<double> returns_;
  bool is_stopped_ = false;
  bool has_warned_ = false;
  Index saved_steps_ = 0;
  double saved_seconds_ = 0;
  double shown_seconds_ = 0;
  Index shown_parts_ = 0;
  std::optional<Progress> progress_;
};

}  // namespace lapsrl::detail
