"""Frozen policies."""

import json
from pathlib import Path
from typing import Any

import gymnasium
import numpy as np

from . import _lapsrl
from ._open_tasks import LentTask
from ._space_files import describe, rebuild
from ._spaces import AnySpace, Codec, PartsCodec, action_codec
from ._tasks import AnyEnv, Description, Task, require_spaces
from ._values import AnyPath, Array, flat

_METADATA_START = '{"gymnasium": '


class Policy:
    """A function from observations to actions, with no state. It pickles, and threads can share it.

    `Agent.policy` and `load_policy` make one.
    """

    def __init__(self, own: _lapsrl.Policy, codecs: tuple[Codec, Codec] | None = None) -> None:
        self._own = own
        if codecs is not None:
            own.metadata = json.dumps({"gymnasium": [describe(codec.space) for codec in codecs]})
        self._observations, self._actions = codecs or _stored_codecs(own)

    @property
    def observation_space(self) -> AnySpace:
        return self._observations.space

    @property
    def action_space(self) -> AnySpace:
        return self._actions.space

    def __call__(self, observation: Any, mask: Any = None) -> Any:
        """The action for one observation, or the actions for a batch along the first axis.

        mask: A 0 or a 1 for each discrete action, or a row of them for each observation.
        """
        observations, actions = self._observations, self._actions
        if not observations.is_batch(observation):
            flags = None if mask is None else actions.encode_mask(mask)
            return actions.decode(self._own.act(observations.encode(observation), flags))
        rows = observations.encode_rows(observation, "the observations")
        if mask is not None and isinstance(actions, PartsCodec):
            each = zip(*mask, strict=True) if isinstance(mask, tuple) else mask
            mask = [flat(actions.encode_mask(one)) for one in each]
        elif mask is not None and np.ndim(mask) != 2:
            raise ValueError("a batch needs a row of its mask for each observation")
        masks = None if mask is None else flat(mask).reshape(len(mask), -1)
        return actions.decode(self._own.act_on_rows(rows, masks))

    def evaluate(self, env: AnyEnv, episodes: int = 10, *, seed: int | None = None) -> Array:
        """The return of each episode. It keeps to the environment's masks.

        seed: Of the first reset. Without one, the environment goes on with its random stream.
        """
        if not isinstance(env, gymnasium.Env):
            raise ValueError(
                f"a policy is evaluated on a single Gymnasium environment, not {env!r}"
            )
        if self._own.metadata.startswith(_METADATA_START):
            require_spaces(env, self._observations, self._actions)
        task = Description(Task(env), env)
        task.observations, task.actions = self._observations, self._actions
        return flat(self._own.evaluate(LentTask(task, env, seed), episodes))

    def save(self, path: AnyPath) -> None:
        """Writes the file that `load_policy` reads, in Python and in C++."""
        self._own.save(Path(path))

    def to_onnx(self, path: AnyPath) -> None:
        """Writes a model with one input and one output, each with a row for each observation.

        They have their spaces' shapes and types. A Tuple or a Dict is a row of doubles, with the
        numbers of its parts in turn. It needs the package `onnx`.
        """
        from ._onnx import export

        export(self._own, self._observations, self._actions, Path(path))

    def __repr__(self) -> str:
        return f"<Policy: a {self._own.rule()[0]} from {self.observation_space} to {self.action_space}>"

    def __reduce__(self) -> tuple[Any, ...]:
        return Policy, (self._own,)


def _stored_codecs(own: _lapsrl.Policy) -> tuple[Codec, Codec]:
    """A policy that C++ made has flat vectors, and numbers from 0."""
    observations, actions = Codec.of_own(own.observation_space), Codec.of_own(own.action_space)
    if not own.metadata.startswith(_METADATA_START):
        return observations, actions
    observation_space, action_space = map(rebuild, json.loads(own.metadata)["gymnasium"])
    observations = Codec(observation_space, empty=observations.empty)
    return observations, action_codec(action_space, observations)


def load_policy(path: AnyPath) -> Policy:
    """The policy that `Policy.save` wrote, in Python or in C++. It needs no environment."""
    return Policy(_lapsrl.Policy.load(Path(path)))
