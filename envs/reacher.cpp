// The constants are those of Gymnasium's MuJoCo model, in SI units.

#include <algorithm>
#include <array>
#include <cmath>
#include <complex>

#include <lapsrl/core/math.hpp>
#include <lapsrl/envs/reacher.hpp>

namespace lapsrl {
namespace {

using Pair = std::array<double, 2>;

constexpr double upper_length = 0.1;
constexpr double lower_length = 0.11;
constexpr double link_mass = 0.035604716740684321;
constexpr double link_center = 0.05;
constexpr double link_inertia = 3.9175660390264734e-05 + link_mass * square(link_center);
constexpr double tip_mass = 0.0041887902047863914;
constexpr double tip_inertia = 1.6755160819145565e-07 + tip_mass * square(lower_length);

// The mass matrix is [shoulder + 2 c, lower + c; lower + c, lower + armature], with
// c = coupling cos(elbow).
constexpr double armature = 1;
constexpr double lower_inertia = link_inertia + tip_inertia;
constexpr double shoulder_inertia =
    link_inertia + lower_inertia + (link_mass + tip_mass) * square(upper_length) + armature;
constexpr double coupling = upper_length * (link_mass * link_center + tip_mass * lower_length);

constexpr double joint_damping = 1;
constexpr double gear = 200;
constexpr double arm_time_step = 0.01;
constexpr int substeps = 2;
constexpr double elbow_limit = 3;

/// MuJoCo's soft constraint: the push back on an elbow that is `depth` past its limit. Speed and
/// acceleration point back inside, and `mobility` is the elbow's entry of the inverse mass matrix.
double limit_force(double depth, double speed, double acceleration, double mobility) {
  constexpr double resting_mobility = 0.99982115496028179;
  constexpr double response_time = 0.019;
  const double x = std::min(depth / 0.001, 1.0);
  const double impedance = 0.9 + 0.05 * (x < 0.5 ? 2 * square(x) : 1 - 2 * square(1 - x));
  const double wanted = impedance * depth / square(response_time) - 2 / response_time * speed;
  return std::max(
      0.0, (wanted - acceleration) / (mobility + (1 - impedance) / impedance * resting_mobility));
}

Pair acceleration(const Pair& angle, const Pair& speed, const Pair& torque) {
  const double along = coupling * std::cos(angle[1]);
  const double across = coupling * std::sin(angle[1]);
  const double m00 = shoulder_inertia + 2 * along;
  const double m01 = lower_inertia + along;
  const double m11 = lower_inertia + armature;
  const double inverse = 1 / (m00 * m11 - m01 * m01);
  const double f0 =
      torque[0] - joint_damping * speed[0] + across * speed[1] * (2 * speed[0] + speed[1]);
  double f1 = torque[1] - joint_damping * speed[1] - across * square(speed[0]);
  if (const double depth = std::abs(angle[1]) - elbow_limit; depth > 0) {
    const double inward = angle[1] > 0 ? -1 : 1;
    const double unchecked = (m00 * f1 - m01 * f0) * inverse;
    f1 += inward * limit_force(depth, inward * speed[1], inward * unchecked, m00 * inverse);
  }
  return {(m11 * f0 - m01 * f1) * inverse, (m00 * f1 - m01 * f0) * inverse};
}

/// One classical Runge-Kutta step. Returns the angles of its fourth stage, by which MuJoCo leaves
/// the bodies placed.
Pair integrate(Pair& angle, Pair& speed, const Pair& torque) {
  constexpr std::array<double, 4> weights = {1.0 / 6, 1.0 / 3, 1.0 / 3, 1.0 / 6};
  constexpr std::array<double, 3> advances = {0.5, 0.5, 1};
  const Pair first_angle = angle;
  const Pair first_speed = speed;
  Pair stage_angle = angle;
  Pair stage_speed = speed;
  for (std::size_t stage = 0; stage < 4; ++stage) {
    const Pair change = acceleration(stage_angle, stage_speed, torque);
    for (std::size_t j = 0; j < 2; ++j) {
      angle[j] += arm_time_step * weights[stage] * stage_speed[j];
      speed[j] += arm_time_step * weights[stage] * change[j];
      if (stage == 3) continue;
      stage_angle[j] = first_angle[j] + arm_time_step * advances[stage] * stage_speed[j];
      stage_speed[j] = first_speed[j] + arm_time_step * advances[stage] * change[j];
    }
  }
  return stage_angle;
}

Point state_with(const Pair& angle, const Pair& speed, const Pair& target, const Pair& placed) {
  const double both = placed[0] + placed[1];
  return {angle[0],
          angle[1],
          speed[0],
          speed[1],
          target[0],
          target[1],
          upper_length * std::cos(placed[0]) + lower_length * std::cos(both),
          upper_length * std::sin(placed[0]) + lower_length * std::sin(both)};
}

/// Places the fingertip by the joint angles, and not by the observation's last two entries, so that
/// a model's errors cannot move it where the arm is not.
void reacher_rewards(Transitions& batch) {
  for (Index i = 0; i < batch.states.rows(); ++i) {
    const auto next = batch.next_states.row(i);
    const auto direction = [&](Index joint) {
      const std::complex<double> turn(next[joint], next[joint + 2]);
      return turn / std::sqrt(std::norm(turn));
    };
    const std::complex<double> tip = direction(0) * (upper_length + lower_length * direction(1));
    batch.rewards[i] = -std::sqrt(square(tip.real() - next[4]) + square(tip.imag() - next[5])) -
                       batch.actions.row(i).squaredNorm();
  }
}

}  // namespace

Reacher::Reacher(const Options& options)
    : Simulation(detail::published({.observation_space = Space::unbounded(10),
                                    .action_space = Space::box(-Vector::Ones(2), Vector::Ones(2)),
                                    .horizon = options.horizon,
                                    .may_terminate = false,
                                    .reward_function = reacher_rewards,
                                    .lookahead = 20},
                                   options.publish_reward)) {}

Step Reacher::move(Point& state, const Action& action) const {
  Pair angle = {state[0], state[1]};
  Pair speed = {state[2], state[3]};
  const Pair torque = {gear * std::clamp(action[0], -1.0, 1.0),
                       gear * std::clamp(action[1], -1.0, 1.0)};
  Pair placed = angle;
  for (int k = 0; k < substeps; ++k) placed = integrate(angle, speed, torque);
  state = state_with(angle, speed, {state[4], state[5]}, placed);
  const double distance = std::sqrt(square(state[6] - state[4]) + square(state[7] - state[5]));
  return {.reward = -distance - square(action[0]) - square(action[1])};
}

Observation Reacher::observation_of(const Point& state) const {
  return {std::cos(state[0]), std::cos(state[1]), std::sin(state[0]),
          std::sin(state[1]), state[4],           state[5],
          state[2],           state[3],           state[6] - state[4],
          state[7] - state[5]};
}

Point Reacher::state_of(const Observation& observation) const {
  const Observation& o = observation;
  return {std::atan2(o[2], o[0]),
          std::atan2(o[3], o[1]),
          o[6],
          o[7],
          o[4],
          o[5],
          o[8] + o[4],
          o[9] + o[5]};
}

Point Reacher::initial_state(Rng& rng) const {
  constexpr double radius = 0.2;
  const Pair angle = {rng.uniform(-0.1, 0.1), rng.uniform(-0.1, 0.1)};
  const Pair speed = {rng.uniform(-0.005, 0.005), rng.uniform(-0.005, 0.005)};
  Pair target = {radius, radius};
  while (square(target[0]) + square(target[1]) >= square(radius)) {
    target = {rng.uniform(-radius, radius), rng.uniform(-radius, radius)};
  }
  return state_with(angle, speed, target, angle);
}

}  // namespace lapsrl
