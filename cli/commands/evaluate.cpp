#include <fmt/format.h>

#include <lapsrl/cli/commands/commands.hpp>
#include <lapsrl/cli/terminal/interrupt.hpp>
#include <lapsrl/experiment/config/yaml.hpp>
#include <lapsrl/experiment/evaluate/load.hpp>
#include <lapsrl/experiment/evaluate/output.hpp>
#include <lapsrl/experiment/output/progress.hpp>

namespace lapsrl::detail {

int evaluate_command(const ConfigArguments& config, const RunArguments& arguments,
                     const Registry& registry) {
  LoadedEvaluation loaded = load_evaluation(config.read(), registry);
  print_warnings(loaded.warnings);
  OutputFolder folder = arguments.output(config, loaded.resolved, {"summary.csv", "config.yaml"});

  const InterruptWatch watch;
  Evaluation& evaluation = loaded.evaluation;
  std::vector<EvaluatedAgent> agents;
  {
    const Index passes = std::ssize(evaluation.agents) + std::ssize(evaluation.log.policies);
    Progress progress(static_cast<double>(evaluation.log.rows() * passes));
    evaluation.options.poll = [&] { progress.advance(1); };
    agents = run_evaluation(evaluation, {arguments.jobs, watch.flag()});
  }
  const auto summary = folder.write("summary.csv", summary_csv(agents));
  folder.write("config.yaml", write_yaml(loaded.resolved));

  fmt::print("{}\nMean reward per decision over {} rows, with 95% intervals {}.\nTable: {}\n",
             summary_table(agents).text(), agents[0].result.rows,
             evaluation.options.learn ? "for this one course of learning"
                                      : "for each agent as it was trained",
             summary.string());
  for (const auto& [name, result] : agents) print_warnings(result.warnings, name + ": ");
  return exit_done;
}

}  // namespace lapsrl::detail
