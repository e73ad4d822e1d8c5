"""What frozen policies earn beside their agents' last episodes, and what they cost."""

import time
import timeit

import gymnasium
import lapsrl
import numpy as np

STEPS = {
    "Taxi-v4": 20_000,
    "FrozenLake-v1": 30_000,
    "lapsrl/Lqr-v0": 1000,
    "Pendulum-v1": 3000,
    "CartPole-v1": 5000,
    "MountainCar-v0": 3000,
    "Acrobot-v1": 4000,
    "lapsrl/CartPoleSwingup-v0": 5000,
    "InvertedDoublePendulum-v5": 8000,
}
SEEDS = range(21, 26)


def measure(name: str, seed: int) -> list[float]:
    env = gymnasium.make(name)
    agent = lapsrl.make_agent(env, seed=seed)
    early = agent.learn(env, STEPS[name] * 4 // 5, progress=False)
    late = agent.learn(env, STEPS[name] // 5, progress=False)
    start = time.process_time()
    policy = agent.policy()
    freezing = time.process_time() - start
    observation = env.reset()[0]
    call = min(timeit.repeat(lambda: policy(observation), number=1000, repeat=3)) * 1000
    frozen = policy.evaluate(env, 1000 if len(early) + len(late) > 500 else 50).mean()
    return [late.mean(), frozen, freezing, call]


def main() -> None:
    print("| Task | Steps | In training | Frozen | Worst seed | To freeze, s | An action, µs |")
    print("| --- " * 7 + "|")
    for name, steps in STEPS.items():
        runs = np.array([measure(name, seed) for seed in SEEDS])
        trained, frozen, freezing, call = runs.mean(axis=0)
        scores = " | ".join(f"{value:.4g}" for value in (trained, frozen, runs[:, 1].min()))
        print(f"| `{name}` | {steps:,} | {scores} | {freezing:.1f} | {call:.0f} |", flush=True)


if __name__ == "__main__":
    main()
