#include <algorithm>
#include <cmath>
#include <utility>

#include <fmt/format.h>

#include <lapsrl/core/numerics/quantiles.hpp>
#include <lapsrl/models/tabular.hpp>

namespace lapsrl {
namespace {

/// A learned prior is kept while its scale and its noise are within this factor.
constexpr double tolerated_prior_ratio = 1.5;

double scale_of(const NormalGamma& prior) {
  return std::sqrt(prior.rate / prior.shape / prior.count);
}

TabularOptions resolve(const EnvSpec& spec, TabularOptions options) {
  spec.require_tabular("the model tabular");
  const auto states = static_cast<double>(spec.observation_space.count());
  if (!options.concentration) options.concentration = spec.concentration.value_or(1 / states);
  if (!options.reward_prior) options.reward_prior = spec.reward_prior;
  return validated(options);
}

/// No state that can be reached is further away.
Index longest_way(const EnvSpec& spec) {
  const Index states = spec.observation_space.count();
  return spec.continuing ? states : std::min(spec.horizon, states);
}

}  // namespace

Tabular::Tabular(const EnvSpec& spec, const Options& options)
    : ScaledModel(spec),
      options_(resolve(spec, options)),
      reward_prior_(options_.reward_prior.value_or(NormalGamma())),
      mdp_(spec.observation_space.count() + (spec.may_terminate ? 1 : 0),
           spec.action_space.count()),
      unseen_(*options_.concentration) {
  mdp_.terminal.back() = spec.may_terminate;
  if (spec.reward_function && !options_.reward_prior) known_rewards_.emplace(spec);
  learn_scales(
      {.rewards = !options_.reward_prior && !known_rewards_, .steps_to_prize = longest_way(spec)});
}

void Tabular::start_over() {
  const Index pairs = spec().observation_space.count() * mdp_.actions();
  weights_.assign(pairs, {});
  rewards_.assign(pairs, detail::NormalGammaPotential(reward_prior_));
  steps_ = ends_ = time_ = first_length_ = 0;
  lengths_differ_ = false;
  last_states_.clear();
}

bool Tabular::refit_prior() {
  const RewardScales& rewards = scales().rewards();
  const auto way = static_cast<double>(longest_way(spec()));
  // An end is worth 0 for each step that it cuts off.
  const bool cuts_off = ends_ > 0 && lengths_differ_;
  const NormalGamma learned = detail::learn_reward_prior(
      rewards_, cuts_off ? std::max(rewards.extent().high, 0.0) : rewards.extent().high,
      rewards.width(),
      ends_ > 0 ? std::min(static_cast<double>(steps_) / static_cast<double>(ends_), way) : way);
  const bool is_kept = steps_ > 1 &&
                       !is_far(scale_of(reward_prior_), scale_of(learned), tolerated_prior_ratio) &&
                       !is_far(reward_prior_.rate, learned.rate, square(tolerated_prior_ratio)) &&
                       std::abs(reward_prior_.mean - learned.mean) < scale_of(learned) / 4;
  if (!is_kept) reward_prior_ = learned;
  return !is_kept;
}

const Potential& Tabular::block(Index i) const {
  if (i < outcomes()) return weight(i / mdp_.states(), i % mdp_.states());
  return rewards_[i - outcomes()];
}

void Tabular::add(const Observation& observation, const Action& action, const Step& step) {
  // Leaves room for the draws of an environment whose own options are at their limits.
  if (std::abs(step.reward) > 1e30 * largest_option) {
    throw InputError(fmt::format("the model tabular cannot explain a reward of {}", step.reward));
  }
  const Index pair = mdp_.pair(observation.index(), action.index());
  const bool is_foretold = known_rewards_ && known_rewards_->ends(pair, step.observation.index());
  const bool is_end = step.terminated && !is_foretold;
  const Index outcome = is_end ? mdp_.states() - 1 : step.observation.index();
  ++steps_;
  ends_ += is_end ? 1 : 0;
  ++time_;
  weights_[pair].resize(mdp_.states(), unseen_);
  weights_[pair][outcome].add();
  if (!known_rewards_) {
    rewards_[pair].add(step.reward);
  } else if (is_end) {
    known_rewards_->add_end(pair, step.reward);
  }
  if (step.terminated || step.truncated) end_episode(step);
}

void Tabular::end_episode(const Step& step) {
  if (first_length_ == 0) first_length_ = time_;
  lengths_differ_ = std::exchange(time_, 0) != first_length_ || lengths_differ_;
  if (step.terminated) last_states_.insert(step.observation.index());
  std::erase_if(last_states_, [&](Index state) {
    const auto pairs = std::span(weights_).subspan(mdp_.pair(state, 0), mdp_.actions());
    return std::ranges::any_of(pairs, [](const auto& outcomes) { return !outcomes.empty(); });
  });
}

const FiniteMdp& Tabular::world(const Vector& parameters) {
  // An end is worth 0, so a chance of one would make exploring depend on where the rewards have
  // their zero. Unless a prior was stated for them, there is none until an end has been seen.
  const Index possible =
      options_.reward_prior || ends_ > 0 ? mdp_.states() : spec().observation_space.count();
  for (Index pair = 0; pair < std::ssize(rewards_); ++pair) {
    const auto log_weights = parameters.segment(pair * mdp_.states(), possible);
    const double largest = log_weights.maxCoeff();
    auto chances = mdp_.transitions.col(pair);
    chances[mdp_.states() - 1] = 0;
    for (Index next = 0; next < possible; ++next) {
      // A chance near underflow has no effect, but would slow every product that it enters.
      const double relative = log_weights[next] - largest;
      chances[next] = relative < -300 ? 0 : std::exp(relative);
    }
    chances /= chances.sum();
    mdp_.rewards[pair] = parameters[outcomes() + 2 * pair];
    if (known_rewards_) known_rewards_->apply(pair, mdp_);
  }
  // Nor is an end a gain or a loss while all episodes have been equally long.
  if (spec().may_terminate) set_ending(scales().unknown().rewards && ends_ > 0 && !lengths_differ_);
  return mdp_;
}

void Tabular::set_ending(bool is_harmless) {
  const Index last = mdp_.states() - 1;
  const double typical =
      is_harmless ? detail::middle_of(std::span(mdp_.rewards.data(), rewards_.size())) : 0;
  std::fill(mdp_.terminal.begin(), mdp_.terminal.end(), false);
  mdp_.terminal.back() = !is_harmless;
  // Their pairs can never be tried, so a wide prior would make them lure for ever.
  if (scales().unknown().rewards && lengths_differ_) {
    for (const Index state : last_states_) mdp_.terminal[state] = true;
  }
  mdp_.rewards.tail(mdp_.actions()).setConstant(typical);
  mdp_.transitions.row(last).tail(mdp_.actions()).setConstant(is_harmless ? 1 : 0);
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

double* Tabular::write_outcomes(double* out, auto value) const {
  for (Index pair = 0; pair < std::ssize(weights_); ++pair) {
    for (Index next = 0; next < mdp_.states(); ++next) *out++ = value(weight(pair, next).shape());
  }
  return out;
}

void Tabular::draw_exact(Rng& rng, Vector& parameters) const {
  double* out =
      write_outcomes(parameters.data(), [&](double shape) { return rng.log_gamma(shape); });
  for (const detail::NormalGammaPotential& reward : rewards_) {
    const NormalGamma::Draw draw = reward.exact_posterior().draw(rng);
    *out++ = draw.mean;
    *out++ = -2 * std::log(draw.std);
  }
}

void Tabular::point_estimate(Vector& parameters) const {
  double* out = write_outcomes(parameters.data(), [](double shape) { return std::log(shape); });
  for (const detail::NormalGammaPotential& reward : rewards_) {
    const NormalGamma& posterior = reward.exact_posterior();
    *out++ = posterior.mean;
    *out++ = std::log(posterior.shape / posterior.rate);
  }
}

}  // namespace lapsrl
