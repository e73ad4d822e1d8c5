#pragma once

#include <span>
#include <vector>

#include <lapsrl/planners/frozen/student.hpp>
#include <lapsrl/planners/search/outlook.hpp>

namespace lapsrl::detail {

/// A state, and the steps that its episode has left.
struct Place {
  Point state;
  Index steps_left = 0;
};

/// So many rows for each, one after another.
Matrix states_of(std::span<const Place> places, Index copies);
/// What the policy does on each path, within the masks.
Matrix actions_of(const Policy& policy, const Rollouts& rollouts, const KnownMasks& masks);

/// Finds better actions than a policy's, by trying some in the dynamics. Each is held briefly, the
/// policy then goes on for a while, and the values of an Outlook stand for the rest.
class Teacher {
 public:
  /// The arguments are those of its Outlook, and must outlast it.
  Teacher(const Dynamics& dynamics, const EnvSpec& spec, const KnownMasks& masks,
          const Point& start, Index states, Rng& rng);

  /// The actions, with a bound on each open side.
  const Space& box() const { return box_; }
  /// How many it tries in a state.
  Index trials() const;
  /// A policy that is not yet worth `following` gives way to the values at once.
  Examples improve(const Policy& policy, const std::vector<Place>& places, bool following);

 private:
  Space bounded_actions() const;
  Matrix draw_trials(Index places);
  /// The actions of the rollouts while they hold their trials.
  Matrix held(const Policy& policy, const Matrix& trials);
  /// Each of these gives a score for each path.
  Vector try_out(const Policy& policy, const Matrix& trials, const std::vector<Place>& places,
                 bool following);
  Vector try_under_noise(const Matrix& actions, const std::vector<Place>& places);

  const EnvSpec& spec_;
  const KnownMasks& masks_;
  Rng& rng_;
  Outlook outlook_;
  Space box_;
};

}  // namespace lapsrl::detail
