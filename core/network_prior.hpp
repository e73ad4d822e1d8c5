#pragma once

#include <array>
#include <string_view>
#include <vector>

#include <lapsrl/core/index.hpp>

namespace lapsrl {

enum class Activation {
  tanh,
  smooth_relu,  ///< (x + sqrt(x^2 + 1)) / 2.
  /// 3 (x + sqrt(x^2 + 1/4)) / 4 - 1/2. It keeps the mean and the spread of its input from layer to
  /// layer, so deep networks learn faster.
  centered_relu,
};

constexpr std::array<std::string_view, 3> choices(Activation /*tag*/) {
  return {"tanh", "smooth_relu", "centered_relu"};
}

/// A prior over dynamics: s' = s + change_scale f(s, a), where f has parameters from N(0, 1).
struct NetworkPrior {
  std::vector<Index> hidden{};
  Activation activation = Activation::tanh;
  double change_scale = 1;
};

}  // namespace lapsrl
