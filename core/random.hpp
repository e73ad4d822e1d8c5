#pragma once

#include <array>
#include <bit>
#include <cstdint>
#include <span>
#include <string_view>

#include <lapsrl/core/index.hpp>

namespace lapsrl {

/// The seed of an independent stream, hashed from a parent seed, a run and what the stream is for.
std::uint64_t derive_seed(std::uint64_t seed, std::uint64_t run, std::string_view purpose);

/// A stream of random numbers: xoshiro256++ (Blackman and Vigna), with its distributions.
/// It is a standard uniform random bit generator. A copy repeats the original.
class Rng {
 public:
  using result_type = std::uint64_t;

  /// All that a stream is. Stored formats hold it, so it never changes.
  using State = std::array<std::uint64_t, 4>;

  explicit Rng(std::uint64_t seed);

  const State& state() const { return state_; }
  /// The stream that goes on from state(). Throws InputError for all zeros, which no stream
  /// reaches.
  static Rng from_state(const State& state);

  /// An independent stream that follows from this one and `seed`.
  Rng branch(std::uint64_t seed) const { return Rng(derive_seed(seed, Rng(*this)(), "branch")); }

  static constexpr result_type min() { return 0; }
  static constexpr result_type max() { return ~result_type{0}; }

  result_type operator()() {
    auto& [a, b, c, d] = state_;
    const result_type result = std::rotl(a + d, 23) + a;
    const result_type shifted = b << 17;
    c ^= a;
    d ^= b;
    b ^= c;
    a ^= d;
    c ^= shifted;
    d = std::rotl(d, 45);
    return result;
  }

  /// Uniform on (0, 1), so its logarithm is finite.
  double uniform() { return (static_cast<double>((*this)() >> 12) + 0.5) * 0x1p-52; }
  double uniform(double low, double high) { return low + (high - low) * uniform(); }

  /// Uniform on 0, ..., count - 1. Requires a positive count.
  Index index(Index count) {
    // Lemire's method: the high word of a product, drawn again in the rare case that has a bias.
    const auto range = static_cast<std::uint64_t>(count);
    while (true) {
      const __uint128_t product = static_cast<__uint128_t>((*this)()) * range;
      const auto low = static_cast<std::uint64_t>(product);
      if (low >= range || low >= (0 - range) % range) return static_cast<Index>(product >> 64);
    }
  }

  /// An index with probability proportional to its weight. Requires a positive sum.
  Index categorical(std::span<const double> weights);

  double normal();

  /// Fills anything with data() and size(), such as an Eigen vector, with standard normal draws.
  template <class Values>
  void fill_normal(Values& values) {
    fill_normal(values.data(), static_cast<Index>(values.size()));
  }
  void fill_normal(double* values, Index count);
  /// Faster for many values, and another sequence: draws in single precision, all within 6.7 of 0.
  void fill_normal(float* values, Index count);

  /// The logarithm of a Gamma(shape, 1) draw. At small shapes the draw itself underflows.
  double log_gamma(double shape);

  /// Fills `probabilities`, of the same length as `concentrations`, with a Dirichlet draw.
  void dirichlet(std::span<const double> concentrations, std::span<double> probabilities);

  friend bool operator==(const Rng&, const Rng&) = default;

 private:
  State state_{};
};

}  // namespace lapsrl
