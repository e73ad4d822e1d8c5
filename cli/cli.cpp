// The only file that includes CLI11, which is slow to compile.

#include <cstdio>
#include <functional>
#include <iostream>

#include <CLI/CLI.hpp>
#include <fmt/format.h>

#include <lapsrl/cli/commands/commands.hpp>
#include <lapsrl/cli/commands/plugins.hpp>
#include <lapsrl/core/text/numbers.hpp>
#include <lapsrl/core/text/phrases.hpp>
#include <lapsrl/core/version.hpp>
#include <lapsrl/experiment/parallel.hpp>

namespace lapsrl {
namespace {

using namespace detail;

void add_config_arguments(CLI::App& command, ConfigArguments& config) {
  command.add_option("CONFIG", config.path, "A YAML file")->required()->type_name("");
  command.add_option("--set", config.overrides, "Change a value of the config: env.noise_std=2")
      ->type_name("KEY=VALUE")
      ->allow_extra_args(false);
}

/// CLI11 would read 010 as octal.
std::string without_leading_zeros(const std::string& text) {
  const auto number = parse_as<long long>(without_plus(text));
  return number ? std::to_string(*number) : text;
}

CLI::Option* add_count(CLI::App& command, const char* flag, auto& count, const char* help) {
  return command.add_option(flag, count, help)->transform(without_leading_zeros)->type_name("N");
}

void add_jobs_argument(CLI::App& command, int& jobs) {
  add_count(command, "--jobs", jobs, "Jobs to run at once; by default one per processor")
      ->check(CLI::Range(1, 4096));
}

void add_output_arguments(CLI::App& command, RunArguments& arguments) {
  command.add_option("--out", arguments.out, "The results folder; by default results/CONFIG")
      ->type_name("DIR");
  add_jobs_argument(command, arguments.jobs);
  command.add_flag("--overwrite", arguments.overwrite,
                   "Discard the results that are in the folder");
}

void add_plot_arguments(CLI::App& command, PlotArguments& arguments) {
  command.add_option("DIR", arguments.folders, "Results folders")->required()->type_name("");
  command.add_option("--out", arguments.out, "The figure")->required()->type_name("FILE.svg");
  command
      .add_option("--figure", arguments.figure,
                  "One of the report's, such as regret_steps; by default regret")
      ->type_name("NAME");
  command
      .add_option("--agent", arguments.agents,
                  "Show only the agents that are named so, in this order")
      ->type_name("NAME")
      ->allow_extra_args(false);
  command
      .add_option("--label", arguments.labels,
                  "Write LABEL for an agent, a swept value or a panel's title")
      ->type_name("NAME LABEL")
      ->allow_extra_args(false);
  command.add_option("--panel", arguments.panels, "Show only the panels that are titled so")
      ->type_name("TITLE")
      ->allow_extra_args(false);
  command.add_option("--title", arguments.title, "Its title")->type_name("TEXT");
  command.add_option("--x-label", arguments.x_label, "Of each panel's x axis")->type_name("TEXT");
  command.add_option("--y-label", arguments.y_label, "Of each panel's y axis")->type_name("TEXT");
  command.add_option("--width", arguments.width, "Of the whole")->type_name("INCHES");
  command.add_option("--height", arguments.height, "Of the whole")->type_name("INCHES");
  add_count(command, "--columns", arguments.columns, "Of panels");
  command.add_flag("--no-note", arguments.without_note, "Leave out the small print");
}

/// Throws InputError, with the nearest spelling, if `word` is neither a command nor a flag.
void check_command_name(const CLI::App& app, const std::string& word) {
  std::vector<std::string> names;
  for (const CLI::App* command : app.get_subcommands({})) names.push_back(command->get_name());
  if (word.starts_with('-') || std::ranges::find(names, word) != names.end()) return;
  throw InputError(fmt::format("unknown command {}. {}", quote(word), suggest(word, names)));
}

int dispatch(int argc, const char* const* argv, const Registry& own) {
  CLI::App app("Posterior-sampling reinforcement learning with Langevin samplers.", "lapsrl");
  app.set_version_flag("--version", fmt::format("lapsrl {}", version()));
  app.require_subcommand(1);
  app.footer("Exit status: 0 done, 1 a run or a write failed, 2 bad input, 130 interrupted.");

  int status = exit_done;
  const auto add_command = [&](const char* name, const char* help, std::function<int()> act) {
    return app.add_subcommand(name, help)->callback([&, act = std::move(act)] { status = act(); });
  };
  std::vector<std::filesystem::path> plugins;
  const auto add_registry_command = [&](const char* name, const char* help,
                                        std::function<int(const Registry&)> act) {
    CLI::App* command = add_command(
        name, help, [&, act = std::move(act)] { return act(*with_plugins(own, plugins)); });
    command
        ->add_option("--plugin", plugins,
                     "Load components of your own, after those in LAPSRL_PLUGINS")
        ->type_name("FILE")
        ->allow_extra_args(false);
    return command;
  };
  ConfigArguments config;
  RunArguments running;
  const auto add_writing_command = [&](const char* name, const char* help, auto* act) {
    CLI::App* command = add_registry_command(
        name, help, [&, act](const Registry& registry) { return act(config, running, registry); });
    add_config_arguments(*command, config);
    add_output_arguments(*command, running);
    return command;
  };

  CLI::App* run =
      add_writing_command("run", "Run an experiment, or what is missing of it", run_command);
  run->add_option("--shard", running.shard, "Play share I of N, from 0, or as Slurm or MPI say")
      ->type_name("I/N|auto");
  run->add_flag("--allow-changes", running.allow_changes,
                "Keep the folder's runs although an option, a data file or the program changed");
  run->add_flag("--retry-failed", running.retry_failed, "Play the failed runs again");
  run->add_option("--redo", running.redo,
                  "Play this agent again as it now is, and keep the others' runs")
      ->type_name("NAME")
      ->allow_extra_args(false);

  std::filesystem::path folder;
  CLI::App* report = add_command("report", "Merge a folder's runs, and write its tables and plots",
                                 [&] { return report_command(folder, running.jobs); });
  report->add_option("DIR", folder, "A results folder")->required()->type_name("");
  add_jobs_argument(*report, running.jobs);

  PlotArguments plotting;
  add_plot_arguments(
      *add_command("plot", "Draw a figure of one or several folders, as a paper needs it",
                   [&] { return plot_command(plotting); }),
      plotting);

  ReplayArguments replaying;
  CLI::App* replay = add_registry_command(
      "replay", "Repeat one run alone, and print its curve",
      [&](const Registry& registry) { return replay_command(config, replaying, registry); });
  add_config_arguments(*replay, config);
  replay->add_option("--agent", replaying.agent, "The agent's name")->required()->type_name("NAME");
  add_count(*replay, "--run", replaying.run, "The run, from 0")->required();
  add_count(*replay, "--point", replaying.point, "The point of the sweep or the suite, from 0");
  add_count(*replay, "--setting", replaying.setting,
            "The setting of an agent that is tuned, from 0");
  replay->add_flag("--tuning", replaying.tuning, "Take the run on the tuning's seeds");
  CLI::Option* traced =
      replay
          ->add_option("--out", replaying.out,
                       "A folder for the run's steps, draws and predictions, as CSV")
          ->type_name("DIR");
  replay->add_flag("--overwrite", replaying.overwrite, "Replace those that are in the folder")
      ->needs(traced);

  CLI::App* check = add_registry_command(
      "check", "Validate a config, and print it with every default",
      [&](const Registry& registry) { return check_command(config, registry); });
  add_config_arguments(*check, config);

  std::string subject;
  bool markdown = false;
  CLI::App* list = add_registry_command(
      "list", "Show the components, or the options of one",
      [&](const Registry& registry) { return list_command(subject, markdown, registry); });
  list->add_option("KIND_OR_TYPE", subject, "Such as env or gaussian_bandit")->type_name("");
  list->add_flag("--markdown", markdown, "Print a reference page");

  add_registry_command("schema", "Print a JSON Schema of configs, for editors",
                       [&](const Registry& registry) { return schema_command(registry); });

  add_writing_command("sample", "Draw from the posterior of a model of a data file",
                      sample_command);
  add_writing_command("optimize", "Minimise a non-convex objective with SGLD", optimize_command);
  add_writing_command("evaluate", "Estimate agents' rewards from a log of decisions",
                      evaluate_command);

  if (argc < 2) {
    std::cerr << app.help();
    return exit_bad_input;
  }
  check_command_name(app, argv[1]);
  try {
    app.parse(argc, argv);
  } catch (const CLI::ParseError& error) {
    return app.exit(error) == 0 ? exit_done : exit_bad_input;
  }
  return status;
}

}  // namespace

// Declared in cli.hpp, which is not included to keep Eigen out of this file.
int run_cli(int argc, const char* const* argv, const Registry& registry) {
  try {
    const int status = dispatch(argc, argv, registry);
    if (std::fflush(stdout) != 0) throw Error("could not write to standard output");
    return status;
  } catch (const Interrupted&) {
    std::cerr << "interrupted\n";
    return exit_interrupted;
  } catch (const std::bad_alloc&) {
    std::cerr << "error: Out of memory. It grows with the rows times the features of the data, the "
                 "size of the model, the draws or runs that are kept, and --jobs.\n";
    return exit_failed;
  } catch (const std::exception& error) {
    std::cerr << "error: " << error.what() << '\n';
    return dynamic_cast<const InputError*>(&error) != nullptr ? exit_bad_input : exit_failed;
  }
}

}  // namespace lapsrl
