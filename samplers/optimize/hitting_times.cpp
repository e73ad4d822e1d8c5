#include <algorithm>

#include <lapsrl/samplers/optimize/finite.hpp>
#include <lapsrl/samplers/optimize/hitting_times.hpp>

namespace lapsrl {

TargetSet sublevel_set(const Objective& objective, double level) {
  any_value.check("level", level);
  return [&objective, level](const Vector& x) {
    return detail::require_finite(objective.value(x), "the loss", x) <= level;
  };
}

TargetSet ball_around(Vector center, double radius) {
  positive.check("radius", radius);
  return [center = std::move(center), radius](const Vector& x) {
    if (x.size() != center.size()) throw OptionError("center", "has the wrong dimension");
    return (x - center).norm() <= radius;
  };
}

HittingTimes::HittingTimes(std::span<const Optimum> searches) : runs_(std::ssize(searches)) {
  if (searches.empty()) throw InputError("hitting times need at least one search");
  for (const Optimum& search : searches) {
    if (search.hitting_time) hits_.push_back(*search.hitting_time);
    total_steps_ += search.hitting_time.value_or(search.steps);
  }
  std::ranges::sort(hits_);
}

double HittingTimes::fraction_hit(Index step) const {
  return static_cast<double>(std::ranges::upper_bound(hits_, step) - hits_.begin()) / runs_;
}

std::optional<Index> HittingTimes::quantile(double fraction) const {
  probability.check("fraction", fraction);
  const auto found = std::ranges::partition_point(
      hits_, [&](Index step) { return fraction_hit(step) < fraction; });
  return found == hits_.end() ? std::nullopt : std::optional(*found);
}

}  // namespace lapsrl
