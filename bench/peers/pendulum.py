"""`solve_pendulum`: the processor time until three episodes in a row average -250 in Pendulum-v1.

The argument names the learner, which is given the environment alone: `lapsrl` with its defaults,
or Stable-Baselines3's `sac` with the settings that its RL Zoo has tuned for this task. The rate is
the inverse of the median of five seeds. Imports are not timed.
"""

import functools
import statistics
import sys
import time
from collections.abc import Callable
from typing import Any

import gymnasium
from stopwatch import report

MOST_EPISODES = 100


def is_solved(env: Any) -> bool:
    returns = list(env.return_queue)[-3:]
    return len(returns) == 3 and bool(statistics.mean(returns) >= -250)


def learn_lapsrl(lapsrl: Any, env: Any, seed: int) -> None:
    env.reset(seed=seed)
    agent = lapsrl.make_agent(env, {"type": "lapsrl"}, seed=seed)
    while not is_solved(env) and env.episode_count < MOST_EPISODES:
        observation, _ = env.reset()
        agent.begin_episode()
        truncated = False
        while not truncated:
            action = agent.act(observation)
            following, reward, terminated, truncated, _ = env.step(action)
            agent.observe(observation, action, reward, following, terminated, truncated)
            observation = following


def learn_sac(baselines: Any, env: Any, seed: int) -> None:
    model = baselines.SAC("MlpPolicy", env, learning_rate=1e-3, seed=seed, device="cpu")
    model.learn(MOST_EPISODES * env.spec.max_episode_steps, callback=lambda *_: not is_solved(env))


def learner(name: str) -> tuple[Callable[[Any, int], None], dict[str, str]]:
    """Each is installed in an environment of its own."""
    if name == "lapsrl":
        import lapsrl

        return functools.partial(learn_lapsrl, lapsrl), {}
    import stable_baselines3
    import torch

    torch.set_num_threads(1)
    versions = {"Stable-Baselines3": stable_baselines3.__version__, "PyTorch": torch.__version__}
    return functools.partial(learn_sac, stable_baselines3), versions


def main() -> None:
    learn, versions = learner(sys.argv[1])
    runs = []
    for seed in range(1, 6):
        env = gymnasium.wrappers.RecordEpisodeStatistics(gymnasium.make("Pendulum-v1"))
        start = time.process_time()
        learn(env, seed)
        seconds = time.process_time() - start if is_solved(env) else float("inf")
        runs.append((seconds, env.episode_count))
    seconds, episodes = sorted(runs)[2]
    report(1 / seconds, versions, sound=seconds < float("inf"), episodes=episodes, runs=runs)


if __name__ == "__main__":
    main()
