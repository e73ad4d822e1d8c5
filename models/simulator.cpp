#include <numeric>
#include <span>
#include <utility>

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <lapsrl/core/archive.hpp>
#include <lapsrl/core/limits.hpp>
#include <lapsrl/core/numerics/learned_rules.hpp>
#include <lapsrl/models/simulator.hpp>
#include <lapsrl/models/simulators/residual_potential.hpp>

namespace lapsrl {
namespace {

bool has_nan(const Transitions& batch, Index row, bool with_reward) {
  return batch.next_states.row(row).hasNaN() || (with_reward && std::isnan(batch.rewards[row]));
}

Matrix applied(Matrix actions, const Space& space) {
  for (auto action : actions.rowwise()) action = space.clip(action.transpose()).vector();
  return actions;
}

std::string listed(const Vector& values) {
  return fmt::format("[{:g}]", fmt::join(std::span(values.data(), values.size()), ", "));
}

}  // namespace

class Simulator::DrawnDynamics final : public Dynamics, public NoisyDynamics {
 public:
  DrawnDynamics(const EnvSpec& spec, Equations equations)
      : potential(spec, std::move(equations)),
        parameters(draw_prior(0)),
        noise(Vector::Zero(spec.observation_space.dimension())),
        ends(noise.size(), 1),
        states_(spec.observation_space),
        reward_(spec.reward_function) {}

  void simulate(Transitions& batch) const override { simulate_with(batch, {}); }
  Index noise_dimension() const override { return noise.size(); }
  void simulate_with(Transitions& batch, const Matrix& normals) const override {
    step(batch);
    if (normals.size() > 0) batch.next_states += normals * noise.asDiagonal();
    for (Index j = 0; j < noise.size(); ++j) {
      auto entries = batch.next_states.col(j);
      entries = entries.cwiseMax(states_.low()[j]).cwiseMin(states_.high()[j]);
    }
    mark_ends(batch);
    for (Index i = 0; i < batch.terminated.size(); ++i)
      batch.terminated[i] = batch.terminated[i] || ends.holds(0, batch.next_states.row(i));
  }

  /// The equations' own step.
  void step(Transitions& batch) const {
    potential.step(parameters, batch);
    for (Index i = 0; i < batch.states.rows(); ++i) {
      if (has_nan(batch, i, !reward_)) require_some_number(batch, i);
    }
  }

  /// Adds the rewards and the ends of a reward function to those of step().
  void mark_ends(Transitions& batch) const {
    if (!reward_) return;
    const auto marked = batch.terminated.eval();
    reward_(batch);
    batch.terminated = batch.terminated || marked;
  }

  detail::ResidualPotential potential;
  Vector parameters;
  Vector noise;
  detail::LearnedRules ends;  ///< Of next states.
  Index tested = 0;           ///< The transitions that those were learned from.

 private:
  Vector draw_prior(std::uint64_t seed) const {
    Rng rng(seed);
    Vector x(potential.dimension());
    potential.draw_prior(rng, x);
    return potential.constrained(x);
  }

  /// NaN is no fault of the step where a wild draw leads to it.
  void require_some_number(const Transitions& batch, Index row) const {
    constexpr std::uint64_t draws = 20;
    if (batch.states.row(row).cwiseAbs().maxCoeff() > limits::observed_value) return;
    Transitions one{batch.states.row(row), batch.actions.row(row)};
    for (std::uint64_t seed = 0; seed < draws; ++seed) {
      one.prepare_outcomes();
      potential.step(draw_prior(seed), one);
      if (!has_nan(one, 0, !reward_)) return;
    }
    throw InputError(fmt::format("the simulator's step gives NaN from {} with the action {}",
                                 listed(one.states.transpose()), listed(one.actions.transpose())));
  }

  Space states_;
  RewardFunction reward_;
};

Simulator::Simulator(const EnvSpec& spec, Equations equations) : Model(spec) {
  if (spec.observation_space.is_discrete() || spec.is_bandit()) {
    throw InputError(fmt::format(
        "a simulator needs vectors as observations, and actions that move them, but this "
        "environment has {} and {}",
        spec.observation_space.describe(), spec.action_space.describe()));
  }
  dynamics_ = std::make_unique<DrawnDynamics>(spec, std::move(equations));
}

Simulator::Simulator(Simulator&& other) noexcept = default;
Simulator& Simulator::operator=(Simulator&& other) noexcept = default;
Simulator::~Simulator() = default;

Transitions Simulator::data(Index first, Index end) const {
  std::vector<Index> rows(end - first);
  std::iota(rows.begin(), rows.end(), first);
  Transitions batch;
  transitions().gather(rows, batch);
  batch.actions = applied(std::move(batch.actions), spec().action_space);
  return batch;
}

const Potential& Simulator::block(Index /*i*/) const { return potential(); }

const detail::ResidualPotential& Simulator::potential() const {
  detail::ResidualPotential& potential = dynamics_->potential;
  if (potential.size() != transitions().size()) potential.read(data(0, transitions().size()));
  return potential;
}

void Simulator::check_log(const Transitions& log) const {
  Transitions batch{log.states, applied(log.actions, spec().action_space)};
  batch.prepare_outcomes();
  if (batch.states.rows() > 0) dynamics_->step(batch);
}

void Simulator::add(const Observation& observation, const Action& action, const Step& /*step*/) {
  check_log({observation.vector().transpose(), action.vector().transpose()});
}

const World& Simulator::world(const Vector& parameters) {
  world_size_ = transitions().size();
  return last_world(parameters);
}

const World& Simulator::last_world(const Vector& parameters) {
  fit(*dynamics_, parameters, world_size_);
  return *dynamics_;
}

std::unique_ptr<World> Simulator::estimated_world() {
  Vector estimate(dimension());
  point_estimate(estimate);
  auto copy = std::make_unique<DrawnDynamics>(*dynamics_);
  fit(*copy, estimate, transitions().size());
  return copy;
}

void Simulator::fit(DrawnDynamics& dynamics, const Vector& parameters, Index count) const {
  dynamics.parameters = parameters;
  if (count == 0) return;
  dynamics.noise = potential().residual_sizes(parameters, count).head(dynamics.noise.size());
  if (dynamics.tested == count) return;

  const Transitions real = data(std::exchange(dynamics.tested, count), count);
  Transitions foretold{real.states, real.actions};
  foretold.prepare_outcomes();
  dynamics.step(foretold);
  foretold.next_states = real.next_states;
  dynamics.mark_ends(foretold);
  for (Index i = 0; i < real.states.rows(); ++i) {
    if (!foretold.terminated[i])
      dynamics.ends.add(real.next_states.row(i).transpose(), {real.terminated[i]});
  }
}

const World& Simulator::example_world() { return *dynamics_; }

void Simulator::persist_state(Archive& archive) {
  archive.cache("world", "", [&](Archive& cache) {
    cache("size", world_size_, 0, transitions().size());
    cache("ends", dynamics_->ends);
    dynamics_->tested = world_size_;
  });
}

}  // namespace lapsrl
