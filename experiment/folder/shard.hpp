#pragma once

#include <functional>
#include <string_view>

#include <lapsrl/core/index.hpp>

namespace lapsrl {

/// One of `count` equal shares of an experiment's runs.
struct Shard {
  Index index = 0;
  Index count = 1;

  /// Runs are numbered through all entrants, and dealt out in turn.
  bool holds(Index run_number) const { return run_number % count == index; }

  friend bool operator==(const Shard&, const Shard&) = default;
};

/// The value of an environment variable, or null.
using VariableLookup = std::function<const char*(const char* name)>;

/// Reads "I/N" or "auto". The latter is this process's place in a Slurm job array, among the ranks
/// of `mpirun` or `srun`, or in both at once. Throws InputError.
Shard parse_shard(std::string_view text, const VariableLookup& variable = {});

/// Whether this process is one of several ranks of `mpirun` or `srun`.
bool is_launched_with_others(const VariableLookup& variable = {});

}  // namespace lapsrl
