"""A bound on what Python adds to a live decision and its update.

The agent plays at random, so the time is that of the calls, the encoding and the bookkeeping.
"""

import timeit

import lapsrl


def main() -> None:
    print("| Features in the context | Decision and update, µs |\n| --- | --- |")
    for count in (0, 10, 30):
        context = {f"x{j}": 0.1 * j for j in range(count)}
        problem = lapsrl.Problem(list("abcdefghij"), list(context), binary_rewards=True)
        agent = lapsrl.LiveAgent(problem, "random")
        names = {"agent": agent, "context": context}
        timer = timeit.Timer("agent.learn(agent.decide(context).id, 1)", globals=names)
        print(f"| {count} | {min(timer.repeat(5, 100_000)) * 10:.1f} |")


if __name__ == "__main__":
    main()
