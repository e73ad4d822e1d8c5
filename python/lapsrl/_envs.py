"""The built-in environments, for Gymnasium."""

from typing import Any

import gymnasium
import numpy as np

from . import _lapsrl
from ._options import components
from ._spaces import Codec
from ._values import to_json, warn


class Environment(gymnasium.Env[Any, Any]):
    """A built-in environment, with the options that `lapsrl.envs` lists for its `type`.

    A seeded reset draws its hidden parameters again. A bandit without contexts always observes 0.
    An episode of one step terminates, as Gymnasium expects, where in C++ it is truncated.
    Where only some arms are on offer, the `info` of a reset has their `arms`, `arm_features` and
    `action_mask`, and any other arm pays 0.
    """

    def __init__(self, type: str, render_mode: None = None, **options: Any) -> None:
        if render_mode is not None:
            raise ValueError("the built-in environments do not render")
        self.config = to_json({"type": type, **options})
        self._own = _lapsrl.Environment(self.config)
        warn(self._own.warnings())
        spec = self._own.spec()
        self._observations = Codec.of_own(spec.observation_space)
        self._actions = Codec.of_own(spec.action_space)
        self.observation_space = self._observations.space
        self.action_space = self._actions.space
        self._is_one_step = spec.horizon == 1
        self._is_seeded = False
        self._mask: Any = None
        self._context: Any = None

    def reset(
        self, *, seed: int | None = None, options: dict[str, Any] | None = None
    ) -> tuple[Any, dict[str, Any]]:
        super().reset(seed=seed)
        if seed is None and not self._is_seeded:
            seed = int(self.np_random.integers(2**63))
        self._is_seeded = True
        self._context = self._own.reset(seed)
        observation = self._observations.decode(self._context)
        offer = self._own.offer()
        if offer is None:
            return observation, {}
        arms, features = offer
        self._mask = np.zeros(self._actions.count, dtype=np.int8)
        self._mask[arms] = 1
        info = {"arms": np.array(arms), "arm_features": features, "action_mask": self._mask.copy()}
        return observation, info

    def step(self, action: Any) -> tuple[Any, float, bool, bool, dict[str, Any]]:
        if self._mask is not None and action in self.action_space and not self._mask[action]:
            return self._observations.decode(self._context), 0.0, True, False, {}
        point, reward, terminated, truncated = self._own.step(self._actions.encode(action))
        if self._is_one_step:
            terminated, truncated = True, False
        return self._observations.decode(point), reward, terminated, truncated, {}


def register_environments() -> None:
    """`river_swim` becomes `lapsrl/RiverSwim-v0`, and so on."""
    for kind, name, *_ in components():
        if kind == "env" and name != "gymnasium":
            title = name.title().replace("_", "").replace("Cartpole", "CartPole")
            gymnasium.register(f"lapsrl/{title}-v0", "lapsrl:Environment", kwargs={"type": name})
