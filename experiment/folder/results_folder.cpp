#include <algorithm>
#include <chrono>
#include <mutex>

#include <fmt/format.h>

#include <lapsrl/core/text/phrases.hpp>
#include <lapsrl/experiment/config/yaml.hpp>
#include <lapsrl/experiment/folder/fingerprint.hpp>
#include <lapsrl/experiment/folder/folder_lock.hpp>
#include <lapsrl/experiment/folder/manifest.hpp>
#include <lapsrl/experiment/folder/results_folder.hpp>
#include <lapsrl/experiment/folder/run_files.hpp>
#include <lapsrl/experiment/output/output_folder.hpp>
#include <lapsrl/experiment/report/report.hpp>
#include <lapsrl/experiment/run/play.hpp>
#include <lapsrl/experiment/threads/parallel_for.hpp>

namespace lapsrl {
namespace {

namespace fs = std::filesystem;
using namespace detail;

constexpr const char* manifest_name = "manifest.yaml";
constexpr const char* config_name = "config.yaml";

/// Whether `folder` holds anything but what a kill before its first write could leave.
bool has_contents(const fs::path& folder) {
  const auto counts = [](const fs::path& path) {
    return path.filename() != FolderLock::file_name && !is_leftover(path);
  };
  return fs::exists(folder) && std::any_of(fs::directory_iterator(folder), {}, counts);
}

void protect_inputs(const fs::path& folder, const Manifest& wanted, const fs::path& config_file) {
  OutputOptions output{.overwrite = true, .files = report_file_names()};
  output.files.insert(output.files.end(), {manifest_name, config_name});
  for (const auto& [path, print] : wanted.data) output.inputs.emplace_back(path);
  // A results folder's own config.yaml may be run into it.
  if (!fs::exists(folder / manifest_name) && run_files(folder).empty()) {
    output.inputs.push_back(config_file);
  }
  [[maybe_unused]] const OutputFolder checked(folder, output);
}

[[noreturn]] void refuse_differences(const fs::path& folder, Differences differences) {
  constexpr std::size_t most = 20;
  const bool can_allow = differences.structural.empty();
  std::vector<std::string> lines = std::move(differences.structural);
  lines.insert(lines.end(), differences.values.begin(), differences.values.end());
  if (const std::size_t count = lines.size(); count > most) {
    lines.resize(most);
    lines.push_back(fmt::format("and {} more", count - most));
  }
  throw InputError(fmt::format(
      "{} holds the results of another experiment:\n  {}\nChoose another --out, or add --overwrite "
      "to discard them{}.",
      folder.string(), join(lines, "\n  "),
      can_allow ? ", or --allow-changes to keep them and go on" : ""));
}

/// The manifest that `folder` is to have. Changes nothing. Throws InputError if it may not.
Manifest admit(const fs::path& folder, Manifest wanted, const FolderOptions& options) {
  // In this order, since a program that is setting the folder up writes its manifest first.
  const bool is_used = has_contents(folder);
  if (options.overwrite || !is_used) return wanted;
  const std::vector<fs::path> files = run_files(folder);
  const std::optional<Manifest> stored = Manifest::read(folder / manifest_name);

  if (!stored) {
    const std::string setup = fingerprint(wanted.text());
    const auto is_ours = [&](const fs::path& file) {
      return file.stem().string().starts_with(setup);
    };
    if (std::ranges::any_of(files, is_ours)) return wanted;
    throw InputError(fmt::format(
        "{} {}. Choose another --out, or add --overwrite to replace any results in it",
        folder.string(),
        files.empty()
            ? "is not empty, and is not a results folder"
            : "has lost its manifest.yaml, and its runs are not of this config and program"));
  }

  const Differences differences = compare_manifests(*stored, wanted);
  if (!differences.structural.empty() || (!differences.values.empty() && !options.allow_changes)) {
    refuse_differences(folder, differences);
  }
  wanted.changes = stored->changes;
  wanted.changes.insert(wanted.changes.end(), differences.values.begin(), differences.values.end());
  return wanted;
}

/// Those of another machine go too once they are a day old, or with `all`.
void remove_leftovers(const fs::path& folder, bool all) {
  const auto yesterday = fs::file_time_type::clock::now() - std::chrono::hours(24);
  for (const fs::path& place : {folder, folder / "runs"}) {
    if (!fs::is_directory(place)) continue;
    for (const fs::directory_entry& entry : fs::directory_iterator(place)) {
      if (!is_leftover(entry.path())) continue;
      std::error_code gone;
      if (all || entry.last_write_time(gone) < yesterday) fs::remove(entry.path(), gone);
      remove_if_abandoned(entry.path());
    }
  }
}

/// Spares the disk, which may be full, and the many shards that all write the same.
void write_if_changed(const fs::path& path, std::string_view bytes) {
  std::error_code error;
  if (fs::file_size(path, error) == bytes.size() && file_fingerprint(path) == fingerprint(bytes)) {
    return;
  }
  write_atomically(path, bytes);
}

void notify(const FolderOptions& options, const std::string& message) {
  if (options.on_notice) options.on_notice(message);
}

std::vector<RunId> play_missing(const LoadedSweep& sweep, const RunIndex& index, RunWriter& writer,
                                const FolderOptions& options) {
  const Design& design = sweep.design;
  std::vector<RunId> to_play;
  std::vector<RunId> failed;
  Index kept = 0;
  // Run by run, so that an experiment that is cut short has the same runs of each agent.
  for (Index run = 0; run < design.options.runs; ++run) {
    options.runner.parallel.check_stop();
    for (Index entrant = 0; entrant < std::ssize(design.entrants); ++entrant) {
      if (!options.shard.holds(entrant * design.options.runs + run)) continue;
      const RunIndex::State state = index.state(entrant, run);
      const bool has_failed = state == RunIndex::State::failed;
      if (state == RunIndex::State::missing || (has_failed && options.retry_failed)) {
        to_play.push_back({entrant, run});
        continue;
      }
      ++kept;
      if (has_failed) failed.push_back({entrant, run});
    }
  }
  if (options.on_start) options.on_start(std::ssize(to_play), kept);

  std::mutex mutex;
  ReferenceReturns references;
  parallel_for(std::ssize(to_play), options.runner.parallel, [&](Index i) {
    const RunId id = to_play[i];
    const Entrant& entrant = design.entrants[id.entrant];
    const RunResult result = play_run(sweep.experiments[entrant.point], sweep.agent(entrant),
                                      id.run, options.runner, references);
    writer.append({entrant.name, design.point_label(entrant.point), id.run}, result);
    if (!result.failure) return;
    notify(options, fmt::format("{}: run {} failed: {}", design.label(entrant), id.run,
                                on_one_line(*result.failure)));
    const std::lock_guard lock(mutex);
    failed.push_back(id);
  });
  writer.sync();
  std::ranges::sort(failed);
  return failed;
}

Manifest require_manifest(const fs::path& folder) {
  if (std::optional<Manifest> manifest = Manifest::read(folder / manifest_name)) return *manifest;
  throw InputError(
      fmt::format("{} {}", folder.string(),
                  !fs::is_directory(folder) ? "is not a folder"
                  : run_files(folder).empty()
                      ? "is not a results folder: it has no manifest.yaml from `lapsrl run`"
                      : "has a missing or damaged manifest.yaml. Run its config into it again to "
                        "restore that"));
}

}  // namespace

std::vector<RunId> run_in_folder(const LoadedSweep& sweep, const fs::path& folder,
                                 const FolderOptions& options) {
  const Shard shard = options.shard;
  if (shard.index < 0 || shard.index >= shard.count) {
    throw OptionError("shard", "needs an index from 0 to one under its count");
  }
  if (options.overwrite && shard.count > 1) {
    throw InputError(
        "with --overwrite, each shard would discard the others' runs; empty the folder "
        "or choose another --out");
  }
  const Manifest wanted = Manifest::of(sweep);
  protect_inputs(folder, wanted, options.config_file);
  admit(folder, wanted, options);  // A refusal should neither wait nor leave a lock file.

  make_folder(folder);
  FolderLock lock(folder, options.runner.parallel, [&] {
    notify(options, fmt::format("waiting for another program that is using {}", folder.string()));
  });
  const bool is_alone = lock.lock_runs(shard);
  lock.lock_tables();
  const Manifest manifest = admit(folder, wanted, options);
  if (is_alone) remove_leftovers(folder, options.overwrite);
  if (options.overwrite) {
    for (const fs::path& file : run_files(folder)) fs::remove(file);
    for (const std::string& name : report_file_names()) fs::remove(folder / name);
  }
  write_if_changed(folder / manifest_name, manifest.text());
  write_if_changed(folder / config_name, write_yaml(sweep.resolved));
  lock.unlock_tables();

  const RunIndex index(folder, sweep.design, options.runner.parallel);
  for (const std::string& message : index.damage()) notify(options, message);
  if (is_alone) index.cut_torn_rows();
  RunWriter writer(folder, fingerprint(wanted.text()), sweep.design);
  return play_missing(sweep, index, writer, options);
}

Results read_results(const fs::path& folder, const ParallelOptions& parallel) {
  const Manifest manifest = require_manifest(folder);
  const Design design = manifest.design();
  const RunIndex index(folder, design, parallel);
  Results results = collect_results(
      design, [&](Index entrant, Index run) { return index.read(entrant, run); }, parallel);
  const std::vector<SamplerSetup> setups = manifest.sampler_setups();
  for (std::size_t i = 0; i < setups.size(); ++i) results.agents[i].sampler_setup = setups[i];
  results.config = write_yaml(manifest.config);
  results.provenance = {
      fmt::format("lapsrl {}, executable {}", manifest.version, manifest.executable)};
  for (const auto& [path, print] : manifest.data) {
    results.provenance.push_back(fmt::format("data file {}, fingerprint {}", path, print));
  }
  results.changes = manifest.changes;
  return results;
}

Results report_folder(const fs::path& folder, const ParallelOptions& parallel) {
  require_manifest(folder);
  check_writable_folder(folder);
  // Held from the reading on, so that a report never replaces one of more runs.
  FolderLock lock(folder, parallel);
  lock.lock_tables();
  Results results = read_results(folder, parallel);
  const std::map<std::string, std::string> files = report_files(results);
  for (const std::string& name : report_file_names()) {
    parallel.check_stop();
    if (files.contains(name)) {
      write_if_changed(folder / name, files.at(name));
    } else {
      fs::remove(folder / name);
    }
  }
  return results;
}

}  // namespace lapsrl
