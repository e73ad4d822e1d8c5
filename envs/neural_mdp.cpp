#include <lapsrl/core/priors.hpp>
#include <lapsrl/envs/neural_mdp.hpp>

namespace lapsrl {
namespace {

/// A state this far out ends the episode, long before `float` would overflow.
constexpr double divergence = 1e4;

void neural_mdp_rewards(Transitions& batch) {
  batch.rewards = -batch.next_states.cwiseAbs2().rowwise().mean() -
                  0.01 * batch.actions.cwiseAbs2().rowwise().mean();
}

EnvSpec spec_of(const NeuralMdpOptions& options) {
  return {.observation_space = Space::unbounded(options.states),
          .action_space = Space::box(-Vector::Ones(options.actions), Vector::Ones(options.actions)),
          .horizon = options.horizon,
          .noise = Gaussian({.std = options.noise_std}),
          .may_terminate = false,
          .reward_function = neural_mdp_rewards,
          .lookahead = 15,
          .network = NetworkPrior{options.hidden, options.activation, options.change_scale}};
}

}  // namespace

NeuralMdp::NeuralMdp(const Options& options)
    : Environment(detail::published(spec_of(validated(options)), options.publish_reward)),
      dynamics_({Network({options.states + options.actions, options.hidden, options.states,
                          options.activation}),
                 Scaling::uniform(options.states + options.actions, 1),
                 Scaling::uniform(options.states, options.change_scale)},
                {.states = spec().observation_space,
                 .reward = neural_mdp_rewards,
                 .noise = Vector::Constant(options.states, options.noise_std)}) {}

void NeuralMdp::draw_instance(Rng& rng) { dynamics_.model().network.draw_parameters(rng); }

Observation NeuralMdp::start(Rng& rng) {
  Observation state = spec().observation_space.sample(rng);
  last_.next_states = state.vector().transpose();
  return state;
}

Step NeuralMdp::advance(const Action& action, Rng& rng) {
  const Action clipped = spec().action_space.clip(action);
  last_.states = last_.next_states;
  last_.actions = clipped.vector().transpose();
  last_.prepare_outcomes();
  dynamics_.simulate(last_);
  for (double& value : last_.next_states.row(0)) value += (*spec().noise)->draw(rng);
  neural_mdp_rewards(last_);
  return {.observation = last_.next_states.row(0).transpose(),
          .reward = last_.rewards[0],
          .diverged = last_.next_states.cwiseAbs().maxCoeff() > divergence};
}

}  // namespace lapsrl
