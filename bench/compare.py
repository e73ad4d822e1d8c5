"""Runs each workload in its peers and in lapsrl, in turn on one core, and prints the ratios.

It writes build/bench.json. The peers are installed from conda-forge and PyPI, once, into the folder
that LAPSRL_PEERS names, or else into ~/.cache/lapsrl/peers. Without micromamba, lapsrl runs alone.
"""

import argparse
import json
import os
import shutil
import subprocess
import sys
from dataclasses import dataclass
from pathlib import Path

ROOT = Path(__file__).resolve().parent.parent
PROGRAMS = ROOT / "build" / "bench"

# conda-forge's BlackJAX does not import on a current JAX, so it has its own environment.
PACKAGES = {
    "blackjax": "python=3.10 blackjax=0.9.6 jax=0.4.23 jaxlib=0.4.23 numpy<2 scipy<1.13 "
    "fastprogress<1.1 typing_extensions numba",
    "current": "python=3.12 jax numba gymnasium mujoco-python imageio",
    "wabbit": "python=3.12 pip",
}
# From PyPI, where conda-forge has an older version.
WHEELS = {"wabbit": "vowpalwabbit"}


@dataclass(frozen=True)
class Workload:
    script: str
    environments: tuple[str, ...]  # The script runs in each, and the fastest counts.
    target: float
    program: str = "workloads"


WORKLOADS = {
    "thompson": Workload("bandit.py", ("blackjax", "current"), 1.2),
    "sgld_linear": Workload("samplers.py", ("blackjax",), 3),
    "mala_logistic": Workload("samplers.py", ("blackjax",), 2.5),
    "sgld_mlp": Workload("samplers.py", ("blackjax",), 3),
    "cem_rollout": Workload("rollouts.py", ("blackjax", "current"), 1.5),
    "cartpole": Workload("environments.py", ("current",), 100),
    "pendulum": Workload("environments.py", ("current",), 100),
    "reacher": Workload("environments.py", ("current",), 50),
    "decide_dense": Workload("decisions.py", ("wabbit",), 2, "decisions"),
    "decide_catalogue": Workload("decisions.py", ("wabbit",), 2, "decisions"),
    "decide_sparse": Workload("decisions.py", ("wabbit",), 1, "decisions"),
}
# Where a row has a regret, ours may be this many times the peer's.
MOST_REGRET = 1.1
# These have no peer.
EXTRAS = ("chained_lapsrl", "peak")


class Failure(Exception):
    """A program did not run, or found its own result wrong."""


@dataclass(frozen=True)
class Timing:
    rate: float
    versions: str
    regret: float | None


def note(message: str) -> None:
    print(message, file=sys.stderr, flush=True)


def output_of(*command: str | Path) -> str:
    settings = {**os.environ, "JAX_PLATFORMS": "cpu", "PYTHONNOUSERSITE": "1"}
    done = subprocess.run(command, capture_output=True, text=True, env=settings, check=False)
    if done.returncode != 0:
        raise Failure(f"{' '.join(map(str, command))} failed:\n{done.stderr.strip()}")
    return done.stdout


def interpreter(environment: str) -> Path | None:
    """The Python of one environment, which is installed if need be. None without micromamba."""
    cache = Path(os.environ.get("XDG_CACHE_HOME") or Path.home() / ".cache")
    prefix = Path(os.environ.get("LAPSRL_PEERS") or cache / "lapsrl" / "peers") / environment
    packages = PACKAGES[environment]
    receipt = prefix / "lapsrl-packages.txt"  # Written last, so that half an install is redone.
    if not receipt.exists() or receipt.read_text() != packages:
        if shutil.which("micromamba") is None:
            return None
        note(f"Installing the peers in {prefix}")
        options = ["--yes", "--quiet", "--override-channels", "--channel", "conda-forge"]
        output_of("micromamba", "create", *options, "--prefix", prefix.resolve(), *packages.split())
        if environment in WHEELS:
            output_of(prefix / "bin" / "python", "-m", "pip", "install", WHEELS[environment])
        receipt.write_text(packages)
    return prefix / "bin" / "python"


def time_in_turn(commands: list[list[str | Path]], rounds: int) -> list[Timing]:
    """Each command's best rate. Taking turns spreads a drift of the machine over all of them."""
    lines = [
        [json.loads(output_of(*command).splitlines()[-1]) for command in commands]
        for _ in range(rounds)
    ]
    return [
        Timing(
            max(line["rate"] for line in own),
            ", ".join(" ".join(pair) for pair in own[0].get("versions", {}).items()),
            own[0].get("regret"),
        )
        for own in zip(*lines, strict=True)
    ]


def per_second(rate: float) -> str:
    return f"{rate / 1e6:.3g} M" if rate >= 999_500 else f"{rate / 1e3:.3g} k"


def compare(name: str, pythons: list[Path], rounds: int) -> dict[str, object]:
    """Prints the workload's row of the table, and returns its entry of bench.json."""
    workload = WORKLOADS[name]
    script = ROOT / "bench" / "peers" / workload.script
    commands: list[list[str | Path]] = [[python, script, name] for python in pythons]
    *peers, ours = time_in_turn([*commands, [PROGRAMS / workload.program, name]], rounds)
    entry: dict[str, object] = {"name": name, "ours": ours.rate, "peer": None, "ratio": None}
    cells = ["not run", "", ""]
    if peers:
        peer = max(peers, key=lambda timing: timing.rate)
        ratio = ours.rate / peer.rate
        entry.update(peer=peer.rate, ratio=ratio, versions=peer.versions)
        verdict = "" if ratio >= workload.target else " (missed)"
        if ours.regret is not None and peer.regret is not None:
            entry.update(regret=ours.regret, peer_regret=peer.regret)
            verdict += f", regret {ours.regret:,.0f} against {peer.regret:,.0f}"
            verdict += "" if ours.regret <= MOST_REGRET * peer.regret else " (missed)"
        digits = 0 if ratio >= 10 else 2
        cells = [peer.versions, per_second(peer.rate), f"**{ratio:.{digits}f}**{verdict}"]
    print(f"| `{name}` | {per_second(ours.rate)} | {' | '.join(cells)} | {workload.target} |")
    return entry


def print_extra(name: str, rounds: int) -> None:
    if name == "peak":
        print("\n" + output_of(PROGRAMS / "peak"), end="")
        return
    exact, chained = time_in_turn(
        [[PROGRAMS / "workloads", agent] for agent in ("thompson", name)], rounds
    )
    print("\n| Ten arms, 10,000 pulls | Time | Times PSRL's |\n| --- | --- | --- |")
    for agent, timing in (("Exact PSRL", exact), ("Chained LaPSRL, `auto`", chained)):
        print(f"| {agent} | {1e7 / timing.rate:.2f} ms | {exact.rate / timing.rate:.1f} |")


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
    compared = [name for name in names if name in WORKLOADS]
    needed = sorted({each for name in compared for each in WORKLOADS[name].environments})
    try:
        pythons = {each: python for each in needed if (python := interpreter(each))}
    except Failure as failure:
        note(str(failure))
        return 1
    if len(pythons) < len(needed):
        note("micromamba was not found, so the peers cannot be installed: lapsrl runs alone.")
    if hasattr(os, "sched_setaffinity"):
        os.sched_setaffinity(0, {max(os.sched_getaffinity(0))})
    else:
        note("This system cannot pin a process, so the peers may use several cores.")

    if compared:
        print("| Workload | lapsrl, per second | Peer | Per second | Ratio | Target |")
        print("| --- | --- | --- | --- | --- | --- |")
    entries = []
    status = 0
    for name in names:
        try:
            if name in EXTRAS:
                print_extra(name, rounds)
                continue
            usable = [pythons[each] for each in WORKLOADS[name].environments if each in pythons]
            entries.append(compare(name, usable, rounds))
        except Failure as failure:
            note(str(failure))
            status = 1
    if compared:
        (ROOT / "build" / "bench.json").write_text(json.dumps(entries, indent=2) + "\n")
    return status


if __name__ == "__main__":
    sys.exit(main())
