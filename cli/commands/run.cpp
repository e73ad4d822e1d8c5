// The commands that play experiments and report on them.

#include <algorithm>
#include <atomic>
#include <chrono>

#include <boost/algorithm/string/replace.hpp>
#include <fmt/format.h>
#include <unistd.h>

#include <lapsrl/cli/commands/commands.hpp>
#include <lapsrl/cli/terminal/interrupt.hpp>
#include <lapsrl/experiment/folder/results_folder.hpp>
#include <lapsrl/experiment/output/csv_writer.hpp>
#include <lapsrl/experiment/output/output_folder.hpp>
#include <lapsrl/experiment/output/progress.hpp>
#include <lapsrl/experiment/report/tables.hpp>
#include <lapsrl/experiment/run/trace.hpp>

namespace lapsrl::detail {
namespace {

namespace fs = std::filesystem;

/// `text` as one word for a POSIX shell.
std::string shell_word(const std::string& text) {
  constexpr std::string_view plain =
      "abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ0123456789_-./+:";
  if (!text.empty() && text.find_first_not_of(plain) == text.npos) return text;
  return fmt::format("'{}'", boost::replace_all_copy(text, "'", "'\\''"));
}

std::string counted(Index count, std::string_view noun) {
  return fmt::format("{} {}{}", count, noun, count == 1 ? "" : "s");
}

void print_replay_command(const fs::path& folder, const Design& design, RunId id) {
  const Entrant& entrant = design.entrants[id.entrant];
  fmt::print(stderr, "To repeat a failed run alone:\n  lapsrl replay {} --agent={} --run={}{}{}\n",
             shell_word((folder / "config.yaml").string()), shell_word(entrant.name), id.run,
             design.swept_keys.empty() ? "" : fmt::format(" --point={}", entrant.point),
             entrant.is_tuned() ? fmt::format(" --setting={}", id.setting) : "");
}

/// A line for each of the first few.
std::string numbered(Index count, auto label_of) {
  constexpr Index most = 30;
  std::string lines;
  for (Index k = 0; k < std::min(count, most); ++k)
    lines += fmt::format("\n  {}: {}", k, label_of(k));
  return lines;
}

/// The one whose run `replay` is asked for.
Trial trial_to_replay(const Design& design, const ReplayArguments& arguments) {
  const Index points = std::ssize(design.points);
  if (!arguments.point && points > 1) {
    throw InputError(fmt::format("the config has a {}; give a --point from 0 to {}:{}",
                                 design.suite_key ? "suite" : "sweep", points - 1,
                                 numbered(points, [&](Index k) { return design.point_label(k); })));
  }
  const Index point = arguments.point.value_or(0);
  Range{0, static_cast<double>(points - 1)}.check("--point", static_cast<double>(point));
  design.require_agent(arguments.agent);
  const auto rivals = std::ranges::equal_range(design.entrants, point, {}, &Entrant::point);
  const auto entrant = std::ranges::find(rivals, arguments.agent, &Entrant::name);
  if (entrant == rivals.end()) throw InputError("that point does not have that agent");
  const Index last = std::ssize(entrant->settings) - 1;
  if (!entrant->is_tuned() && (arguments.setting || arguments.tuning))
    throw InputError("--setting and --tuning are for an agent that has `tune`");
  if (entrant->is_tuned() && !arguments.setting)
    throw InputError(
        fmt::format("the agent is tuned; give a --setting from 0 to {}:{}", last,
                    numbered(last + 1, [&](Index k) { return entrant->setting_label(k); })));
  if (arguments.setting) Range{0, static_cast<double>(last)}.check("--setting", *arguments.setting);
  return Trial::of(*entrant, arguments.setting.value_or(0),
                   arguments.tuning ? RunStage::tuning : RunStage::comparison);
}

int report(const fs::path& folder, const ParallelOptions& parallel) {
  constexpr std::size_t most_comparisons = 15;
  const bool writable = !fs::is_directory(folder) || ::access(folder.c_str(), W_OK) == 0;
  const Results results =
      writable ? report_folder(folder, parallel) : read_results(folder, parallel);
  fmt::print("{}", summary_text(results));
  if (!results.comparisons.empty() && results.comparisons.size() <= most_comparisons) {
    fmt::print("\n{}", comparison_table(results).text());
  }
  const char* plot = !results.suite.agents.empty() && results.suite.agents[0].aggregates
                         ? "aggregate.svg"
                     : results.design.swept_keys.empty() || results.design.suite_key ? "regret.svg"
                                                                                     : "sweep.svg";
  if (writable) {
    fmt::print("\nPlot:   {}\nReport: {}\n", fs::absolute(folder / plot).string(),
               fs::absolute(folder / "report.html").string());
  } else {
    fmt::print(
        "\n{} is read-only, so its files stay as they are. To renew them, report on a copy.\n",
        folder.string());
  }
  print_warnings(results.warnings());
  for (const AgentResults& agent : results.agents) {
    if (agent.failures.empty()) continue;
    print_replay_command(
        folder, results.design,
        {&agent - results.agents.data(), agent.failures[0].run, agent.tuning.choice.value_or(0)});
    return exit_failed;
  }
  return exit_done;
}

/// As run_in_folder(), with its progress on standard error.
std::vector<RunId> run_and_show(const LoadedSweep& sweep, const fs::path& folder,
                                FolderOptions options) {
  constexpr int most_notices = 10;
  const auto start = std::chrono::steady_clock::now();
  std::optional<Progress> progress;
  Index played = 0;
  options.on_start = [&](const Workload& work) {
    const Shard shard = options.shard;
    progress.reset();
    fmt::print(stderr, "{}{}{} to play{}{}, in {}\n",
               shard.count > 1 ? fmt::format("Shard {}/{}: ", shard.index, shard.count) : "",
               counted(work.to_play, "run"), work.is_tuning ? " of tuning" : "",
               work.shared > 0 ? fmt::format(", {} to copy from identical ones", work.shared) : "",
               work.kept > 0 ? fmt::format(" and {} kept", work.kept) : "", folder.string());
    played += work.to_play;
    progress.emplace(static_cast<double>(work.episodes));
  };
  options.runner.on_progress = [&](Index episodes) { progress->advance(episodes); };
  std::atomic<Index> notices = 0;
  options.on_notice = [&](const std::string& message) {
    if (!progress) return fmt::print(stderr, "{}\n", message);
    const Index earlier = notices++;
    if (earlier < most_notices) progress->print(message);
    if (earlier == most_notices) progress->print("further failures are not shown");
  };
  try {
    std::vector<RunId> failed = run_in_folder(sweep, folder, options);
    if (played > 0) {
      const std::chrono::duration<double> time = std::chrono::steady_clock::now() - start;
      progress->print(
          fmt::format("Played {} in {}", counted(played, "run"), format_duration(time.count())));
    }
    return failed;
  } catch (const Error&) {
    if (progress) progress->print("The finished runs are kept, and will not be played again.");
    throw;
  }
}

}  // namespace

int run_command(const ConfigArguments& config, const RunArguments& arguments,
                const Registry& registry) {
  const InterruptWatch watch;
  const Shard shard = arguments.shard ? parse_shard(*arguments.shard) : Shard{};
  const LoadedSweep sweep = load_sweep(config.read(), registry);
  print_warnings(sweep.warnings);
  const fs::path folder = arguments.folder(config);
  const ParallelOptions parallel{arguments.jobs, watch.flag()};
  const std::vector<RunId> failed = run_and_show(sweep, folder,
                                                 {.runner = {parallel},
                                                  .shard = shard,
                                                  .overwrite = arguments.overwrite,
                                                  .allow_changes = arguments.allow_changes,
                                                  .retry_failed = arguments.retry_failed,
                                                  .redo = arguments.redo,
                                                  .config_file = config.path,
                                                  .fork = registry.fork()});
  if (shard.count == 1) return report(folder, parallel);
  fmt::print(stderr, "When all shards are done: lapsrl report {}\n", shell_word(folder.string()));
  if (failed.empty()) return exit_done;
  fmt::print(stderr, "{} of this shard failed. ", counted(std::ssize(failed), "run"));
  print_replay_command(folder, sweep.design, failed[0]);
  // A launcher would answer any other status by killing the other shards. The report fails instead.
  return is_launched_with_others() ? exit_done : exit_failed;
}

int report_command(const fs::path& folder, int jobs) {
  const InterruptWatch watch;
  return report(folder, {jobs, watch.flag()});
}

int replay_command(const ConfigArguments& config, const ReplayArguments& arguments,
                   const Registry& registry) {
  const InterruptWatch watch;
  const LoadedSweep sweep = load_sweep(config.read(), registry);
  const Design& design = sweep.design;
  const Trial trial = trial_to_replay(design, arguments);
  const Experiment experiment = sweep.experiment(trial);
  Range{0, static_cast<double>(experiment.options.runs - 1)}.check("--run", arguments.run);
  const AgentEntry& agent = sweep.agent(trial);
  std::optional<OutputFolder> folder;
  if (arguments.out) {
    folder.emplace(*arguments.out,
                   OutputOptions{.overwrite = arguments.overwrite,
                                 .files = {"steps.csv", "draws.csv", "predictions.csv"},
                                 .inputs = {config.path}});
  }
  RunTrace trace;
  const RunResult result = play_run(experiment, folder ? traced(agent, trace) : agent,
                                    arguments.run, {{.stop = watch.flag()}});
  // A failed run's steps are those that are wanted most.
  if (folder) folder->write("steps.csv", trace.steps.text());
  if (folder && !trace.draws.text().empty()) folder->write("draws.csv", trace.draws.text());
  if (folder && !trace.predictions.text().empty())
    folder->write("predictions.csv", trace.predictions.text());
  if (result.failure) {
    throw Error(
        fmt::format("{}: run {} failed: {}", design.label(trial), arguments.run, *result.failure));
  }
  const std::vector<Index> episodes = recorded_episodes(experiment.options.episodes);
  CsvWriter csv;
  csv.row("episode", design.points[trial.point].measure.column(), "return");
  for (std::size_t i = 0; i < episodes.size(); ++i) {
    csv.row(episodes[i], result.scores[i], result.returns[i]);
  }
  fmt::print("{}", csv.text());
  print_warnings(result.sampler.warnings(agent.sampler_setup));
  return exit_done;
}

}  // namespace lapsrl::detail
