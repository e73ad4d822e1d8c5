#include <algorithm>
#include <cmath>
#include <utility>

#include <lapsrl/core/positive_priors.hpp>
#include <lapsrl/models/hierarchical_arms.hpp>
#include <lapsrl/samplers/find_mode.hpp>

namespace lapsrl {
namespace {

HierarchicalArmsOptions resolve(const EnvSpec& spec, HierarchicalArmsOptions options) {
  spec.require_plain_bandit("hierarchical_arms");
  if (!options.noise_std) options.noise_std = spec.noise_scale();
  if (options.spread_prior && (*options.spread_prior)->support() == Support::real) {
    throw OptionError("spread_prior",
                      "must be a distribution on positive numbers, as half_cauchy is");
  }
  return options;
}

}  // namespace

HierarchicalArms::Population::Population(Options stated, const RewardScales& scales, Index count)
    : options(std::move(stated)), arms(count) {
  const double noise = options.noise_std.value_or(scales.noise(0));
  const double width = std::min(std::max(10 * noise, scales.extent().width()), largest_option);
  options.noise_std = noise;
  if (!options.mean_prior) options.mean_prior = Gaussian({.mean = scales.center(), .std = width});
  if (!options.spread_prior) options.spread_prior = HalfCauchy({.scale = noise});
  declare();
}

Var HierarchicalArms::Population::log_density(Parameters& parameters) const {
  const Var mean = parameters.scalar("mean", **options.mean_prior);
  const Var spread = parameters.scalar("spread", **options.spread_prior);
  Var total;
  for (const auto [count, average] : arms) {
    if (count == 0) continue;
    total += log_gaussian(average, mean, sqrt(square(spread) + square(*options.noise_std) / count));
  }
  return total;
}

HierarchicalArms::HierarchicalArms(const EnvSpec& spec, const Options& options)
    : ScaledModel(spec),
      options_(resolve(spec, validated(options))),
      population_(options_, RewardScales(), spec.action_space.count()) {
  learn_scales({.rewards = !options_.mean_prior, .noise = !options_.noise_std});
}

void HierarchicalArms::start_over() {
  population_ = Population(options_, scales().rewards(), spec().action_space.count());
}

double HierarchicalArms::predict(const Observation& /*context*/, Index arm) {
  const auto [count, average] = population_.arms[arm];
  return count > 0 ? average : scales().rewards().center();
}

const Potential& HierarchicalArms::block(Index i) const {
  if (i == 0) return population_;
  return score_;
}

void HierarchicalArms::add(const Observation& /*observation*/, const Action& action,
                           const Step& step) {
  auto& [count, average] = population_.arms[action.index()];
  average += (step.reward - average) / ++count;
  ++population_.rewards;
}

const World& HierarchicalArms::world(const Vector& parameters) {
  const double mean = parameters[0];
  const double spread = parameters[1];
  values_.means.resize(std::ssize(population_.arms));
  for (Index i = 0; i < values_.means.size(); ++i) {
    const auto [count, average] = population_.arms[i];
    const double shrinkage = 1 / (1 + count * square(spread / *population_.options.noise_std));
    values_.means[i] =
        average + shrinkage * (mean - average) + spread * std::sqrt(shrinkage) * parameters[2 + i];
  }
  return values_;
}

void HierarchicalArms::point_estimate(Vector& parameters) const {
  Rng rng(0);
  population_.constrain(find_mode(population_, rng), std::span(parameters.setZero().data(), 2));
}

}  // namespace lapsrl
