#pragma once

#include <filesystem>
#include <map>
#include <optional>
#include <string>
#include <vector>

#include <lapsrl/experiment/run/sweep.hpp>

namespace lapsrl::detail {

/// The version of the folder's format. Added keys, columns and kinds of regret do not raise it.
inline constexpr int folder_format = 1;

/// What a folder's runs are runs of. It is one file, so that it changes in one step.
struct Manifest {
  std::string version;
  std::string executable;
  Measure measure;
  /// The fingerprint of each data file, by its path in the config.
  std::map<std::string, std::string> data;
  /// Differences that were allowed when the folder already had runs.
  std::vector<std::string> changes;
  ConfigNode config;

  /// For `sweep` in this program. Throws InputError if it is too large to be read back.
  static Manifest of(const LoadedSweep& sweep);

  /// Nothing if the file is missing, torn or edited. Throws InputError for a newer format.
  static std::optional<Manifest> read(const std::filesystem::path& file);

  std::string text() const;
  Design design() const { return read_design(config, measure); }
  /// One for each entrant. They are read and not asked of the samplers, which may be those of
  /// another program or release.
  std::vector<SamplerSetup> sampler_setups() const;
};

/// How a manifest differs from a stored one, other than by more runs, agents or points.
struct Differences {
  /// After these, old runs and new ones could not stand in one table.
  std::vector<std::string> structural;
  /// After these they could, but would not be runs of quite the same thing.
  std::vector<std::string> values;
};

Differences compare_manifests(const Manifest& stored, const Manifest& wanted);

}  // namespace lapsrl::detail
