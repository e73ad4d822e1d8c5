#include <array>

#include <fmt/format.h>

#include <lapsrl/cli/commands/commands.hpp>
#include <lapsrl/cli/terminal/interrupt.hpp>
#include <lapsrl/cli/terminal/progress.hpp>
#include <lapsrl/experiment/config/yaml.hpp>
#include <lapsrl/experiment/loader/agent_loader.hpp>
#include <lapsrl/experiment/evaluate/load.hpp>
#include <lapsrl/experiment/evaluate/output.hpp>
#include <lapsrl/experiment/output/output_folder.hpp>

namespace lapsrl::detail {

int evaluate_command(const ConfigArguments& config, const RunArguments& arguments,
                     const Registry& registry) {
  LoadedEvaluation loaded = load_evaluation(config.read(), registry);
  print_warnings(loaded.warnings);
  OutputFolder folder(arguments.out.value_or("results" / config.path.stem()),
                      {.overwrite = arguments.overwrite,
                       .files = {"summary.csv", "config.yaml"},
                       .inputs = {config.path, loaded.log_path, loaded.items_path}});

  const InterruptWatch watch;
  Evaluation& evaluation = loaded.evaluation;
  std::vector<SamplerSetup> samplers;
  if (const ConfigNode* resolved = loaded.resolved.find("agents"))
    std::ranges::transform(resolved->children, std::back_inserter(samplers), sampler_setup);
  std::vector<EvaluatedAgent> agents;
  {
    const Index passes = std::ssize(evaluation.agents) + std::ssize(evaluation.log.policies);
    Progress progress(static_cast<double>(evaluation.log.rows() * passes));
    evaluation.options.poll = [&] { progress.advance(1); };
    agents = run_evaluation_for(evaluation, {arguments.jobs, watch.flag()}, samplers);
  }
  const auto summary = folder.write("summary.csv", summary_csv(agents));
  folder.write("config.yaml", write_yaml(loaded.resolved));

  fmt::print("{}\nMean reward per decision over {} rows, with 95% intervals {}.\nTable: {}\n",
             summary_table(agents).text(), agents[0].result.rows,
             evaluation.options.learn ? "for this one course of learning"
                                      : "for each agent as it was trained",
             summary.string());
  if (std::fflush(stdout) != 0) throw Error("could not write to standard output");
  for (const auto& [name, result] : agents) {
    for (const std::string& warning : result.warnings) {
      print_warnings(std::array{fmt::format("{}: {}", name, warning)});
    }
  }
  return exit_done;
}

}  // namespace lapsrl::detail
