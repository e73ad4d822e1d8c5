#include <algorithm>
#include <numeric>

#include <fmt/format.h>

#include <lapsrl/core/archive.hpp>
#include <lapsrl/planners/learning/policy_learner.hpp>

namespace lapsrl::detail {
namespace {

constexpr Index real_per_rollout = 2;  ///< Transitions that the critics learn from.
constexpr Index most_tried = 8;        ///< Discrete actions that are compared in a state.
/// The shares of rollouts and of real lessons that start on the way to a rare prize. The second is
/// smaller, as it overrates a prize that was luck.
constexpr double prized_starts = 0.5;
constexpr double prized_lessons = 0.2;
/// After many transitions at once: the updates that they earn in all, and those of one step.
constexpr double most_owed = 10'000;
constexpr double most_in_step = 2000;

/// Small tasks have the time for more.
double usual_updates(const EnvSpec& spec) {
  const Index entries = spec.observation_space.dimension();
  if (entries > 6) return 1;
  return entries > 4 ? 2 : 4;
}

/// A continuous policy climbs the critics' slopes, which hasty steps make rough. A discrete one
/// only compares their values.
double usual_learning_rate(const EnvSpec& spec) {
  return spec.action_space.is_discrete() ? 2e-3 : 1e-3;
}

Player make_player(const EnvSpec& spec, const ActorCriticOptions& options) {
  const Index states = spec.observation_space.dimension();
  const double rate = options.learning_rate.value_or(usual_learning_rate(spec));
  std::unique_ptr<Actor> actor =
      Actor::make(states, spec.action_space, {options.units, rate / 2, 0.01});
  const Index inputs = states + actor->code_length();
  return {Units(states), std::move(actor), Critics(inputs, {options.units, rate, 0.02})};
}

}  // namespace

PolicyLearner::PolicyLearner(const EnvSpec& spec, const ActorCriticOptions& options)
    : options_(options),
      stages_(spec, options),
      actions_(spec.action_space),
      warmup_(
          std::min<Index>(100 * (spec.observation_space.dimension() + actions_.dimension()), 1000)),
      experience_(spec),
      player_(make_player(spec, options_)),
      paths_(player_, options_.rollout_steps),
      trust_(player_),
      drift_(player_.actor->code_length()),
      choices_(player_.actor->make_choices()) {
  if (!options_.updates) options_.updates = usual_updates(spec);
}

void PolicyLearner::heed(const RewardDoubts& doubts, double optimism) {
  doubts_ = &doubts;
  player_.bonus = Bonus(doubts, optimism);
}

void PolicyLearner::enter(const DifferentiableDynamics& world, const KnownMasks& masks) {
  player_.masks = &masks;
  paths_.enter(world);
  trust_.enter(world);
}

void PolicyLearner::set_stage() {
  // Steps count by the updates that they earned, as a policy that starts from a long log is new.
  const double earned = (static_cast<double>(updates_) + owed_) / *options_.updates;
  player_.stage =
      stages_.at(static_cast<double>(warmup_) + earned, static_cast<double>(searching_steps_));
  player_.actor->set_narrowing(player_.stage.narrowing);
}

void PolicyLearner::learn(const TransitionStore& transitions, Rng& rng) {
  experience_.take_in(transitions, doubts_ != nullptr ? doubts_->first_prize() : std::nullopt);
  const Index fresh = transitions.size() - std::max(paid_, warmup_);
  if (fresh <= 0) return;
  paid_ = transitions.size();
  if (doubts_ != nullptr && doubts_->is_searching()) ++searching_steps_;
  owed_ = std::min(owed_ + *options_.updates * static_cast<double>(fresh), most_owed);
  pay(rng);
}

void PolicyLearner::catch_up(const TransitionStore& transitions, Rng& rng) {
  learn(transitions, rng);
  owed_ = std::max(owed_, most_in_step - static_cast<double>(updates_));
  while (owed_ >= 1) pay(rng);
}

void PolicyLearner::pay(Rng& rng) {
  set_stage();
  if (updates_ == 0) {
    player_.actor->restart(rng);
    player_.critics.restart(rng);
  } else if (!options_.trust) {
    experience_.newest(batch_);
    trust_.test(batch_);
  }
  for (double left = most_in_step; owed_ >= 1 && left >= 1; --owed_, --left) update(rng);
}

Policy::Layers PolicyLearner::frozen() const {
  return player_.actor->frozen(player_.units.states(), Units::sight);
}

void PolicyLearner::update(Rng& rng) {
  experience_.sample(real_per_rollout * options_.batch_size, prized_lessons, rng, batch_);
  follow_units();
  lessons_.size = 0;
  add_real_lessons(rng);
  actions_.is_discrete() ? improve_discrete(rng) : improve_continuous(rng);
  paths_.add_lessons(lessons_, rng);
  player_.critics.learn(lessons_);
  keep_loose_ends(rng);
  ++updates_;
}

void PolicyLearner::follow_units() {
  const Scaling before = player_.units.states();
  Vector rewards = batch_.rewards;
  player_.bonus.center_and_add(batch_.next_states, (!batch_.terminated).cast<double>(), rewards);
  player_.units.follow(batch_, rewards, experience_, player_.stage.discount);
  player_.actor->carry_over(before, player_.units.states());
  player_.critics.carry_over(before, player_.units.states());
}

void PolicyLearner::keep_loose_ends(Rng& rng) {
  const double share = player_.stage.carried_share * trust();
  std::vector<Index> carried;
  player_.units.see(paths_.last_states(), seen_);
  for (Index i = 0; i < seen_.rows(); ++i) {
    const bool is_plausible = seen_.row(i).cwiseAbs().maxCoeff() < 6;
    if (is_plausible && rng.uniform() < share * paths_.survival()[i]) carried.push_back(i);
  }
  loose_ends_ = paths_.last_states()(carried, Eigen::indexing::all);
}

void PolicyLearner::add_real_lessons(Rng& rng) {
  experience_.extend(player_.stage.return_steps, player_.stage.discount, batch_, discounts_);
  // The last state's bonus stands for those of all the steps.
  const double discount = player_.stage.discount;
  const auto later = discounts_.array();
  player_.bonus.add(batch_.next_states, (later > 0).select((1 - later) / (1 - discount), 0),
                    batch_.rewards);
  player_.see(batch_.next_states, seen_, choices_);
  player_.actor->choose(seen_, &rng, choices_);
  player_.critics.estimate(seen_, choices_.codes, player_.stage.caution, values_);
  values_ -= player_.actor->price() * choices_.certainty;
  player_.units.see(batch_.states, seen_);
  player_.actor->encode(batch_.actions, codes_);
  lessons_.add(seen_, codes_, player_.back_up(batch_.rewards, discounts_, values_),
               Eigen::ArrayXf::Constant(seen_.rows(), 1 / static_cast<float>(options_.batch_size)));
}

const Matrix& PolicyLearner::pick_starts(Index count, Rng& rng) {
  experience_.sample(count, prized_starts, rng, batch_);
  const Index carried = std::min(loose_ends_.rows(), actions_.is_discrete() ? count / 3 : count);
  if (carried > 0) batch_.states.topRows(carried) = loose_ends_.topRows(carried);
  return batch_.states;
}

void PolicyLearner::improve_continuous(Rng& rng) {
  paths_.run(pick_starts(options_.batch_size, rng), stance(), rng);
  paths_.backward();
  player_.actor->step(paths_.first_choices());
}

// Each start has a path for the action drawn, and for several others. Their differences estimate
// the advantages of all actions, and are those themselves where there are few.
void PolicyLearner::improve_discrete(Rng& rng) {
  const Index actions = actions_.count();
  const Index tried = std::min(actions, most_tried);
  const Index count = std::max<Index>(options_.batch_size / tried, 1);
  const Matrix& starts = pick_starts(count, rng);
  player_.see(starts, seen_, choices_);
  player_.actor->choose(seen_, &rng, choices_);
  player_.actor->decode(choices_.codes, batch_.actions);
  std::vector<Index> shifts(actions);
  std::iota(shifts.begin(), shifts.end(), 0);
  Matrix firsts(count * tried, 1);
  for (Index k = 0; k < tried; ++k) {
    if (k > 0) std::swap(shifts[k], shifts[k + rng.index(actions - k)]);
    for (Index i = 0; i < count; ++i)
      firsts(k * count + i, 0) =
          static_cast<double>((static_cast<Index>(batch_.actions(i, 0)) + shifts[k]) % actions);
  }
  player_.actor->encode(firsts, codes_);
  paths_.run(starts.replicate(tried, 1), stance(), rng, &codes_, tried);

  const float share = 1 / static_cast<float>(count);
  const float stands_for =
      static_cast<float>(actions - 1) / static_cast<float>(std::max<Index>(tried - 1, 1));
  Eigen::MatrixXf losses = Eigen::MatrixXf::Zero(count, actions);
  for (Index row = count; row < firsts.rows(); ++row) {
    losses(row % count, static_cast<Index>(firsts(row, 0))) =
        share * stands_for * (paths_.values()[row % count] - paths_.values()[row]);
  }
  player_.actor->backward(choices_, losses, Eigen::ArrayXf::Constant(count, share), false);
  player_.actor->step(choices_);
}

Action PolicyLearner::act(const Observation& observation, const Mask& mask, Rng& rng) {
  if (updates_ == 0) return sample_within(actions_, mask, rng);
  const Index candidates = options_.candidates;
  const Matrix states = observation.vector().transpose().replicate(candidates, 1);
  player_.units.see(states, seen_);
  choices_.allowed.resize(candidates, std::ssize(mask));
  for (Index k = 0; k < std::ssize(mask); ++k) choices_.allowed.col(k).setConstant(mask[k]);
  player_.actor->propose(seen_, drift_.next(player_.stage.drift, rng), rng, choices_);
  player_.actor->decode(choices_.codes, batch_.actions);
  Index best = 0;
  if (candidates > 1) {
    paths_.run(states, {trust(), player_.stage.acting_caution}, rng, &choices_.codes, candidates);
    paths_.values().maxCoeff(&best);
  }
  if (actions_.is_discrete()) return static_cast<Index>(batch_.actions(best, 0));
  return actions_.clip(Vector(batch_.actions.row(best)));
}

double PolicyLearner::value(const Observation& start, Rng& rng) {
  if (updates_ == 0) return 0;
  paths_.run(start.vector().transpose().replicate(options_.batch_size, 1), stance(), rng);
  return player_.units.value_center() + player_.units.value_scale() * paths_.values().mean();
}

void PolicyLearner::persist(Archive& archive) {
  // Networks of another width are learned again from the transitions.
  const std::string name = fmt::format("networks of {} units", options_.units);
  if (!archive.has(name)) return;
  archive.section(name, [&](Archive& own) {
    own("units", player_.units);
    own("policy", *player_.actor);
    own("critics", player_.critics);
    own("trust", trust_);
    own("drift", drift_);
    own("updates", updates_);
    own("paid", paid_);
    own("owed", owed_, Range{0, 1e4});
    if (own.has("searching steps")) own("searching steps", searching_steps_);
    if (own.has("bonus")) own("bonus", player_.bonus);
    own("loose ends", loose_ends_);
    own.require(
        loose_ends_.rows() == 0 || loose_ends_.cols() == player_.units.states().scale.size(),
        "a state has the wrong length");
  });
  set_stage();
}

}  // namespace lapsrl::detail
