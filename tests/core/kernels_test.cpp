// Each kernel against a plain version. network_test.cpp does the same for whole networks.

#include <algorithm>
#include <array>
#include <bit>
#include <cmath>
#include <numbers>
#include <vector>

#include <lapsrl/core/kernels/noise.hpp>
#include <lapsrl/core/kernels/rows.hpp>
#include <lapsrl/nn/kernels/layers.hpp>

#include "tests/support/checks.hpp"
#include "tests/support/targets.hpp"

using namespace lapsrl;
using namespace lapsrl::detail;
using namespace lapsrl::testing;

namespace {

template <class Real>
std::vector<Real> normals(Index count, Rng& rng) {
  std::vector<Real> values(count);
  for (Real& value : values) value = static_cast<Real>(rng.normal());
  return values;
}

/// The largest of some errors, which a NaN cannot slip past.
struct Worst {
  double error = 0;
  void note(long double found, long double expected, long double unit = 1) {
    const auto size = static_cast<double>(std::abs(found - expected) / unit);
    if (size > error || std::isnan(size)) error = size;
  }
};

std::vector<double> plain_normals(Rng& rng, Index count) {
  std::array<std::array<std::uint32_t, 4>, noise_streams> streams{};
  for (auto& stream : streams) {
    for (const int word : {0, 2}) {
      const std::uint64_t seed = rng();
      stream[word] = static_cast<std::uint32_t>(seed);
      stream[word + 1] = static_cast<std::uint32_t>(seed >> 32);
    }
  }
  const auto next = [](std::array<std::uint32_t, 4>& state) {
    const auto [a, b, c, d] = state;
    state = {a ^ d ^ b, b ^ c ^ a, c ^ a ^ (b << 9), std::rotl(d ^ b, 11)};
    return std::rotl(a + d, 7) + a;
  };
  std::vector<double> draws(count + 2 * noise_streams);
  for (Index round = 0; round < count; round += 2 * noise_streams) {
    for (Index i = 0; i < noise_streams; ++i) {
      const float uniform = static_cast<float>(next(streams[i]) >> 1) * 0x1p-31F + 0x1p-32F;
      const std::uint32_t bits = next(streams[i]);
      const double radius = std::sqrt(-2 * std::log(double{uniform}));
      const double angle =
          std::numbers::pi * (static_cast<std::int32_t>(bits) * 0x1p-32 + (bits & 1));
      draws[round + i] = radius * std::cos(angle);
      draws[round + noise_streams + i] = radius * std::sin(angle);
    }
  }
  draws.resize(count);
  return draws;
}

double plain_finish(Finish finish, double x, double activation) {
  const double square = activation * activation;
  if (finish == Finish::tanh) return std::tanh(x);
  if (finish == Finish::smooth_relu) return (x + std::sqrt(x * x + 1)) / 2;
  if (finish == Finish::tanh_slope) return x * (1 - square);
  return finish == Finish::smooth_relu_slope ? x * square / (square + 0.25) : x;
}

void check_product(Index rows, Index depth, Index columns, Finish finish, bool transposed) {
  Rng rng(1);
  const Index pitch = pitch_for(columns);
  const auto left = normals<float>(rows * depth, rng);
  const auto right = normals<float>(depth * pitch, rng);
  const auto activations = normals<float>(rows * pitch, rng);
  std::vector<float> out(rows * pitch);
  const Index row_stride = transposed ? 1 : depth;
  const Index depth_stride = transposed ? rows : 1;
  multiply({left.data(),
            row_stride,
            depth_stride,
            right.data(),
            out.data(),
            rows,
            depth,
            columns,
            pitch,
            finish,
            {},
            activations.data()});
  Worst worst;
  for (Index i = 0; i < rows; ++i) {
    for (Index j = 0; j < columns; ++j) {
      double sum = 0;
      for (Index k = 0; k < depth; ++k) {
        sum += double{left[i * row_stride + k * depth_stride]} * right[k * pitch + j];
      }
      worst.note(out[i * pitch + j], plain_finish(finish, sum, activations[i * pitch + j]));
    }
  }
  INFO(rows, " by ", depth, " by ", columns);
  CHECK(worst.error < 3e-5);
}

/// `term` gives a row's energy and its derivative, from the margin and the value after the
/// features.
template <class Term>
void check_rows(decltype(logistic_energy) kernel, Term term, Index features, Index count,
                bool indexed, double spread) {
  Rng rng(2);
  const Index stride = features + 1;
  const auto table = normals<double>(count * stride, rng);
  auto weights = normals<double>(features, rng);
  for (double& weight : weights) weight *= spread;
  std::vector<Index> indices(count);
  for (Index k = 0; k < count; ++k) indices[k] = indexed ? rng.index(count) : k;

  std::vector<double> gradient(features + 1, 1);
  const double energy =
      kernel({table.data(), stride, features, indexed ? indices.data() : nullptr, count},
             weights.data(), gradient.data());
  long double total = 0;
  std::vector<long double> expected(features + 1, 1);
  for (const Index index : indices) {
    const double* row = table.data() + index * stride;
    long double margin = 0;
    for (Index j = 0; j < features; ++j) margin += static_cast<long double>(row[j]) * weights[j];
    const auto [value, slope] = term(margin, row[features]);
    total += value;
    for (Index j = 0; j < features; ++j) expected[j] += slope * row[j];
  }
  Worst worst;
  worst.note(energy, total, 1 + total);
  const long double unit = (1 + spread) * static_cast<double>(count + features);
  for (Index j = 0; j <= features; ++j) worst.note(gradient[j], expected[j], unit);
  INFO(count, " rows of ", features, ", with weights of size ", spread);
  CHECK(worst.error < 1e-14);
}

std::array<long double, 2> logistic_term(long double margin, double /*target*/) {
  return {std::max(-margin, 0.0L) + std::log1p(std::exp(-std::abs(margin))),
          -1 / (1 + std::exp(margin))};
}

std::array<long double, 2> squared_term(long double margin, double target) {
  return {(margin - target) * (margin - target) / 2, margin - target};
}

}  // namespace

TEST_CASE("a product of any shape") {
  on_every_target([] {
    for (Index rows = 1; rows <= 13; ++rows) {
      for (const Index columns : {1, 8, 17, 40, 113}) {
        check_product(rows, 1 + rows % 9, columns, static_cast<Finish>((rows + columns) % 5),
                      rows % 3 == 0);
      }
    }
  });
}

TEST_CASE("tanh is within 2e-6 everywhere, and inside -1 to 1") {
  constexpr Index count = 40'000;
  std::vector<float> values(pitch_for(count));
  for (Index i = 0; i < count; ++i) values[i] = static_cast<float>(i) / 2000 - 10;
  values[0] = -3e38F;
  values[1] = HUGE_VALF;
  on_every_target([&] {
    const float one = 1;
    std::vector<float> out(values.size());
    multiply({&one, 1, 1, values.data(), out.data(), 1, 1, count, pitch_for(count), Finish::tanh});
    Worst worst;
    for (Index i = 0; i < count; ++i) worst.note(out[i], std::tanh(double{values[i]}));
    CHECK(worst.error < 2e-6);
    CHECK(std::ranges::all_of(out, [](float y) { return std::abs(y) <= 1; }));
  });
}

TEST_CASE("a transpose, a narrowing and a layer's gradient, of any shape") {
  on_every_target([] {
    Rng rng(3);
    for (const Index rows : {1, 4, 11, 31}) {
      for (const Index columns : {1, 7, 16, 37}) {
        const Index pitch = pitch_for(columns);
        const auto values = normals<float>(rows * pitch, rng);
        const FloatRows source{values.data(), rows, columns, pitch};
        std::vector<float> turned(columns * 32);
        transpose(source, turned.data(), 32);
        std::vector<double> gradient(rows * (columns + 1), 1);
        add_layer_gradient(source, 0.3, source, gradient.data());
        std::vector<float> narrowed(gradient.size());
        narrow(gradient.data(), std::ssize(gradient), 2, narrowed.data());
        Worst worst;
        for (Index i = 0; i < rows; ++i) {
          double sum = 1;
          for (Index j = 0; j < columns; ++j) {
            const double value = values[i * pitch + j];
            sum += value;
            worst.note(turned[j * 32 + i], value);
            worst.note(narrowed[i * (columns + 1) + j], 2 * (1 + 0.3 * value));
          }
          worst.note(narrowed[i * (columns + 1) + columns], 2 * sum);
        }
        CHECK(worst.error < 1e-5);
      }
    }
  });
}

TEST_CASE("normal draws are the Box-Muller transform of their streams") {
  on_every_target([] {
    for (const Index count : {1, 33, 256, 300'001}) {
      Rng rng(4);
      Rng plain = rng;
      std::vector<float> draws(count + 1, 9);
      draw_normals(rng, draws.data(), count);
      const std::vector<double> expected = plain_normals(plain, count);
      Worst worst;
      for (Index i = 0; i < count; ++i) worst.note(draws[i], expected[i]);
      CHECK(worst.error < 3e-6);
      CHECK(draws.back() == 9);
      CHECK(rng == plain);
    }
  });
}

TEST_CASE("the Langevin update, with and without velocity and noise") {
  const auto check = [](Index count, bool underdamped, double spread) {
    Rng rng(5);
    const auto gradient = normals<double>(count, rng);
    const auto scales = normals<double>(count, rng);
    const auto first_x = normals<double>(count, rng);
    const auto first_velocity = normals<double>(count, rng);
    std::vector<float> noise(count);
    Rng(rng).fill_normal(noise);
    auto x = first_x;
    auto velocity = first_velocity;
    const double squares =
        apply_update({x.data(), underdamped ? velocity.data() : nullptr, gradient.data(),
                      scales.data(), count, 0.3, 0.9, spread, 0.7},
                     rng);
    Worst worst;
    double expected = 0;
    for (Index i = 0; i < count; ++i) {
      const double white = scales[i] * gradient[i];
      const double before = (underdamped ? first_velocity[i] : 0) - 0.3 * white;
      const double after = 0.9 * before + spread * noise[i];
      expected += white * white;
      worst.note(x[i], first_x[i] + 0.7 * scales[i] * (before + after));
      worst.note(velocity[i], underdamped ? after : first_velocity[i]);
    }
    worst.note(squares, expected, expected);
    CHECK(worst.error < 1e-14);
  };
  on_every_target([&] {
    for (const Index count : {3, 64, 603}) {
      for (const bool underdamped : {false, true}) {
        for (const double spread : {0.0, 0.4}) check(count, underdamped, spread);
      }
    }
  });
}

TEST_CASE("sums over rows keep double precision at any length, count and margin") {
  on_every_target([] {
    for (Index features = 1; features <= 70; features += features < 34 ? 1 : 9) {
      for (const Index count : {0, 1, 7, 64, 151}) {
        const bool indexed = (features + count) % 2 == 0;
        check_rows(squared_energy, squared_term, features, count, indexed, 1);
        for (const double spread : {1e-3, 1.0, 300.0}) {
          check_rows(logistic_energy, logistic_term, features, count, indexed, spread);
        }
      }
    }
  });
}

TEST_CASE("a logistic sum is right where the product of its chances would underflow") {
  on_every_target([] { check_rows(logistic_energy, logistic_term, 3, 20'000, false, 1e-3); });
}

TEST_CASE("a logistic term keeps its relative precision when tiny, and a NaN is passed on") {
  on_every_target([] {
    const double feature = 1;
    const RowBatch row{&feature, 1, 1, nullptr, 1};
    Worst worst;
    for (int tenths = -6990; tenths < 6990; tenths += 7) {
      const double margin = tenths / 10.0;
      double slope = 0;
      const auto [value, expected] = logistic_term(margin, 0);
      worst.note(logistic_energy(row, &margin, &slope), value, value);
      worst.note(slope, expected, -expected);
    }
    CHECK(worst.error < 1e-15);
    const auto energy_at = [&](double margin) {
      double slope = 0;
      return logistic_energy(row, &margin, &slope);
    };
    CHECK(energy_at(1e300) == 0);
    CHECK(energy_at(-1e300) == 1e300);
    CHECK(std::isnan(energy_at(std::nan(""))));
  });
}

TEST_CASE("a ridge's energy and gradient") {
  on_every_target([] {
    Rng rng(6);
    const auto x = normals<double>(43, rng);
    std::vector<double> gradient(43, 1);
    const double energy = ridge_energy(3, x.data(), 43, gradient.data());
    Worst worst;
    double expected = 0;
    for (Index i = 0; i < 43; ++i) {
      expected += 1.5 * x[i] * x[i];
      worst.note(gradient[i], 1 + 3 * x[i]);
    }
    worst.note(energy, expected, expected);
    CHECK(worst.error < 1e-14);
  });
}
