import pickle
from pathlib import Path

import gymnasium
import lapsrl
import numpy as np
import pytest
from gymnasium import spaces
from gymnasium.utils.env_checker import check_env

STORED = Path(__file__).parents[1] / "data/agents_v1"
SEEDS = {"path": Path(__file__).parents[2] / "examples/seeds.csv", "target": "germinated"}


class Shapes(gymnasium.Env):
    """Shows random observations, refuses an action outside its space, and pays for the last one."""

    def __init__(self, observation_space, action_space):
        self.observation_space, self.action_space = observation_space, action_space
        observation_space.seed(0)

    def reset(self, **_):
        return self.observation_space.sample(), {}

    def step(self, action):
        assert action in self.action_space
        return self.observation_space.sample(), float(np.sum(action)), False, False, {}


def play(env, agent, episodes, steps):
    actions = []
    for episode in range(episodes):
        observation, _ = env.reset(seed=episode)
        agent.begin_episode()
        for step in range(steps):
            actions.append(agent.act(observation))
            following, reward, ended, _, _ = env.step(actions[-1])
            agent.observe(observation, actions[-1], reward, following, ended, step == steps - 1)
            observation = following
    return actions


@pytest.mark.filterwarnings("ignore:.*Box (observation|action) space")
@pytest.mark.parametrize("name", [name for name in gymnasium.registry if "lapsrl/" in name])
def test_each_built_in_environment_passes_the_checker(name):
    options = {"data": SEEDS, "with_replacement": True} if "Dataset" in name else {}
    check_env(gymnasium.make(name, **options).unwrapped, skip_render_check=True)


def test_all_are_registered():
    assert sum("lapsrl/" in name for name in gymnasium.registry) == len(dir(lapsrl.envs)) - 1


def test_discrete_spaces_keep_their_start():
    env = Shapes(spaces.Discrete(2, start=7), spaces.Discrete(3, start=-1))
    actions = play(env, lapsrl.make_agent(env, "psrl", horizon=5), 60, 5)
    assert np.mean(actions[-50:]) > 0.8


@pytest.mark.parametrize(
    "observations",
    [
        spaces.Box(0, 255, (2, 2), np.uint8),
        spaces.Dict(a=spaces.Discrete(3, start=2), b=spaces.Box(-1, 1, (2,))),
    ],
)
@pytest.mark.parametrize(
    "actions", [spaces.Box(-0.1, 0.3, (2, 1), np.float32), spaces.Box(-3, 3, (1,), np.int8)]
)
def test_actions_are_elements_of_any_box(observations, actions):
    env = Shapes(observations, actions)
    config = {"type": "lapsrl", "model": {"hidden": [8]}, "planner": "icem"}
    assert len(play(env, lapsrl.make_agent(env, config, horizon=6), 3, 6)) == 18


@pytest.mark.parametrize(
    "observations",
    [
        spaces.Tuple([spaces.Discrete(3, start=2), spaces.MultiBinary(2)]),
        spaces.MultiDiscrete([2, 3], start=[5, -1]),
        spaces.Dict(a=spaces.Discrete(2), b=spaces.Box(-1, 1, (2,), np.int8)),
        spaces.Box(3, 6, (2,), np.int64),
    ],
)
def test_a_small_finite_space_is_a_table_and_needs_no_time_limit(observations):
    env = Shapes(observations, spaces.Discrete(3))
    agent = lapsrl.make_agent(env)
    assert "type: tabular" in agent.config
    assert np.mean(play(env, agent, 1, 10_000)[-2000:]) > 1.75  # Random play has 1.


@pytest.mark.parametrize("wrong", [(-1, 5, 0), (32, 5, 0), (4.5, 5, 0), (4, 5)])
def test_a_tuple_outside_its_space_is_refused(wrong):
    agent = lapsrl.make_agent(gymnasium.make("Blackjack-v1"))
    agent.begin_episode()
    with pytest.raises(ValueError, match="is not in Tuple"):
        agent.act(wrong)


def test_a_warm_up_ends_in_an_episode_that_does_not():
    env = Shapes(spaces.Box(-1, 1, (2,)), spaces.Discrete(2))
    # The action alone explains these rewards, so with optimism it would go on to seek a prize.
    planner = {"type": "actor_critic", "optimism": 0}
    agent = lapsrl.make_agent(env, {"type": "lapsrl", "planner": planner})
    assert np.mean(play(env, agent, 1, 700)[-200:]) > 0.9


def test_a_horizon_of_one_is_a_bandit():
    env = Shapes(spaces.Box(-1, 1, (2,)), spaces.Discrete(4))
    agent = lapsrl.make_agent(env, horizon=1)
    assert "linear_arms" in agent.config
    assert np.mean(play(env, agent, 200, 1)[-50:]) > 2.8


def test_a_built_in_environment_tells_its_agent_what_it_knows_unless_wrapped():
    env = gymnasium.make("lapsrl/Lqr-v0")
    assert "riccati" in lapsrl.make_agent(env).config
    wrapped = gymnasium.wrappers.TransformReward(env, lambda reward: -reward)
    assert "riccati" not in lapsrl.make_agent(wrapped).config


def test_a_catalogue_is_played_by_its_offers():
    env = gymnasium.make("lapsrl/CatalogueBandit-v0")
    agent = lapsrl.make_agent(env)
    rewards = []
    for episode in range(1500):
        context, info = env.reset(seed=1 if episode == 0 else None)
        arm, seen = agent.choose_among(context, info["arms"], info["arm_features"])
        following, reward, *ends, _ = env.step(arm)
        agent.observe(seen, arm, reward, following, *ends)
        rewards.append(reward)
    assert np.mean(rewards[-500:]) > 0.4  # Random play earns about 0.2.


def test_an_agent_goes_on_from_a_pickle_and_from_a_file(tmp_path):
    env = gymnasium.make("lapsrl/RiverSwim-v0")
    agent = lapsrl.make_agent(env, seed=3)
    play(env, agent, 3, 10)
    agent.save(tmp_path / "agent")
    copies = pickle.loads(pickle.dumps(agent)), lapsrl.make_agent(env, load=tmp_path / "agent")
    expected = play(env, agent, 5, 10)
    assert [play(env, copy, 5, 10) for copy in copies] == [expected, expected]


def test_an_agent_that_was_stored_with_a_network_goes_on_as_a_table():
    env = Shapes(spaces.MultiDiscrete([2, 3]), spaces.Discrete(3))
    agent = lapsrl.make_agent(env, horizon=6, load=STORED / "finite_space.agent")
    assert "type: tabular" in agent.config
    assert np.mean(play(env, agent, 3, 6)) > 1.5  # Random play has 1.


def action_as_reward(observations, actions, following):
    return actions


def test_a_stored_pickle_opens_with_its_reward_function():
    agent = pickle.loads((STORED / "reward_function.pickle").read_bytes())
    env = Shapes(spaces.Box(-1, 1, (2,)), spaces.Discrete(3))
    assert play(env, agent, 1, 6) == [2] * 6


def test_a_reward_function_gets_batches_and_its_exception_comes_out():
    def reward(observations, actions, following):
        assert observations.shape[1:] == following.shape[1:] == (2, 2) and actions.min() >= 5
        raise KeyError("mine")

    env = Shapes(spaces.Box(-1, 1, (2, 2)), spaces.Discrete(2, start=5))
    with pytest.raises(KeyError, match="mine"):
        play(env, lapsrl.make_agent(env, horizon=5, reward=reward), 2, 5)


def test_bad_input_is_a_value_error():
    env = gymnasium.make("Pendulum-v1")
    with pytest.raises(ValueError, match="Did you mean 'init'"):
        lapsrl.make_agent(env, {"type": "lapsrl", "inti": "cold"})
    with pytest.raises(ValueError, match="needs a time limit"):
        lapsrl.make_agent(gymnasium.make("Blackjack-v1"), "ucrl2")
    with pytest.raises(ValueError, match="all boxes or all discrete"):
        lapsrl.make_agent(Shapes(spaces.Discrete(2), spaces.Text(2)), horizon=3)
    agent = lapsrl.make_agent(env)
    with pytest.raises(ValueError, match="begin_episode"):
        agent.act([0, 0, 0])
    agent.begin_episode()
    with pytest.raises(ValueError, match="NaN"):
        agent.act([0, 0, np.nan])
