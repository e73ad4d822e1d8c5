"""The built-in environments, for Gymnasium."""

from typing import Any

import gymnasium
import numpy as np
from gymnasium import wrappers
from numpy.typing import NDArray

from . import _lapsrl
from ._options import components
from ._spaces import Codec
from ._values import Array, to_json, warn

# These change nothing that an agent sees.
INERT_WRAPPERS = (
    wrappers.OrderEnforcing,
    wrappers.PassiveEnvChecker,
    wrappers.RecordEpisodeStatistics,
)
_FRAME_PIXELS = 128


def _draw_bars(point: Array, low: Array, high: Array) -> NDArray[np.uint8]:
    """A bar for each entry. One without both bounds is squeezed into the frame about 0."""
    is_bounded = np.isfinite(high - low) & (high > low)
    shares = np.arctan(point) / np.pi + 0.5
    shares[is_bounded] = (point - low)[is_bounded] / (high - low)[is_bounded]
    places = (np.arange(_FRAME_PIXELS) + 0.5) / _FRAME_PIXELS
    frame = np.full((_FRAME_PIXELS, _FRAME_PIXELS, 3), 255, dtype=np.uint8)
    if len(point) > 0:
        frame[places[::-1, None] < shares[(places * len(point)).astype(int)]] = 0
    return frame


class Environment(gymnasium.Env[Any, Any]):
    """A built-in environment, with the options that `lapsrl.envs` lists for its `type`.

    A seeded reset draws its hidden parameters again. A bandit without contexts always observes 0.
    An episode of one step terminates, as Gymnasium expects, where in C++ it is truncated.
    Where only some arms are on offer, the `info` of a reset has their `arms`, `arm_features` and
    `action_mask`, and any other arm pays 0. That of a step has `diverged` if the state ran away.
    A copy or a pickle has the same hidden parameters, and needs a reset.
    """

    metadata = {"render_modes": ["rgb_array"], "render_fps": 30}  # noqa: RUF012

    def __init__(self, type: str, render_mode: str | None = None, **options: Any) -> None:
        if render_mode not in (None, *self.metadata["render_modes"]):
            raise ValueError(f"render_mode: must be None or 'rgb_array', but is {render_mode!r}")
        self.render_mode = render_mode
        self.config = to_json({"type": type, **options})
        self._seed: int | None = None
        self._open()
        warn(self._own.warnings())
        spec = self._own.spec()
        self._observations = Codec.of_own(spec.observation_space)
        self._actions = Codec.of_own(spec.action_space)
        self.observation_space = self._observations.space
        self.action_space = self._actions.space
        self._is_one_step = spec.horizon == 1
        self.max_episode_steps = spec.horizon

    def _open(self) -> None:
        self._own = _lapsrl.Environment(self.config)
        self._is_seeded = False
        self._mask: Any = None
        self._point: Array = np.zeros(0)

    def __getstate__(self) -> dict[str, Any]:
        return {name: value for name, value in vars(self).items() if name != "_own"}

    def __setstate__(self, state: dict[str, Any]) -> None:
        vars(self).update(state)
        self._open()

    def reset(
        self, *, seed: int | None = None, options: dict[str, Any] | None = None
    ) -> tuple[Any, dict[str, Any]]:
        """`options` are those of Gymnasium's task of the same kind, if there is one."""
        super().reset(seed=seed)
        if seed is None and not self._is_seeded:
            seed = int(self.np_random.integers(2**63)) if self._seed is None else self._seed
        try:
            numbers = {str(name): float(value) for name, value in (options or {}).items()}
        except (TypeError, ValueError):
            raise ValueError(f"a reset's options must be numbers, but are {options}") from None
        self._point = self._own.reset(seed, numbers)
        self._is_seeded = True
        self._seed = self._seed if seed is None else seed
        observation = self._observations.decode(self._point)
        offer = self._own.offer()
        if offer is None:
            return observation, {}
        arms, features = offer
        self._mask = np.zeros(self._actions.count, dtype=np.int8)
        self._mask[arms] = 1
        info = {"arms": np.array(arms), "arm_features": features, "action_mask": self._mask.copy()}
        return observation, info

    def reseed_streams(self) -> None:
        """Keeps the hidden parameters of its last seed, and takes other starts and noise."""
        self._own.reset_apart(self._seed or 0)

    def step(self, action: Any) -> tuple[Any, float, bool, bool, dict[str, Any]]:
        if self._mask is not None and action in self.action_space and not self._mask[action]:
            return self._observations.decode(self._point), 0.0, True, False, {}
        taken = self._actions.encode(action)
        self._point, reward, terminated, truncated, diverged = self._own.step(taken)
        if self._is_one_step:
            terminated, truncated = True, False
        info = {"diverged": True} if diverged else {}
        return self._observations.decode(self._point), reward, terminated, truncated, info

    def render(self) -> Any:
        """Under `rgb_array`, a picture of the last observation as bars."""
        if self.render_mode is None:
            return None
        space = self._own.spec().observation_space
        count = len(self._point)  # It is 0 before a reset.
        return _draw_bars(self._point, space.low[:count], space.high[:count])


def register_environments() -> None:
    """`river_swim` becomes `lapsrl/RiverSwim-v0`, and so on."""
    for kind, name, *_ in components():
        if kind == "env" and name != "gymnasium":
            title = name.title().replace("_", "").replace("Cartpole", "CartPole")
            gymnasium.register(f"lapsrl/{title}-v0", "lapsrl:Environment", kwargs={"type": name})
