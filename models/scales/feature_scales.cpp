#include <algorithm>
#include <cmath>

#include <lapsrl/core/archive.hpp>
#include <lapsrl/core/numerics/rounding.hpp>
#include <lapsrl/models/scales/feature_scales.hpp>

namespace lapsrl {
namespace {

/// Units are kept while the scale is within this factor, and the centre within half of the scale.
constexpr double tolerated_gain = 1.5;
/// Keeps the square of a converted number finite.
constexpr double largest_gain = 1e60;

}  // namespace

FeatureScales::FeatureScales(const EnvSpec& spec, FeatureUnits units) {
  if (units == FeatureUnits::raw || !spec.contextual) return;
  Index entry = 0;
  for (const ContextColumn& column : spec.context_columns()) {
    if (spec.is_number(entry, column)) {
      numbers_.push_back(
          {.entry = entry,
           .learns_center = units == FeatureUnits::standardized && !column.is_centered,
           .learns_scale = !column.is_scaled,
           .may_be_missing = column.may_be_missing,
           .used = {.gain = column.is_scaled ? 1.0 : 0.0}});
    }
    entry += column.entries();
  }
}

const Observation& FeatureScales::convert(const Observation& context) const {
  double* const values = &(converted_ = context)[0];
  for (const Number& number : numbers_) {
    if (number.is_missing(context)) [[unlikely]]
      continue;
    double& value = values[number.entry];
    value = (number.used.winsorized(value) - number.used.center) * number.used.gain;
  }
  return converted_;
}

Observation FeatureScales::winsorized(Observation context) const {
  for (const Number& number : numbers_) {
    if (!number.is_missing(context))
      context[number.entry] = number.used.winsorized(context[number.entry]);
  }
  return context;
}

double FeatureScales::gain(Index entry) const {
  const auto found = std::ranges::lower_bound(numbers_, entry, {}, &Number::entry);
  return found != numbers_.end() && found->entry == entry ? found->used.gain : 1;
}

bool FeatureScales::add(const Observation& context) {
  bool is_surprising = false;
  for (Number& number : numbers_) {
    if (number.is_missing(context)) [[unlikely]]
      continue;
    const double value = context[number.entry];
    Units& used = number.used;
    const bool is_new = used.gain == 0 && value != used.center;
    const bool was_at_center = is_new && number.seen.is_always(used.center);
    number.seen.add(value);
    is_surprising = is_surprising || used.extent.is_outlier(value);
    if (!is_new || number.seen.is_constant()) continue;
    is_surprising = true;
    if (!was_at_center) continue;
    // It has been 0 in every row so far, whatever its gain, so a model need not be built anew.
    used.gain = std::min(1 / std::abs(value - used.center), largest_gain);
    used.extent = number.seen.summary().range;
  }
  return is_surprising;
}

void FeatureScales::clear() {
  for (Number& number : numbers_) number.seen = {};
}

FeatureScales::Units FeatureScales::Number::measure() const {
  if (seen.count() == 0) return used;
  const auto [range, center, deviation] = seen.summary();
  Units found{.center = learns_center ? center : 0, .gain = 1, .extent = range};
  if (!learns_scale) return found;
  const double size = std::hypot(seen.is_constant() ? 0 : deviation, center - found.center);
  found.gain = size > 0 ? std::min(1 / size, largest_gain) : 0;
  return found;
}

bool FeatureScales::Number::differs(const Units& measured) const {
  if (seen.count() == 0) return false;
  const bool has_outlier = seen.has_outlier(measured.extent);
  const double shift = std::abs(measured.center - used.center);
  return is_far(used.gain, measured.gain, tolerated_gain) ||
         (measured.gain > 0 ? shift * measured.gain > 0.5
                            : !detail::is_rounding(shift, used.center)) ||
         has_outlier != seen.has_outlier(used.extent) ||
         (has_outlier && is_far(used.extent.width(), measured.extent.width(), tolerated_gain));
}

bool FeatureScales::renew() {
  std::vector<Units> measured;
  measured.reserve(numbers_.size());
  bool differs = false;
  for (const Number& number : numbers_)
    differs = number.differs(measured.emplace_back(number.measure())) || differs;
  auto units = measured.begin();
  for (Number& number : numbers_) {
    if (differs) {
      number.used = *units;
    } else if (number.seen.count() > 0 && !number.seen.has_outlier(units->extent)) {
      number.used.extent = units->extent;  // Fences that no value has met move at no cost.
    }
    ++units;
  }
  return differs;
}

void FeatureScales::Number::persist(Archive& archive) {
  archive("centre", used.center, any_value);
  archive("gain", used.gain, Range{0, largest_gain});
  archive("extent", used.extent);
  archive("seen", seen);
}

void FeatureScales::persist(Archive& archive) { archive.each("numbers", numbers_); }

}  // namespace lapsrl
