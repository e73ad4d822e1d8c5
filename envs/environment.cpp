#include <algorithm>
#include <utility>

#include <fmt/format.h>

#include <lapsrl/core/limits.hpp>
#include <lapsrl/core/text/phrases.hpp>
#include <lapsrl/envs/environment.hpp>

namespace lapsrl {

EnvSpec detail::published(EnvSpec spec, bool publish_reward) {
  spec.reward_function_marks_ends = publish_reward;
  if (publish_reward) return spec;
  spec.reward_function = nullptr;
  spec.cost.reset();
  return spec;
}

Environment::Environment(EnvSpec spec) : spec_(std::move(spec)) {
  limits::horizon.check("horizon", static_cast<double>(spec_.horizon));
  if (spec_.continuing && spec_.may_terminate) {
    throw OptionError("continuing", "needs a task that cannot terminate");
  }
}

Observation Environment::reset(std::optional<std::uint64_t> seed) {
  running_ = false;
  if (seed) carried_.reset();
  if (seed || !seeded_) [[unlikely]] {
    instance_seed_ = seed.value_or(0);
    Rng instance_rng(derive_seed(instance_seed_, 0, "instance"));
    draw_instance(instance_rng);
    seed_streams(instance_seed_);
    seeded_ = true;
  }
  Observation observation = carried_ ? *carried_ : start(start_rng_);
  spec_.observation_space.check(observation, "the first observation");
  if (spec_.continuing) carried_ = observation;
  time_ = 0;
  running_ = true;
  return observation;
}

Observation Environment::reset(std::optional<std::uint64_t> seed, ResetOptions options) {
  const std::vector<std::string> names = reset_option_names();
  for (const auto& [name, value] : options) {
    if (std::ranges::count(names, name) == 0) {
      throw InputError(fmt::format("this environment's reset has no option {}. {}", quote(name),
                                   names.empty() ? "It has none" : suggest(name, names)));
    }
    Range().check(name, value);
  }
  reset_options_ = std::move(options);
  try {
    Observation observation = reset(seed);
    reset_options_.clear();
    return observation;
  } catch (...) {
    reset_options_.clear();
    throw;
  }
}

Observation Environment::reset_apart(std::uint64_t seed) {
  reset(seed);
  const std::uint64_t other = derive_seed(seed, 0, "apart");
  seed_streams(other);
  reseed_streams(other);
  carried_.reset();
  return reset();
}

void Environment::seed_streams(std::uint64_t seed) {
  start_rng_ = Rng(derive_seed(seed, 0, "starts"));
  step_rng_ = Rng(derive_seed(seed, 0, "steps"));
}

double Environment::reset_option(std::string_view name, double fallback) const {
  const auto given = reset_options_.find(name);
  return given != reset_options_.end() ? given->second : fallback;
}

double Environment::draw_between(Rng& rng, double low, double high) const {
  const double from = reset_option("low", low);
  const double to = reset_option("high", high);
  if (from > to) throw OptionError("low", fmt::format("is {}, over the `high` of {}", from, to));
  return rng.uniform(from, to);
}

Step Environment::step(const Action& action) {
  if (!running_) {
    throw InputError(seeded_ ? "the episode has ended: call reset() before the next step()"
                             : "call reset() before the first step()");
  }
  spec_.action_space.check(action, "the action");
  if (const Offer* offer = current_offer(); offer != nullptr && offer->position(action.index()) < 0)
    throw InputError("the action is an arm that is not on offer");
  Step step = advance(action, step_rng_);
  ++time_;
  step.truncated = step.truncated || step.diverged ||
                   (time_ == spec_.horizon && spec_.has_time_limit && !step.terminated);
  running_ = !step.terminated && !step.truncated;
  spec_.check(step);
  if (spec_.continuing) carried_ = step.diverged ? std::nullopt : std::optional(step.observation);
  return step;
}

}  // namespace lapsrl
