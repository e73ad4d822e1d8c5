#include <fmt/format.h>

#include <lapsrl/cli/commands/commands.hpp>
#include <lapsrl/cli/terminal/interrupt.hpp>
#include <lapsrl/experiment/config/yaml.hpp>
#include <lapsrl/experiment/optimize/load.hpp>
#include <lapsrl/experiment/optimize/output.hpp>
#include <lapsrl/experiment/output/progress.hpp>

namespace lapsrl::detail {

int optimize_command(const ConfigArguments& config, const RunArguments& arguments,
                     const Registry& registry) {
  const LoadedOptimization loaded = load_optimization(config.read(), registry);
  print_warnings(loaded.warnings);
  OutputFolder folder = arguments.output(
      config, loaded.resolved,
      {"solutions.csv", "summary.csv", "runs.csv", "objective.svg", "hitting.svg", "config.yaml"});

  const InterruptWatch watch;
  const Optimization& optimization = loaded.optimization;
  OptimizationResult result;
  {
    Progress progress(1000 * static_cast<double>(optimization.options.runs *
                                                 std::ssize(optimization.optimizers)));
    result = run_optimization(optimization, {arguments.jobs, watch.flag()},
                              [&](Index thousandths) { progress.advance(thousandths); });
  }
  const auto solutions = folder.write("solutions.csv", solutions_csv(result));
  folder.write("summary.csv", summary_csv(result));
  folder.write("runs.csv", runs_csv(result));
  folder.write("config.yaml", write_yaml(loaded.resolved));
  auto plot = folder.write("objective.svg", render_svg(objective_figure(result)));
  if (result.has_target) plot = folder.write("hitting.svg", render_svg(hitting_figure(result)));

  fmt::print("{}\nRuns: {}. The objective, its measures and the steps to hit are medians.\n",
             summary_table(result).text(), loaded.optimization.options.runs);
  fmt::print("Solutions: {}\nPlot: {}\n", solutions.string(), plot.string());
  print_warnings(optimization_warnings(result));
  return exit_done;
}

}  // namespace lapsrl::detail
