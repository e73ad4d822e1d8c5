#include <algorithm>
#include <cmath>
#include <limits>

#include <lapsrl/core/archive.hpp>
#include <lapsrl/planners/learning/actor.hpp>

namespace lapsrl::detail {
namespace {

/// code = tanh(mean + deviation w), where w is standard normal. The network gives the means, and
/// then what a tanh bends into the logarithms of the deviations.
class SquashedGaussian final : public Actor {
 public:
  SquashedGaussian(Index states, const Space& box, const Training& training)
      : Actor(states, box.dimension(), 2 * box.dimension(), training),
        middle_(box.dimension()),
        reach_(box.dimension()) {
    constexpr double open_reach = 3;  // Space::sample() is standard normal along an open side.
    for (Index j = 0; j < box.dimension(); ++j) {
      const double low =
          std::isfinite(box.low()[j]) ? box.low()[j] : std::min(box.high()[j], 0.0) - open_reach;
      const double high =
          std::isfinite(box.high()[j]) ? box.high()[j] : std::max(low, 0.0) + open_reach;
      middle_[j] = (low + high) / 2;
      reach_[j] = (high - low) / 2;
    }
  }

  Policy::Layers frozen(const Scaling& inputs, float sight) const override {
    Policy::Layers layers = Actor::frozen(inputs, sight);
    layers.middle = middle_;
    layers.reach = reach_;
    return layers;
  }
  void encode(const Matrix& actions, Eigen::MatrixXf& codes) const override {
    const Eigen::RowVectorXd factors = (reach_.array() > 0).select(reach_.cwiseInverse(), 0);
    codes = ((actions.rowwise() - middle_) * factors.asDiagonal()).cast<float>();
  }
  void decode(const Eigen::MatrixXf& codes, Matrix& actions) const override {
    actions = (codes.cast<double>() * reach_.asDiagonal()).rowwise() + middle_;
  }
  void add_to_codes(const Matrix& by_actions, Eigen::MatrixXf& by_codes) const override {
    by_codes += (by_actions * reach_.asDiagonal()).cast<float>();
  }

 private:
  static constexpr float wanted_entropy = -0.5F;  ///< For each coordinate.
  static constexpr float middle_log_deviation = -1.5F;
  static constexpr float log_deviation_reach = 2.5F;

  void draw(Rng* rng, Index groups, const Eigen::ArrayXf& lean, Choices& choices) const override {
    const ConstFloatBatch outputs = choices.network.outputs();
    auto& [network, allowed, codes, certainty, offsets, bends] = choices;
    offsets.setZero(outputs.rows(), code_length());
    if (rng != nullptr) rng->fill_normal(offsets);
    for (Index size = offsets.rows() / groups, k = 1; k < groups; ++k)
      offsets.middleRows(k * size, size) = offsets.topRows(size);
    if (lean.size() > 0) offsets.rowwise() += lean.transpose();
    bends = outputs.rightCols(code_length()).array().tanh();
    codes.resize(outputs.rows(), code_length());
    constexpr float log_root_two_pi = 0.9189385F;
    certainty.setConstant(outputs.rows(),
                          (wanted_entropy - narrowing() - log_root_two_pi) * entropy_scale());
    for (Index j = 0; j < code_length(); ++j) {
      const auto log_deviations = middle_log_deviation + log_deviation_reach * bends.col(j);
      certainty -= offsets.col(j).square() / 2 + log_deviations;
      offsets.col(j) *= log_deviations.exp();
      codes.col(j) = (outputs.col(j).array() + offsets.col(j)).tanh();
      certainty -= (1.000001F - codes.col(j).array().square()).log();
    }
  }

  void pull_back(Choices& choices, const Eigen::MatrixXf& by_codes,
                 const Eigen::ArrayXf& by_certainty) const override {
    FloatBatch slopes = choices.network.output_gradient();
    for (Index j = 0; j < code_length(); ++j) {
      const auto codes = choices.codes.col(j).array();
      slopes.col(j) = by_codes.col(j).array() * (1 - codes.square()) + 2 * by_certainty * codes;
      slopes.col(code_length() + j) =
          (slopes.col(j).array() * choices.offsets.col(j) - by_certainty) * log_deviation_reach *
          (1 - choices.bends.col(j).square());
    }
  }

  float entropy_scale() const override { return static_cast<float>(code_length()); }

  Eigen::RowVectorXd middle_;
  Eigen::RowVectorXd reach_;
};

/// The network gives each action's log chance, but for a constant. The choices keep the log
/// chances as their offsets, and the chances as their bends.
class Softmax final : public Actor {
 public:
  Softmax(Index states, Index actions, const Training& training)
      : Actor(states, actions, actions, training) {}

  void encode(const Matrix& actions, Eigen::MatrixXf& codes) const override {
    codes.setZero(actions.rows(), code_length());
    for (Index i = 0; i < actions.rows(); ++i) codes(i, static_cast<Index>(actions(i, 0))) = 1;
  }
  void decode(const Eigen::MatrixXf& codes, Matrix& actions) const override {
    const auto last = static_cast<float>(code_length() - 1);
    actions =
        (codes * Eigen::VectorXf::LinSpaced(code_length(), 0, last)).cast<double>().array().round();
  }

 private:
  static constexpr float wanted_share = 0.3F;  ///< Of the entropy of random play.

  void draw(Rng* rng, Index groups, const Eigen::ArrayXf& lean, Choices& choices) const override {
    auto& [network, allowed, codes, certainty, logs, chances] = choices;
    logs = network.outputs().array();
    if (lean.size() > 0) logs.rowwise() += lean.transpose();
    if (allowed.size() > 0) logs = allowed.select(logs, std::numeric_limits<float>::lowest() / 2);
    logs.colwise() -= logs.rowwise().maxCoeff().eval();
    logs = logs.max(-30);  // Smaller chances would be slow to compute with.
    logs.colwise() -= logs.exp().rowwise().sum().log().eval();
    chances = logs.exp();
    certainty = (chances * logs).rowwise().sum() + entropy_scale();
    if (allowed.size() > 0) {
      chances *= allowed.cast<float>();
      certainty += wanted_share * allowed.cast<float>().rowwise().mean().log();
    }
    codes.setZero(logs.rows(), code_length());
    Eigen::ArrayXd places(logs.rows() / groups);
    for (double& place : places) place = rng != nullptr ? rng->uniform() : 0;
    for (Index i = 0; i < logs.rows(); ++i) {
      Index action = 0;
      if (rng == nullptr) {
        logs.row(i).maxCoeff(&action);
      } else {
        double left = places[i % places.size()];
        while (action + 1 < code_length() && (left -= chances(i, action)) > 0) ++action;
        while (chances(i, action) == 0) --action;  // Rounding can carry it past those allowed.
      }
      codes(i, action) = 1;
    }
  }

  void pull_back(Choices& choices, const Eigen::MatrixXf& by_codes,
                 const Eigen::ArrayXf& by_certainty) const override {
    const Eigen::ArrayXXf losses = by_codes.array() + choices.offsets.colwise() * by_certainty;
    const Eigen::ArrayXf expected = (choices.bends * losses).rowwise().sum();
    choices.network.output_gradient() = choices.bends * (losses.colwise() - expected);
  }

  float entropy_scale() const override {
    return wanted_share * std::log(static_cast<float>(code_length()));
  }
};

}  // namespace

std::unique_ptr<Actor> Actor::make(Index states, const Space& actions, const Training& training) {
  if (actions.is_discrete()) return std::make_unique<Softmax>(states, actions.count(), training);
  return std::make_unique<SquashedGaussian>(states, actions, training);
}

void Actor::choose(const Eigen::MatrixXf& seen, Rng* rng, Choices& choices, Index groups) const {
  choices.network.set_inputs(seen);
  trained_.network().forward(choices.network);
  draw(rng, groups, {}, choices);
}

void Actor::propose(const Eigen::MatrixXf& seen, const Eigen::ArrayXf& lean, Rng& rng,
                    Choices& choices) const {
  choices.network.set_inputs(seen);
  trained_.average().forward(choices.network);
  draw(&rng, 1, lean, choices);
}

void Actor::backward(Choices& choices, const Eigen::MatrixXf& by_codes,
                     const Eigen::ArrayXf& weights, bool to_states) {
  pull_back(choices, by_codes, price() * weights);
  trained_.backward(choices.network, to_states);
}

void Actor::step(const Choices& typical) {
  trained_.step();
  if (entropy_scale() > 0)
    log_price_ += 2e-3 * std::tanh(typical.certainty.mean() / entropy_scale());
  log_price_ = std::clamp(log_price_, -14.0, 0.0);
}

void Actor::persist(Archive& archive) {
  trained_.persist(archive);
  archive("log price", log_price_, Range{-14, 0});
}

}  // namespace lapsrl::detail
