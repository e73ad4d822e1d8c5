#include <algorithm>
#include <cmath>
#include <utility>

#include <fmt/format.h>

#include <lapsrl/core/error.hpp>
#include <lapsrl/core/limits.hpp>
#include <lapsrl/core/math.hpp>
#include <lapsrl/core/space.hpp>

namespace lapsrl {

Space Space::discrete(Index count) {
  if (count < 1) throw InputError(fmt::format("a discrete space of {} elements is empty", count));
  Space space = whole_box(Vector::Zero(1), Vector::Constant(1, static_cast<double>(count - 1)));
  space.count_ = count;
  return space;
}

Space Space::box(Vector low, Vector high) {
  if (low.size() != high.size()) {
    throw InputError(
        fmt::format("a box has {} lower and {} upper bounds", low.size(), high.size()));
  }
  for (Index i = 0; i < low.size(); ++i) {
    if (low[i] <= high[i] && low[i] < infinity && high[i] > -infinity) continue;
    throw InputError(fmt::format("axis {} of a box is empty: {} to {}", i, low[i], high[i]));
  }
  Space space;
  space.low_ = std::move(low);
  space.high_ = std::move(high);
  return space;
}

Space Space::whole_box(Vector low, Vector high) {
  Space space = box(std::move(low), std::move(high));
  for (const Vector* bound : {&space.low_, &space.high_}) {
    if (!bound->allFinite() || *bound != bound->array().round().matrix())
      throw InputError("a box of whole numbers needs whole and finite bounds");
  }
  space.is_whole_ = true;
  return space;
}

Space Space::unbounded(Index dimension) {
  if (dimension < 0) throw InputError(fmt::format("a box cannot have {} axes", dimension));
  return box(Vector::Constant(dimension, -infinity), Vector::Constant(dimension, infinity));
}

void Space::check_magnitude(const Point& point, std::string_view what) const {
  if (point.vector().cwiseAbs().sum() <= limits::observed_value) return;
  for (Index i = 0; i < std::min(point.size(), dimension()); ++i) {
    const double size = std::abs(point[i]);
    if (size <= limits::observed_value || !std::isfinite(size)) continue;
    const double bound = std::max(std::abs(low_[i]), std::abs(high_[i]));
    if (std::isfinite(bound) && size <= bound) continue;
    throw InputError(
        fmt::format("entry {} of {} is {}, but must be at most {:.2} in size, or within "
                    "finite bounds of its space",
                    i, what, point[i], limits::observed_value));
  }
}

Point Space::clip(const Point& point) const {
  Point inside = point.vector().cwiseMax(low_).cwiseMin(high_);
  for (Index i = 0; is_whole_ && i < inside.size(); ++i) inside[i] = std::round(inside[i]);
  return inside;
}

Point Space::sample(Rng& rng) const {
  if (is_discrete()) return rng.index(count_);
  Point point = low_;
  for (Index i = 0; i < dimension(); ++i) {
    if (is_whole_) {
      point[i] = std::min(high_[i], std::floor(rng.uniform(low_[i], high_[i] + 1)));
    } else if (std::isfinite(low_[i])) {
      point[i] = std::isfinite(high_[i]) ? rng.uniform(low_[i], high_[i])
                                         : low_[i] + std::abs(rng.normal());
    } else {
      point[i] = std::isfinite(high_[i]) ? high_[i] - std::abs(rng.normal()) : rng.normal();
    }
  }
  return point;
}

std::string Space::describe() const {
  return is_discrete() ? fmt::format("discrete({})", count_) : fmt::format("box({})", dimension());
}

bool Space::is_finite(const Point& point) {
  return std::isfinite(point.vector().sum()) || point.vector().allFinite();  // A sum may overflow.
}

bool Space::within_bounds(const Point& point) const {
  return (point.vector().array() >= low_.array() && point.vector().array() <= high_.array()).all();
}

void Space::refuse(const Point& point, std::string_view what) const {
  if (point.size() != dimension()) {
    throw InputError(fmt::format("{} has {} entries, but its space {} needs {}", what, point.size(),
                                 describe(), dimension()));
  }
  if (!point.vector().allFinite()) throw InputError(fmt::format("{} is NaN or infinite", what));
  throw InputError(
      fmt::format("{} is {}, but must be a whole number from 0 to {}", what, point[0], count_ - 1));
}

}  // namespace lapsrl
