#include <lapsrl/experiment/folder/results_folder.hpp>
#include <lapsrl/experiment/output/progress.hpp>
#include <lapsrl/experiment/plot/layout.hpp>
#include <lapsrl/experiment/plot/marks.hpp>
#include <lapsrl/experiment/report/figures.hpp>
#include <lapsrl/experiment/report/report.hpp>
#include <lapsrl/experiment/report/tables.hpp>

#include "bindings.hpp"

namespace lapsrl::python {
namespace {

namespace fs = std::filesystem;
using namespace nb::literals;

template <class T>
using Maybe = std::optional<T>;
using Names = std::vector<std::string>;

nb::dict dict_of(std::initializer_list<std::pair<const char*, nb::object>> entries) {
  nb::dict dict;
  for (const auto& [key, value] : entries) dict[key] = value;
  return dict;
}

nb::dict describe_axis(const Axis& axis) {
  const auto& range = axis.least_range;
  return dict_of({{"label", nb::cast(axis.label)},
                  {"logarithmic", nb::cast(axis.logarithmic && axis.categories.empty())},
                  {"categories", nb::cast(axis.categories)},
                  {"least_range", range ? nb::make_tuple(range->low, range->high) : nb::tuple()}});
}

nb::dict describe_series(const Series& series, const detail::Style& style) {
  constexpr std::array marks = {"line", "steps", "points", "joined_points", "level", "ranges"};
  const auto array = [](const std::vector<double>& values) {
    return nb::cast(array_of(Eigen::Map<const Vector>(values.data(), std::ssize(values))));
  };
  return dict_of({{"name", nb::cast(series.name)},
                  {"x", array(series.x)},
                  {"y", array(series.y)},
                  {"low", array(series.low)},
                  {"high", array(series.high)},
                  {"mark", nb::str(marks.at(static_cast<std::size_t>(series.mark)))},
                  {"has_points", nb::cast(detail::has_points(series))},
                  {"color", nb::cast(std::string(style.color))},
                  {"dashes", nb::cast(std::vector(style.dashes.begin(), style.dashes.end()))},
                  {"marker", nb::cast(std::string(style.marker.code))},
                  {"is_filled", nb::cast(style.is_filled)},
                  {"marker_phase", nb::cast(style.marker_phase)},
                  {"marker_gap", nb::cast(detail::marker_gap)}});
}

/// What _figures.py draws.
nb::dict describe_figure(const Figure& figure) {
  const Names styled = detail::style_names(figure);
  nb::list panels;
  for (const Panel& panel : figure.panels) {
    nb::list all;
    for (const Series& series : panel.series) {
      all.append(describe_series(detail::showable(series, panel), {styled, series}));
    }
    panels.append(dict_of({{"title", nb::cast(panel.title)},
                           {"x", describe_axis(panel.x)},
                           {"y", describe_axis(panel.y)},
                           {"band_opacity", nb::cast(detail::band_opacity(panel))},
                           {"series", all}}));
  }
  const detail::Layout layout(figure);
  return dict_of({{"panels", panels},
                  {"columns", nb::cast(layout.columns)},
                  {"shares_rows", nb::cast(layout.gutter > 0)},
                  {"title", nb::cast(figure.title)},
                  {"note", nb::cast(figure.note)},
                  {"has_legend", nb::cast(figure.has_legend)},
                  {"inches", nb::make_tuple(layout.width / pixels_per_inch,
                                            layout.height / pixels_per_inch)}});
}

/// Its SVG, and its description.
std::pair<std::string, nb::dict> make_figure(const Results& results, Maybe<std::string> name,
                                             Names agents, Names panels,
                                             std::map<std::string, std::string> labels,
                                             Maybe<std::string> title, Maybe<std::string> x_label,
                                             Maybe<std::string> y_label, Maybe<double> width,
                                             Maybe<double> height, Maybe<Index> columns,
                                             bool note) {
  const Figure figure =
      plot_results({&results, 1}, {std::move(name), std::move(agents), std::move(panels),
                                   std::move(labels), std::move(title), std::move(x_label),
                                   std::move(y_label), width, height, columns, note});
  return {render_svg(figure), describe_figure(figure)};
}

/// `config` is JSON, unless `file` names it. `warn` is called with the warnings before any run.
Results run_config(const std::string& config, const Maybe<fs::path>& file, const Extras& extras,
                   const fs::path& folder, Index jobs, bool overwrite, bool allow_changes,
                   bool retry_failed, const Names& redo, const Maybe<std::string>& shard,
                   bool shows_progress, const nb::callable& warn) {
  const auto host = std::make_shared<Host>(Host::Failure::stops_all);
  const Registry registry = registry_with(extras, host);
  LoadedSweep sweep;
  host->watch([&] { sweep = load_sweep(file ? read_yaml(*file) : parse_yaml(config), registry); });
  warn(sweep.warnings);
  Results results;
  host->watch([&] {
    FolderOptions options{.runner = {host->parallel(jobs)},
                          .shard = shard ? parse_shard(*shard) : Shard{},
                          .overwrite = overwrite,
                          .allow_changes = allow_changes,
                          .retry_failed = retry_failed,
                          .redo = redo,
                          .config_file = file.value_or(""),
                          .fork = registry.fork()};
    std::optional<detail::Progress> progress;
    if (shows_progress) {
      options.on_start = [&](const Workload& work) {
        progress.emplace(static_cast<double>(work.episodes));
      };
      options.runner.on_progress = [&](Index episodes) { progress->advance(episodes); };
    }
    run_in_folder(sweep, folder, options);
    results =
        (options.shard.count == 1 ? report_folder : read_results)(folder, host->parallel(jobs));
  });
  return results;
}

Results read_folder(const fs::path& folder) {
  Host host(Host::Failure::stops_all);
  Results results;
  host.watch([&] { results = read_results(folder, host.parallel(0)); });
  return results;
}

}  // namespace

void bind_results(nb::module_& module) {
  nb::class_<Results>(module, "Results")
      .def_ro("config", &Results::config)
      .def("text", summary_text)
      .def("warnings", &Results::warnings)
      .def("files", report_files, Unlocked())
      .def("figures",
           [](const Results& results) {
             std::vector<std::pair<std::string, nb::dict>> figures;
             for (const NamedFigure& named : report_figures(results))
               figures.emplace_back(named.name, describe_figure(named.figure));
             return figures;
           })
      .def("figure", make_figure, "name"_a.none(), "agents"_a, "panels"_a, "labels"_a,
           "title"_a.none(), "x_label"_a.none(), "y_label"_a.none(), "width"_a.none(),
           "height"_a.none(), "columns"_a.none(), "note"_a);
  module.def("run", run_config, "config"_a, "file"_a.none(), "extras"_a, "folder"_a, "jobs"_a,
             "overwrite"_a, "allow_changes"_a, "retry_failed"_a, "redo"_a, "shard"_a.none(),
             "progress"_a, "warn"_a);
  module.def("read_results", read_folder);
}

}  // namespace lapsrl::python
