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
  if (!options.noise_std) options.noise_std = spec.required_noise_std();
  const double noise = *options.noise_std;
  if (!options.mean_prior) {
    options.mean_prior =
        Gaussian({.mean = spec.reward_mean, .std = std::min(10 * noise, largest_option)});
  }
  if (!options.spread_prior) options.spread_prior = HalfCauchy({.scale = noise});
  if ((*options.spread_prior)->support() == Support::real) {
    throw OptionError("spread_prior",
                      "must be a distribution on positive numbers, as half_cauchy is");
  }
  return options;
}

}  // namespace

HierarchicalArms::Population::Population(Options resolved, Index count)
    : options(std::move(resolved)), arms(count) {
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
    : Model(spec), population_(resolve(spec, validated(options)), spec.action_space.count()) {}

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
    const double shrinkage = 1 / (1 + count * square(spread / *options().noise_std));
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
