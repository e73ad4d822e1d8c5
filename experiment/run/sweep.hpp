#pragma once

#include <span>
#include <string>
#include <vector>

#include <lapsrl/experiment/load.hpp>
#include <lapsrl/experiment/run/results.hpp>

namespace lapsrl {

/// All that a config asks for: an experiment at each point of its sweep, or just one.
struct LoadedSweep {
  Design design{};
  /// One for each of the design's points.
  std::vector<Experiment> experiments{};
  /// As LoadedExperiment::resolved. A derived default may differ between points, so a sweep is
  /// written as a list that has each point's `at`, `env` and `agents` in full.
  ConfigNode resolved{};
  std::vector<std::string> warnings{};

  const AgentEntry& agent(const Entrant& entrant) const;
};

/// As load_experiment(), for a config that may also have a `sweep`. Throws ConfigError.
LoadedSweep load_sweep(const ConfigNode& config, const Registry& registry = Registry::builtin());

namespace detail {

/// The design of a resolved config, which needs none of its components. Throws ConfigError.
Design read_design(const ConfigNode& resolved, Measure measure);

/// The nodes of a resolved config that hold each point's `env` and `agents`.
std::span<const ConfigNode> point_nodes(const ConfigNode& resolved);

}  // namespace detail

}  // namespace lapsrl
