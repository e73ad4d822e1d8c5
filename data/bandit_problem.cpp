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
  if (noise_std) {
    if (binary_rewards) throw OptionError("noise_std", "has no effect on rewards of 0 or 1");
    positive.check("noise_std", *noise_std);
    spec.noise = Gaussian({.std = *noise_std});
    // Nothing says how large the rewards are. A prior that is too narrow would keep the first arm
    // for good, and one that is too wide costs a pull for each parameter.
    spec.prior = Gaussian({.std = std::min(1e4 * *noise_std, largest_option)});
  }
  return spec;
}

void BanditProblem::persist(Archive& archive) {
  archive("arms", arms);
  archive("encoding", encoding);
  archive("binary_rewards", binary_rewards);
  archive("noise_std", noise_std);
  spec();  // Checks what was saved or loaded.
}

}  // namespace lapsrl
