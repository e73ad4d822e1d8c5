import os
import re
import shutil
import statistics
from pathlib import Path

import pytest

ROOT = Path(__file__).parents[2]
SEED = int(os.environ.get("LAPSRL_TEST_SEED", "1"))
BLOCK = re.compile(r"^```python\n(.*?)^```", re.MULTILINE | re.DOTALL)


def run_page(page, folder, monkeypatch):
    shutil.copytree(ROOT / "examples", folder / "examples")
    monkeypatch.chdir(folder)
    names = {"__name__": "manual"}
    for block in BLOCK.findall(page.read_text()):
        block = block.replace("seed=1", f"seed={SEED}")
        exec(compile(block, str(page), "exec"), names)  # noqa: S102
    return names


def test_the_readme_learns_both_tasks(tmp_path, monkeypatch):
    returns = run_page(ROOT / "README.md", tmp_path, monkeypatch)["returns"]
    assert statistics.mean(returns["Pendulum-v1"][-5:]) > -350
    # Some draws drop the pole early, so five episodes would say too little.
    assert statistics.mean(returns["CartPole-v1"][-15:]) > 300


@pytest.mark.parametrize(
    "page", [page for page in sorted(ROOT.glob("docs/*.md")) if BLOCK.search(page.read_text())]
)
def test_a_page_runs(page, tmp_path, monkeypatch):
    assert "lapsrl" in run_page(page, tmp_path, monkeypatch)
