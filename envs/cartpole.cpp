#include <cmath>
#include <numbers>

#include <lapsrl/core/math.hpp>
#include <lapsrl/envs/cartpole.hpp>

namespace lapsrl {
namespace {

constexpr double gravity = 9.8;
constexpr double pole_mass = 0.1;
constexpr double total_mass = pole_mass + 1.0;
constexpr double half_length = 0.5;
constexpr double full_force = 10;
constexpr double position_limit = 2.4;
constexpr double angle_limit = 12 * 2 * std::numbers::pi / 360;

QuadraticCost cost_of(const CartPoleOptions& options) {
  return {options.Q.value_or(Matrix::Identity(4, 4)), options.R.value_or(Matrix::Identity(1, 1))};
}

EnvSpec spec_of(const CartPoleOptions& options) {
  const Vector bound{{2 * position_limit, infinity, 2 * angle_limit, infinity}};
  EnvSpec spec = {.observation_space = Space::box(-bound, bound),
                  .action_space = Space::box(-Vector::Ones(1), Vector::Ones(1)),
                  .horizon = options.horizon,
                  .cost = cost_of(options)};
  if (options.discrete) {
    spec.action_space = Space::discrete(2);
    spec.discrete_inputs = {Point{-1.0}, Point{1.0}};
  }
  return detail::published(spec, options.publish_reward);
}

Point as_point(const CartPole::State& state) { return {state[0], state[1], state[2], state[3]}; }

/// The upright state is a fixed point, so a tiny nudge gives the derivatives to full precision.
LinearSystem linearise(const QuadraticCost& cost) {
  constexpr double nudge = 0x1p-40;
  LinearSystem system(Matrix(4, 4), as_point(CartPole::next_state({}, nudge)).vector() / nudge,
                      cost);
  for (Index j = 0; j < 4; ++j) {
    CartPole::State state{};
    state[j] = nudge;
    system.A.col(j) = as_point(CartPole::next_state(state, 0)).vector() / nudge;
  }
  return system;
}

}  // namespace

CartPole::CartPole(const Options& options)
    : Environment(spec_of(validated(options))),
      options_(options),
      linearized_(linearise(cost_of(options))) {
  linearized_.check();
  options_.Q = linearized_.cost.Q;
  options_.R = linearized_.cost.R;
}

CartPole::State CartPole::next_state(const State& state, double input) {
  constexpr double time_step = 0.02;
  return state_after(time_step, state, input);
}

CartPole::State CartPole::state_after(double seconds, const State& state, double input) {
  const auto [position, velocity, angle, spin] = state;
  const double cosine = std::cos(angle);
  const double sine = std::sin(angle);
  const double push =
      (full_force * input + pole_mass * half_length * square(spin) * sine) / total_mass;
  const double spin_rate = (gravity * sine - cosine * push) /
                           (half_length * (4.0 / 3 - pole_mass * square(cosine) / total_mass));
  const double acceleration = push - pole_mass * half_length * spin_rate * cosine / total_mass;
  return {position + seconds * velocity, velocity + seconds * acceleration, angle + seconds * spin,
          spin + seconds * spin_rate};
}

bool CartPole::has_failed(const State& state) {
  return std::abs(state[0]) > position_limit || std::abs(state[2]) > angle_limit;
}

Observation CartPole::start(Rng& rng) {
  for (double& entry : state_) entry = draw_between(rng, -0.05, 0.05);
  return as_point(state_);
}

Step CartPole::advance(const Action& action, Rng& /*rng*/) {
  state_ = next_state(state_, spec().input(action)[0]);
  Step step;
  step.observation = as_point(state_);
  step.reward = 1;
  step.terminated = has_failed(state_);
  return step;
}

double CartPole::optimal_value(const Observation& /*start*/) const {
  return static_cast<double>(options_.horizon);
}

double CartPole::gap(const Observation& /*observation*/, const Action& /*action*/,
                     Index /*time*/) const {
  throw InputError("cartpole has no optimality gaps: its regret is the horizon minus the return");
}

}  // namespace lapsrl
