#pragma once

#include <lapsrl/planners/search/cross_entropy.hpp>
#include <lapsrl/planners/search/outlook.hpp>

namespace lapsrl::detail {

/// One episode of ValueSearch: the values of a world, and the search for each action.
class GuidedSearch {
 public:
  /// The arguments are those of its Outlook.
  GuidedSearch(const Dynamics& dynamics, const EnvSpec& spec, const KnownMasks& masks,
               const Point& start, Index states, Rng rng);

  /// Of a whole episode, with its discount.
  double value(const Point& state);
  Action act(const Point& state, const Mask& mask, Index time, Rng& rng);
  void switch_lane(Index lane) { plans_.switch_lane(lane); }

  void persist(Archive& archive) { plans_.persist(archive); }

 private:
  Matrix actions_at(const Matrix& plans, Index step, const Mask& mask) const;
  Vector plan_scores(const Matrix& plans, const Point& state, const Mask& mask, Index steps_left);

  Action act_under_noise(const Point& state, const Mask& mask, Index steps_left, Rng& rng);
  Matrix variations(const Matrix& action, Rng& rng) const;

  Space space_;
  Index horizon_;
  Outlook outlook_;
  CrossEntropy plans_{{}};
  Index search_interval_ = 1;  ///< In steps. Between searches, it follows the best plan.
};

}  // namespace lapsrl::detail
