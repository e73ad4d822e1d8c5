#include <algorithm>
#include <cmath>
#include <span>

#include <lapsrl/core/archive.hpp>
#include <lapsrl/core/numerics/extremes.hpp>
#include <lapsrl/core/numerics/rounding.hpp>

namespace lapsrl {

void Extremes::insert(double value) {
  const Index innermost = value < ends_[kept - 1] ? kept - 1 : kept;
  ends_[count() > 2 * kept ? innermost : count() - 1] = value;
  std::ranges::sort(std::span(ends_).first(ends().size()));
}

// More are left out below than above. A real loss is met again and again until it is believed, but
// a prize that is not believed may never be met again.
ValueRange Extremes::range(double reach) const {
  constexpr Index least_count = 10;
  const auto sorted = ends();
  if (count() < least_count) return {sorted[0], sorted[count() - 1]};
  // Where most values are one number, as in sparse rewards, only the others tell what is usual.
  const auto telling = static_cast<double>(std::max(count() - vote_.lead, least_count));
  Index below = std::min(static_cast<Index>(std::log2(telling)) - 2, kept - 1);
  Index above = std::min(static_cast<Index>(std::log10(telling)), kept - 1);
  const auto high = [&] { return sorted[sorted.size() - 1 - above]; };
  while (below > 0 && detail::is_rounding(high() - sorted[below], high())) {
    --below;
    above = std::max<Index>(above - 1, 0);
  }
  ValueRange found = ValueRange::round_core(sorted[below], high(), reach);
  for (const double value : sorted) found.cover(value);
  return found;
}

void Extremes::persist(Archive& archive) {
  archive("vote", vote_);
  Vector saved = ends();
  archive("ends", saved, saved.size());
  archive.require(std::ranges::is_sorted(saved) && (saved.array().abs() <= largest_option).all(),
                  "the ends are impossible");
  if (archive.loading()) std::ranges::copy(saved, ends_.begin());
}

}  // namespace lapsrl
