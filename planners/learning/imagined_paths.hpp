#pragma once

// Rollouts of a policy in a world. With the trust l, the discount g, the chance of an end e and the
// cost c of the policy's certainty, they are valued by a lambda-return:
//
//   G_t = r_t + g (1 - e_t) (U_{t+1} - c_{t+1}),    U_t = l G_t + (1 - l) Q(s_t, a_t),
//
// and U = Q at their end. The critics learn G_t, and the policy climbs U_0 - c_0. So at a trust of
// 0 this is soft actor-critic, and at 1 a stochastic value gradient (Amos et al., 2021).

#include <memory>
#include <vector>

#include <lapsrl/core/differentiable_dynamics.hpp>
#include <lapsrl/core/known_masks.hpp>
#include <lapsrl/planners/learning/actor.hpp>
#include <lapsrl/planners/learning/bonus.hpp>
#include <lapsrl/planners/learning/critics.hpp>
#include <lapsrl/planners/learning/stages.hpp>
#include <lapsrl/planners/learning/units.hpp>

namespace lapsrl::detail {

/// A policy with its critics, the units that they work in, the stage that they are at, and what
/// they add to rewards.
struct Player {
  Units units;
  std::unique_ptr<Actor> actor;
  Critics critics;
  Stage stage{};
  Bonus bonus{};
  const KnownMasks* masks = nullptr;

  /// Readies `seen` and `choices` for the actor to choose in these states.
  void see(const Matrix& states, Eigen::MatrixXf& seen, Choices& choices) const {
    units.see(states, seen);
    choices.allowed = masks != nullptr ? masks->at_each(states) : Masks();
  }

  /// The value, in those units, of `rewards` and then `discounts` times the values `later`.
  Eigen::ArrayXf back_up(const Vector& rewards, const Eigen::ArrayXd& discounts,
                         const Eigen::ArrayXf& later) const {
    const double center = units.value_center();
    return ((rewards.array() + (discounts - 1) * center) / units.value_scale() +
            discounts * later.cast<double>())
        .cast<float>();
  }
};

/// How far the world and the critics are believed.
struct Stance {
  double trust;
  float caution;
};

class ImaginedPaths {
 public:
  /// The player must outlast them.
  ImaginedPaths(Player& player, Index most_steps);

  /// The world must last until the next.
  void enter(const DifferentiableDynamics& world);
  /// Rolls out from each of the `starts`, for as many steps as have a weight worth their cost.
  /// With `first_codes`, those are the first actions, and paths come in `groups` of equal size
  /// that meet the same noise.
  void run(const Matrix& starts, Stance stance, Rng& rng,
           const Eigen::MatrixXf* first_codes = nullptr, Index groups = 1);

  /// U_0.
  const Eigen::ArrayXf& values() const { return moments_.front().values; }
  const Choices& first_choices() const { return moments_.front().choices; }
  /// Where the paths ended, and the chance that each got there.
  const Matrix& last_states() const { return moments_[steps_].move.states; }
  const Eigen::ArrayXd& survival() const { return survival_; }

  /// Gives the policy, whose actions are continuous, the gradient of its mean loss.
  void backward();
  /// Adds G_0 and that of one random step, with weights that sum to about the trust for each.
  void add_lessons(Lessons& lessons, Rng& rng) const;

 private:
  struct Moment {
    Choices choices;
    std::unique_ptr<DynamicsPass> world{};
    SoftTransitions move{};  ///< From here. The last has only states.
    Matrix bonus_slopes{};   ///< By the next states.
    Eigen::MatrixXf seen{};
    Eigen::ArrayXf weights{};  ///< Of U_t in the mean of U_0.
    Eigen::ArrayXf returns{};  ///< G_t.
    Eigen::ArrayXf values{};   ///< U_t.
  };

  void step(Index t, Index groups, Rng& rng);
  void evaluate(float caution);
  /// U_t - c_t.
  Eigen::ArrayXf soft_values(const Moment& moment) const;
  /// The critics' share in U_t.
  float doubt(Index t) const { return t == steps_ ? 1 : 1 - trust_; }

  Player& player_;
  std::vector<Moment> moments_;
  Index noise_dimension_ = 0;
  Index steps_ = 0;
  float trust_ = 1;
  Eigen::ArrayXd survival_;
  Eigen::MatrixXf noise_;
  Matrix normals_;
  SoftTransitions gradient_;
  Eigen::MatrixXf by_seen_;
  Eigen::MatrixXf by_codes_;
};

}  // namespace lapsrl::detail
