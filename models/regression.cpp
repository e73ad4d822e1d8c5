#include <algorithm>
#include <cmath>

#include <lapsrl/core/numerics/rounding.hpp>
#include <lapsrl/core/priors.hpp>
#include <lapsrl/models/potentials/least_squares.hpp>
#include <lapsrl/models/regression.hpp>

namespace lapsrl {
namespace {

std::vector<std::string> weight_names(const Dataset& data, bool intercept) {
  std::vector<std::string> names = data.feature_names();
  if (intercept) names.emplace_back("intercept");
  if (names.empty()) throw OptionError("intercept", "is needed, as the data has no feature");
  return names;
}

/// Calls `add(features, i)` for each row i, with a constant 1 at the end if there is an intercept.
void for_each_row(const Dataset& data, bool intercept, auto add) {
  const Index width = data.features().cols();
  Vector row = Vector::Ones(width + (intercept ? 1 : 0));
  for (Index i = 0; i < data.rows(); ++i) {
    if (width > 0) row.head(width) = data.features().row(i);
    add(row, i);
  }
}

double root_mean_square(const Vector& values) {
  return values.blueNorm() / std::sqrt(static_cast<double>(values.size()));
}

/// A prior under which any one feature can move the prediction by `effect` over its spread, and the
/// intercept can make up for that feature's mean.
Gaussian wide_prior(const Dataset& data, bool intercept, double effect) {
  double weight = intercept ? 1 : 0;
  for (const auto column : data.features().colwise()) {
    const double mean = intercept ? column.mean() : 0;
    const double spread = root_mean_square(column.array() - mean);
    const bool constant = spread == 0 || (intercept && detail::is_constant(column));
    if (!constant) weight = std::max({weight, 1 / spread, std::abs(mean) / spread});
  }
  return Gaussian(
      {.std = std::clamp(effect * (weight > 0 ? weight : 1), positive.low, positive.high)});
}

LinearRegressionOptions resolve(const Dataset& data, LinearRegressionOptions options) {
  Range{1, 1e4}.check("dimension", static_cast<double>(data.features().cols() + options.intercept));
  const double size = root_mean_square(data.numeric_target());
  const double scale = size > 0 ? size : 1;
  if (!options.prior) options.prior = wide_prior(data, options.intercept, 10 * scale);
  if (options.noise_std) return options;

  options.noise_std =
      detail::residual_deviation(data.features(), options.intercept, data.numeric_target());
  if (!options.noise_std) {
    throw OptionError("noise_std", "is required, as the features fit the target exactly");
  }
  return options;
}

}  // namespace

LinearRegression::LinearRegression(const Dataset& data, const Options& options)
    : names_(weight_names(data, options.intercept)),
      options_(resolve(data, validated(options))),
      potential_(std::ssize(names_), *options_.prior, *options_.noise_std) {
  const Vector target = data.numeric_target();
  for_each_row(data, options.intercept,
               [&](const Vector& row, Index i) { potential_.add(row, target[i]); });
}

LogisticRegression::LogisticRegression(const Dataset& data, const Options& options)
    : names_(weight_names(data, options.intercept)),
      options_{options.intercept, options.prior.value_or(wide_prior(data, options.intercept, 5))},
      potential_(std::ssize(names_), *options_.prior) {
  const Labels labels = data.binary_target();
  for_each_row(data, options.intercept,
               [&](const Vector& row, Index i) { potential_.add(row, labels.codes[i] == 1); });
}

}  // namespace lapsrl
