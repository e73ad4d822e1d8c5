import copy
import math
import os
import warnings
from pathlib import Path

import gymnasium
import lapsrl
import numpy as np
import pytest
from gymnasium import spaces, wrappers

SEED = int(os.environ.get("LAPSRL_TEST_SEED", "1"))
SEEDS = {"path": Path(__file__).parents[2] / "examples/seeds.csv", "target": "germinated"}
TASKS = [(name, {}, "random") for name in gymnasium.registry if "lapsrl/" in name] + [
    ("lapsrl/BernoulliBandit-v0", {}, "psrl"),
    ("lapsrl/GaussianBandit-v0", {"horizon": 3}, "lapsrl"),
    ("lapsrl/LinearBandit-v0", {}, "psrl"),
    ("lapsrl/CatalogueBandit-v0", {"turnover": 2}, "lapsrl"),
    ("lapsrl/DeepSea-v0", {}, "psrl"),
    ("lapsrl/RiverSwim-v0", {"continuing": True}, "psrl"),
    ("lapsrl/TabularMdp-v0", {"continuing": True}, "psrl"),
    ("lapsrl/Lqr-v0", {"A": 3, "state_limit": 100, "continuing": True}, "psrl"),
]


class Echo(gymnasium.Env):
    """Keeps its arguments, seeds and actions where a test can see them."""

    observation_space, action_space = spaces.Discrete(1), spaces.Box(-1, 1, (1,), np.int64)

    def __init__(self, **arguments):
        Echo.arguments, Echo.seeds, Echo.actions = arguments, [], []

    def reset(self, *, seed=None, options=None):
        super().reset(seed=seed)
        self.seeds.append(seed)
        return 0, {}

    def step(self, action):
        self.actions.append(action[0])
        return 0, 0.0, False, False, {}


class Reusing(gymnasium.Env):
    """Pays for the sign of its context, which it keeps in one array."""

    observation_space, action_space = spaces.Box(-1, 1, (1,), np.float64), spaces.Discrete(2)

    def __init__(self):
        self.context = np.zeros(1)

    def reset(self, *, seed=None, options=None):
        super().reset(seed=seed)
        self.context[:] = self.np_random.choice([-1, 1])
        return self.context, {}

    def step(self, action):
        reward = float(action == (self.context[0] > 0))
        self.context[:] = self.np_random.choice([-1, 1])
        return self.context, reward, True, False, {}


gymnasium.register("Echo-v0", Echo, max_episode_steps=1, disable_env_checker=True)


def play(env, agent, episodes):
    env.reset(seed=SEED)
    returns = np.zeros(episodes)
    for episode in range(episodes):
        (observation, _), ends = env.reset(), ()
        agent.begin_episode()
        while not any(ends):
            action = agent.act(observation)
            following, reward, *ends, _ = env.step(action)
            agent.observe(observation, action, reward, following, *ends)
            observation = following
            returns[episode] += reward
    return returns


def run_echo(episodes=1, **options):
    env = {"type": "gymnasium", "id": "Echo-v0", **options}
    return lapsrl.run({"env": env, "agents": ["random"], "runs": 1, "episodes": episodes})


@pytest.mark.filterwarnings("ignore")
@pytest.mark.parametrize(("name", "options", "agent"), TASKS)
def test_a_task_gives_the_same_returns_natively_and_through_gymnasium(name, options, agent):
    if "Dataset" in name:
        options = {"data": SEEDS}
    native = {**gymnasium.spec(name).kwargs, **options}
    config = {"agents": [agent], "seed": SEED, "runs": 2, "episodes": 12}
    if agent == "random" and "Bandit" not in name:
        config |= {"runs": 1, "episodes": 2}  # The native one also plans, to measure regret.
    envs = native, lapsrl.envs.gymnasium(id=name, kwargs=options), gymnasium.make(name, **options)
    returns = [lapsrl.run({**config, "env": env}).curves["return_mean"] for env in envs]
    assert returns == [returns[0]] * 3


def test_a_wrapped_catalogue_keeps_its_eligible_arms():
    env = gymnasium.make("lapsrl/CatalogueBandit-v0")
    config = {"agents": ["random"], "runs": 2, "episodes": 50}
    plain, doubled = (
        lapsrl.run({**config, "env": each}).summary["total_return_mean"][0]
        for each in (env, wrappers.TransformReward(env, lambda reward: 2 * reward))
    )
    assert doubled == 2 * plain > 0


def test_only_a_runs_first_reset_is_seeded():
    run_echo(episodes=4)
    assert Echo.seeds[0] < 2**32 and Echo.seeds[1:] == [None] * 3


def test_random_play_is_uniform_in_a_box_of_integers():
    run_echo(episodes=3000)
    assert np.all(abs(np.bincount(np.add(Echo.actions, 1)) - 1000) < 4.5 * math.sqrt(3000 * 2 / 9))


def test_arguments_keep_their_types_from_python():
    arguments = {
        "scalars": [False, "12", "no", 12, 12.0, math.inf, math.nan, None, 2**70, "é\n"],
        "keys": {1: "a", "2": "b", 0.5: "c", False: "d"},
        "nested": (1, [2, (3,)], {(4, 5): 6}),
        "objects": [np.arange(3), abs, Path("x")],
    }
    run_echo(kwargs=arguments)
    assert repr(Echo.arguments) == repr(arguments)


def test_arguments_keep_their_types_from_yaml_and_in_the_resolved_config(tmp_path):
    config = tmp_path / "config.yaml"
    kwargs = "{a: [False, no, '12', 'true', 0x10, 1e3, -.inf, ~, 4x4], b: {1: x, '2': y}}"
    config.write_text(
        f"{{env: {{type: gymnasium, id: Echo-v0, kwargs: {kwargs}}}, agents: [random]}}"
    )
    expected = {
        "a": [False, False, "12", "true", 16, 1000.0, -math.inf, None, "4x4"],
        "b": {1: "x", "2": "y"},
    }
    for _ in range(2):
        config.write_text(lapsrl.run(config).config)
        assert repr(Echo.arguments) == repr(expected)


def test_what_act_saw_is_what_is_learned():
    env = Reusing()
    assert play(env, lapsrl.make_agent(env, horizon=1, seed=SEED), 300)[-100:].mean() > 0.9


def test_a_reset_takes_the_options_of_gymnasiums_task():
    for ours, theirs, options in [
        ("CartPole-v0", "CartPole-v1", {"low": 0.1, "high": 0.1}),
        ("Acrobot-v0", "Acrobot-v1", {"low": 0.5, "high": 0.5}),
        ("MountainCar-v0", "MountainCarContinuous-v0", {"low": -1, "high": -1}),
        ("DiscreteMountainCar-v0", "MountainCar-v0", {"low": -1, "high": -1}),
        ("Pendulum-v0", "Pendulum-v1", {"x_init": 0, "y_init": 0}),
    ]:
        starts = [gymnasium.make(id).reset(options=options)[0] for id in (f"lapsrl/{ours}", theirs)]
        assert np.allclose(*starts)
    with pytest.raises(ValueError, match="no option 'state'"):
        gymnasium.make("lapsrl/RiverSwim-v0").reset(options={"state": 3})


@pytest.mark.parametrize("name", ["Pendulum", "RiverSwim", "Lqr", "GaussianBandit"])
def test_a_built_in_environment_renders_frames(name):
    env = gymnasium.make(f"lapsrl/{name}-v0", render_mode="rgb_array")
    env.reset(seed=1)
    assert (env.render().shape[2], env.render().dtype) == (3, np.uint8)


def test_a_copy_has_the_same_hidden_parameters():
    env = lapsrl.Environment("gaussian_bandit", noise_std=1e-9)
    env.reset(seed=5)
    other = copy.deepcopy(env)
    other.reset()
    assert other.step(1)[1] == pytest.approx(env.step(1)[1])


def test_an_absurd_observation_is_refused_and_changes_nothing(tmp_path):
    env = gymnasium.make("Pendulum-v1")
    agent, sane, wild = lapsrl.make_agent(env), [1, 0, 0], [1, 0, 1e20]
    agent.save(tmp_path / "before")
    for before, after in (sane, wild), (wild, sane):
        with pytest.raises(ValueError, match="entry 2 of the.* observation is 1e"):
            agent.observe(before, [0], -1, after, False, False)
    agent.save(tmp_path / "after")
    assert (tmp_path / "after").read_bytes() == (tmp_path / "before").read_bytes()


def test_ends_that_a_reward_function_does_not_mark_are_learned():
    env = gymnasium.make("CartPole-v1", max_episode_steps=100)
    agent = lapsrl.make_agent(env, reward=lambda seen, *_: np.ones(len(seen)), seed=SEED)
    assert play(env, agent, 15)[-5:].mean() > 75  # Random play earns 22.


def test_a_reward_function_that_gives_nan_is_refused():
    env = gymnasium.make("Pendulum-v1", max_episode_steps=10)
    with pytest.raises(ValueError, match="reward function gives NaN"):
        play(env, lapsrl.make_agent(env, reward=lambda seen, *_: np.nan * seen[:, 0]), 2)


def test_a_reward_function_that_disagrees_is_reported_and_noise_is_not():
    def swing(seen, torques, _):
        angles = np.arctan2(seen[:, 1], seen[:, 0])
        return -(angles**2 + 0.1 * seen[:, 2] ** 2 + 0.001 * torques[:, 0] ** 2)

    env, rng = gymnasium.make("Pendulum-v1"), np.random.default_rng(SEED)
    with warnings.catch_warnings():
        warnings.simplefilter("error", lapsrl.LapsrlWarning)
        for each in env, wrappers.TransformReward(env, lambda reward: reward + rng.normal(0, 5)):
            play(each, lapsrl.make_agent(each, "random", reward=swing), 10)
    wrong = lapsrl.Task(env, reward=lambda *step: -swing(*step))
    with pytest.warns(lapsrl.LapsrlWarning, match="disagrees with the rewards seen"):
        play(env, lapsrl.make_agent(wrong, "random"), 1)
    with pytest.warns(lapsrl.LapsrlWarning, match="disagrees with the rewards seen"):
        lapsrl.run({"env": wrong, "agents": ["random"], "runs": 1, "episodes": 1})
