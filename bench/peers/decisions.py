"""The `decide_` rows: Vowpal Wabbit's SquareCB, untuned, on the rounds of decisions.cpp.

Its own driver plays them from its binary cache, with no Python in the loop. Only the thread that
learns is timed, and not the one that reads.
"""

import json
import subprocess
import sys
import tempfile
import time
from pathlib import Path

import vowpalwabbit
from stopwatch import PROGRAMS, rate_of, report


def main() -> None:
    with tempfile.TemporaryDirectory() as folder:
        data = Path(folder) / "rounds.txt"
        game = json.loads(subprocess.check_output([PROGRAMS / "decisions", sys.argv[1], data]))
        arguments = ["--data", str(data), "--cache", "--quiet"]
        arguments += ["--cbify", str(game["arms"]), "--cbify_cs", "--cb_explore_adf", "--squarecb"]

        def play() -> float:
            workspace = vowpalwabbit.Workspace(arg_list=arguments)
            failures: float = workspace.get_sum_loss()
            workspace.finish()
            return failures

        rate, failures = rate_of(game["rounds"], play, time.thread_time)
    regret = game["best"] - (game["rounds"] - failures)
    versions = {"Vowpal Wabbit": vowpalwabbit.__version__}
    report(rate, versions, sound=0 < failures < game["rounds"], regret=regret)


if __name__ == "__main__":
    main()
