"""Steps of Gymnasium's environments without their wrappers. The argument names the workload.

The actions are random and drawn beforehand. Resets count in the time.
"""

import math
import sys

import gymnasium
import mujoco
from stopwatch import rate_of, report

IDS = {"cartpole": "CartPole-v1", "pendulum": "Pendulum-v1", "reacher": "Reacher-v5"}
STEPS = 10_000


def main() -> None:
    name = sys.argv[1]
    wrapped = gymnasium.make(IDS[name])
    horizon = wrapped.spec.max_episode_steps
    env = wrapped.unwrapped
    env.action_space.seed(1)
    actions = [env.action_space.sample() for _ in range(STEPS)]

    def play() -> float:
        env.reset(seed=1)
        steps_left = horizon
        for action in actions:
            _, reward, terminated, _, _ = env.step(action)
            steps_left -= 1
            if terminated or steps_left == 0:
                env.reset()
                steps_left = horizon
        return float(reward)

    rate, last_reward = rate_of(STEPS, play)
    versions = {"Gymnasium": gymnasium.__version__}
    if name == "reacher":
        versions["MuJoCo"] = mujoco.__version__
    report(rate, versions, sound=math.isfinite(last_reward))


if __name__ == "__main__":
    main()
