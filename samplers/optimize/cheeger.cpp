// The ratio of a union is no less than the least ratio of its parts, so only intervals matter.
// Whether one has a ratio below c is a largest-sum problem, which one sweep decides. Bisection on
// c does the rest.

#include <cmath>
#include <vector>

#include <fmt/format.h>

#include <lapsrl/core/math.hpp>
#include <lapsrl/samplers/optimize/cheeger.hpp>
#include <lapsrl/samplers/optimize/finite.hpp>

namespace lapsrl {
namespace {

/// Relative to the density at the cell's right end, so that deep wells do not overflow.
struct Cell {
  bool in_set;
  double left_density;
  double mass;  ///< In units of the cell's width.
};

/// Whether some run of cells in the set has `ratio` * mass > the density on its boundary.
bool some_interval_is_below(const std::vector<Cell>& cells, double ratio) {
  // The most that an interval ending here can have of ratio * mass - density at its left end.
  double surplus = 0;
  for (const Cell& cell : cells) {
    if (!cell.in_set) {
      surplus = -1;
      continue;
    }
    surplus = std::max(-1.0, surplus * cell.left_density + ratio * cell.mass);
    if (surplus > 1) return true;
  }
  return surplus > 0;
}

std::vector<Cell> make_cells(const std::function<double(double)>& f,
                             const std::function<bool(double)>& in_set,
                             const CheegerOptions& options) {
  constexpr double steepest = 20;
  const auto point = [&](double k) {
    return std::lerp(options.low, options.high, k / options.cells);
  };
  const auto energy = [&](double x) {
    return options.inverse_temperature * detail::require_finite(f(x), "f", Vector::Constant(1, x));
  };
  std::vector<Cell> cells;
  double left = energy(options.low);
  for (Index k = 1; k <= options.cells; ++k) {
    const double right = energy(point(k));
    const double rise = right - std::exchange(left, right);
    const bool inside = in_set(point(k - 0.5));
    if (inside && !(std::abs(rise) <= steepest)) {
      throw OptionError("cells", fmt::format("are too few: xi f changes by {:.3g} in the cell at "
                                             "{:.6g}, and may change by {}",
                                             rise, point(k), steepest));
    }
    cells.push_back({inside, std::exp(rise), rise == 0 ? 1 : std::expm1(rise) / rise});
  }
  return cells;
}

}  // namespace

double restricted_cheeger_constant(const std::function<double(double)>& f,
                                   const std::function<bool(double)>& in_set,
                                   const CheegerOptions& options) {
  if (!(validated(options).low < options.high)) {
    throw OptionError("low", "must be below `high`, or the domain is empty");
  }
  const std::vector<Cell> cells = make_cells(f, in_set, options);
  double low = 1e-290 / options.cells;
  double high = 100;  // Above the ratio of any single cell.
  if (some_interval_is_below(cells, low)) return 0;
  if (!some_interval_is_below(cells, high)) return infinity;
  while (high > low * (1 + 1e-12)) {
    const double middle = std::sqrt(low) * std::sqrt(high);
    (some_interval_is_below(cells, middle) ? high : low) = middle;
  }
  return high * options.cells / (options.high - options.low);
}

}  // namespace lapsrl
