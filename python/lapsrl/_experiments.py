"""Experiments and their results."""

from __future__ import annotations

import html
import tempfile
from collections.abc import Iterable, Mapping, Sequence
from pathlib import Path
from typing import TYPE_CHECKING, Any

from . import _lapsrl
from ._extras import Extras
from ._figures import Figure
from ._values import AnyPath, Columns, columns_of, to_json, warn

if TYPE_CHECKING:
    import matplotlib.figure
    from matplotlib.axes import Axes

_TEXT_COLUMNS = ("agent", "agent_a", "agent_b", "point", "cause", "env")


def _names(given: str | Sequence[str]) -> list[str]:
    return [given] if isinstance(given, str) else list(given)


class Results:
    """The tables of a results folder as columns, which `pandas.DataFrame` takes, and its figures."""

    def __init__(self, results: _lapsrl.Results) -> None:
        self._results: _lapsrl.Results | None = results
        self._files = results.files() | {"config.yaml": results.config}
        self._text = results.text()
        self.warnings = results.warnings()
        self.figures = {
            name: Figure(self._files[f"{name}.svg"], description)
            for name, description in results.figures()
        }

    def __getstate__(self) -> dict[str, Any]:
        return self.__dict__ | {"_results": None}

    def figure(
        self,
        name: str | None = None,
        *,
        agents: Sequence[str] | None = None,
        panels: Sequence[str] | None = None,
        labels: Mapping[str, str] | None = None,
        title: str | None = None,
        x_label: str | None = None,
        y_label: str | None = None,
        width: float | None = None,
        height: float | None = None,
        columns: int | None = None,
        note: bool = True,
    ) -> Figure:
        """One of `figures`, as a paper needs it. The keywords are the flags of `lapsrl plot`.

        name: By default "regret", or "regret_late" under the config's `plot_after`.
        agents: Those to show, in this order.
        panels: The same, by their titles.
        labels: What to write in place of an agent's name, a swept value or a panel's title.
        width, height: In inches.
        note: Whether to keep the small print, which a paper would have in its caption.
        """
        if self._results is None:
            raise ValueError("pickled results have only `figures`; use lapsrl.read_results()")
        if any(given is not None and not given for given in (agents, panels)):
            raise ValueError("a figure needs at least one agent and one panel")
        labels = dict(labels or {})
        texts = title, x_label, y_label
        made = self._results.figure(
            name,
            _names(agents or ()),
            _names(panels or ()),
            labels,
            *texts,
            width,
            height,
            columns,
            note,
        )
        return Figure(*made, frozenset([*texts, *labels.values()]))

    def plot(
        self, name: str | None = None, ax: Axes | Iterable[Axes] | None = None, **options: Any
    ) -> matplotlib.figure.Figure:
        """Draws `figure(name, **options)` on Matplotlib's axes, or on a new figure of pyplot's."""
        if ax is not None and (unused := {"width", "height", "columns", "note"} & options.keys()):
            raise ValueError(f"{min(unused)} has no effect on axes that are given")
        return self.figure(name, **options).draw(ax)

    def _table(self, name: str) -> Columns:
        table = self._files.get(f"{name}.csv")
        return columns_of(table, _TEXT_COLUMNS) if table else {}

    @property
    def summary(self) -> Columns:
        return self._table("summary")

    @property
    def curves(self) -> Columns:
        return self._table("curves")

    @property
    def curves_steps(self) -> Columns:
        return self._table("curves_steps")

    @property
    def curves_seconds(self) -> Columns:
        """Along processor time."""
        return self._table("curves_seconds")

    @property
    def tuning(self) -> Columns:
        """A row for each setting of each agent that has `tune`."""
        return self._table("tuning")

    @property
    def aggregate(self) -> Columns:
        """Each agent over all of `envs`. The next four are of such a suite too."""
        return self._table("aggregate")

    @property
    def improvement(self) -> Columns:
        return self._table("improvement")

    @property
    def profiles(self) -> Columns:
        return self._table("profiles")

    @property
    def scores(self) -> Columns:
        return self._table("scores")

    @property
    def anchors(self) -> Columns:
        return self._table("anchors")

    @property
    def policy(self) -> Columns:
        """The returns of frozen policies, under the config's `score_policy`."""
        return self._table("policy")

    @property
    def comparisons(self) -> Columns:
        return self._table("comparisons")

    @property
    def failures(self) -> Columns:
        return self._table("failures")

    @property
    def config(self) -> str:
        """As YAML, with every default filled in."""
        return self._files["config.yaml"]

    @property
    def report(self) -> str:
        """One page of HTML with every figure and table."""
        return self._files["report.html"]

    def __repr__(self) -> str:
        return self._text

    def _repr_html_(self) -> str:
        figure = (
            self.figures.get("aggregate") or self.figures.get("sweep") or self.figures.get("regret")
        )
        return f"<pre>{html.escape(self._text)}</pre>{figure.svg if figure else ''}"


def run(
    config: Mapping[str, Any] | AnyPath,
    out: AnyPath | None = None,
    *,
    jobs: int = 0,
    overwrite: bool = False,
    allow_changes: bool = False,
    retry_failed: bool = False,
    redo: str | Sequence[str] = (),
    shard: str | None = None,
    progress: bool = True,
) -> Results:
    """Plays an experiment, as `lapsrl run` does, whose flags the keywords are.

    config: A dictionary or a YAML file. In a dictionary, `env` and each of `envs` may be a Gymnasium environment, a
        function that makes one, or a `Task`; a `model` may be a `Likelihood` or a `Simulator`; and an agent's `type`
        may be a class or function of `(observation_space, action_space, seed)`, which gets the agent's
        other keys, and those of its `tune`, as keywords.
    jobs: The runs to play at once, by default a thread for each processor. Threads take turns in
        Python code. So above 1, each job is a forked process if the config has any such code,
        and the process has no other threads. A generator that you made earlier is copied to each.
    out: A results folder. The runs that it has are kept, so a second call resumes. It is
        refused if a Python object has changed, or cannot be identified.
    redo: The agents to play again in that folder, as the config now has them.
    shard: "I/N" or "auto", to play one share of the runs into `out`. The results are then those
        that the folder has so far, with no warning of missing runs. `lapsrl report` writes the report.
    progress: Whether to show on standard error how far it is.
    """
    if out is None and (shard is not None or redo):
        raise ValueError("`shard` and `redo` need a results folder as `out`")
    extras = Extras(fingerprints=out is not None)
    text, file = (
        (to_json(extras.config(config)), None)
        if isinstance(config, Mapping)
        else ("", Path(config))
    )
    with tempfile.TemporaryDirectory() as scratch:
        folder = Path(scratch if out is None else out)
        flags = overwrite, allow_changes, retry_failed, _names(redo), shard, progress
        results = Results(_lapsrl.run(text, file, extras.types, folder, jobs, *flags, warn))
    if shard is None:
        warn(results.warnings)
    return results


def read_results(folder: AnyPath) -> Results:
    """The results of the runs that a folder has now, whatever wrote it."""
    results = Results(_lapsrl.read_results(Path(folder)))
    warn(results.warnings)
    return results
