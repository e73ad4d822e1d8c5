#include <cstdlib>
#include <utility>

#include <lapsrl/core/archive.hpp>
#include <lapsrl/models/bandits/running_mode.hpp>
#include <lapsrl/samplers/find_mode.hpp>
#include <lapsrl/samplers/networks/annealing.hpp>

namespace lapsrl::detail {

const Vector& RunningMode::of(const Potential& potential) {
  const PotentialTraits traits = potential.traits();
  const Index size = potential.size();
  // Built-in revisions count the rows added and removed. Any other kind only brings the search
  // forward.
  const std::uint64_t elapsed =
      potential.revision() - std::exchange(revision_, potential.revision());
  changes_ += static_cast<Index>(std::min<std::uint64_t>(elapsed, size + 1));
  const Index changed = std::max(changes_, std::abs(size - searched_size_));
  const Index patience = traits.sufficient_statistics ? 0 : size / (traits.rugged ? 16 : 64);
  const bool known = mode_.size() == potential.dimension();
  if (known && changed <= patience) return mode_;

  Rng rng(revision_);
  if (traits.rugged && known && size > 0 && searched_size_ > 0) {
    // Few data leave all weights near 0, which is a saddle under an odd activation.
    Vector shake(mode_.size());
    potential.draw_prior(rng, shake);
    mode_ += 0.3 * shake;
    train(potential, mode_, rng);
  } else {
    mode_ = find_mode(potential, rng);
  }
  changes_ = 0;
  searched_size_ = size;
  return mode_;
}

void RunningMode::persist(Archive& archive) {
  archive("mode", mode_);
  archive("revision", revision_);
  archive("changes", changes_);
  archive("searched size", searched_size_);
}

}  // namespace lapsrl::detail
