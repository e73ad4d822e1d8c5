#include <lapsrl/cli/cli.hpp>
#include <lapsrl/experiment/folder/results_folder.hpp>
#include <lapsrl/experiment/output/progress.hpp>
#include <lapsrl/experiment/report/report.hpp>
#include <lapsrl/experiment/report/tables.hpp>

#include "bindings.hpp"

namespace lapsrl::python {
namespace {

namespace fs = std::filesystem;

/// The files of a report by name, the summary as text, and the warnings.
using Report = std::tuple<std::map<std::string, std::string>, std::string, Warnings>;

Report report_of(const Results& results) {
  auto files = report_files(results);
  files["config.yaml"] = results.config;
  return {std::move(files), summary_table(results).text(), results.warnings()};
}

/// `config` is JSON, unless `file` names it. `warn` is called with the warnings before any run.
Report run_config(const std::string& config, const std::optional<fs::path>& file,
                  const Extras& extras, const fs::path& folder, Index jobs, bool overwrite,
                  bool allow_changes, bool retry_failed, bool shows_progress,
                  const nb::callable& warn) {
  const auto host = std::make_shared<Host>(Host::Failure::stops_all);
  const Registry registry = registry_with(extras, host);
  LoadedSweep sweep;
  host->watch([&] { sweep = load_sweep(file ? read_yaml(*file) : parse_yaml(config), registry); });
  warn(sweep.warnings);
  Report report;
  host->watch([&] {
    FolderOptions options{.runner = {host->parallel(jobs)},
                          .overwrite = overwrite,
                          .allow_changes = allow_changes,
                          .retry_failed = retry_failed,
                          .config_file = file.value_or("")};
    std::optional<detail::Progress> progress;
    if (shows_progress) {
      options.on_start = [&](Index to_play, Index /*kept*/) {
        progress.emplace(static_cast<double>(to_play * sweep.design.options.episodes));
      };
      options.runner.on_progress = [&](Index episodes) { progress->advance(episodes); };
    }
    run_in_folder(sweep, folder, options);
    report = report_of(report_folder(folder, host->parallel(jobs)));
  });
  return report;
}

Report read_folder(const fs::path& folder) {
  Host host(Host::Failure::stops_all);
  Report report;
  host.watch([&] { report = report_of(read_results(folder, host.parallel(0))); });
  return report;
}

int run_command(const std::vector<nb::bytes>& arguments) {
  const Registry registry = registry_with({}, std::make_shared<Host>(Host::Failure::fails_run));
  std::vector<const char*> words;
  words.reserve(arguments.size());
  for (const nb::bytes& argument : arguments) words.push_back(argument.c_str());
  const WithoutGil released;
  return run_cli(static_cast<int>(words.size()), words.data(), registry);
}

}  // namespace

void bind_commands(nb::module_& module) {
  using namespace nb::literals;
  module.def("run", run_config, "config"_a, "file"_a.none(), "extras"_a, "folder"_a, "jobs"_a,
             "overwrite"_a, "allow_changes"_a, "retry_failed"_a, "progress"_a, "warn"_a);
  module.def("read_results", read_folder);
  module.def("command", run_command);
}

}  // namespace lapsrl::python
