"""A frozen policy as an ONNX graph. It repeats planners/policy.cpp in that language."""

import math
from pathlib import Path
from typing import Any

import numpy as np
import onnx
from gymnasium import spaces
from numpy.typing import DTypeLike
from onnx import helper, numpy_helper

from . import _lapsrl
from ._spaces import Codec, PartsCodec, leaves

_OPSET = 17  # The first with LayerNormalization.
# The gain, the rounding and the drop of gain (x + sqrt(x^2 + rounding)) / 2 - drop.
_RELUS = {"smooth_relu": (1.0, 1.0, 0.0), "centered_relu": (1.5, 0.25, 0.5)}


class _Graph:
    """Values are names. An operator takes those, and arrays as constants."""

    def __init__(self) -> None:
        self.nodes: list[onnx.NodeProto] = []
        self.constants: list[onnx.TensorProto] = []

    def __call__(self, operator: str, *inputs: Any, **attributes: Any) -> str:
        names = [value if isinstance(value, str) else self._constant(value) for value in inputs]
        result = f"{operator}_{len(self.nodes)}"
        self.nodes.append(helper.make_node(operator, names, [result], **attributes))
        return result

    def _constant(self, value: Any) -> str:
        name = f"constant_{len(self.constants)}"
        self.constants.append(numpy_helper.from_array(np.asarray(value), name))
        return name

    def cast(self, value: str, dtype: DTypeLike) -> str:
        return self("Cast", value, to=helper.np_dtype_to_tensor_dtype(np.dtype(dtype)))

    def clip(self, value: str, low: Any, high: Any) -> str:
        return self("Min", self("Max", value, low), high)


def _points(graph: _Graph, entries: str, codec: Codec) -> str:
    if isinstance(codec.space, spaces.Discrete):
        return graph("Sub", entries, float(codec.space.start))
    if not any(codec.choices):
        return entries
    sources = [(j, one) for j, values in enumerate(codec.choices) for one in values or [math.nan]]
    places, wanted = map(np.array, zip(*sources, strict=True))
    repeated = graph("Gather", entries, places, axis=1)
    flags = graph.cast(graph("Equal", repeated, wanted.astype(np.float64)), np.float64)
    return graph("Add", flags, graph("Mul", repeated, np.isnan(wanted).astype(np.float64)))


def _table(graph: _Graph, points: str, rule: dict[str, Any], low: Any, high: Any) -> str:
    """A state's number is linear in its point."""
    weights: list[float] = []
    stride = len(rule["scores"])
    for count, is_one_hot in rule["parts"]:
        stride //= count
        weights += [float(stride * k) for k in (range(count) if is_one_hot else [1])]
    if weights:
        points = graph("Sub", graph("Round", graph.clip(points, low, high)), low)
    numbers = graph("MatMul", points, np.array(weights or [0.0])[:, None])
    return graph("Gather", rule["scores"].argmax(axis=1), graph.cast(numbers, np.int64))


def _activate(graph: _Graph, sums: str, activation: str) -> str:
    if activation == "tanh":
        return graph("Tanh", sums)
    gain, rounding, drop = map(np.float32, _RELUS[activation])
    root = graph("Sqrt", graph("Add", graph("Mul", sums, sums), rounding))
    return graph("Sub", graph("Mul", graph("Add", sums, root), gain / np.float32(2)), drop)


def _network(graph: _Graph, points: str, rule: dict[str, Any]) -> str:
    scale, sight = rule["scale"], np.float32(rule["sight"])
    factors = np.divide(1, scale, out=np.zeros_like(scale), where=scale > 0)
    scaled = graph("Mul", graph("Sub", points, rule["center"]), factors)
    values = graph.clip(graph.cast(scaled, np.float32), -sight, sight)
    weights, inputs = rule["weights"].astype(np.float32), len(scale)
    for depth, units in enumerate([*rule["hidden"], rule["outputs"]]):
        layer, weights = np.split(weights, [units * (inputs + 1)])
        layer, inputs = layer.reshape(units, inputs + 1), units
        if depth == len(rule["hidden"]):
            layer = layer[: len(rule["middle"]) or units]
        values = graph("Gemm", values, layer[:, :-1], layer[:, -1], transB=1)
        if depth == len(rule["hidden"]):
            break
        if rule["layer_norm"]:
            values = graph("LayerNormalization", values, np.ones(units, np.float32), epsilon=1e-5)
        values = _activate(graph, values, rule["activation"])
    if len(rule["middle"]) == 0:
        return values
    codes = graph.cast(graph("Tanh", values), np.float64)
    return graph("Add", graph("Mul", codes, rule["reach"]), rule["middle"])


def _action_entries(graph: _Graph, actions: str, codec: Codec) -> str:
    """From the numbers of discrete actions, or else from points."""
    if isinstance(codec.space, spaces.Discrete):
        return graph("Add", actions, np.int64(codec.space.start))
    if not codec.count:
        actions = graph.clip(actions, codec.low, codec.high)
        is_whole = [
            not np.issubdtype(leaf.dtype, np.floating)
            for leaf in leaves(codec.space)
            for _ in range(math.prod(leaf.shape or ()))
        ]
        if any(is_whole):
            actions = graph("Where", is_whole, graph("Round", actions), actions)
    if not isinstance(codec, PartsCodec):
        return actions
    counts = np.array([len(values) for values in codec.values])
    if codec.count:
        actions = graph("Mod", graph("Div", actions, codec.count // counts.cumprod()), counts)
    return graph("Add", graph.cast(actions, np.int64), [values.start for values in codec.values])


def _form(codec: Codec) -> tuple[list[int], np.dtype[Any]]:
    """The shape and the type of one row."""
    if codec.space.shape is None:
        return [len(codec.choices)], np.dtype(np.float64)
    return list(codec.space.shape), np.dtype(codec.space.dtype)


def export(policy: _lapsrl.Policy, observations: Codec, actions: Codec, path: Path) -> None:
    graph, (kind, rule) = _Graph(), policy.rule()
    entries = graph(
        "Reshape", graph.cast("observations", np.float64), [-1, len(observations.choices)]
    )
    points = _points(graph, entries, observations)
    if kind == "table":
        space = policy.observation_space
        outputs = _table(graph, points, rule, space.low, space.high)
    else:
        if kind == "gain":
            outputs = graph("Add", graph("MatMul", points, rule["weights"]), rule["offsets"])
        else:
            outputs = _network(graph, points, rule)
        if actions.count:
            outputs = graph("ArgMax", outputs, axis=1)
    shape, dtype = _form(actions)
    result = graph(
        "Reshape", graph.cast(_action_entries(graph, outputs, actions), dtype), [-1, *shape]
    )
    graph.nodes.append(helper.make_node("Identity", [result], ["actions"]))

    def port(name: str, codec: Codec) -> list[onnx.ValueInfoProto]:
        shape, dtype = _form(codec)
        kind = helper.np_dtype_to_tensor_dtype(dtype)
        return [helper.make_tensor_value_info(name, kind, ["batch", *shape])]

    ports = port("observations", observations), port("actions", actions)
    model = helper.make_model_gen_version(
        helper.make_graph(graph.nodes, "policy", *ports, graph.constants),
        opset_imports=[helper.make_opsetid("", _OPSET)],
        producer_name="lapsrl",
    )
    onnx.save(model, path, format="protobuf")
