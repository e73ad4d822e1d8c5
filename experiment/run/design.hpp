#pragma once

#include <span>

#include <lapsrl/experiment/config/node.hpp>
#include <lapsrl/experiment/run/results.hpp>

namespace lapsrl::detail {

/// The design of a resolved config, which needs none of its components. Throws ConfigError.
Design read_design(const ConfigNode& resolved, Measure measure);

/// The nodes of a resolved config that hold each point's `env` and `agents`.
std::span<const ConfigNode> point_nodes(const ConfigNode& resolved);

}  // namespace lapsrl::detail
