"""Fingerprints of Python code and values, by which a results folder knows its experiment.

They are the same in every process. They follow a user's functions and classes into all that those
refer to, and know installed ones by their name, version and source file.
"""

import copyreg
import dis
import functools
import hashlib
import importlib.util
import os
import site
import sys
import sysconfig
import threading
import types
import uuid
from collections.abc import Iterator
from pathlib import Path
from typing import Any

import gymnasium
import numpy as np

from ._envs import INERT_WRAPPERS, Environment

_INSTALLED = tuple(
    folder + os.sep
    for folder in (
        sysconfig.get_path("stdlib"),
        *site.getsitepackages(),
        site.getusersitepackages(),
        os.path.dirname(__file__),
    )
)
_ATOMS = (type(None), type(...), bool, int, float, complex, str)
_LOCKS = (type(threading.Lock()), type(threading.RLock()))
# Attributes that only remember what was asked for before.
_CACHES = {"_abc_impl", "_cached_spec"}
_DIGEST_BYTES = 8


class _Unidentified(Exception):
    """Holds the name of a type whose values cannot be read."""


def _is_installed(module: str | None) -> bool:
    if module in sys.builtin_module_names:
        return True
    file = getattr(sys.modules.get(module or ""), "__file__", None)
    return module != "__main__" and file is not None and file.startswith(_INSTALLED)


def _source(file: str | None) -> bytes | None:
    is_source = file is not None and file.endswith(".py") and os.path.isfile(file)
    return Path(file).read_bytes() if file and is_source else None


def _module_parts(module: types.ModuleType) -> list[Any]:
    package = sys.modules.get(module.__name__.partition(".")[0], module)
    version = vars(package).get("__version__")
    return [module.__name__, str(version), _source(vars(module).get("__file__"))]


def _instructions(code: types.CodeType) -> Iterator[dis.Instruction]:
    yield from dis.get_instructions(code)
    for constant in code.co_consts:
        if isinstance(constant, types.CodeType):
            yield from _instructions(constant)


def _named(scope: dict[str, Any], names: set[str], attributes: set[str]) -> dict[str, Any]:
    """These values of a namespace. A user's module comes with the `attributes` that it has."""
    found = {name: scope[name] for name in sorted(names) if name in scope}
    for name, value in found.items():
        if isinstance(value, types.ModuleType) and not _is_installed(value.__name__):
            found[name] = value, _named(vars(value), attributes - {name}, attributes - {name})
    return found


def _function_parts(function: types.FunctionType) -> list[Any]:
    cells = [cell.cell_contents for cell in function.__closure__ or () if cell != types.CellType()]
    own = [function.__code__, cells, function.__defaults__, function.__kwdefaults__, vars(function)]
    if _is_installed(home := function.__globals__.get("__name__")):
        return [*own, sys.modules[home or ""]]
    steps = list(_instructions(function.__code__))

    def operands(*kinds: str) -> set[str]:
        return {step.argval for step in steps if step.opname in kinds}

    names, attributes = operands("LOAD_GLOBAL", "LOAD_NAME"), operands("LOAD_ATTR", "LOAD_METHOD")
    # Whether a module has been imported yet must not matter, so its source stands for it.
    imports = [_imported_source(name) for name in sorted(operands("IMPORT_NAME"))]
    return [*own, _named(function.__globals__, names, attributes), imports]


def _imported_source(name: str) -> bytes | None:
    try:
        spec = importlib.util.find_spec(name)
    except (ImportError, ValueError):  # An import that is optional, or relative.
        return None
    return _source(spec.origin) if spec else None


def _class_parts(kind: type) -> list[Any]:
    if _is_installed(kind.__module__):
        return [kind.__qualname__, sys.modules[kind.__module__]]
    members = {
        name: value
        for name, value in vars(kind).items()
        if name not in _CACHES and (not name.startswith("__") or callable(value))
    }
    return [kind.__qualname__, kind.__bases__, members]


def _code_parts(code: types.CodeType) -> list[Any]:
    """All but where it stands in its file."""
    shape = code.co_argcount, code.co_kwonlyargcount, code.co_flags
    return [code.co_code, code.co_consts, code.co_names, code.co_varnames, code.co_freevars, shape]


def _pickled_parts(thing: Any) -> list[Any]:
    reducer = copyreg.dispatch_table.get(type(thing))
    try:
        reduced = reducer(thing) if reducer else thing.__reduce_ex__(4)
    except Exception as error:
        raise _Unidentified(type(thing).__name__) from error
    if isinstance(reduced, str):
        return [reduced, str(getattr(thing, "__module__", None))]
    return [list(part) if isinstance(part, Iterator) else part for part in reduced]


def _parts(thing: Any) -> list[Any]:
    """What, beside its type, makes a thing what it is."""
    match thing:
        case types.FunctionType():
            return _function_parts(thing)
        case types.MethodType():
            return [thing.__func__, thing.__self__]
        case types.CodeType():
            return _code_parts(thing)
        case types.ModuleType():
            return _module_parts(thing)
        case type():
            return _class_parts(thing)
        case types.GetSetDescriptorType() | types.ClassMethodDescriptorType():
            return [thing.__qualname__]
        case property():
            return [thing.fget, thing.fset]
        case functools.cached_property():
            return [thing.func]
        case np.ndarray() if type(thing) is np.ndarray and not thing.dtype.hasobject:
            return [str(thing.dtype), thing.shape, thing.tobytes()]
        case Environment():
            return [thing.config, [file.read_bytes() for file in thing._own.files]]
        case gymnasium.Env():  # Many pickle as their arguments alone.
            return [{name: value for name, value in vars(thing).items() if name not in _CACHES}]
        case gymnasium.Space():  # Its random stream is never seeded by a reset.
            return [{name: value for name, value in vars(thing).items() if name != "_np_random"}]
    if type(thing) in (list, tuple, set, frozenset):
        return list(thing)
    if type(thing) in (dict, types.MappingProxyType):
        return [*thing.keys(), *thing.values()]
    # MuJoCo's data holds stray bytes, and a reset makes it anew from the model.
    if isinstance(thing, _LOCKS) or type(thing).__name__ == "MjData":
        return []
    if (wrapped := getattr(thing, "__wrapped__", None)) is not None:  # Those pickle by name.
        return [wrapped]
    return _pickled_parts(thing)


class _Digester:
    def __init__(self) -> None:
        # Each is kept beside its digest, so that no other can take its address.
        self._seen: dict[int, tuple[Any, bytes]] = {}

    def digest(self, thing: Any) -> bytes:
        while type(thing) in INERT_WRAPPERS:
            thing = thing.env
        if type(thing) is bytes:
            return _hash(b"bytes", thing)
        if type(thing) in _ATOMS:
            return _hash(ascii(thing).encode())
        if id(thing) not in self._seen:
            kind = type(thing)
            self._seen[id(thing)] = thing, _hash(b"cycle", kind.__qualname__.encode())
            parts = [self.digest(part) for part in _parts(thing)]
            parts = sorted(parts) if kind in (set, frozenset) else parts
            self._seen[id(thing)] = thing, _hash(self.digest(kind), *parts)
        return self._seen[id(thing)][1]


def _hash(*parts: bytes) -> bytes:
    return hashlib.blake2b(b"".join(parts), digest_size=_DIGEST_BYTES).digest()


def fingerprint(*things: Any) -> str:
    """What cannot be identified gets one that says so, and is never the same twice."""
    try:
        return _Digester().digest(things).hex()
    except _Unidentified as error:
        cause = f"it holds a {error}"
    except RecursionError:
        cause = "it is nested too deeply"
    return f"unknown, as {cause} ({uuid.uuid4().hex[:8]})"
