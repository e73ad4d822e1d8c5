#include <algorithm>
#include <cmath>
#include <numeric>

#include <boost/random/gamma_distribution.hpp>

#include <lapsrl/core/error.hpp>
#include <lapsrl/core/random.hpp>

namespace lapsrl {
namespace {

/// One step of SplitMix64: a bijection in which every input bit reaches every output bit.
std::uint64_t mix(std::uint64_t x) {
  x += 0x9E3779B97F4A7C15;
  x = (x ^ (x >> 30)) * 0xBF58476D1CE4E5B9;
  x = (x ^ (x >> 27)) * 0x94D049BB133111EB;
  return x ^ (x >> 31);
}

}  // namespace

std::uint64_t derive_seed(std::uint64_t seed, std::uint64_t run, std::string_view purpose) {
  std::uint64_t hash = mix(mix(seed) ^ run);
  for (const char c : purpose) hash = mix(hash ^ static_cast<unsigned char>(c));
  return mix(hash ^ purpose.size());
}

Rng::Rng(std::uint64_t seed) {
  for (std::uint64_t& word : state_) word = seed = mix(seed);
}

Rng Rng::from_state(const State& state) {
  if (state == State{}) throw InputError("the state of a random stream cannot be all zeros");
  Rng rng(0);
  rng.state_ = state;
  return rng;
}

Index Rng::categorical(std::span<const double> weights) {
  double rest = uniform() * std::accumulate(weights.begin(), weights.end(), 0.0);
  Index chosen = 0;
  for (Index i = 0; i < std::ssize(weights) && rest >= 0; ++i) {
    if (weights[i] > 0) chosen = i;  // Rounding must not end on an impossible index.
    rest -= weights[i];
  }
  return chosen;
}

double Rng::log_gamma(double shape) {
  constexpr double smallest = 1e-300;
  const double draw = boost::random::gamma_distribution<>(shape)(*this);
  if (draw >= smallest) return std::log(draw);
  // At a small shape a, many draws underflow. Down there the density is in proportion to
  // x^(a - 1), so such a draw is `smallest` times U^(1 / a).
  return std::log(smallest) + std::log(uniform()) / shape;
}

void Rng::dirichlet(std::span<const double> concentrations, std::span<double> probabilities) {
  std::ranges::transform(concentrations, probabilities.begin(),
                         [this](double shape) { return log_gamma(shape); });
  const double largest = std::ranges::max(probabilities);
  double total = 0;
  for (double& p : probabilities) total += p = std::exp(p - largest);
  for (double& p : probabilities) p /= total;
}

}  // namespace lapsrl
