import os
import re
import shutil
from pathlib import Path

import lapsrl
import pytest

ROOT = Path(__file__).parents[2]
TUTORIAL = ROOT / "docs" / "tutorial.md"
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


def test_the_readme_saves_a_policy_that_swings_up(tmp_path, monkeypatch):
    env = run_page(ROOT / "README.md", tmp_path, monkeypatch)["env"]
    assert lapsrl.load_policy("pendulum.policy").evaluate(env, 100).mean() > -200


def test_the_tutorial_heats_a_cold_room_and_not_a_warm_one(tmp_path, monkeypatch):
    names = run_page(TUTORIAL, tmp_path, monkeypatch)
    assert names["cold"] > 0.9
    assert names["warm"] < 0.1
    assert names["powers"][0] == pytest.approx(names["cold"], abs=1e-4)
    assert names["earned"].mean() > -40  # Random play has about -250.


@pytest.mark.parametrize(
    "page",
    [
        page
        for page in sorted({*ROOT.glob("docs/*.md")} - {TUTORIAL})
        if BLOCK.search(page.read_text())
    ],
)
def test_a_page_runs(page, tmp_path, monkeypatch):
    assert "lapsrl" in run_page(page, tmp_path, monkeypatch)
