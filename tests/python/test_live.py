import json
import os
import pickle
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor
from decimal import Decimal
from pathlib import Path

import lapsrl
import numpy as np
import pandas
import pytest

ROOT = Path(__file__).parents[2]


def test_a_file_of_the_first_release_opens_and_is_saved_again(tmp_path):
    agent = lapsrl.LiveAgent.load(ROOT / "tests/data/agents_v1/live.agent")
    context = {f.name: f.categories[0] if f.categories else f.center for f in agent.problem.context}
    assert agent.learned > 0
    agent.save(tmp_path / "agent")
    copy = lapsrl.LiveAgent.load(tmp_path / "agent")
    assert [copy.decide(context).arm for _ in range(20)] == [
        agent.decide(context).arm for _ in range(20)
    ]


def test_a_frame_is_evaluated_as_its_file_is(tmp_path):
    path = ROOT / "examples/offers.csv"
    config = tmp_path / "config.yaml"
    config.write_text(f"{{log: {{path: '{path}', action: offer, reward: bought}}, agents: [ucb]}}")
    command = [sys.executable, "-m", "lapsrl", "evaluate", config, "--out", tmp_path / "out"]
    subprocess.run(command, check=True)
    log = lapsrl.Log(pandas.read_csv(path), action="offer", reward="bought")
    found = pandas.DataFrame(lapsrl.evaluate(log, ["ucb"]).summary)
    pandas.testing.assert_frame_equal(found, pandas.read_csv(tmp_path / "out/summary.csv"))


def test_a_frames_texts_stay_text_and_its_faults_are_placed():
    frame = pandas.DataFrame(
        {"action": ["a", "b"] * 2, "reward": [True, False] * 2, "zip": ["01", "NA", "1", "1"]}
    )
    items = pandas.DataFrame({"action": ["a", "b", "c"], "price": [1.0, 2.5, 4.0]})
    log = lapsrl.Log(frame, items=items)
    assert log.problem.context[0].categories == ["01", "1", "NA"]
    agent = lapsrl.LiveAgent(log.problem)
    agent.learn_log(log)
    assert (agent.learned, agent.active_arms) == (4, ["a", "b", "c"])
    with pytest.raises(ValueError, match="the log: row 3, column 'age'"):
        lapsrl.Log(frame.assign(age=[1, np.nan, 2, 3]))


def test_a_catalogue_and_its_refusals():
    problem = lapsrl.Problem(
        {"a": {"price": 1}, "b": {"price": 2}}, arm_features=["price"], pair_features=["near"]
    )
    agent = lapsrl.LiveAgent(problem)
    agent.add_arm("c", {"price": np.float32(3)})
    agent.retire_arm("a")
    decision = agent.decide(eligible={"c": {"near": np.True_}}, propensity=True)
    assert (decision.arm, decision.propensity, agent.pending) == ("c", 1, [decision.id])
    for eligible, message in [
        ([], "no arm"),
        (["a"], "retired"),
        ({"b": {"near": None}}, "lacks"),
        ({"b": {"near": []}}, "neither"),
    ]:
        with pytest.raises(ValueError, match=message):
            agent.decide(eligible=eligible)
    with pytest.raises(ValueError, match="must be finite"):
        agent.learn(decision.id, np.nan)
    agent.learn_batch([(decision.id, 2.5)])
    assert agent.learned == 1


def test_threads_share_an_agent_whose_model_is_python():
    def mean(x, _, rewards):
        return -np.sum((rewards - x) ** 2) / 2, np.sum(rewards - x)

    model = lapsrl.Likelihood(mean, ["gaussian"], log_concave=True)
    agent = lapsrl.LiveAgent(lapsrl.Problem(["a", "b"]), {"type": "lapsrl", "model": model})

    def serve(_):
        decision = agent.decide()
        agent.learn(decision.id, decision.action)
        return decision.id

    with ThreadPoolExecutor(8) as pool:
        assert len(set(pool.map(serve, range(200)))) == agent.learned == 200


def test_no_id_is_given_out_twice_by_pickles_or_forks():
    agent = lapsrl.LiveAgent(lapsrl.Problem(["a", "b"]))
    ids = [agent.decide().id]
    ids += [pickle.loads(pickle.dumps(agent)).decide().id for _ in range(2)]
    for _ in range(2):
        reading, writing = os.pipe()
        if (child := os.fork()) == 0:
            os.write(writing, json.dumps(agent.decide().id).encode())
            os._exit(0)
        os.waitpid(child, 0)
        os.close(writing)
        with os.fdopen(reading) as pipe:
            ids.append(json.load(pipe))
    ids.append(agent.decide().id)
    assert len(set(map(float, ids))) == 6
    assert [int(float(id)) for id in ids] == ids


def test_a_worker_loads_with_its_own_seed(tmp_path):
    lapsrl.LiveAgent(lapsrl.Problem(["a", "b"])).save(tmp_path / "agent")

    def choices(seed):
        agent = lapsrl.LiveAgent.load(tmp_path / "agent", seed=seed)
        return [agent.decide().arm for _ in range(64)]

    assert choices(1) == choices(1) != choices(2)


@pytest.mark.parametrize("kind", [int, np.int64, np.uint64, Decimal])
def test_whole_numbers_past_a_doubles_digits_stay_apart(kind):
    problem = lapsrl.Problem(["a"], [lapsrl.Feature("user", [str(2**60), str(2**60 + 1)]), "x"])
    agent = lapsrl.LiveAgent(problem)
    agent.decide({"user": kind(2**60 + 1), "x": kind(2**60)})
    with pytest.raises(ValueError, match=f"'{2**60 + 2}' is not a known category"):
        agent.decide({"user": kind(2**60 + 2), "x": Decimal("1.5")})


def test_problems_features_and_decisions_pickle():
    def copied(thing):
        return pickle.loads(pickle.dumps(thing))

    hour = copied(lapsrl.Feature("hour", center=12, scale=4))
    assert (hour.name, hour.center, hour.scale) == ("hour", 12, 4)
    context = [hour, copied(lapsrl.Feature("user", buckets=50))]
    problem = lapsrl.Problem({"a": {"z": 1}, "b": {"z": 2}}, context, arm_features=["z"])
    agents = [lapsrl.LiveAgent(each) for each in (problem, copied(problem))]
    agents.append(lapsrl.LiveAgent(copied(agents[0].problem)))
    visit = {"hour": 9, "user": "u"}
    choices = [[agent.decide(visit).arm for _ in range(30)] for agent in agents]
    assert choices == [choices[0]] * 3
    decision = agents[0].decide(visit, propensity=True)
    assert repr(copied(decision)) == repr(decision)
