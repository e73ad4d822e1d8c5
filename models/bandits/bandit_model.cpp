#include <fmt/format.h>

#include <lapsrl/core/archive.hpp>
#include <lapsrl/models/bandits/bandit_model.hpp>

namespace lapsrl {

void check_binary_reward(std::string_view model, double reward) {
  if (reward == 0 || reward == 1) return;
  throw InputError(fmt::format("{} needs rewards of 0 or 1, but got {}", model, reward));
}

void BanditModel::revise(Index i, double reward) {
  check_reward(reward);
  if (transitions()[i].reward == reward) return;
  const Index number = block_of(transitions()[i].action_index);
  ScoreGaussian* const gaussian = gaussians_.of(*this, number);
  if (!revise_scales(i, reward)) return;
  Index row = block(number).size() - 1;
  for (Index later = i + 1; later < transitions().size(); ++later)
    row -= block_of(transitions()[later].action_index) == number ? 1 : 0;
  revise_row(number, row, scales().rewards().winsorized(reward));
  if (gaussian != nullptr) gaussian->revise(block(number), row);
  // The prior was learned from the rewards as they first were.
  constexpr Index rows_per_revision = 16;
  if (gaussian == nullptr || ++revisions_ * rows_per_revision < transitions().size()) return;
  revisions_ = 0;
  hasten_refit();
  if (refit_prior()) rebuild();
}

const ScoreGaussian& BanditModel::kept_gaussian(Index block) const {
  keeps_gaussians_ = true;
  return *gaussians_.of(*this, block);
}

void BanditModel::persist_gaussians(Archive& archive) {
  if (archive.loading() ? !archive.has("gaussians") : !keeps_gaussians_) return;
  keeps_gaussians_ = true;
  archive("gaussians", gaussians_, *this);
  archive("revisions", revisions_);
}

}  // namespace lapsrl
