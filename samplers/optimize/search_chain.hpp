#pragma once

#include <vector>

#include <lapsrl/core/math.hpp>
#include <lapsrl/samplers/optimize/gradient_search.hpp>

namespace lapsrl::detail {

constexpr bool is_thermal(UpdateRule rule) {
  return rule == UpdateRule::sgld || rule == UpdateRule::langevin;
}

/// Where a chain's gradients come from.
enum class GradientSource { exact, closed_form_smoothing, sampled_smoothing };

/// What stays constant over a stretch of steps.
struct StepSettings {
  double step_size = 0;
  double temperature = 0;
  double max_move = infinity;
  double perturbation = 0;
  double smoothing = 0;
};

struct Candidate {
  Vector x;
  double value = infinity;
};

/// The loop of Algorithm 1, with its accounts. A schedule decides the settings.
class SearchChain {
 public:
  /// Evaluates the start, and tests it against the target. Keeps references to its arguments.
  SearchChain(UpdateRule rule, const GradientSearchOptions& options, const Objective& objective,
              const Domain& domain, const Search& search);

  struct Stretch {
    double gradient_size = 0;
    double rejection_rate = 0;
  };
  /// Takes `steps` steps, or fewer if it is to stop at the target.
  Stretch advance(Index steps, const StepSettings& settings);
  bool stopped() const { return search_.stop_at_target && result_.hitting_time; }

  /// The size of the gradients at `points`, which does not move the chain.
  double gradient_size(const std::vector<Vector>& points, double smoothing);

  /// Where the chain is, which this evaluates if need be.
  const Candidate& current();
  /// The lowest of the evaluated points since the start or the last restart.
  const Candidate& best() const { return best_; }
  /// Puts the chain at `x`, which does not count as a step.
  void restart_from(const Vector& x);

  Optimum finish(const Candidate& answer) &&;

 private:
  /// Returns its length.
  double estimate_gradient(const Vector& x, double smoothing);
  enum class Outcome { moved, too_long, left_domain };
  /// Proposes a step along the gradient last estimated.
  Outcome step(const StepSettings& settings);
  void record();

  UpdateRule rule_;
  const Objective& objective_;
  const Domain& domain_;
  const Search& search_;
  Rng rng_;
  GradientSource source_;
  std::vector<Index> indices_;  // Empty if each gradient reads all the data.
  Index evaluate_every_;
  Index trace_every_;

  Candidate current_;
  bool evaluated_ = false;  // Whether its value is up to date.
  bool tested_ = false;     // Whether it is known to be outside the target.
  Candidate best_;
  Vector gradient_;
  Vector proposal_;
  double discarded_steps_ = 0;  // Each stretch's steps times its share of gradient lost.
  Optimum result_;
};

using Minimize = std::function<Optimum(const Objective&, const Domain&, const Search&)>;

/// Runs `minimize` in coordinates in which the domain is about as wide along every axis as along
/// its widest, as one step size must serve them all. The search and the result are in the user's.
Optimum on_even_axes(const Minimize& minimize, const Objective& objective, const Domain& domain,
                     const Search& search);

}  // namespace lapsrl::detail
