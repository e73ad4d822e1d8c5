"""Posterior-sampling reinforcement learning. A thin front to the C++ library of the same name."""

# NumPy comes in first, with this. Under conda it brings a newer libstdc++ than the module would.
from ._agents import Agent, Report, make_agent
from ._envs import Environment, register_environments
from ._evaluation import Evaluation, evaluate
from ._experiments import Results, read_results, run
from ._figures import Figure
from ._lapsrl import Decision, Feature, StoreError
from ._lapsrl import version as _version
from ._likelihood import Likelihood, torch_gradient
from ._live import LiveAgent, Problem
from ._logs import Log
from ._options import Components, load_plugin
from ._policies import Policy, load_policy
from ._sampling import Fit, sample
from ._simulators import Simulator
from ._tasks import Task
from ._values import LapsrlWarning

__version__ = _version()

envs = Components("env")
agents = Components("agent")
models = Components("model")
samplers = Components("sampler")
planners = Components("planner")
priors = Components("prior")

register_environments()

__all__ = [
    "Agent",
    "Decision",
    "Environment",
    "Evaluation",
    "Feature",
    "Figure",
    "Fit",
    "LapsrlWarning",
    "Likelihood",
    "LiveAgent",
    "Log",
    "Policy",
    "Problem",
    "Report",
    "Results",
    "Simulator",
    "StoreError",
    "Task",
    "agents",
    "envs",
    "evaluate",
    "load_plugin",
    "load_policy",
    "make_agent",
    "models",
    "planners",
    "priors",
    "read_results",
    "run",
    "sample",
    "samplers",
    "torch_gradient",
]
