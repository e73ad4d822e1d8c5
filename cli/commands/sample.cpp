#include <fmt/format.h>

#include <lapsrl/cli/commands/commands.hpp>
#include <lapsrl/cli/terminal/interrupt.hpp>
#include <lapsrl/experiment/config/yaml.hpp>
#include <lapsrl/experiment/output/display.hpp>
#include <lapsrl/experiment/output/progress.hpp>
#include <lapsrl/experiment/sample/load.hpp>
#include <lapsrl/experiment/sample/output.hpp>

namespace lapsrl::detail {

int sample_command(const ConfigArguments& config, const RunArguments& arguments,
                   const Registry& registry) {
  const LoadedSampling loaded = load_sampling(config.read(), registry);
  print_warnings(loaded.warnings);
  OutputFolder folder =
      arguments.output(config, loaded.resolved,
                       {"draws.csv", "summary.csv", "trace.svg", "density.svg", "config.yaml"});

  const InterruptWatch watch;
  const SamplingOptions& options = loaded.sampling.options;
  SamplingResult result;
  {
    Progress progress(static_cast<double>(options.chains * (options.warmup + options.draws)));
    result =
        run_sampling(loaded.sampling, {arguments.jobs, watch.flag()}, [&] { progress.advance(1); });
  }
  const auto draws = folder.write("draws.csv", draws_csv(result));
  folder.write("summary.csv", summary_csv(result));
  folder.write("config.yaml", write_yaml(loaded.resolved));
  const auto trace = folder.write("trace.svg", render_svg(trace_figure(result)));
  const auto density = folder.write("density.svg", render_svg(density_figure(result)));

  const SamplerReport& report = result.report;
  const auto per_draw = [&](Index total) {
    return format_rounded(
        static_cast<double>(total) / static_cast<double>(options.chains * options.draws), 3);
  };
  fmt::print("{}\nPer draw: {} steps, {} gradient calls, {} observations' gradients.\n",
             summary_table(result).text(), per_draw(report.steps), per_draw(report.gradient_evals),
             per_draw(report.observation_gradients));
  fmt::print("Draws: {}\nPlots: {} and {}\n", draws.string(), trace.string(), density.string());
  print_warnings(result.warnings());
  return exit_done;
}

}  // namespace lapsrl::detail
