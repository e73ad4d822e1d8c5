#include <cmath>

#include <fmt/format.h>

#include <lapsrl/models/tabular.hpp>

namespace lapsrl {
namespace {

TabularOptions resolve(const EnvSpec& spec, TabularOptions options) {
  spec.require_tabular("the model tabular");
  const auto states = static_cast<double>(spec.observation_space.count());
  if (!options.concentration) options.concentration = spec.concentration.value_or(1 / states);
  if (!options.reward_prior) options.reward_prior = spec.reward_prior.value_or(NormalGamma());
  return validated(options);
}

}  // namespace

Tabular::Tabular(const EnvSpec& spec, const Options& options)
    : Model(spec),
      options_(resolve(spec, options)),
      mdp_(spec.observation_space.count() + (spec.may_terminate ? 1 : 0),
           spec.action_space.count()),
      unseen_(*options_.concentration) {
  const Index pairs = spec.observation_space.count() * mdp_.actions();
  mdp_.terminal.back() = spec.may_terminate;
  weights_.resize(pairs);
  rewards_.assign(pairs, detail::NormalGammaPotential(*options_.reward_prior));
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
  const Index outcome = step.terminated ? mdp_.states() - 1 : step.observation.index();
  weights_[pair].resize(mdp_.states(), unseen_);
  weights_[pair][outcome].add();
  rewards_[pair].add(step.reward);
}

const FiniteMdp& Tabular::world(const Vector& parameters) {
  for (Index pair = 0; pair < std::ssize(rewards_); ++pair) {
    const auto log_weights = parameters.segment(pair * mdp_.states(), mdp_.states());
    const double largest = log_weights.maxCoeff();
    auto chances = mdp_.transitions.col(pair);
    for (Index next = 0; next < mdp_.states(); ++next) {
      // A chance near underflow has no effect, but would slow every product that it enters.
      const double relative = log_weights[next] - largest;
      chances[next] = relative < -300 ? 0 : std::exp(relative);
    }
    chances /= chances.sum();
    mdp_.rewards[pair] = parameters[outcomes() + 2 * pair];
  }
  return mdp_;
}

RewardReach Tabular::reward_reach(const Observation& /*context*/) const {
  const NormalGamma& prior = *options_.reward_prior;
  const double noise = std::sqrt(prior.rate / prior.shape);
  // A mean is Student's t. At the default shape, one draw in 35 is four scales above its centre.
  const double scale = noise / std::sqrt(prior.count);
  return {.low = prior.mean - 10 * scale,
          .high = prior.mean + 4 * scale,
          .finest = noise / 30,
          .remedy =
              "Give a reward_prior whose `mean` is a typical reward, and whose `rate` is about the "
              "square of the rewards' range."};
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
