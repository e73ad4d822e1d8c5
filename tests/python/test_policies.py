import pickle
from pathlib import Path

import gymnasium
import lapsrl
import numpy as np
import onnx
import onnxruntime
import pytest
from gymnasium import spaces, wrappers
from gymnasium.vector.utils import concatenate, create_empty_array, iterate

STORED = Path(__file__).parents[1] / "data" / "policies_v1"
SMALL = {"type": "lapsrl", "model": {"hidden": [8]}, "sampler": {"max_steps": 50}}
SEARCH = SMALL | {"planner": {"states": 50}}
ACTOR = SMALL | {"planner": {"units": 8, "batch_size": 4}}


class Scramble(gymnasium.Env):
    """Any spaces, with rewards that depend on both the observation and the action."""

    def __init__(self, observation_space, action_space):
        self.observation_space, self.action_space = observation_space, action_space
        observation_space.seed(1)

    def reset(self, *, seed=None, options=None):
        super().reset(seed=seed)
        self.shown = self.observation_space.sample()
        return self.shown, {}

    def step(self, action):
        assert self.action_space.contains(action), action
        seen = spaces.flatten(self.observation_space, self.shown)
        taken = spaces.flatten(self.action_space, action)
        reward = np.resize(seen - seen.mean(), len(taken)) @ taken
        return self.reset()[0], float(reward), False, False, {}


def entries(space, element):
    if isinstance(space, spaces.Dict):
        return np.concatenate([entries(space[key], element[key]) for key in space])
    if isinstance(space, spaces.Tuple):
        return np.concatenate([entries(*pair) for pair in zip(space, element, strict=True)])
    return np.ravel(element).astype(np.float64)


def rows(space, elements):
    if space.shape is None:
        return np.array([entries(space, element) for element in elements])
    return np.array(elements, dtype=space.dtype)


def box(*shape, dtype=np.float32):
    return spaces.Box(-2, 3, shape, dtype)


@pytest.mark.parametrize(
    ("seen", "taken", "horizon", "config", "kind"),
    [
        (spaces.Discrete(1), spaces.MultiBinary(2), 1, "psrl", "table"),
        (spaces.Discrete(4, start=-1), spaces.Discrete(3, start=5), 4, "psrl", "table"),
        (
            spaces.MultiDiscrete([2, 3], start=[1, 0]),
            spaces.MultiDiscrete([[2, 3]]),
            4,
            "psrl",
            "table",
        ),
        (
            spaces.Tuple([spaces.Discrete(3), spaces.MultiBinary(2), box(1, dtype=np.int8)]),
            spaces.Dict(b=spaces.Discrete(2, start=1), a=spaces.MultiBinary(2)),
            4,
            "ucrl2",
            "table",
        ),
        (box(3), spaces.Discrete(3), 1, "ucb", "gain"),
        (spaces.Tuple([box(2), spaces.Discrete(2)]), spaces.Discrete(3), 1, "ucb", "gain"),
        (
            spaces.Dict(x=box(2), k=spaces.Discrete(3, start=2)),
            spaces.Discrete(3),
            1,
            "psrl",
            "gain",
        ),
        (box(2, 2), box(2, 1, dtype=np.float64), 4, SEARCH, "network"),
        (
            box(2),
            spaces.Tuple([box(), spaces.Dict(n=box(2, dtype=np.int32))]),
            4,
            SEARCH,
            "network",
        ),
        (box(3), spaces.MultiDiscrete([3, 2], start=[1, -1]), 4, ACTOR, "network"),
        (box(3), spaces.MultiDiscrete([9, 9], start=[1, -1]), 4, ACTOR, "network"),
    ],
)
def test_a_policy_acts_alike_alone_in_a_batch_from_a_file_and_in_onnx(
    seen, taken, horizon, config, kind, tmp_path
):
    env = wrappers.TimeLimit(Scramble(seen, taken), horizon)
    agent = lapsrl.make_agent(env, config, seed=1)
    agent.learn(env, 40 if config is SEARCH else 400)
    policy = pickle.loads(pickle.dumps(agent)).policy()
    assert f"a {kind} " in repr(policy)
    observations = [seen.sample() for _ in range(50)]
    actions = [policy(observation) for observation in observations]
    assert all(taken.contains(action) for action in actions)
    expected = rows(taken, actions)

    policy.save(tmp_path / "policy")
    loaded = lapsrl.load_policy(tmp_path / "policy")
    assert (loaded.observation_space, loaded.action_space) == (seen, taken)
    vector_batch = concatenate(seen, observations, create_empty_array(seen, 50))
    for same in loaded, pickle.loads(pickle.dumps(policy)):
        for batch in observations, vector_batch, rows(seen, observations):
            given = iterate(gymnasium.vector.utils.batch_space(taken, 50), same(batch))
            assert np.array_equal(rows(taken, list(given)), expected)

    loaded.to_onnx(tmp_path / "policy.onnx")
    onnx.checker.check_model(tmp_path / "policy.onnx", full_check=True)
    session = onnxruntime.InferenceSession(tmp_path / "policy.onnx")
    (exported,) = session.run(None, {"observations": rows(seen, observations)})
    assert exported.dtype == expected.dtype
    np.testing.assert_allclose(exported, expected, atol=1e-4)


def test_policies_that_cpp_saved_open_and_export(tmp_path):
    seen = np.array([[1.0, 0, 1], [0, 1, 0]])
    assert lapsrl.load_policy(STORED / "gain.policy")(seen).tolist() == [[6.5, -1], [3.5, 1]]
    for name in "table", "gain", "network":
        policy = lapsrl.load_policy(STORED / f"{name}.policy")
        policy.to_onnx(tmp_path / name)
        (exported,) = onnxruntime.InferenceSession(tmp_path / name).run(
            None, {"observations": seen}
        )
        np.testing.assert_allclose(exported, policy(seen), atol=1e-5)


def test_a_stored_policy_keeps_its_gymnasium_spaces():
    policy = lapsrl.load_policy(STORED / "spaces.policy")
    assert policy.action_space == spaces.MultiDiscrete([3, 2], start=[1, 0])
    assert policy({"shelf": 2, "open": [1]}).tolist() == [2, 1]


def test_masks_and_bad_observations():
    env = wrappers.TimeLimit(Scramble(spaces.Discrete(3), spaces.MultiDiscrete([2, 3])), 4)
    agent = lapsrl.make_agent(env)
    with pytest.raises(ValueError, match="no data"):
        agent.policy()
    agent.learn(env, 100)
    policy = agent.policy()
    assert policy(0, mask=([0, 1], [0, 0, 1])).tolist() == [1, 2]
    for mask in [[0, 1], [0, 0, 1]], [0, 1, 0, 0, 1]:
        assert policy(0, mask=mask).tolist() == [1, 2]
    assert policy([0, 1], mask=(np.eye(2), np.eye(3)[1:])).tolist() == [[0, 1], [1, 2]]
    assert policy([0, 1], mask=np.eye(6)[[1, 3]]).tolist() == [[0, 1], [1, 0]]
    assert policy(np.zeros(0, int)).shape == (0, 2)
    for observation, mask, cause in [
        (3, None, "from 0 to 2"),
        ([0, 3], None, "row 1 of the observations"),
        (0, np.zeros(6), "allows no action"),
        ([0, 1], np.ones((1, 6)), "1 masks for 2 observations"),
    ]:
        with pytest.raises(ValueError, match=cause):
            policy(observation, mask)
    with pytest.raises(ValueError, match="has the spaces"):
        policy.evaluate(Scramble(spaces.Discrete(3), spaces.Discrete(6)))
    with pytest.raises(ValueError, match="has no policy"):
        lapsrl.make_agent(env, "random").policy()
    with pytest.raises(ValueError, match="all boxes or all discrete"):
        lapsrl.make_agent(Scramble(box(1), spaces.Tuple([box(1), spaces.Discrete(2)])))
