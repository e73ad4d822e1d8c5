import multiprocessing
import pickle
import sqlite3
import subprocess
import sys
from contextlib import closing
from pathlib import Path

import lapsrl
import numpy as np
import pandas
import pytest

COINS = lapsrl.Problem(list("abc"), binary_rewards=True)


def pay(agent, event):
    agent.learn(event, agent.decide(event=event).arm == "c")


@pytest.mark.parametrize("method", ["fork", "spawn"])
def test_processes_that_are_given_an_agent_share_its_store(tmp_path, method):
    agent = lapsrl.LiveAgent(COINS, store=tmp_path / "shop.db")
    with multiprocessing.get_context(method).Pool(2) as pool:
        pool.starmap(pay, [(agent, f"order-{k % 200}") for k in range(300)], chunksize=50)
    assert agent.learned == len(lapsrl.Log(tmp_path / "shop.db")) == 200
    assert agent.beliefs()["chance_best"][2] > 0.99


def test_sql_reads_a_store_and_its_lock_is_an_os_error(tmp_path):
    agent = lapsrl.LiveAgent(COINS, store=tmp_path / "shop.db", timeout=0.01)
    agent.decide(None, ["b"], event="it's")
    with closing(sqlite3.connect(tmp_path / "shop.db", isolation_level=None)) as other:
        other.execute("BEGIN IMMEDIATE")
        with pytest.raises(lapsrl.StoreError, match="locked") as refusal:
            agent.learn("it's", 1)
        assert isinstance(refusal.value, OSError)
        other.execute("ROLLBACK")
        agent.learn("it's", 1)
        rows = other.execute("SELECT event, arm, propensity, reward FROM log").fetchall()
    assert rows == [("it's", "b", 1, 1)]


def test_lists_and_frames_are_batches():
    features = [lapsrl.Feature("age", optional=True), lapsrl.Feature("day", ["x"], optional=True)]
    agent = lapsrl.LiveAgent(lapsrl.Problem(list("abc"), features, binary_rewards=True))
    frame = pandas.DataFrame({"age": [30, np.nan], "day": [None, "x"]})
    decisions = agent.decide(frame, [["a"], ["c"]], event=pandas.Series(["p", "q"]))
    assert [decision.arm for decision in decisions] == ["a", "c"]
    assert agent.decide(frame.iloc[0], event="q").id == decisions[1].id
    slates = agent.rank([{"age": None}, {}], 3, (arm for arm in "ab"), event=["r", None])
    assert [sorted(decision.arm for decision in slate) for slate in slates] == [["a", "b"]] * 2
    agent.learn_batch([("p", 1), ("r", 1, 1)])
    agent.discard("r", slot=0)
    assert (agent.learned, len(agent.pending)) == (2, 3)
    assert agent.beliefs(frame)[1] == agent.beliefs({"day": "x"})
    assert list(agent.beliefs()) == ["arm", "mean", "low", "high", "chance_best"]
    assert agent.decide([]) == []

    for call, reason in [
        (lambda: agent.decide(event=17), "must be a text"),
        (lambda: agent.decide(frame, event="p"), "a batch needs a list"),
        (lambda: agent.decide(frame, event=["p"]), "1 entries, for 2 contexts"),
        (lambda: agent.decide([1.0, 2.0]), "must be a dictionary"),
        (lambda: agent.learn(decisions[1].id, 1, slot=0), "goes with an event"),
        (lambda: agent.learn_batch([("q", 1), (slates[1][0].id, 1)]), "not both"),
    ]:
        with pytest.raises(ValueError, match=reason):
            call()


def test_a_feature_from_a_pickle_with_fewer_fields_is_not_optional():
    feature = lapsrl.Feature.__new__(lapsrl.Feature)
    feature.__setstate__(("age", [], 40.0, 10.0, False, 0, False))
    assert (feature.center, feature.optional) == (40, False)
    assert pickle.loads(pickle.dumps(lapsrl.Feature("age", optional=True))).optional


def test_a_trained_agent_is_evaluated_alike_from_python_and_the_command(tmp_path):
    logger = lapsrl.LiveAgent(COINS, store=tmp_path / "shop.db", min_probability=0.2)
    successor = lapsrl.LiveAgent(COINS)
    for k in range(1000):
        pay(logger, str(k))
        pay(successor, str(k))
    log = lapsrl.Log(tmp_path / "shop.db")
    found = lapsrl.evaluate(log, [("next", successor), "random"], learn=False, train_share=0.1)
    assert found.summary["agent"] == ["(logged)", "random", "next"]
    assert found.summary["self_normalized"][1:] == pytest.approx([1 / 3, 1], abs=0.05)
    with pytest.warns(lapsrl.LapsrlWarning, match="trained: it was trained on rows of this log"):
        lapsrl.evaluate(log, [logger])

    successor.save(tmp_path / "next.agent")
    config = tmp_path / "config.yaml"
    config.write_text("{log: {path: shop.db}, trained: [next.agent], learn: no, train_share: 0.1}")
    for source, out in ((config, "out"), (tmp_path / "out/config.yaml", "again")):
        command = [sys.executable, "-m", "lapsrl", "evaluate", source, "--out", tmp_path / out]
        subprocess.run(command, check=True)
        table = pandas.read_csv(tmp_path / out / "summary.csv").set_index("agent")
        assert table.ipw["next"] == pytest.approx(found.summary["ipw"][2])


def test_a_file_with_events_and_slates_opens_whole():
    agent = lapsrl.LiveAgent.load(Path(__file__).parents[1] / "data/agents_v1/service.agent")
    assert (agent.learned, agent.active_arms, agent.problem.slots) == (2, ["a", "c"], 2)
    assert [decision.id for decision in agent.rank({}, 2, event="page")] == agent.pending
    assert agent.decide(event="silent").arm == "b"
    agent.learn_batch([("paid", 1), ("silent", 1), ("page", 1, 1)])
    assert agent.learned == 3
    assert agent.decide().propensity >= 0.05
