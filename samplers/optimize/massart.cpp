#include <cmath>
#include <numbers>

#include <fmt/format.h>

#include <lapsrl/core/data/table.hpp>
#include <lapsrl/core/math.hpp>
#include <lapsrl/samplers/optimize/domain.hpp>
#include <lapsrl/samplers/optimize/massart.hpp>

namespace lapsrl {

Massart::Massart(const Options& options, Rng& rng)
    : options_(validated(options)), truth_(draw_direction(options.dimension, rng)) {
  if (options.samples * options.dimension > limits::table_cells) {
    throw OptionError("samples", fmt::format("times the dimension is over the limit of {} cells",
                                             limits::table_cells));
  }
  // It is 1 in one dimension, and the product of its values in d and d + 1 is 2 / (pi d).
  for (Index d = 1; d < options.dimension; ++d) {
    mean_margin_ = 2 / (std::numbers::pi * d * mean_margin_);
  }
}

LabeledData Massart::draw(Rng& rng) const {
  LabeledData data{Matrix(options_.samples, options_.dimension), Vector(options_.samples)};
  for (Index i = 0; i < options_.samples; ++i) {
    const Vector features = draw_direction(options_.dimension, rng);
    data.features.row(i) = features;
    data.labels[i] = rng.uniform() < (1 + options_.q0 * truth_.dot(features)) / 2 ? 1 : -1;
  }
  return data;
}

double Massart::population_error(const Vector& weights, double intercept) const {
  // The mean label is q0 x* . a, and of a only its part u along the weights is seen, so the error
  // is (1 - q0 cos(angle) E[u sign(u + offset)]) / 2.
  const double length = weights.norm();
  if (std::abs(intercept) >= length) return 0.5;
  const double cap = std::pow(1 - square(intercept / length), (options_.dimension - 1) / 2.0);
  return (1 - options_.q0 * truth_.dot(weights) / length * mean_margin_ * cap) / 2;
}

double Massart::angle_degrees(const Vector& weights) const {
  const Vector unit = weights.normalized();
  return 2 * std::atan2((unit - truth_).norm(), (unit + truth_).norm()) * 180 / std::numbers::pi;
}

}  // namespace lapsrl
