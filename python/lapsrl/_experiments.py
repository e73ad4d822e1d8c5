"""Experiments and their results."""

import html
import tempfile
from collections.abc import Mapping
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

from . import _lapsrl
from ._extras import Extras
from ._values import AnyPath, Columns, columns_of, to_json, warn


@dataclass(frozen=True)
class Figure:
    """A notebook shows it."""

    svg: str = field(repr=False)

    def save(self, path: AnyPath) -> None:
        """Writes SVG, and refuses a name that promises another format."""
        if (suffix := Path(path).suffix).lower() not in ("", ".svg"):
            raise ValueError(f"a figure is saved as SVG, so its name cannot end in {suffix}")
        Path(path).write_text(self.svg, encoding="utf-8")

    def _repr_svg_(self) -> str:
        return self.svg


class Results:
    """The tables of a results folder as columns, which `pandas.DataFrame` takes, and its figures."""

    def __init__(self, files: dict[str, str], text: str, messages: list[str]) -> None:
        self._files = files
        self._text = text
        self.warnings = messages
        self.figures = {
            name.removesuffix(".svg"): Figure(svg)
            for name, svg in files.items()
            if name.endswith(".svg")
        }
        warn(messages)

    def _table(self, name: str) -> Columns:
        table = self._files.get(f"{name}.csv")
        return columns_of(table, ("agent", "agent_a", "agent_b", "point", "cause")) if table else {}

    @property
    def summary(self) -> Columns:
        return self._table("summary")

    @property
    def curves(self) -> Columns:
        return self._table("curves")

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
        figure = self.figures.get("sweep") or self.figures.get("regret")
        return f"<pre>{html.escape(self._text)}</pre>{figure.svg if figure else ''}"


def run(
    config: Mapping[str, Any] | AnyPath,
    out: AnyPath | None = None,
    *,
    jobs: int = 0,
    overwrite: bool = False,
    allow_changes: bool = False,
    retry_failed: bool = False,
    progress: bool = True,
) -> Results:
    """Plays an experiment, as `lapsrl run` does, whose flags the keywords are.

    config: A dictionary or a YAML file. In a dictionary, `env` may be a Gymnasium environment, a
        function that makes one, or a `Task`; a `model` may be a `Likelihood` or a `Simulator`; and an agent's `type`
        may be a class or function of `(observation_space, action_space, seed)`.
    out: A results folder. The runs that it has are kept, so a second call resumes. It is
        refused if a Python object has changed, or cannot be identified.
    progress: Whether to show on standard error how far it is.
    """
    extras = Extras(fingerprints=out is not None)
    text, file = (
        (to_json(extras.config(config)), None)
        if isinstance(config, Mapping)
        else ("", Path(config))
    )
    with tempfile.TemporaryDirectory() as scratch:
        folder = Path(scratch if out is None else out)
        flags = overwrite, allow_changes, retry_failed, progress
        return Results(*_lapsrl.run(text, file, extras.types, folder, jobs, *flags, warn))


def read_results(folder: AnyPath) -> Results:
    """The results of the runs that a folder has now, whatever wrote it."""
    return Results(*_lapsrl.read_results(Path(folder)))
