#include <algorithm>
#include <cmath>
#include <limits>
#include <set>

#include <lapsrl/core/numerics/rounding.hpp>

namespace lapsrl::detail {
namespace {

/// Half a unit in the last of the decimals that `values` have, which count as two to six.
double last_half_digit(const Strided& values) {
  for (const double unit : {1e-2, 1e-3, 1e-4, 1e-5}) {
    const auto ends_there = [&](double value) {
      return std::abs(std::remainder(value, unit)) < 1e-12;
    };
    if (std::all_of(values.begin(), values.end(), ends_there)) return unit / 2;
  }
  return 5e-7;
}

}  // namespace

bool is_double_rounding(double difference, double size) {
  // A spreadsheet keeps 15 digits, which is up to 45 units in the last place.
  return std::abs(difference) <= 64 * std::numeric_limits<double>::epsilon() * std::abs(size);
}

bool is_rounding(double difference, double size) {
  return is_double_rounding(difference, size) ||
         std::abs(difference) <= 1e-6 * std::min(std::abs(size), 1.0);
}

bool is_constant(const Strided& values) {
  const double size = std::max(std::abs(values.minCoeff()), std::abs(values.maxCoeff()));
  const double range = values.maxCoeff() - values.minCoeff();
  if (is_rounding(range, size)) return true;
  // A larger constant in single precision shows as a few neighbouring floats, which repeat. Whole
  // numbers are counts or times, and from 2^24 on every float is whole.
  const Index most_neighbours = std::min<Index>(8, values.size() / 2);
  const double float_step = std::ldexp(1.0, std::ilogb(size) - 23);
  if (size >= 0x1p24 || range > 3 * float_step) return false;
  std::set<double> distinct;
  for (const double value : values) {
    distinct.insert(value);
    if (std::ssize(distinct) > most_neighbours) return false;
  }
  return std::ranges::any_of(distinct, [](double value) { return value != std::floor(value); });
}

bool are_chances(const Strided& values) {
  constexpr double always_allowed = 1e-3;
  constexpr double never_allowed = 0.05;
  if (!(values.minCoeff() >= -coarse_rounding)) return false;
  const double error = std::abs(values.sum() - 1);
  if (error < always_allowed) return true;
  const auto terms = static_cast<double>((values.array() > 0).count());
  return error < std::min(terms * last_half_digit(values), never_allowed) - 1e-12;
}

}  // namespace lapsrl::detail
