// Rng's normal draws.

#include <array>
#include <cmath>

#include <lapsrl/core/kernels/noise.hpp>
#include <lapsrl/core/random.hpp>

namespace lapsrl {
namespace {

/// Marsaglia and Tsang's ziggurat: 256 layers of equal area that cover exp(-x^2 / 2). Layer i
/// reaches out to edge i, and up to the curve at edge i + 1. Layer 0 stands for the tail too.
class Ziggurat {
 public:
  static const Ziggurat& get() {
    static const Ziggurat ziggurat;
    return ziggurat;
  }

  /// The layer and the signed position in it come from different bits of one word. Under the layer
  /// above, where 98.5% of all points fall, there is nothing more to test.
  [[gnu::always_inline]] double draw(Rng& rng) const {
    const std::uint64_t bits = rng();
    const std::size_t layer = bits % layers;
    const double x = static_cast<double>(static_cast<std::int64_t>(bits) >> 11) * steps_[layer];
    if (std::abs(x) < edges_[layer + 1]) [[likely]]
      return x;
    // With a copy here, the caller's stream can stay in registers.
    Rng copy = rng;
    const double settled = settle(layer, x, copy);
    rng = copy;
    return settled;
  }

 private:
  static constexpr std::size_t layers = 256;
  static constexpr double tail_start = 3.6541528853610088;

  static double height(double x) { return std::exp(-x * x / 2); }

  Ziggurat() {
    const double root_half = std::sqrt(0.5);
    const double tail_area = std::sqrt(std::acos(0.0)) * std::erfc(tail_start * root_half);
    const double area = tail_start * height(tail_start) + tail_area;
    edges_[0] = area / height(tail_start);
    edges_[1] = tail_start;
    for (std::size_t i = 2; i < layers; ++i) {
      edges_[i] = std::sqrt(-2 * std::log(height(edges_[i - 1]) + area / edges_[i - 1]));
    }
    for (std::size_t i = 0; i <= layers; ++i) {
      heights_[i] = height(edges_[i]);
      steps_[i] = 0x1p-52 * edges_[i];
    }
  }

  [[gnu::noinline]] double settle(std::size_t layer, double x, Rng& rng) const {
    if (layer > 0) {
      return rng.uniform(heights_[layer], heights_[layer + 1]) < height(x) ? x : draw(rng);
    }
    while (true) {
      const double beyond = -std::log(rng.uniform()) / tail_start;
      if (-2 * std::log(rng.uniform()) > beyond * beyond) {
        return std::copysign(tail_start + beyond, x);
      }
    }
  }

  std::array<double, layers + 1> edges_{};
  std::array<double, layers + 1> steps_{};  ///< Between the points of a layer.
  std::array<double, layers + 1> heights_{};
};

}  // namespace

double Rng::normal() { return Ziggurat::get().draw(*this); }

void Rng::fill_normal(double* values, Index count) {
  const Ziggurat& ziggurat = Ziggurat::get();
  Rng stream = *this;
  for (Index i = 0; i < count; ++i) values[i] = ziggurat.draw(stream);
  *this = stream;
}

void Rng::fill_normal(float* values, Index count) { detail::draw_normals(*this, values, count); }

}  // namespace lapsrl
