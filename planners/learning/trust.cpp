#include <algorithm>

#include <lapsrl/core/archive.hpp>
#include <lapsrl/planners/learning/trust.hpp>

namespace lapsrl::detail {

void Trust::test(const Transitions& fresh) {
  foretold_.states = fresh.states;
  foretold_.actions = fresh.actions;
  foretold_.prepare_outcomes();
  foretold_.end_chances.setZero(1);
  world_->forward(foretold_, {});

  // One batch has the states after the real step and the foretold one, and that before them.
  Matrix states(3, fresh.states.cols());
  states << fresh.next_states, foretold_.next_states, fresh.states;
  player_.see(states, seen_, choices_);
  player_.actor->choose(seen_, nullptr, choices_);
  Eigen::MatrixXf taken;
  player_.actor->encode(fresh.actions, taken);
  choices_.codes.bottomRows(1) = taken;
  Eigen::ArrayXf values;
  player_.critics.estimate(seen_, choices_.codes, player_.stage.caution, values);
  const Eigen::ArrayXd goes_on{{fresh.terminated[0] ? 0.0 : 1.0, 1 - foretold_.end_chances[0]}};
  Vector rewards{{fresh.rewards[0], foretold_.rewards[0]}};
  player_.bonus.add(states.topRows(2), goes_on, rewards);
  const Eigen::ArrayXf surprises =
      player_.back_up(rewards, player_.stage.discount * goes_on, values.head(2)) - values[2];

  add(surprises[1], surprises[0]);
}

void Trust::add(double foretold, double real) {
  constexpr double rate = 1e-3;
  constexpr double largest = 10;  // In mean squares, once a few steps have shown what that is.
  const double size = std::max(square(foretold), std::abs(foretold * real));
  const double most = weight_ > 0.1 && squares_ > 0 ? largest * squares_ / weight_ : size;
  const double share = size > most ? rate * most / size : rate;
  squares_ += share * (square(foretold) - squares_);
  products_ += share * (foretold * real - products_);
  weight_ += rate * (1 - weight_);
}

double Trust::share() const {
  return squares_ > 0 ? std::clamp(products_ / squares_, 0.0, 1.0) : 1;
}

void Trust::persist(Archive& archive) {
  archive("squares", squares_, non_negative);
  archive("products", products_);
  archive("weight", weight_, probability);
}

}  // namespace lapsrl::detail
