#include <algorithm>
#include <cmath>
#include <utility>

#include <fmt/format.h>

#include <lapsrl/agents/bandits/propensity.hpp>
#include <lapsrl/agents/live/learner.hpp>
#include <lapsrl/core/archive.hpp>
#include <lapsrl/core/numerics/rounding.hpp>

namespace lapsrl::detail {

Learner::Learner(BanditProblem problem, LiveAgent::Recipe recipe, const LiveAgentOptions& options)
    : options_(options),
      recipe_(std::move(recipe)),
      arms_(std::move(problem)),
      seed_(options.seed),
      rng_(derive_seed(seed_, 0, "floor")),
      agent_(build(arms_.problem(), seed_)),
      live_(&live_side_of(*agent_)),
      retention_(options, *agent_, arms_.problem().features()) {}

Owned<Agent> Learner::build(const BanditProblem& problem, std::uint64_t seed) const {
  if (!recipe_.make) throw InputError("the agent's factory is empty");
  const EnvSpec spec = problem.spec();
  try {
    return recipe_.make(spec, seed);
  } catch (const InputError& error) {
    if (problem.slots == 1) throw;
    throw InputError(
        fmt::format("in a slate, the slot is a feature of the context, and {}", error.what()));
  }
}

BanditProblem Learner::with_slots(Index slots) const {
  BanditProblem wider = problem();
  wider.slots = slots;
  return wider;
}

void Learner::adopt(Owned<Agent> agent, Retention retention) {
  agent_ = std::move(agent);
  live_ = &live_side_of(*agent_);
  retention_ = std::move(retention);
  ++life_;
  ++revision_;
}

void Learner::widen(Index slots) {
  const BanditProblem wider = with_slots(slots);
  const std::uint64_t seed = derive_seed(seed_, 0, "successor");
  Owned<Agent> successor = build(wider, seed);
  Retention taught =
      retention_.hand_over(*successor, wider.features(), [&](const Observation& seen) {
        const auto [context, slot] = problem().without_slot(seen);
        return wider.with_slot(context, slot);
      });
  arms_.set_slots(slots);
  seed_ = seed;
  adopt(std::move(successor), std::move(taught));
}

void Learner::restart(LiveArms arms, Index lessons) {
  Owned<Agent> fresh = build(arms.problem(), seed_);
  Retention empty(options_, *fresh, arms.problem().features());
  empty.skip_forgotten(lessons);
  arms_ = std::move(arms);
  seed_ = derive_seed(seed_, 0, "restart");
  adopt(std::move(fresh), std::move(empty));
}

Owned<Agent> Learner::twin() const {
  Owned<Agent> twin = build(problem(), seed_);
  retention_.hand_over(*twin, problem().features(), [](const Observation& seen) { return seen; });
  return twin;
}

void Learner::check_floor(Index arms) const {
  if (options_.min_probability * static_cast<double>(arms) <= 1 + coarse_rounding) return;
  throw OptionError("min_probability",
                    fmt::format("is over 1/{0}, and {0} arms are eligible", arms));
}

ArmChoice Learner::choose(const Observation& context, Index slot, const Offer& offer,
                          std::optional<Index> draws) {
  if (options_.min_probability > 0)
    return choose_by_chances(probabilities(context, slot, offer), rng_);
  if (retention_.is_hand_over_due()) widen(problem().slots);
  const ArmChoice choice =
      problem().slots == 1 ? agent_->choose_among(context, offer, draws)
                           : agent_->choose_among(problem().with_slot(context, slot), offer, draws);
  offer.checked(choice);
  if (const double given = choice.propensity.value_or(0);
      draws && !(given > 0 && given <= 1 + coarse_rounding))
    throw Error("the agent must give a propensity above 0 and at most 1");
  return choice;
}

Vector Learner::probabilities(const Observation& context, Index slot, const Offer& offer) {
  check_floor(offer.size());
  if (retention_.is_hand_over_due()) widen(problem().slots);
  const Vector own = probabilities_of(*agent_, problem().with_slot(context, slot), offer);
  const double floor = options_.min_probability;
  return floor + std::max(1 - floor * static_cast<double>(offer.size()), 0.0) * own.array();
}

void Learner::check_reward(double reward, const std::function<std::string()>& whose) const {
  const bool is_binary = problem().binary_rewards;
  if (is_binary ? reward != 0 && reward != 1 : !(std::abs(reward) <= largest_live_value)) {
    throw InputError(fmt::format(
        "{} is {}, but must be {}", whose(), reward,
        is_binary ? "0 or 1" : fmt::format("finite and at most {} in size", largest_live_value)));
  }
  try {
    live_->check_reward(reward);
  } catch (const InputError& error) {
    throw InputError(fmt::format("{}: {}", whose(), error.what()));
  }
}

void Learner::learn(const Observation& context, Index slot, Index action, double reward) {
  ++revision_;
  if (problem().slots == 1) return retention_.learn(context, action, reward);
  retention_.learn(problem().with_slot(context, slot), action, reward);
}

void Learner::correct(Index lesson, double reward) {
  ++revision_;
  retention_.correct(lesson, reward);
}

// It may draw every arm several times, which a few rewards are not worth.
void Learner::catch_up(Index rewards) {
  if (rewards < std::max<Index>(100, std::ssize(problem().arms))) return;
  try {
    live_->catch_up();
  } catch (const std::exception&) {  // NOLINT(bugprone-empty-catch)
    // The rewards are learned. The work is left to the next decision, which reports its fault.
  }
}

void Learner::note_source(std::uint64_t log) {
  if (!has_source(log)) sources_.push_back(static_cast<Index>(log));
}

bool Learner::has_source(std::uint64_t log) const {
  return std::ranges::count(sources_, static_cast<Index>(log)) > 0;
}

void Learner::change(const ArmChange& change) {
  if (arms_.is_new(change)) live_->add_arm();
  arms_.apply(change);
  ++revision_;
}

void Learner::reseed(std::uint64_t seed) {
  agent_->reseed(seed);
  reseed_own(seed);
}

bool Learner::try_reseed(std::uint64_t seed) {
  reseed_own(seed);
  try {
    agent_->reseed(seed);
    return true;
  } catch (const InputError&) {
    return false;
  }
}

void Learner::reseed_own(std::uint64_t seed) {
  rng_ = rng_.branch(seed);
  seed_ = derive_seed(seed_, seed, "worker");
}

void Learner::persist(Archive& archive) {
  arms_.persist(archive);
  archive("agent", *agent_);
  retention_.persist(archive, std::ssize(problem().arms));
  if (!archive.has("floor rng")) return;
  archive("floor rng", rng_);
  archive("successors' seed", seed_);
  archive("logs", sources_);
}

}  // namespace lapsrl::detail
