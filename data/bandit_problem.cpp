#include <set>

#include <fmt/format.h>

#include <lapsrl/core/archive.hpp>
#include <lapsrl/core/detail/phrases.hpp>
#include <lapsrl/core/limits.hpp>
#include <lapsrl/core/priors.hpp>
#include <lapsrl/data/bandit_problem.hpp>

namespace lapsrl {

EnvSpec BanditProblem::spec() const {
  limits::arms.check("arms", static_cast<double>(arms.size()));
  std::set<std::string_view> names;
  for (const std::string& arm : arms) {
    if (!names.insert(arm).second)
      throw OptionError("arms", fmt::format("has {} twice", quote(arm)));
  }
  const Index features = encoding.size();
  EnvSpec spec{.observation_space = features > 0 ? Space::unbounded(features) : Space(),
               .action_space = Space::discrete(std::ssize(arms)),
               .binary_rewards = binary_rewards,
               .contextual = features > 0};
  if (reward_mean) {
    if (binary_rewards) throw OptionError("reward_mean", "has no effect on rewards of 0 or 1");
    any_value.check("reward_mean", *reward_mean);
    spec.reward_mean = *reward_mean;
  }
  if (noise_std) {
    if (binary_rewards) throw OptionError("noise_std", "has no effect on rewards of 0 or 1");
    positive.check("noise_std", *noise_std);
    spec.noise = Gaussian({.std = *noise_std});
    // A prior that is too narrow would keep the first arm for good, and one that is too wide costs
    // a pull for each parameter. Among several weights, it also costs precision.
    const double width = std::min((features > 0 ? 1e4 : 1e9) * *noise_std, largest_option);
    spec.prior = Gaussian({.mean = features > 0 ? 0 : reward_mean.value_or(0), .std = width});
  }
  return spec;
}

void BanditProblem::persist(Archive& archive) {
  archive("arms", arms);
  archive("encoding", encoding);
  archive("binary_rewards", binary_rewards);
  archive("noise_std", noise_std);
  archive("reward_mean", reward_mean);
  spec();  // Checks what was saved or loaded.
}

}  // namespace lapsrl
