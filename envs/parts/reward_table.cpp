#include <algorithm>
#include <numeric>

#include <fmt/format.h>

#include <lapsrl/core/data/name_index.hpp>
#include <lapsrl/core/text/phrases.hpp>
#include <lapsrl/envs/parts/reward_table.hpp>

namespace lapsrl::detail {

RewardTable::RewardTable(const std::vector<std::string>& classes,
                         const std::vector<ClassReward>& entries) {
  if (entries.empty()) {
    arms_ = classes;
    means_.setIdentity(std::ssize(classes), std::ssize(classes));
    return;
  }
  const NameIndex index(classes);
  for (std::size_t k = 0; k < entries.size(); ++k) {
    const auto& [action, name, reward, weight] = entries[k];
    if (action.empty()) throw OptionError(fmt::format("rewards.{}.action", k), "is required");
    Index label = name ? index.find(*name) : any_class;
    if (name && label < 0 && spelt_number(*name)) label = index.find(*spelt_number(*name));
    if (name && label < 0) {
      throw OptionError(
          fmt::format("rewards.{}.class", k),
          fmt::format("{} is not a class. {}", quote(*name), suggest(*name, classes)));
    }
    const Index arm = std::ranges::find(arms_, action) - arms_.begin();
    if (arm == std::ssize(arms_)) arms_.push_back(action);
    outcomes_[{arm, label}].rewards.push_back(reward);
    outcomes_[{arm, label}].weights.push_back(weight);
    is_binary_ = is_binary_ && (reward == 0 || reward == 1);
  }
  means_.resize(std::ssize(arms_), std::ssize(classes));
  for (Index arm = 0; arm < means_.rows(); ++arm) {
    for (Index label = 0; label < means_.cols(); ++label) {
      const Outcomes* found = outcomes(arm, label);
      if (found == nullptr) {
        throw OptionError("rewards", fmt::format("does not say what {} pays for the class {}. An "
                                                 "entry without a `class` stands for all others",
                                                 quote(arms_[arm]), quote(classes[label])));
      }
      const auto& [rewards, weights] = *found;
      means_(arm, label) =
          std::inner_product(rewards.begin(), rewards.end(), weights.begin(), 0.0) /
          std::accumulate(weights.begin(), weights.end(), 0.0);
    }
  }
}

const RewardTable::Outcomes* RewardTable::outcomes(Index arm, Index label) const {
  auto found = outcomes_.find({arm, label});
  if (found == outcomes_.end()) found = outcomes_.find({arm, any_class});
  return found != outcomes_.end() ? &found->second : nullptr;
}

double RewardTable::draw(Index arm, Index label, Rng& rng) const {
  const Outcomes* found = outcomes(arm, label);
  return found != nullptr ? found->rewards[rng.categorical(found->weights)] : means_(arm, label);
}

}  // namespace lapsrl::detail
