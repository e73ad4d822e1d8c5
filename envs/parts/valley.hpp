#pragma once

// The valley of both mountain cars.

#include <algorithm>
#include <cmath>

#include <lapsrl/core/point.hpp>

namespace lapsrl::detail::valley {

inline constexpr double left_wall = -1.2;
inline constexpr double right_wall = 0.6;
inline constexpr double max_speed = 0.07;

/// Moves a position and a velocity on by one step, in which the engine adds `thrust` to the latter.
inline void drive(Point& state, double thrust) {
  const double push = thrust - 0.0025 * std::cos(3 * state[0]);
  state[1] = std::clamp(state[1] + push, -max_speed, max_speed);
  state[0] = std::clamp(state[0] + state[1], left_wall, right_wall);
  if (state[0] == left_wall && state[1] < 0) state[1] = 0;
}

}  // namespace lapsrl::detail::valley
