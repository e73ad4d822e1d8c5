#pragma once

#include <memory>

#include <lapsrl/planners/learning/trained_network.hpp>
#include <lapsrl/planners/policy.hpp>

namespace lapsrl::detail {

/// The actions that an Actor drew for a batch of states, with all that is needed to go back.
struct Choices {
  NetworkPass network;
  Masks allowed{};  ///< The caller's to set, before a choice.
  /// As critics see them: from -1 to 1 along each coordinate, or one-hot.
  Eigen::MatrixXf codes{};
  /// The entropy that is wanted less the policy's, or an estimate of that from the action drawn.
  /// Its mean is about 0, so its cost is no reason to end an episode or to prolong one.
  Eigen::ArrayXf certainty{};
  // What its kind of policy keeps.
  Eigen::ArrayXXf offsets{};
  Eigen::ArrayXXf bends{};
};

/// A network that gives a distribution over actions, and is paid for its entropy as in soft
/// actor-critic (Haarnoja et al., 2018). The price follows from the entropy that is wanted.
class Actor {
 public:
  /// A Gaussian squashed into a box, or a softmax over discrete actions.
  static std::unique_ptr<Actor> make(Index states, const Space& actions, const Training& training);
  virtual ~Actor() = default;

  Index code_length() const { return code_length_; }
  Choices make_choices() const { return {NetworkPass(trained_.network())}; }
  void restart(Rng& rng) { trained_.draw(0.1F, rng); }
  void carry_over(const Scaling& before, const Scaling& after) {
    trained_.carry_over(before, after);
  }

  /// Draws an action for each row of `seen` or, with no `rng`, takes the most likely. The rows
  /// come in `groups` of equal size, which use the same random numbers.
  void choose(const Eigen::MatrixXf& seen, Rng* rng, Choices& choices, Index groups = 1) const;
  /// Draws from the mean of its recent weights, which lacks the noise of single steps. All rows
  /// `lean` the same way: by so many deviations of each coordinate, or so much of each log chance.
  void propose(const Eigen::MatrixXf& seen, const Eigen::ArrayXf& lean, Rng& rng,
               Choices& choices) const;
  /// The most likely action under the mean of its recent weights.
  virtual Policy::Layers frozen(const Scaling& inputs, float sight) const {
    return {trained_.average(), inputs, sight};
  }
  /// Between codes and the actions of Transitions.
  virtual void encode(const Matrix& actions, Eigen::MatrixXf& codes) const = 0;
  virtual void decode(const Eigen::MatrixXf& codes, Matrix& actions) const = 0;
  /// Adds a gradient by continuous actions to that by their codes.
  virtual void add_to_codes(const Matrix& /*by_actions*/, Eigen::MatrixXf& /*by_codes*/) const {}

  /// Lowers the entropy that is wanted of each continuous coordinate by so many `nats`.
  void set_narrowing(float nats) { narrowing_ = nats; }
  /// What a unit of certainty costs, in the scale of the values.
  float price() const { return static_cast<float>(std::exp(log_price_)); }
  /// Takes in the gradient of a loss by the codes, plus that of the certainty's cost with these
  /// `weights`. For discrete actions, the first is the loss of each action.
  void backward(Choices& choices, const Eigen::MatrixXf& by_codes, const Eigen::ArrayXf& weights,
                bool to_states);
  /// Moves by all those gradients, and sets the price from choices at the states that matter.
  void step(const Choices& typical);

  void persist(Archive& archive);

 protected:
  Actor(Index states, Index code_length, Index outputs, const Training& training)
      : code_length_(code_length), trained_(states, outputs, training) {}

  float narrowing() const { return narrowing_; }

 private:
  /// Fills in the choices from the network's outputs, and the outputs' gradient from the choices.
  /// The `lean` may be empty.
  virtual void draw(Rng* rng, Index groups, const Eigen::ArrayXf& lean, Choices& choices) const = 0;
  virtual void pull_back(Choices& choices, const Eigen::MatrixXf& by_codes,
                         const Eigen::ArrayXf& by_certainty) const = 0;
  /// What the entropy's distance from the wanted one is measured against.
  virtual float entropy_scale() const = 0;

  Index code_length_;
  TrainedNetwork trained_;
  float narrowing_ = 0;
  double log_price_ = std::log(0.01);
};

}  // namespace lapsrl::detail
