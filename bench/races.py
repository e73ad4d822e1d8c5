"""The `solve_` rows: the median time that each learner needs for a task, over a few seeds."""

from installation import Command, Failure, Timing, timing_of

PATIENCE = 20  # A peer is stopped after this many times our time.
OUR_MOST_SECONDS = 600


def median_run(command: Command, seeds: int, limit: float) -> Timing:
    """Runs are stopped, or left out, as soon as they can no longer change the median."""
    half = seeds // 2
    solved: list[Timing] = []
    stopped: list[Timing] = []
    for seed in range(1, seeds + 1):
        run = timing_of([*command, str(seed), str(limit)])
        (solved if run["solved"] else stopped).append(run)
        solved.sort(key=lambda run: run["seconds"])
        if len(solved) > half:
            limit = solved[half]["seconds"]
        elif len(stopped) > half:
            break
    median = solved[half] if len(solved) > half else stopped[0]
    return {**median, "rate": 1 / median["seconds"]}


def race(commands: list[Command], seeds: int) -> list[Timing]:
    """The median run of each command, of which the first is ours.

    Only the fastest peer counts, so a later one is stopped once it has lost to an earlier one.
    """
    runs = [median_run(commands[0], seeds, OUR_MOST_SECONDS)]
    if not runs[0]["solved"]:
        raise Failure(f"lapsrl did not solve the task in {OUR_MOST_SECONDS} s")
    limit = PATIENCE * runs[0]["seconds"]
    for peer in commands[1:]:
        runs.append(median_run(peer, seeds, limit))
        limit = runs[-1]["seconds"]
    return runs
