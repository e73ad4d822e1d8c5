#include <algorithm>
#include <bit>
#include <cmath>
#include <utility>

#include <fmt/format.h>

#include <lapsrl/core/archive.hpp>
#include <lapsrl/models/networks/angle_pairs.hpp>
#include <lapsrl/models/networks/dynamics_prior.hpp>
#include <lapsrl/models/networks/network_model.hpp>
#include <lapsrl/models/networks/wary_dynamics.hpp>
#include <lapsrl/samplers/networks/paced_chain.hpp>

namespace lapsrl {
namespace {

NetworkModelOptions resolve(std::string_view name, const EnvSpec& spec,
                            NetworkModelOptions options) {
  if (!NetworkModel::fits(spec)) {
    throw InputError(
        fmt::format("{} needs vectors as observations, and actions that move them, but this "
                    "environment has {} and {}",
                    name, spec.observation_space.describe(), spec.action_space.describe()));
  }
  const NetworkPrior fallback = spec.network.value_or(NetworkPrior{
      spec.is_beyond_search() ? std::vector<Index>{128, 128, 128} : std::vector<Index>{64, 64},
      Activation::centered_relu});
  if (!options.hidden) options.hidden = fallback.hidden;
  if (!options.activation) options.activation = fallback.activation;
  if (!options.normalize) options.normalize = !spec.network && !options.change_scale;
  if (*options.normalize && options.change_scale) {
    throw OptionError("change_scale", "has no effect with normalize");
  }
  if (!*options.normalize) {
    if (!options.change_scale) options.change_scale = fallback.change_scale;
    if (!options.noise_std && spec.noise)
      options.noise_std = *spec.noise_scale() / *options.change_scale;
  }
  if (options.reward_scale && (spec.reward_function || !*options.normalize)) {
    throw OptionError("reward_scale",
                      spec.reward_function
                          ? "has no effect, as the environment publishes its reward function"
                          : "has no effect without normalize");
  }
  if (!options.learn_noise) options.learn_noise = !options.noise_std;
  if (!options.noise_std) options.noise_std = 0.05;
  return options;
}

bool learns_ends(const EnvSpec& spec) {
  return spec.may_terminate && !(spec.reward_function && spec.reward_function_marks_ends);
}

/// A `prize` is how many spreads of its costs a task may pay for a goal that was not yet seen.
detail::WidenSpreads widening(const EnvSpec& spec, const NetworkShape& shape,
                              std::optional<double> reward_scale, double prize) {
  const Index states = spec.observation_space.dimension();
  // A layer divides by the root of its inputs, so one for each discrete action would drown the
  // state. The prior would then all but rule out that the best action depends on it.
  const double emphasis = std::sqrt(static_cast<double>(shape.inputs) /
                                    static_cast<double>(states + spec.action_space.dimension()));
  const detail::RowLayout layout{shape.inputs, shape.outputs, states};
  return [=](const Matrix& data, const detail::Outliers& seen, Vector& spreads) {
    detail::widen_spreads(layout, data, seen, reward_scale, prize, spreads);
    spreads.head(layout.changes) /= emphasis;
  };
}

NetworkPotentialOptions potential_options(const EnvSpec& spec, const NetworkModelOptions& options) {
  constexpr double prize = 1000;  // It outweighs a long path's costs.
  const Index states = spec.observation_space.dimension();
  // The end comes after the reward, whose output is idle beside a reward function.
  const Index extra = learns_ends(spec) ? OutcomeColumns::count : spec.reward_function ? 0 : 1;
  const NetworkShape shape{
      states + std::max(spec.action_space.dimension(), spec.action_space.count()), *options.hidden,
      states + extra, *options.activation};
  return {.shape = shape,
          .prior_std = options.prior_std,
          .noise_std = *options.noise_std,
          .normalize = *options.normalize,
          .output_scale = options.change_scale.value_or(1),
          .changes = states,
          .horizon = spec.horizon,
          .widen = widening(spec, shape, options.reward_scale, prize)};
}

}  // namespace

bool NetworkModel::fits(const EnvSpec& spec) {
  const bool has_states =
      !spec.observation_space.is_discrete() && spec.observation_space.dimension() > 0;
  return spec.is_continuous() || (has_states && spec.action_space.is_discrete() &&
                                  !spec.contextual && (spec.horizon > 1 || spec.continuing));
}

NetworkModel::NetworkModel(std::string name, const EnvSpec& spec, const Options& options)
    : Model(spec),
      name_(std::move(name)),
      options_(resolve(name_, spec, validated(options))),
      potential_(spec, potential_options(spec, options_)),
      survival_{detail::SurvivalLimits(spec.observation_space.dimension())},
      tested_(Network(network().options().shape)),
      learned_noise_(Vector::Zero(network().options().shape.outputs)) {}

// The hope of a prize is then theirs to hold. In the network too, it would drown the costs in
// noise.
const RewardDoubts* NetworkModel::track_doubts() {
  potential().widen_by(widening(spec(), network().options().shape, options_.reward_scale, 1));
  local_rewards_.emplace(spec(), options_.reward_scale);
  transitions().for_each(
      [&](const Observation& /*observation*/, const Action& action, const Step& step) {
        local_rewards_->announce(transitions(), action, step);
      });
  return &*local_rewards_;
}

const World& NetworkModel::dynamics(const Vector& parameters) {
  if (trained_.size == network().size()) accepted_ = trained_;
  if (planned_.size < network().size()) earlier_ = std::move(planned_);
  planned_ = {{parameters, network().size(), network().parametrization()}};
  return last_world(parameters);
}

const World& NetworkModel::last_world(const Vector& parameters) {
  if (planned_.size < 0) return world(parameters);
  return dynamics_.emplace(dynamics_of(planned_, survival_));
}

std::unique_ptr<World> NetworkModel::estimated_world() {
  Plan estimate{train_on(planned_)};
  Survival survival = survival_;
  return std::make_unique<detail::WaryDynamics>(dynamics_of(estimate, survival), transitions());
}

NetworkDynamics NetworkModel::dynamics_of(Plan& plan, Survival& survival) const {
  const Index states = spec().observation_space.dimension();
  const bool has_end = potential().has_end(plan.size);
  NetworkDynamicsOptions world{.states = spec().observation_space,
                               .reward = spec().reward_function,
                               .discrete_actions = spec().action_space.count(),
                               .noise = residual_deviations(plan).head(states),
                               .angles = network().angles(plan.parametrization),
                               .has_ends = spec().reward_function ? has_end : learns_ends(spec())};
  for (; has_end && survival.size < plan.size; ++survival.size) {
    const TransitionView step = transitions()[survival.size];
    const bool is_end = potential().is_end(survival.size);
    if (is_end || !step.terminated) survival.limits.add(step.next_observation, step.reward, is_end);
  }
  if (has_end) world.limits = survival.limits.find();
  return {function(plan), std::move(world)};
}

const ScaledNetwork& NetworkModel::function(Plan& plan) const {
  if (!plan.function) plan.function = network().function(plan.values, plan.parametrization);
  return *plan.function;
}

const Vector& NetworkModel::residual_deviations(Plan& plan) const {
  if (!plan.deviations)
    plan.deviations =
        network().residual_deviations(function(plan), plan.parametrization, plan.size);
  return *plan.deviations;
}

const Vector& NetworkModel::trained() const {
  if (trained_.size != network().size()) trained_ = train_on(accepted_);
  return trained_.values;
}

NetworkModel::Weights NetworkModel::train_on(const Weights& start) const {
  Rng rng(seed_);
  Vector values = start.values;
  if (start.size <= 0) {
    values.resize(network().dimension());
    network().draw_prior(rng, values);
  } else {
    network().translate(start.parametrization, values);
  }
  if (network().size() > 0 && network().traits().paced) {
    detail::train_paced(network(), network().size() - std::max<Index>(start.size, 0), values, rng);
  } else if (network().size() > 0) {
    detail::train(network(), values, rng);
  }
  return {std::move(values), network().size(), network().parametrization()};
}

void NetworkModel::Weights::persist(Archive& archive, const NetworkPotential& network) {
  archive("size", size, -1, network.size());
  if (size < 0) return;
  archive("values", values, network.dimension());
  archive("parametrisation", parametrization, 0, network.parametrization());
}

void NetworkModel::persist_state(Archive& archive) {
  // Scalings that were saved for fewer outputs give way to those that the transitions have made.
  const char* name = learns_ends(spec()) ? "network with odds of an end" : "network";
  if (archive.has(name)) archive(name, potential());
  if (archive.has("predictions")) archive("predictions", predictions_);
  if (archive.loading()) planned_ = earlier_ = {};
  const std::string key = cache_key(network().dimension(), options_.activation, options_.normalize,
                                    options_.change_scale, options_.prior_std, options_.noise_std,
                                    options_.learn_noise, options_.reward_scale);
  archive.cache("weights", key, [&](Archive& cache) {
    cache("accepted", accepted_, network());
    cache("planned", planned_, network());
    cache("earlier", earlier_, network());
    cache("noise", learned_noise_, learned_noise_.size());
    if (cache.loading()) potential().set_noise(learned_noise_);
  });
  if (archive.loading()) trained_ = accepted_;
}

void NetworkModel::test_predictions(Vector row) {
  if (earlier_.size <= 0) return;
  const std::vector<AnglePair>& angles = network().angles(planned_.parametrization);
  // Outputs of different meanings cannot be compared.
  const auto entries = [](const AnglePair& pair) { return std::pair(pair.cosine, pair.sine); };
  if (!std::ranges::equal(angles, network().angles(earlier_.parametrization), {}, entries, entries))
    return;
  const NetworkShape& shape = network().options().shape;
  detail::turn_to_zero(angles, shape.inputs, row.transpose());
  const Matrix inputs = row.head(shape.inputs).transpose();
  const Matrix now = function(planned_).predict(inputs, tested_);
  const Matrix before = function(earlier_).predict(inputs, tested_);
  for (Index j = 0; j < spec().observation_space.dimension(); ++j) {
    const double factor = function(planned_).outputs.inverse_scale(j);
    const double error = factor * std::abs(row[shape.inputs + j] - now(j));
    const double difference = factor * std::abs(before(j) - now(j));
    if (factor == 0 || !std::isfinite(error + difference)) continue;
    const bool covered = error <= 2 * std::hypot(network().noise()[j], difference);
    predictions_ += {1, covered ? 1 : 0, error, difference};
  }
}

void NetworkModel::add(const Observation& observation, const Action& action, const Step& step) {
  Vector row = potential().announce(observation, action, step);
  if (local_rewards_) local_rewards_->announce(transitions(), action, step);
  // As in a Gibbs sampler, the noise is set from the last draw, and the next draw is made under it.
  if (*options_.learn_noise && planned_.size > 0 && planned_.size == transitions().size())
    potential().set_noise(learned_noise_ = residual_deviations(planned_));
  const double inputs = row.head(network().options().shape.inputs).sum();
  seed_ = derive_seed(seed_, std::bit_cast<std::uint64_t>(inputs), "");
  test_predictions(std::move(row));
}

}  // namespace lapsrl
