"""A bound on `solve_pendulum` for PETS, with the settings that MBRL-Lib gives it for the cartpole.

Solving the task would take hours. So this times a few of its plans, and reports the rate that it
would have if its first three episodes solved the task and its training took no time.
"""

import importlib.metadata

import gymnasium
import torch
from mbrl import models, planning
from mbrl.env.termination_fns import no_termination
from omegaconf import OmegaConf
from stopwatch import rate_of, report


def main() -> None:
    torch.set_num_threads(1)
    env = gymnasium.make("Pendulum-v1")
    network = models.GaussianMLP(
        4, 4, "cpu", num_layers=4, ensemble_size=5, hid_size=200, propagation_method="random_model"
    )
    model = models.OneDTransitionRewardModel(network, learned_rewards=True)
    world = models.ModelEnv(env, model, no_termination, generator=torch.Generator())
    search = {
        "_target_": "mbrl.planning.CEMOptimizer",
        "num_iterations": 5,
        "elite_ratio": 0.1,
        "population_size": 350,
        "alpha": 0.1,
        "device": "cpu",
    }
    agent = planning.TrajectoryOptimizerAgent(OmegaConf.create(search), [-2], [2], 15)
    agent.set_trajectory_eval_fn(
        lambda state, plans: world.evaluate_action_sequences(plans, state, num_particles=20)
    )
    observation, _ = env.reset(seed=1)
    plans, action = rate_of(1, lambda: agent.act(observation))
    versions = {"MBRL-Lib": f"{importlib.metadata.version('mbrl')} (a bound)"}
    report(plans / (3 * env.spec.max_episode_steps), versions, sound=abs(action[0]) <= 2)


if __name__ == "__main__":
    main()
