#include <algorithm>

#include <fmt/format.h>

#include <lapsrl/core/env_spec.hpp>
#include <lapsrl/core/limits.hpp>

namespace lapsrl {

void EnvSpec::require_bandit(std::string_view who) const {
  if (is_bandit()) return;
  throw InputError(
      fmt::format("{} needs a bandit, but this environment is none: it has observations {} and "
                  "actions {}, and does not declare them as contexts and arms",
                  who, observation_space.describe(), action_space.describe()));
}

void EnvSpec::require_numbers(std::string_view who) const {
  if (categories.empty()) return;
  throw InputError(
      fmt::format("{} cannot read a sparse column, and here is one of {} categories. Use the agent "
                  "lapsrl with the model shared_arms, or leave the column out",
                  who, std::ranges::max(categories)));
}

std::vector<ContextColumn> EnvSpec::context_columns() const {
  const Index entries = observation_space.dimension();
  Index covered = 0;
  for (const ContextColumn& column : columns) covered += column.entries();
  if (arm_features < 0 || arm_features > entries || (!columns.empty() && covered != entries) ||
      (!categories.empty() && std::ssize(categories) != entries)) {
    throw InputError("the spec's arm_features, categories or columns do not fit its observations");
  }
  return columns.empty() ? std::vector<ContextColumn>(entries) : columns;
}

void EnvSpec::check_codes(const Eigen::Ref<const Vector>& values) const {
  if (categories.empty()) return;
  auto count = categories.end() - values.size();
  for (const double code : values) {
    const auto most = static_cast<double>(*count++);
    if (most == 0 || (code >= 0 && code <= most && code == std::floor(code))) continue;
    throw InputError(
        fmt::format("a sparse feature is {}, but must be a whole number from 0 to {}", code, most));
  }
}

void EnvSpec::add_arm() {
  require_bandit("adding an arm");
  limits::arms.check("arms", static_cast<double>(action_space.count() + 1));
  action_space = Space::discrete(action_space.count() + 1);
}

void EnvSpec::require_plain_bandit(std::string_view who) const {
  if (is_plain_bandit()) return;
  throw InputError(fmt::format(
      "{} needs a bandit without contexts, but this environment has observations {} and actions {}",
      who, observation_space.describe(), action_space.describe()));
}

void EnvSpec::require_time_limit(std::string_view who) const {
  if (has_time_limit) return;
  throw InputError(fmt::format(
      "{} needs a time limit, and this environment has none. Give it a `horizon`.", who));
}

std::optional<double> EnvSpec::noise_scale() const {
  if (noise) return (*noise)->scale();
  return {};
}

}  // namespace lapsrl
