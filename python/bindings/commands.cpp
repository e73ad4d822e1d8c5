#include <lapsrl/cli/cli.hpp>
#include <lapsrl/experiment/folder/results_folder.hpp>
#include <lapsrl/experiment/report/report.hpp>
#include <lapsrl/experiment/report/tables.hpp>
#include <lapsrl/experiment/sample/output.hpp>
#include <lapsrl/models/log_density.hpp>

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

/// `config` is JSON, unless `file` names it. `warn` is called with what is doubtful before any run.
Report run_config(const std::string& config, const std::optional<fs::path>& file,
                  const Extras& extras, const fs::path& folder, Index jobs, bool overwrite,
                  bool allow_changes, bool retry_failed, const nb::callable& warn) {
  const auto host = std::make_shared<Host>(Host::Failure::stops_all);
  const Registry registry = registry_with(extras, host);
  LoadedSweep sweep;
  host->watch([&] { sweep = load_sweep(file ? read_yaml(*file) : parse_yaml(config), registry); });
  warn(sweep.warnings);
  Report report;
  host->watch([&] {
    run_in_folder(sweep, folder,
                  {.runner = {host->parallel(jobs)},
                   .overwrite = overwrite,
                   .allow_changes = allow_changes,
                   .retry_failed = retry_failed,
                   .config_file = file.value_or("")});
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

/// Each parameter's draws by chains, the summary as CSV, and the warnings.
using Fit = std::tuple<std::vector<Array>, std::string, Warnings>;

Fit fit_of(Host& host, const std::function<const Potential&()>& potential,
           const std::string& options, const std::string& sampler, Index jobs) {
  const Registry& registry = Registry::builtin();
  const auto chosen = options_of<SamplingOptions>(options, "sample");
  const auto make =
      registry.catalogs().samplers.prepare(parse_yaml(sampler, "sampler"), registry).make;
  SamplingResult result;
  host.watch([&] { result = run_sampling(potential(), chosen, make, host.parallel(jobs)); });
  std::vector<Array> draws;
  draws.reserve(result.parameters.size());
  for (const ParameterDraws& parameter : result.parameters)
    draws.push_back(array_of_rows(parameter.draws));
  return {std::move(draws), summary_csv(result), result.warnings()};
}

Fit sample_density(const nb::callable& density, const Numbers& start, const std::string& options,
                   const std::string& sampler, Index jobs) {
  const auto host = std::make_shared<Host>(Host::Failure::stops_all);
  const auto function = [held = Held(host, density)](const Vector& x, Vector& gradient) {
    return held.use([&](nb::handle own) {
      const nb::object both = own(array_of(x));
      gradient = vector_of(nb::cast<Numbers>(both[1]));
      return nb::cast<double>(both[0]);
    });
  };
  std::optional<LogDensity> potential;
  return fit_of(
      *host,
      [&, first = vector_of(start)]() -> const Potential& {
        return potential.emplace(function, first);
      },
      options, sampler, jobs);
}

/// The likelihood is given the numbers of a batch's rows in place of rewards.
Fit sample_likelihood(nb::handle likelihood, Index rows, const std::string& options,
                      const std::string& sampler, Index jobs) {
  const auto host = std::make_shared<Host>(Host::Failure::stops_all);
  BatchPotential potential(likelihood, host);
  for (Index row = 0; row < rows; ++row) potential.add({}, static_cast<double>(row));
  return fit_of(*host, [&]() -> const Potential& { return potential; }, options, sampler, jobs);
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
             "overwrite"_a, "allow_changes"_a, "retry_failed"_a, "warn"_a);
  module.def("read_results", read_folder);
  module.def("sample_density", sample_density);
  module.def("sample_likelihood", sample_likelihood);
  module.def("command", run_command);
}

}  // namespace lapsrl::python
