#include <algorithm>
#include <cmath>
#include <memory>
#include <utility>

#include <fmt/format.h>

#include <lapsrl/core/archive.hpp>
#include <lapsrl/models/mlp_values.hpp>
#include <lapsrl/models/values/drawn_values.hpp>
#include <lapsrl/samplers/networks/paced_chain.hpp>

namespace lapsrl {
namespace {

/// The corrections' standard normals. Pairs of a cell and an action take them in turn, and as their
/// number is prime, no two cells have the same ones.
constexpr Index normal_count = 4099;
/// A draw lasts for an episode, within these bounds.
constexpr Index least_steps_per_draw = 4;
constexpr Index most_steps_per_draw = 200;

bool has_choices(const EnvSpec& spec) {
  return spec.action_space.is_discrete() && !spec.observation_space.is_discrete() &&
         spec.observation_space.dimension() > 0 && !spec.contextual;
}

BellmanOptions bellman_options(const EnvSpec& spec, const MlpValuesOptions& options) {
  const Index entries = spec.observation_space.dimension();
  if (spec.contextual) throw InputError("mlp_values is not for bandits. Use neural_arms");
  if (!spec.action_space.is_discrete())
    throw InputError("mlp_values needs discrete actions. Use lapsrl with mlp_dynamics");
  if (!has_choices(spec))
    throw InputError("mlp_values needs vectors as observations. Use lapsrl with its default model");
  if (static_cast<double>(entries) > limits::units.high) {
    throw InputError(
        fmt::format("mlp_values takes up to {} entries in an observation, and these have {}",
                    limits::units.high, entries));
  }
  return {.shape = {entries, options.hidden, spec.action_space.count(), options.activation},
          .prior_std = options.prior_std,
          .normals = normal_count,
          .discount = options.discount,
          .return_steps = options.return_steps,
          .horizon = spec.horizon};
}

/// Those that were accepted, or else a draw from the prior.
Vector last_parameters(const BellmanPotential& potential, Rng& rng) {
  Vector parameters = potential.accepted_parameters();
  if (parameters.size() > 0) return parameters;
  parameters.resize(potential.dimension());
  potential.draw_prior(rng, parameters);
  return parameters;
}

/// Values with a potential of their own.
struct OwnValues final : ArmValues {
  explicit OwnValues(BellmanPotential copy) : potential(std::move(copy)) {}
  const Vector& values(const Observation& observation) const override {
    return drawn.values(observation);
  }

  BellmanPotential potential;
  detail::DrawnValues drawn{potential};
};

}  // namespace

MlpValues::MlpValues(const EnvSpec& spec, const Options& options)
    : Model(spec),
      options_(validated(options)),
      potential_(
          std::make_unique<BellmanPotential>(transitions(), bellman_options(spec, options_))),
      values_(std::make_unique<detail::DrawnValues>(*potential_)) {}

MlpValues::MlpValues(MlpValues&& other) noexcept = default;
MlpValues& MlpValues::operator=(MlpValues&& other) noexcept = default;
MlpValues::~MlpValues() = default;

bool MlpValues::suits(const EnvSpec& spec) {
  // Fewer are mostly measurements, whose changes can be learned.
  constexpr Index least_entries = 32;
  return has_choices(spec) && spec.observation_space.dimension() >= least_entries &&
         !spec.reward_function;
}

BellmanPotential& MlpValues::potential() const {
  potential_->read_from(transitions(), masks());
  return *potential_;
}

const Potential& MlpValues::block(Index /*i*/) const { return potential(); }

void MlpValues::check_reward(double reward) const {
  if (std::abs(reward) > 1e30) throw InputError("mlp_values takes no reward over 1e30 in size");
}

void MlpValues::add(const Observation& /*observation*/, const Action& /*action*/,
                    const Step& step) {
  potential().announce(step.reward);
}

const World& MlpValues::world(const Vector& parameters) {
  potential().accept(parameters);
  values_->renew();
  has_world_ = true;
  return *values_;
}

const World& MlpValues::last_world(const Vector& parameters) {
  return has_world_ ? *values_ : world(parameters);
}

const World& MlpValues::example_world() {
  static const ArmMeans example;
  return example;
}

void MlpValues::point_estimate(Vector& parameters) const {
  Rng rng(transitions().size());
  parameters = last_parameters(potential(), rng);
  if (transitions().size() > 0)
    detail::train_paced(potential(), potential().unseen(), parameters, rng);
  parameters.tail(normal_count).setZero();
}

std::unique_ptr<World> MlpValues::estimated_world() {
  // Targets move with each accept(), so a log takes as many of those as its steps would have.
  constexpr Index most_rounds = 200;
  const Index rounds = std::min(1 + potential().unseen() / most_steps_per_draw, most_rounds);
  auto estimate = std::make_unique<OwnValues>(potential());
  Rng rng(transitions().size());
  Vector parameters = last_parameters(estimate->potential, rng);
  for (Index round = 0; round < rounds; ++round) {
    detail::train_paced(estimate->potential, most_steps_per_draw, parameters, rng);
    parameters.tail(normal_count).setConstant(-1);
    estimate->potential.accept(parameters);
  }
  estimate->drawn.renew();
  return estimate;
}

bool MlpValues::is_world_outgrown() const { return potential().unseen() >= most_steps_per_draw; }

bool MlpValues::is_draw_paid() const { return potential().unseen() >= least_steps_per_draw; }

void MlpValues::persist_state(Archive& archive) {
  archive("values", potential());
  if (potential().accepted_parameters().size() == 0) return;
  has_world_ = archive.cache("world", cache_key(options_.activation, options_.discount),
                             [&](Archive& cache) { values_->persist(cache); });
}

}  // namespace lapsrl
