import warnings

import gymnasium
import lapsrl
import numpy as np
import pandas
import pytest
from gymnasium import spaces, wrappers
from gymnasium.vector import AutoresetMode, SyncVectorEnv
from tensorboard.backend.event_processing.event_accumulator import EventAccumulator


class Steps(gymnasium.Env):
    """Each step leads to the next place. The action that its mask bans would pay most."""

    observation_space, action_space = spaces.Discrete(9, start=1), spaces.Discrete(3)

    def __init__(self, length=3):
        self.length, self.taken = length, []

    def show(self):
        return {"action_mask": np.int8(np.arange(3) != self.place % 3)}

    def reset(self, *, seed=None, options=None):
        super().reset(seed=seed)
        self.place = 1
        return self.place, self.show()

    def step(self, action):
        assert self.show()["action_mask"][action]
        self.taken.append(action)
        self.place += 1
        return self.place, float(action), self.place > self.length, False, self.show()


def random_log(env, steps):
    rows, (observation, _) = [], env.reset(seed=1)
    env.action_space.seed(1)
    for _ in range(steps):
        action = env.action_space.sample()
        following, reward, terminated, truncated, _ = env.step(action)
        rows.append((observation, action, reward, following, terminated, truncated))
        observation = env.reset()[0] if terminated or truncated else following
    return rows


def saved(agent, folder):
    agent.save(folder / "saved")
    return (folder / "saved").read_bytes()


def test_one_seed_fixes_a_run_and_a_seeded_environment_keeps_its_stream():
    def returns(env_seed):
        env = gymnasium.make("FrozenLake-v1")
        if env_seed is not None:
            env.reset(seed=env_seed)
        lengths = []
        agent = lapsrl.make_agent(env, seed=1)
        agent.learn(env, episodes=20, callback=lambda report: lengths.append(report.steps))
        return lengths

    assert returns(None) == returns(None) != returns(5)
    assert returns(5) == returns(5)


def test_a_callback_may_use_the_agent_and_stop_and_metrics_reach_tensorboard(tmp_path):
    env = Steps()
    agent = lapsrl.make_agent(env, seed=1)

    def until_solved(report):
        return bool(agent.policy().evaluate(Steps(), 1)[0] < 5) or report.episodes < 3

    returns = agent.learn(env, 3000, callback=until_solved, tensorboard=tmp_path / "board")
    assert 3 <= len(returns) < 100
    more = agent.learn(env, episodes=2, tensorboard=tmp_path / "board", checkpoint=tmp_path / "a")
    events = EventAccumulator(str(tmp_path / "board")).Reload().Scalars("episode/return")
    assert [event.value for event in events] == [*returns, *more]
    assert [event.step for event in events] == [3 * k + 3 for k in range(len(events))]
    assert (tmp_path / "a").read_bytes() == saved(agent, tmp_path)


def test_what_a_callback_raises_comes_out_and_the_agent_goes_on():
    env = Steps()
    agent = lapsrl.make_agent(env)

    def interrupt(report):
        raise KeyboardInterrupt

    with pytest.raises(KeyboardInterrupt):
        agent.learn(env, 10, callback=interrupt)
    assert len(agent.learn(env, 10)) == 4
    with pytest.raises(ValueError, match="needs steps or episodes"):
        agent.learn(env)
    with pytest.raises(ValueError, match="but the agent was made for"):
        agent.learn(gymnasium.make("CartPole-v1"), 10)


@pytest.mark.parametrize("mode", list(AutoresetMode))
@pytest.mark.parametrize(
    "wrapper", [gymnasium.vector.VectorWrapper, wrappers.vector.DictInfoToList]
)
def test_vector_environments_of_each_kind_teach_only_real_steps(mode, wrapper):
    envs = SyncVectorEnv([lambda k=k: Steps(k) for k in (3, 3, 5)], autoreset_mode=mode)
    agent, reports = lapsrl.make_agent(envs, "psrl", seed=1), []
    returns = agent.learn(wrapper(envs), episodes=300, callback=reports.append)
    assert len(returns) == 300
    assert {report.metrics["episode/steps"] for report in reports} == {3, 5}
    assert 0 <= sum(len(env.taken) for env in envs.envs) - reports[-1].steps < 3
    assert agent.policy()(np.arange(1, 6)).tolist() == [2, 1, 2, 2, 1]


@pytest.mark.parametrize("kind", ["sync", "async", "vector_entry_point"])
def test_a_vector_environment_states_its_time_limit(kind):
    envs = gymnasium.make_vec("CartPole-v1", 2, vectorization_mode=kind)
    agent = lapsrl.make_agent(envs, "random")
    assert agent._task.horizon == 500
    assert agent.learn(envs, episodes=5).min() >= 8
    envs.close()


def test_masks_reach_the_agents_of_an_experiment_that_take_them():
    class Highest:
        def __init__(self, *_):
            pass

        def act(self, observation, mask):
            return np.flatnonzero(mask)[-1]

    config = {"env": Steps, "agents": ["random", Highest, "psrl"], "runs": 2, "episodes": 60}
    results = lapsrl.run(config | {"score_policy": {"every": 30}})
    assert results.summary["total_return_mean"][1] == 300
    assert results.policy["agent"] == ["psrl", "psrl"]
    assert results.policy["policy_return_mean"][1] == 5


@pytest.mark.parametrize("mask", [[0, 0, 0], [1, 1], [], [1, 0.5, 0]])
def test_a_bad_mask_is_refused(mask, tmp_path):
    agent = lapsrl.make_agent(Steps())
    agent.begin_episode()
    before = saved(agent, tmp_path)
    with pytest.raises(ValueError, match="mask"):
        agent.act(1, mask=mask)
    assert saved(agent, tmp_path) == before


@pytest.mark.parametrize("name", ["Blackjack-v1", "Pendulum-v1", "Taxi-v4"])
def test_a_log_teaches_what_its_steps_do_as_arrays_lists_or_a_file(name, tmp_path):
    env = gymnasium.make(name)
    rows = random_log(env, 250)
    one_by_one = lapsrl.make_agent(env)
    for row in rows:
        one_by_one.observe(*row)
    columns = [list(column) for column in zip(*rows, strict=True)]
    stems = "observation", "action", "reward", "next_observation", "terminated", "truncated"
    frame = pandas.DataFrame()
    for stem, column in zip(stems, map(np.array, columns), strict=True):
        names = [f"{stem}_{j}" for j in range(column.shape[1])] if column.ndim > 1 else stem
        frame[names] = column.astype(float) if column.dtype == np.float32 else column
    frame.rename(columns={"reward": "pay"}).to_csv(tmp_path / "log.csv")
    for log, options in [
        (columns, {}),
        (map(tuple, columns), {}),
        (map(np.array, columns), {}),
        ([tmp_path / "log.csv"], {"reward": "pay"}),
    ]:
        agent = lapsrl.make_agent(env)
        agent.observe_all(*log, **options)
        assert saved(agent, tmp_path) == saved(one_by_one, tmp_path)


@pytest.mark.parametrize(
    ("part", "spoil", "cause"),
    [
        (0, lambda rows: rows[:, :2], r"observations have the shape \(20, 2\)"),
        (0, lambda rows: rows.T, r"observations have the shape \(4, 20\)"),
        (1, lambda rows: rows[1:], "20 observations, but 19 actions"),
        (1, lambda rows: rows + 1, "of the actions is not in"),
        (2, lambda rows: np.append(rows[1:], np.nan), "transition 19 .* NaN"),
        (4, lambda rows: rows + 2, "true or false"),
    ],
)
def test_a_bad_log_changes_nothing(part, spoil, cause, tmp_path):
    env = gymnasium.make("CartPole-v1")
    agent, log = lapsrl.make_agent(env), list(map(np.array, zip(*random_log(env, 20), strict=True)))
    before, log[part] = saved(agent, tmp_path), spoil(log[part])
    with pytest.raises(ValueError, match=cause):
        agent.observe_all(*log)
    assert saved(agent, tmp_path) == before


def test_a_reward_function_is_compared_with_a_log():
    env = gymnasium.make("CartPole-v1")
    agent = lapsrl.make_agent(env, reward=lambda seen, *_: np.zeros(len(seen)))
    with warnings.catch_warnings(record=True) as caught:
        warnings.simplefilter("always")
        agent.observe_all(*zip(*random_log(env, 100), strict=True))
    assert "disagrees with the rewards seen" in str(caught[0].message)


def test_a_frozen_search_sets_many_switches():
    class Push(gymnasium.Env):
        observation_space, action_space = spaces.Box(-9, 9, (1,), np.float64), spaces.MultiBinary(8)

        def reset(self, *, seed=None, options=None):
            super().reset(seed=seed)
            self.place = self.np_random.uniform(-3, 3, 1)
            return self.place, {}

        def step(self, action):
            self.place = np.clip(self.place + (action.sum() - 4) / 4, -9, 9)
            return self.place, -abs(self.place[0]), False, False, {}

    env = wrappers.TimeLimit(Push(), 15)
    agent = lapsrl.make_agent(env, seed=1)
    agent.learn(env, episodes=12)
    assert agent.policy().evaluate(env, 100).mean() > -6  # To stay put has -22.


def test_many_binary_actions_are_learned_one_by_one():
    class Switches(gymnasium.Env):
        observation_space, action_space = spaces.Box(-1, 1, (8,)), spaces.MultiBinary(8)

        def reset(self, *, seed=None, options=None):
            super().reset(seed=seed)
            self.shown = self.np_random.uniform(-1, 1, 8).astype(np.float32)
            return self.shown, {}

        def step(self, action):
            assert self.action_space.contains(action)
            return self.shown, float(self.shown @ action), False, False, {}

    env = wrappers.TimeLimit(Switches(), 5)
    agent = lapsrl.make_agent(env, seed=1)
    agent.learn(env, 3000)
    assert agent.policy().evaluate(env, 400).mean() > 8  # The best is 10, and random play has 0.
    with pytest.raises(ValueError, match="too many combinations for a mask"):
        agent.act(env.reset()[0], mask=np.ones(256))
