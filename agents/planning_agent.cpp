#include <algorithm>
#include <utility>

#include <fmt/format.h>

#include <lapsrl/agents/bandits/arm_sampler.hpp>
#include <lapsrl/agents/bandits/propensity.hpp>
#include <lapsrl/agents/planning_agent.hpp>
#include <lapsrl/core/archive.hpp>
#include <lapsrl/core/math.hpp>

namespace lapsrl {
namespace {

/// What paced draws may cost on average, in gradients of single observations.
constexpr Index gradients_per_step = 1024;
/// With no time limit, a plan looks twice as far as the longest episode so far, and this far at
/// least.
constexpr Index least_foresight = 25;
/// There an episode may never end, so a warm-up has at most this many steps for each.
constexpr Index longest_warmup = 200;

}  // namespace

void detail::require_fit(const Planner& planner, const World& world, std::string_view whose) {
  if (planner.accepts(world)) return;
  throw OptionError(
      "planner",
      fmt::format(
          "{} cannot plan in {}, which is what {} gives. Each agent can have its own planner.",
          planner.name(), world.kind(), whose));
}

PlanningAgent::PlanningAgent(Owned<Model> model, Owned<Planner> planner,
                             std::optional<Index> warmup_episodes, std::uint64_t seed,
                             Index best_of)
    : model_(std::move(model)),
      planner_(std::move(planner)),
      arm_planner_(dynamic_cast<ChoosesArms*>(&*planner_)),
      learner_(dynamic_cast<LearningPlanner*>(&*planner_)),
      timer_(dynamic_cast<const TimesDraws*>(&*model_)),
      rng_(derive_seed(seed, 0, "agent")),
      warmup_episodes_(warmup_episodes.value_or(model_->default_warmup_episodes())),
      best_of_(best_of) {
  detail::require_fit(*planner_, model_->example_world(),
                      fmt::format("the model {}", model_->name()));
  planner_->check_spec(model_->spec());
  if (learner_ == nullptr) return;
  learner_->prepare(model_->spec());
  if (learner_->steps_per_world() && model_->pace_draws()) pace_ = learner_->steps_per_world();
}

PlanningAgent::PlanningAgent(PlanningAgent&& other) noexcept = default;
PlanningAgent& PlanningAgent::operator=(PlanningAgent&& other) noexcept = default;
PlanningAgent::~PlanningAgent() = default;

[[gnu::flatten]] void PlanningAgent::begin_episode() {
  ++episode_;
  if (chooses_by_steps() || keeps_plan()) {
    time_ = 0;
  } else {
    plan();
  }
}

bool PlanningAgent::is_warming_up() const {
  if (episode_ > warmup_episodes_) return false;
  return model_->spec().has_time_limit ||
         model_->transitions().size() / longest_warmup < warmup_episodes_;
}

bool PlanningAgent::keeps_plan() const {
  return timer_ != nullptr && planned_ && best_of_ == 1 && !timer_->is_draw_paid();
}

bool PlanningAgent::is_choice_due() const {
  if (is_warming_up()) return false;
  if (pace_) return model_->transitions().size() >= next_choice_;
  if (model_->spec().continuing) return steps_left_ == 0;
  if (timer_ != nullptr && timer_->is_world_outgrown()) return true;
  return !model_->spec().has_time_limit && time_ > 0 && time_ % foresight_ == 0;
}

bool PlanningAgent::plan_in(const World& world) {
  if (model_->spec().has_time_limit) return planner_->plan(world, model_->spec());
  EnvSpec spec = model_->spec();
  spec.horizon = foresight_;
  return planner_->plan(world, spec);
}

void PlanningAgent::plan() {
  time_ = 0;
  planned_ = false;
  if (std::exchange(plan_lost_, false) || parameters_.size() == 0)
    parameters_.setZero(model_->dimension());
  if (is_warming_up()) return;
  foresight_ = std::min(std::max(2 * longest_episode_, least_foresight), model_->spec().horizon);
  for (int attempt = 0; attempt < max_choices && !planned_; ++attempt) {
    choose(parameters_);
    planned_ = plan_in(model_->world(parameters_));
  }
}

void PlanningAgent::plan_on_best(const Observation& start) {
  Vector best = parameters_;
  double highest = -infinity;
  for (Index k = 0; k < best_of_; ++k) {
    if (k > 0) plan();
    if (!planned_) continue;
    const std::optional<double> value = planner_->value(start, rng_);
    if (!value) {
      throw OptionError("best_of",
                        fmt::format("needs a planner that implements value(), and {} does not",
                                    planner_->name()));
    }
    if (*value > highest) {
      highest = *value;
      best = parameters_;
    }
  }
  parameters_ = std::move(best);
  planned_ = plan_in(model_->world(parameters_));
}

Action PlanningAgent::act(const Observation& observation) {
  const EnvSpec& spec = model_->spec();
  if (episode_ == 0 || (time_ == spec.horizon && spec.has_time_limit)) {
    throw InputError(fmt::format("call begin_episode() before the first act() of each episode{}",
                                 episode_ == 0 ? "" : ": the last has reached the horizon"));
  }
  spec.observation_space.check(observation, "the observation");
  if (spec.arm_features > 0) throw InputError("these arms have features, so call choose_among()");
  const Index time = time_;
  const bool is_due = is_choice_due();
  if (is_due) steps_left_ = ++periods_;
  const bool is_new_plan = is_due || plan_lost_ || (time == 0 && !chooses_by_steps());
  const Index spent = report_.observation_gradients;
  if (is_due || plan_lost_) plan();
  if (is_new_plan && planned_ && best_of_ > 1) plan_on_best(observation);
  if (is_due && pace_) {
    const Index cost = (report_.observation_gradients - spent) / gradients_per_step;
    next_choice_ = std::max(model_->transitions().size() + *pace_, next_choice_ + cost);
  }
  if (steps_left_ > 0) --steps_left_;
  time_ = time + 1;
  longest_episode_ = std::max(longest_episode_, time_);
  if (planned_ && learner_ != nullptr) learner_->learn(model_->transitions(), rng_);
  return planned_
             ? planner_->act(observation, spec.continuing || !spec.has_time_limit ? 0 : time, rng_)
             : spec.action_space.sample(rng_);
}

void PlanningAgent::observe(const Observation& observation, const Action& action,
                            const Step& step) {
  if (const Space& space = model_->spec().observation_space; observation.size() > 0) {
    space.check_magnitude(observation, "the observation");
    if (!step.diverged) space.check_magnitude(step.observation, "the next observation");
  }
  // Parameters that are still to be played may be in units that this observation ends.
  const bool is_exposed = time_ < model_->spec().horizon && model_->spec().contextual;
  const Index generation = is_exposed ? model_->generation() : 0;
  model_->observe(observation, action, step);
  if (is_exposed && model_->generation() != generation) plan_lost_ = true;
  if (arms_) arms_->update(action);
}

ArmChoice PlanningAgent::choose_among(const Observation& context, const Offer& offer,
                                      std::optional<Index> draws) {
  if (!chooses_by_values()) return choose_by_plans(context, offer, draws);
  offer.check(model_->spec(), context);
  time_ = model_->spec().horizon;
  plan_lost_ = true;
  if (++episode_ <= warmup_episodes_) return detail::choose_uniformly(offer, draws, rng_);
  const auto choose_parameters = [this]() -> const Vector& {
    parameters_.resize(model_->dimension());
    choose(parameters_);
    return parameters_;
  };
  return arms_->choose({context, offer, period(), rng_, report_, choose_parameters}, *arm_planner_,
                       best_of_, draws);
}

// The further choices of a propensity are all this episode's, so they do not begin new ones.
ArmChoice PlanningAgent::choose_by_plans(const Observation& context, const Offer& offer,
                                         std::optional<Index> draws) {
  const Index position = Agent::choose_among(context, offer, {}).position;
  if (!draws) return {position};
  if (!planned_) return {position, 1 / static_cast<double>(offer.size())};
  return {position, detail::estimate_propensity(position, *draws, [&] {
            plan();
            return act(context).index();
          })};
}

void PlanningAgent::catch_up() {
  if (arms_) arms_->catch_up(period() + 1, rng_, report_);
}

void PlanningAgent::forget(const Observation& observation, const Action& action, const Step& step) {
  model_->forget(observation, action, step);
  if (arms_) arms_->update(action);
}

std::vector<Advice> PlanningAgent::advise(std::optional<Index> episodes) const {
  if (!episodes || warmup_episodes_ < *episodes) return {};
  return {
      {"", fmt::format("only ever plays at random, as its warm-up of {} covers all {} episodes. "
                       "Raise episodes, or lower warmup_episodes.",
                       warmup_episodes_, *episodes)}};
}

void PlanningAgent::add_arm() {
  model_->add_arm();
  plan_lost_ = true;
  time_ = model_->spec().horizon;
}

void PlanningAgent::persist_loop(Archive& archive, std::string_view name) {
  archive.same("agent", name);
  archive("model", *model_);
  if (learner_ != nullptr) learner_->persist_lasting(archive);
  archive("rng", rng_);
  archive("episode", episode_);
  archive("time", time_);
  const EnvSpec& spec = model_->spec();
  if (pace_ && archive.has("next choice")) archive("next choice", next_choice_);
  if (chooses_by_steps() && archive.has("periods")) {
    archive("periods", periods_);
    archive("steps left", steps_left_, 0, periods_);
  }
  if (!spec.has_time_limit && archive.has("foresight")) {
    archive("longest episode", longest_episode_);
    archive("foresight", foresight_, 1);
  }
  if (archive.loading() && spec.has_time_limit) time_ = std::min(time_, spec.horizon);
  if (plan_lost_ && !archive.loading()) return;

  const Index dimension = model_->dimension();
  const std::string key = cache_key(planner_->name(), spec.horizon, dimension);
  const bool kept = archive.cache("plan", key, [&](Archive& cache) {
    cache("parameters", parameters_);
    cache("planned", planned_);
    cache.require(timer_ != nullptr || parameters_.size() == dimension ||
                      (parameters_.size() == 0 && !planned_),
                  "the parameters have the wrong length");
    const bool in_episode = planned_ && (chooses_by_steps() || timer_ != nullptr ||
                                         !spec.has_time_limit || time_ < spec.horizon);
    if (in_episode && cache.loading()) {
      planned_ = plan_in(model_->last_world(parameters_));
    }
    cache("planner", *planner_, in_episode && planned_);
  });
  if (archive.loading()) plan_lost_ = !kept;
}

}  // namespace lapsrl
