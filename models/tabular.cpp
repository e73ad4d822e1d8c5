#include <algorithm>
#include <bit>
#include <cmath>
#include <utility>

#include <fmt/format.h>

#include <lapsrl/core/archive.hpp>
#include <lapsrl/core/numerics/quantiles.hpp>
#include <lapsrl/models/tabular.hpp>

namespace lapsrl {
namespace {

/// A learned prior is kept while its scale and its noise are within this factor.
constexpr double tolerated_prior_ratio = 1.5;
/// Of the blocks without new data, so many move in one draw.
constexpr Index blocks_in_turn = 128;
/// Each step pays for so many of a world's rewards and outcomes.
constexpr Index entries_per_step = 250;

double scale_of(const NormalGamma& prior) {
  return std::sqrt(prior.rate / prior.shape / prior.count);
}

TabularOptions resolve(const EnvSpec& spec, TabularOptions options) {
  if (!options.concentration) options.concentration = spec.concentration;
  if (!options.reward_prior) options.reward_prior = spec.reward_prior;
  return validated(options);
}

/// No state that can be reached is further away.
Index longest_way(const EnvSpec& spec, Index states) {
  return spec.continuing ? states : std::min(spec.horizon, states);
}

double total_weight(std::span<const SparseMdp::Outcome> outcomes) {
  double total = 0;
  for (const SparseMdp::Outcome& outcome : outcomes) total += outcome.chance;
  return total;
}

}  // namespace

bool Tabular::suits(const EnvSpec& spec) {
  constexpr Index most_pairs = 10'000;  // Past these, a network's guesses beat trying each.
  if (!spec.action_space.is_discrete() || spec.contextual) return spec.is_tabular();
  const Index states = FiniteStates(spec).count();
  return spec.is_tabular() || (states > 0 && states <= most_pairs / spec.action_space.count());
}

Tabular::Tabular(const EnvSpec& spec, const Options& options)
    : ScaledModel(spec),
      options_(resolve(spec, options)),
      states_(
          tabulate_states(spec, "the model tabular", learns_sparsity() && !spec.reward_function)),
      rewards_{options_.reward_prior.value_or(NormalGamma())},
      mdp_(states_.count() + (spec.may_terminate ? 1 : 0), spec.action_space.count()),
      table_(0, rewards_.prior),
      surprises_(0) {
  if (spec.reward_function && !options_.reward_prior) known_rewards_.emplace(spec, states_);
  learn_scales({.rewards = !options_.reward_prior && !known_rewards_,
                .steps_to_prize = longest_way(spec, states_.count())});
}

void Tabular::start_over() {
  table_ = detail::TableBlocks(mdp_.rewards.size(), rewards_.prior);
  surprises_ = detail::Surprises(mdp_.states());
  // With no time limit, an episode that did not end would go on for ever.
  episodes_ = {.lengths_differ = !spec().has_time_limit};
  is_outgrown_ = false;
}

bool Tabular::refit_prior() {
  const RewardScales& rewards = scales().rewards();
  auto way = static_cast<double>(longest_way(spec(), states_.count()));
  if (episodes_.ends > 0)
    way = std::min(static_cast<double>(episodes_.steps) / static_cast<double>(episodes_.ends), way);
  // An end is worth 0 for each step that it cuts off.
  const bool cuts_off = episodes_.ends > 0 && episodes_.lengths_differ;
  const auto [prior, prize] = detail::learn_rewards(
      table_.tried(), cuts_off ? std::max(rewards.extent().high, 0.0) : rewards.extent().high,
      rewards.width(), way);
  const NormalGamma& used = rewards_.prior;
  const bool is_kept = episodes_.steps > 1 &&
                       !is_far(scale_of(used), scale_of(prior), tolerated_prior_ratio) &&
                       !is_far(used.rate, prior.rate, square(tolerated_prior_ratio)) &&
                       std::abs(used.mean - prior.mean) < scale_of(prior) / 4;
  rewards_ = {is_kept ? used : prior, prize};
  return !is_kept;
}

void Tabular::add(const Observation& observation, const Action& action, const Step& step) {
  // Leaves room for the draws of an environment whose own options are at their limits.
  if (std::abs(step.reward) > 1e30 * largest_option) {
    throw InputError(fmt::format("the model tabular cannot explain a reward of {}", step.reward));
  }
  const Index state = states_.number(observation);
  const Index next = states_.number(step.observation);
  const Index pair = mdp_.pair(state, action.index());
  const bool is_end = step.terminated && !(known_rewards_ && known_rewards_->ends(pair, next));
  const Index outcome = is_end ? mdp_.states() - 1 : next;
  const Index earlier_blocks = table_.size();
  detail::TriedPair& tried = table_.add(pair, outcome);
  surprises_.add(outcome, step.reward, tried.tries - 1, table_.size() > earlier_blocks);
  if (!known_rewards_) {
    tried.reward.add(step.reward);
  } else if (is_end) {
    known_rewards_->add_end(pair, step.reward);
  }
  if (episodes_.steps >= world_steps_) ++tried.recent_tries;
  is_outgrown_ |= learns_sparsity() && !spec().continuing &&
                  tried.recent_tries > std::max<Index>(tried.tries - tried.recent_tries, 1);
  bool is_left = false;
  for (Index k = 0; step.terminated && k < mdp_.actions(); ++k)
    is_left = is_left || table_.find(mdp_.pair(next, k)) != nullptr;
  episodes_.add(state, step, next, is_end, is_left);
}

bool Tabular::rests(Index block) const {
  return learns_sparsity() && block > 0 && table_.owner(block).recent_tries == 0 &&
         (block - turn_ + blocks()) % blocks() >= blocks_in_turn;
}

bool Tabular::is_draw_paid() const {
  const Index steps = episodes_.steps - world_steps_;
  return !learns_sparsity() || steps == 0 ||
         steps * entries_per_step >= mdp_.rewards.size() + mdp_.outcome_count();
}

// An end is worth 0, so a chance of one would make exploring depend on where the rewards have their
// zero. Unless a prior was stated for them, there is none until an end has been seen.
Index Tabular::possible_outcomes() const {
  return options_.reward_prior || episodes_.ends > 0 ? mdp_.states() : states_.count();
}

const SparseMdp& Tabular::world(const Vector& parameters) {
  if (parameters.size() != table_.dimension())
    throw InputError(
        "a table's parameters grow with its data, and these are not of its length now");
  fill(mdp_, parameters);
  table_.clear_recent();
  is_outgrown_ = false;
  world_steps_ = episodes_.steps;
  turn_ = (turn_ + blocks_in_turn) % blocks();
  return mdp_;
}

const SparseMdp& Tabular::last_world(const Vector& /*parameters*/) {
  if (world_steps_ >= 0) return mdp_;
  // The file's world was of other options. This one stands in until the agent has drawn again.
  Vector estimate;
  point_estimate(estimate);
  world(estimate);
  is_outgrown_ = true;
  return mdp_;
}

std::unique_ptr<World> Tabular::estimated_world() {
  Vector estimate;
  point_estimate(estimate);
  auto mdp = std::make_unique<SparseMdp>(mdp_.states(), mdp_.actions());
  fill(*mdp, estimate);
  if (!learns_sparsity()) return mdp;
  std::vector<bool> tried(states_.count() * mdp_.actions());
  for (Index pair = 0; pair < std::ssize(tried); ++pair) tried[pair] = table_.find(pair) != nullptr;
  return std::make_unique<SparseMdp>(mdp->shunning_untried(tried));
}

void Tabular::fill(SparseMdp& mdp, const Vector& parameters) {
  Rng rng(std::bit_cast<std::uint64_t>(parameters[0]));
  mdp.clear();
  for (Index pair = 0; pair < states_.count() * mdp.actions(); ++pair)
    add_to_world(mdp, pair, parameters, parameters[0] == 0 ? nullptr : &rng);
  // An end is neither a gain nor a loss while all episodes have been equally long.
  if (spec().may_terminate)
    set_ending(mdp, scales().unknown().rewards && episodes_.ends > 0 && !episodes_.lengths_differ);
}

void Tabular::add_to_world(SparseMdp& mdp, Index pair, const Vector& parameters, Rng* rng) {
  const detail::TriedPair* tried = table_.find(pair);
  outcomes_.clear();
  if (tried != nullptr) {
    for (const detail::TriedPair::Outcome& seen : tried->outcomes)
      outcomes_.push_back(
          {seen.next, std::exp(std::clamp(parameters[seen.offset], -100.0, 100.0))});
  }
  const double seen_weight = total_weight(outcomes_);
  double surprising_pay = 0;
  if (rng != nullptr && learns_sparsity()) {
    surprising_pay = draw_surprises(seen_weight, *rng);
  } else if (rng != nullptr) {
    draw_stated_prior(seen_weight, *rng);
    surprising_pay = (total_weight(outcomes_) - seen_weight) * draw_prize(*rng);
  } else if (!learns_sparsity()) {
    for (Index next = 0; next < possible_outcomes(); ++next)
      outcomes_.push_back({next, *options_.concentration});
  } else if (tried == nullptr) {
    outcomes_.push_back({pair / mdp.actions(), 1});
  }
  const double total = total_weight(outcomes_);
  for (SparseMdp::Outcome& outcome : outcomes_) outcome.chance /= total;

  double& reward = mdp.rewards[pair];
  reward = tried != nullptr ? parameters[tried->offset] : rewards_.prior.mean;
  if (known_rewards_) {
    reward = known_rewards_->apply(pair, outcomes_);
  } else if (rng != nullptr && tried == nullptr) {
    reward = options_.reward_prior ? rewards_.prior.draw(*rng).mean : draw_prize(*rng);
  } else if (rng != nullptr && !options_.reward_prior) {
    reward = (seen_weight * reward + surprising_pay) / total;
  }
  mdp.append(outcomes_);
}

double Tabular::draw_prize(Rng& rng) const {
  return rewards_.prior.mean + rewards_.prize * rng.normal();
}

void Tabular::draw_stated_prior(double seen_weight, Rng& rng) {
  Vector logs(possible_outcomes());
  for (double& value : logs) value = rng.log_gamma(*options_.concentration);
  if (seen_weight == 0) logs.array() -= logs.maxCoeff();
  for (Index next = 0; next < logs.size(); ++next) {
    // A chance near underflow has no effect, but would slow every product that it enters.
    if (logs[next] > -300) outcomes_.push_back({next, std::exp(logs[next])});
  }
}

// The prior's part is a Dirichlet process times a Gamma weight. It is drawn by breaking a stick
// (Sethuraman, 1994), of which the last outcome takes what is left. That adds 0.3% to a variance.
double Tabular::draw_surprises(double seen_weight, Rng& rng) {
  constexpr double last_share = 0.05;
  constexpr double negligible = 1e-9;
  const double concentration = surprises_.concentration();
  const double weight = seen_weight > 0 ? std::exp(rng.log_gamma(concentration)) : 1;
  double pay = 0;
  for (double left = weight > negligible * seen_weight ? 1 : 0; left > 0;) {
    double rest = left * std::exp(std::log(rng.uniform()) / concentration);
    if (left < last_share || rest < negligible) rest = 0;
    const auto [next, reward] = surprises_.draw(possible_outcomes(), rng);
    outcomes_.push_back({next, weight * (std::exchange(left, rest) - rest)});
    pay += outcomes_.back().chance * (reward ? *reward : draw_prize(rng));
  }
  return pay;
}

void Tabular::set_ending(SparseMdp& mdp, bool is_harmless) const {
  const Index last = mdp.states() - 1;
  const double typical =
      is_harmless ? detail::middle_of(std::span(mdp.rewards.data(), last * mdp.actions())) : 0;
  std::fill(mdp.terminal.begin(), mdp.terminal.end(), false);
  mdp.terminal.back() = !is_harmless;
  // Their pairs can never be tried, so a wide prior would make them lure for ever.
  if (scales().unknown().rewards && episodes_.lengths_differ) {
    for (const Index state : episodes_.last_states) mdp.terminal[state] = true;
  }
  mdp.rewards.tail(mdp.actions()).setConstant(typical);
  const SparseMdp::Outcome stay{last, 1};
  for (Index k = 0; k < mdp.actions(); ++k) mdp.append({&stay, 1});
}

bool Tabular::succeeds(std::string_view model) const {
  return !spec().is_tabular() && model == "mlp_dynamics";
}

void Tabular::persist_state(Archive& archive) {
  ScaledModel::persist_state(archive);
  if (!archive.loading() && world_steps_ < 0) return;
  Index steps = world_steps_;
  const bool kept = archive.cache("world", cache_key(options_, mdp_.states()), [&](Archive& cache) {
    cache("steps", steps, 0, episodes_.steps);
    cache("turn", turn_, 0, blocks() - 1);
    cache("tables", mdp_);
  });
  if (!archive.loading()) return;
  world_steps_ = kept ? steps : -1;
  rebuild();  // So as to know which tries are recent.
}

RewardReach Tabular::reward_reach(const Observation& /*context*/) const {
  if (!options_.reward_prior) return {};
  const NormalGamma& prior = *options_.reward_prior;
  const double noise = std::sqrt(prior.rate / prior.shape);
  // A mean is Student's t. At the default shape, one draw in 35 is four scales above its centre.
  const double scale = scale_of(prior);
  return {
      .low = prior.mean - 10 * scale,
      .high = prior.mean + 4 * scale,
      .finest = noise / 30,
      .remedy =
          "Leave reward_prior out, or give one whose `mean` is a typical reward, and whose `rate` "
          "is about the square of the rewards' range."};
}

}  // namespace lapsrl
