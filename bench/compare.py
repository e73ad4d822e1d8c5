"""Runs each workload in its peers and in lapsrl, in turn on one core, and prints the ratios.

It writes build/bench.json. The peers are installed from conda-forge and PyPI, once, into the folder
that LAPSRL_PEERS names, or else into ~/.cache/lapsrl/peers. Without micromamba, lapsrl runs alone.
"""

import argparse
import json
import os
import sys
from dataclasses import dataclass
from pathlib import Path

from installation import Command, Failure, Timing, can_install, output_of, python_of, timing_of
from races import race

ROOT = Path(__file__).resolve().parent.parent
PROGRAMS = ROOT / "build" / "bench"
SCRIPTS = ROOT / "bench" / "peers"


@dataclass(frozen=True)
class Workload:
    peers: tuple[str, ...]  # Scripts with their arguments, where {} stands for the row's name.
    target: float | None
    program: str = "workloads"  # Ours: a program, or a script that runs with our wheel.
    takes_turns: bool = True  # If not, one round is long and has five seeds.
    race_seeds: int = 0  # A race has one run of each side for each seed, and no rounds.


SAMPLERS = (
    "draws_stan.py {}",
    "draws_nutpie.py {} diag",
    "draws_nutpie.py {} low_rank",
    "draws_blackjax.py {}",
)
ACTOR_CRITICS = ("solve.py {} sbx_sac", "solve.py {} sbx_crossq", "solve.py {} sb3_sac")
CRITICS = ("critics.py jax", "critics.py torch", "critics.py rltools")
WORKLOADS = {
    "critic_update": Workload(CRITICS, 2),
    "draws_regression": Workload(SAMPLERS, 3, "draws", takes_turns=False),
    "draws_hierarchy": Workload(SAMPLERS, 2, "draws", takes_turns=False),
    "decide_dense": Workload(("decisions.py {}",), 2, "decisions"),
    "decide_catalogue": Workload(("decisions.py {}",), 2, "decisions"),
    "decide_sparse": Workload(("decisions.py {}",), 1, "decisions"),
    "thompson": Workload(("bandit.py",), None),
    "sgld_linear": Workload(("samplers.py {}",), 3),
    "mala_logistic": Workload(("samplers.py {}",), 2.5),
    "sgld_mlp": Workload(("samplers.py {}",), 3),
    "cem_rollout": Workload(("rollouts.py",), 1.5),
    "cartpole": Workload(("environments.py {}",), 100),
    "pendulum": Workload(("environments.py {}",), 100),
    "reacher": Workload(("environments.py {}",), 50),
    "solve_hopper": Workload(ACTOR_CRITICS, 10, "solve.py", race_seeds=3),
    "solve_lander": Workload(ACTOR_CRITICS, 10, "solve.py", race_seeds=3),
    "solve_deep_sea": Workload(("solve.py {} boot_dqn",), 10, "solve.py", race_seeds=3),
    "solve_pendulum": Workload(
        ("solve.py {} sbx_sac", "solve.py {} sb3_sac"), 20, "solve.py", race_seeds=5
    ),
}
# By a peer's last argument.
OWN_ENVIRONMENTS = {"sbx_sac": "sbx", "sbx_crossq": "sbx", "rltools": "rltools"}
# These have no peer.
EXTRAS = ("chained_lapsrl", "peak")
# Where a row has a regret, ours may be this many times the peer's.
MOST_REGRET = 1.1
# Where it has a posterior, the two sides' means may be this many deviations apart.
MOST_DISAGREEMENT = 0.2


def our_command(name: str) -> Command:
    program = WORKLOADS[name].program
    if not program.endswith(".py"):
        return [PROGRAMS / program, name]
    output_of([ROOT / "scripts" / "install-wheel", "bsuite", "gymnasium[box2d,mujoco]"])
    return [ROOT / "build" / "venv" / "bin" / "python", SCRIPTS / program, name, "lapsrl"]


def peer_commands(name: str) -> list[Command]:
    calls = [peer.format(name).split() for peer in WORKLOADS[name].peers if can_install()]
    return [
        [*python_of(OWN_ENVIRONMENTS.get(call[-1], "peers")), SCRIPTS / call[0], *call[1:]]
        for call in calls
    ]


def time_in_turn(commands: list[Command], rounds: int) -> list[Timing]:
    """Each command's best round. Taking turns spreads a drift of the machine over all of them."""
    lines = [[timing_of(command) for command in commands] for _ in range(rounds)]
    return [max(own, key=lambda line: line["rate"]) for own in zip(*lines, strict=True)]


def require_agreement(ours: Timing, peer: Timing) -> None:
    columns = zip(ours["means"], peer["means"], peer["deviations"], strict=True)
    gap = max(abs(mine - theirs) / deviation for mine, theirs, deviation in columns)
    if not gap < MOST_DISAGREEMENT:
        raise Failure(f"a mean is {gap:.2f} deviations from that of {peer['versions']}")


def per_second(rate: float) -> str:
    if rate >= 999.5:
        return f"{rate / 1e6:.3g} M" if rate >= 999_500 else f"{rate / 1e3:.3g} k"
    return f"{rate:.3g}"


def speed(timing: Timing) -> str:
    if "solved" not in timing:
        return f"{per_second(timing['rate'])}/s"
    outcome = "" if timing["solved"] else "stopped after "
    return f"{outcome}{timing['seconds']:.3g} s and {timing['steps']:,} steps"


def label(peer: Timing) -> str:
    return ", ".join(" ".join(pair) for pair in peer["versions"].items())


def compare(name: str, commands: list[Command], rounds: int) -> dict[str, object]:
    """Prints the workload's row of the table, and returns its entry of bench.json."""
    workload = WORKLOADS[name]
    if workload.race_seeds:
        ours, *peers = race(commands, workload.race_seeds)
    else:
        ours, *peers = time_in_turn(commands, rounds if workload.takes_turns else 1)
    peers.sort(key=lambda peer: -peer["rate"])
    if "means" in ours:
        for peer in peers:
            require_agreement(ours, peer)
    entry: dict[str, object] = {"name": name, "ours": ours["rate"], "peer": None, "ratio": None}
    verdict = ""
    if peers:
        best = peers[0]
        ratio = ours["rate"] / best["rate"]
        entry.update(peer=best["rate"], ratio=ratio, versions=label(best))
        entry["peers"] = {label(peer): peer["rate"] for peer in peers}
        entry["ratio_is_bound"] = not best.get("solved", True)
        verdict = "over " if entry["ratio_is_bound"] else ""
        verdict += f"**{ratio:.{0 if ratio >= 10 else 2}f}**"
        # A bound that equals the target can come out a rounding error below it.
        verdict += "" if round(ratio, 9) >= (workload.target or 0) else " (missed)"
        if "regret" in ours:
            entry.update(regret=ours["regret"], peer_regret=best["regret"])
            verdict += f", regret {ours['regret']:,.0f} against {best['regret']:,.0f}"
            verdict += "" if ours["regret"] <= MOST_REGRET * best["regret"] else " (missed)"
    others = "; ".join(f"{label(peer)}: {speed(peer)}" for peer in peers) or "not run"
    print(f"| `{name}` | {speed(ours)} | {others} | {verdict} | {workload.target} |")
    return entry


def print_extra(name: str, rounds: int) -> None:
    if name == "peak":
        print("\n" + output_of([PROGRAMS / "peak"]), end="")
        return
    commands: list[Command] = [[PROGRAMS / "workloads", agent] for agent in ("thompson", name)]
    exact, chained = (timing["rate"] for timing in time_in_turn(commands, rounds))
    print("\n| Ten arms, 10,000 pulls | Time | Times PSRL's |\n| --- | --- | --- |")
    for agent, rate in (("Exact PSRL", exact), ("Chained LaPSRL, `auto`", chained)):
        print(f"| {agent} | {1e7 / rate:.2f} ms | {exact / rate:.1f} |")


def parse_arguments() -> tuple[list[str], int]:
    known = [*WORKLOADS, *EXTRAS]
    parser = argparse.ArgumentParser(prog="scripts/bench", description=__doc__)
    parser.add_argument("names", nargs="*", metavar="NAME", help=f"default: {', '.join(known)}")
    parser.add_argument("--rounds", type=int, default=3, help="turns for each side; default: 3")
    arguments = parser.parse_args()
    for name in arguments.names:
        if name not in known:
            parser.error(f"'{name}' is not one of {', '.join(known)}")
    if arguments.rounds < 1:
        parser.error("--rounds must be at least 1")
    return [name for name in known if name in (arguments.names or known)], arguments.rounds


def main() -> int:
    names, rounds = parse_arguments()
    try:
        commands = {
            name: [our_command(name), *peer_commands(name)] for name in names if name in WORKLOADS
        }
    except Failure as failure:
        print(failure, file=sys.stderr)
        return 1
    if commands and not can_install():
        print("micromamba was not found, so lapsrl runs without its peers.", file=sys.stderr)
    if hasattr(os, "sched_setaffinity"):
        os.sched_setaffinity(0, {max(os.sched_getaffinity(0))})
    else:
        print("This system cannot pin a process, so peers may use several cores.", file=sys.stderr)

    if commands:
        print("| Workload | lapsrl | Peers | Ratio | Target |")
        print("| --- | --- | --- | --- | --- |")
    entries = []
    status = 0
    for name in names:
        try:
            if name in EXTRAS:
                print_extra(name, rounds)
            else:
                entries.append(compare(name, commands[name], rounds))
        except Failure as failure:
            print(failure, file=sys.stderr)
            status = 1
    if commands:
        (ROOT / "build" / "bench.json").write_text(json.dumps(entries, indent=2) + "\n")
    return status


if __name__ == "__main__":
    sys.exit(main())
