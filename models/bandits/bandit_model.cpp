#include <fmt/format.h>

#include <lapsrl/models/bandits/bandit_model.hpp>

namespace lapsrl {

void check_binary_reward(std::string_view model, double reward) {
  if (reward == 0 || reward == 1) return;
  throw InputError(fmt::format("{} needs rewards of 0 or 1, but got {}", model, reward));
}

}  // namespace lapsrl
