// The commands that play experiments and report on them.

#include <atomic>

#include <boost/algorithm/string/replace.hpp>
#include <fmt/format.h>
#include <unistd.h>

#include <lapsrl/cli/commands/commands.hpp>
#include <lapsrl/cli/terminal/interrupt.hpp>
#include <lapsrl/experiment/folder/results_folder.hpp>
#include <lapsrl/experiment/output/csv_writer.hpp>
#include <lapsrl/experiment/output/output_folder.hpp>
#include <lapsrl/experiment/output/progress.hpp>
#include <lapsrl/experiment/report/figures.hpp>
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

void print_replay_command(const fs::path& folder, const Design& design, const Entrant& entrant,
                          Index run) {
  fmt::print(stderr, "To repeat a failed run alone:\n  lapsrl replay {} --agent={} --run={}{}\n",
             shell_word((folder / "config.yaml").string()), shell_word(entrant.name), run,
             design.swept_keys.empty() ? "" : fmt::format(" --point={}", entrant.point));
}

int report(const fs::path& folder, const ParallelOptions& parallel) {
  constexpr std::size_t most_comparisons = 15;
  const bool writable = !fs::is_directory(folder) || ::access(folder.c_str(), W_OK) == 0;
  const Results results =
      writable ? report_folder(folder, parallel) : read_results(folder, parallel);
  fmt::print("{}", summary_table(results).text());
  if (!results.comparisons.empty() && results.comparisons.size() <= most_comparisons) {
    fmt::print("\n{}", comparison_table(results).text());
  }
  const char* plot = results.design.swept_keys.empty() ? "regret.svg" : "sweep.svg";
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
    print_replay_command(folder, results.design, agent, agent.failures[0].run);
    return exit_failed;
  }
  return exit_done;
}

/// As run_in_folder(), with its progress on standard error.
std::vector<RunId> run_and_show(const LoadedSweep& sweep, const fs::path& folder,
                                FolderOptions options) {
  constexpr int most_notices = 10;
  std::optional<Progress> progress;
  Index played = 0;
  options.on_start = [&](Index to_play, Index kept) {
    const Shard shard = options.shard;
    fmt::print(stderr, "{}{} to play{}, in {}\n",
               shard.count > 1 ? fmt::format("Shard {}/{}: ", shard.index, shard.count) : "",
               counted(to_play, "run"), kept > 0 ? fmt::format(" and {} kept", kept) : "",
               folder.string());
    progress.emplace(static_cast<double>(played = to_play) * sweep.design.options.episodes);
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
      progress->print(fmt::format("Played {} in {}", counted(played, "run"),
                                  format_duration(progress->seconds())));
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
                                                  .config_file = config.path});
  if (shard.count == 1) return report(folder, parallel);
  fmt::print(stderr, "When all shards are done: lapsrl report {}\n", shell_word(folder.string()));
  if (failed.empty()) return exit_done;
  fmt::print(stderr, "{} of this shard failed. ", counted(std::ssize(failed), "run"));
  print_replay_command(folder, sweep.design, sweep.design.entrants[failed[0].entrant],
                       failed[0].run);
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
  const Index points = std::ssize(design.points);
  if (!arguments.point && points > 1) {
    throw InputError(
        fmt::format("the config has a sweep; give a --point from 0 to {}", points - 1));
  }
  const Entrant entrant{arguments.agent, arguments.point.value_or(0)};
  Range{0, static_cast<double>(points - 1)}.check("--point", entrant.point);
  Range{0, static_cast<double>(design.options.runs - 1)}.check("--run", arguments.run);
  const AgentEntry& agent = sweep.agent(entrant);
  std::optional<OutputFolder> folder;
  if (arguments.out) {
    folder.emplace(*arguments.out,
                   OutputOptions{.overwrite = arguments.overwrite,
                                 .files = {"steps.csv", "draws.csv", "predictions.csv"},
                                 .inputs = {config.path}});
  }
  RunTrace trace;
  const RunResult result =
      play_run(sweep.experiments[entrant.point], folder ? traced(agent, trace) : agent,
               arguments.run, {{.stop = watch.flag()}});
  // A failed run's steps are those that are wanted most.
  if (folder) folder->write("steps.csv", trace.steps.text());
  if (folder && !trace.draws.text().empty()) folder->write("draws.csv", trace.draws.text());
  if (folder && !trace.predictions.text().empty())
    folder->write("predictions.csv", trace.predictions.text());
  if (result.failure) {
    throw Error(fmt::format("{}: run {} failed: {}", design.label(entrant), arguments.run,
                            *result.failure));
  }
  const std::vector<Index> episodes = recorded_episodes(design.options.episodes);
  CsvWriter csv;
  csv.row("episode", design.measure.column(), "return");
  for (std::size_t i = 0; i < episodes.size(); ++i) {
    csv.row(episodes[i], result.scores[i], result.returns[i]);
  }
  fmt::print("{}", csv.text());
  print_warnings(result.sampler.warnings(agent.sampler_setup));
  return exit_done;
}

int plot_command(std::span<const fs::path> folders, const fs::path& file) {
  const InterruptWatch watch;
  if (file.extension() != ".svg") throw InputError("--out needs a name that ends in .svg");
  const fs::path parent = fs::absolute(file).parent_path();
  OutputFolder output(parent, {.overwrite = true});
  std::vector<Results> experiments;
  for (const fs::path& folder : folders) {
    Results& results = experiments.emplace_back(read_results(folder, {.stop = watch.flag()}));
    std::string& title = results.design.title;
    if (title.empty()) title = fs::canonical(folder).filename().string();
    print_warnings(results.warnings(), title + ": ");
  }
  const std::string svg = render_svg(study_figure(experiments));
  fmt::print("Plot: {}\n", output.write(file.filename().string(), svg).string());
  return exit_done;
}

}  // namespace lapsrl::detail
