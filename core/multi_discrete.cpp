#include <algorithm>
#include <span>
#include <utility>

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <lapsrl/core/limits.hpp>
#include <lapsrl/core/multi_discrete.hpp>

namespace lapsrl {

MultiDiscrete::MultiDiscrete(std::vector<Index> counts, const Space& observations)
    : counts_(std::move(counts)) {
  if (counts_.empty() || std::ranges::min(counts_) < 1)
    throw InputError("an action needs a part, and each part a value");
  const Vector sizes =
      Eigen::VectorX<Index>::Map(counts_.data(), std::ssize(counts_)).cast<double>();
  space_ = parts_ = Space::whole_box(Vector::Zero(sizes.size()), sizes.array() - 1);
  const bool has_vectors = !observations.is_discrete() && observations.dimension() > 0;
  if (has_vectors && sizes.prod() > most_numbered) return;
  if (sizes.prod() > limits::arms.high) {
    throw InputError(fmt::format(
        "the actions have {:g} combinations, but without vectors as observations the limit is {}",
        sizes.prod(), limits::arms.high));
  }
  space_ = Space::discrete(static_cast<Index>(sizes.prod()));
}

Point MultiDiscrete::split(const Action& action) const {
  space_.check(action, "the action");
  if (!space_.is_discrete()) return parts_.clip(action);
  Point parts = parts_.low();
  for (Index j = parts.size() - 1, rest = action.index(); j >= 0; rest /= counts_[j--])
    parts[j] = static_cast<double>(rest % counts_[j]);
  return parts;
}

Action MultiDiscrete::join(const Point& parts) const {
  parts_.check(parts, "the action");
  if (parts_.clip(parts) != parts) {
    throw InputError(fmt::format(
        "counted from 0, the action is [{}], but its parts must be whole numbers under [{}]",
        fmt::join(std::span(parts.vector().data(), parts.size()), ", "), fmt::join(counts_, ", ")));
  }
  if (!space_.is_discrete()) return parts;
  Index number = 0;
  for (Index j = 0; j < parts.size(); ++j)
    number = number * counts_[j] + static_cast<Index>(parts[j]);
  return number;
}

}  // namespace lapsrl
