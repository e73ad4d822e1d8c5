#include <algorithm>
#include <bit>
#include <utility>

#include <fmt/format.h>

#include <lapsrl/core/archive.hpp>
#include <lapsrl/models/network_model.hpp>
#include <lapsrl/samplers/networks/annealing.hpp>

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
  const NetworkPrior fallback =
      spec.network.value_or(NetworkPrior{{64, 64}, Activation::smooth_relu});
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
  if (!options.noise_std) options.noise_std = 0.05;
  return options;
}

NetworkPotentialOptions potential_options(const EnvSpec& spec, const NetworkModelOptions& options) {
  const Index states = spec.observation_space.dimension();
  const Index extra = spec.reward_function ? 0 : spec.may_terminate ? 2 : 1;
  return {.shape = {states + std::max(spec.action_space.dimension(), spec.action_space.count()),
                    *options.hidden, states + extra, *options.activation},
          .prior_std = options.prior_std,
          .noise_std = *options.noise_std,
          .normalize = *options.normalize,
          .output_scale = options.change_scale.value_or(1),
          .changes = states};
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
      network_(potential_options(spec, options_)) {}

const World& NetworkModel::dynamics(const Vector& parameters) {
  if (trained_.size == network_.size()) accepted_ = trained_;
  planned_ = {parameters, network_.size(), network_.parametrization()};
  return last_world(parameters);
}

const World& NetworkModel::last_world(const Vector& parameters) {
  if (planned_.size < 0) return world(parameters);
  ScaledNetwork function = network_.function(planned_.values, planned_.parametrization);
  Vector noise = network_.residual_deviations(function, planned_.size)
                     .head(spec().observation_space.dimension());
  return dynamics_.emplace(std::move(function), spec().observation_space, spec().reward_function,
                           spec().action_space.count(), std::move(noise));
}

const Vector& NetworkModel::trained() const {
  if (trained_.size == network_.size()) return trained_.values;
  Rng rng(seed_);
  Vector values = accepted_.values;
  if (accepted_.size <= 0) {
    values.resize(network_.dimension());
    network_.draw_prior(rng, values);
  } else {
    network_.translate(accepted_.parametrization, values);
  }
  if (network_.size() > 0) detail::train(network_, values, rng);
  trained_ = {std::move(values), network_.size(), network_.parametrization()};
  return trained_.values;
}

void NetworkModel::Weights::persist(Archive& archive, const NetworkPotential& network) {
  archive("size", size, -1, network.size());
  if (size < 0) return;
  archive("values", values, network.dimension());
  archive("parametrisation", parametrization, 0, network.parametrization());
}

void NetworkModel::persist_state(Archive& archive) {
  archive("network", network_);
  if (archive.loading()) planned_ = {};
  const std::string key = cache_key(network_.dimension(), options_.activation, options_.normalize,
                                    options_.change_scale, options_.prior_std, options_.noise_std);
  archive.cache("weights", key, [&](Archive& cache) {
    cache("accepted", accepted_, network_);
    cache("planned", planned_, network_);
  });
  if (archive.loading()) trained_ = accepted_;
}

void NetworkModel::add(const Observation& observation, const Action& action, const Step& step) {
  const NetworkShape& shape = network_.options().shape;
  const Action applied = spec().action_space.clip(action);
  Vector inputs = Vector::Zero(shape.inputs);
  inputs.head(observation.size()) = observation.vector();
  if (spec().action_space.is_discrete()) {
    inputs[observation.size() + action.index()] = 1;
  } else {
    inputs.tail(applied.size()) = applied.vector();
  }
  Vector targets(observation.size() + 2);
  targets << step.observation.vector() - observation.vector(), step.reward, step.terminated ? 1 : 0;
  network_.add(inputs, targets.head(shape.outputs));
  seed_ = derive_seed(seed_, std::bit_cast<std::uint64_t>(inputs.sum()), "");
}

}  // namespace lapsrl
