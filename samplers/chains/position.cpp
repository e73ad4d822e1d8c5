#include <lapsrl/samplers/chains/position.hpp>
#include <lapsrl/samplers/chains/saved_ranges.hpp>

namespace lapsrl::detail {

void Position::persist(Archive& archive, Index dimension) {
  if (archive.loading() ? !archive.has("x") : state_.x.size() == 0) return;
  archive("x", state_.x, dimension);
  archive("energy", state_.energy, Range{saved::energies.low, infinity});
  if (state_.energy == infinity) return;
  archive("gradient", state_.gradient, dimension);
  archive("revision", revision_);
}

}  // namespace lapsrl::detail
