#include <algorithm>
#include <atomic>
#include <deque>
#include <map>

#include <fmt/format.h>

#include <lapsrl/experiment/config/yaml.hpp>
#include <lapsrl/experiment/folder/player.hpp>
#include <lapsrl/experiment/folder/run_files.hpp>
#include <lapsrl/experiment/folder/workers.hpp>
#include <lapsrl/experiment/results/tuning.hpp>
#include <lapsrl/experiment/run/play.hpp>
#include <lapsrl/experiment/threads/parallel_for.hpp>

namespace lapsrl::detail {
namespace {

/// Trials of the same agent in the same environment on the same seeds, as a sweep over another
/// agent's options has. Each run is played for one of them, and stored for all.
struct Twins {
  const Experiment* experiment;
  const AgentEntry* agent;
  RunWriter* writer;
  std::vector<Trial> trials{};
};

/// The trials that have the same seeds. Its runs are numbered through all twins.
struct Lot {
  Index runs = 0;
  std::deque<Twins> twins{};
  std::map<std::pair<const Experiment*, std::string>, Twins*> by_definition{};
};

class Player {
 public:
  Player(const LoadedSweep& sweep, FolderState state, RunIndex& index, const FolderOptions& options)
      : sweep_(sweep), state_(std::move(state)), index_(index), options_(options) {}

  /// Every shard needs all of the tuning for its choices, and cannot know when the others start. So
  /// after its own share it plays those that no program is playing, and then waits for the rest.
  void tune(FolderLock& lock) {
    Lot lot{design_.tune_runs};
    for (const Entrant& entrant : design_.entrants) {
      for (Index k = 0; k < std::ssize(entrant.settings); ++k)
        add(lot, entrant, k, RunStage::tuning);
    }
    const Shard own = options_.shard;
    const Index shares = std::min(own.count, lot.runs * std::ssize(lot.twins));
    for (const bool waits : {false, true}) {
      for (Index k = 0; k < shares; ++k) {
        const Shard share{(own.index + k) % shares, own.count};
        if (find_work(lot, share).jobs.empty() || !lock.lock_tuning(share, waits)) continue;
        index_.refresh();
        Work work = find_work(lot, share);
        work.load.is_tuning = true;
        if (!work.jobs.empty()) play(work);
        index_.refresh();
        lock.unlock_tuning(share);
      }
    }
  }

  std::vector<RunId> compare() {
    const std::vector<TuningResults> tunings = collect_tuning(design_, index_.source(), parallel_);
    Lot lot{design_.options.runs};
    std::map<Trial, RunId> ids;
    for (Index i = 0; i < std::ssize(tunings); ++i) {
      const std::optional<Index> choice = tunings[i].choice;
      if (!choice) throw Error("runs of the tuning are missing. Run the config again");
      add(lot, design_.entrants[i], *choice, RunStage::comparison);
      ids[Trial::of(design_.entrants[i], *choice)] = {.entrant = i, .setting = *choice};
    }
    for (Index point = 0; design_.suite_key && point < std::ssize(design_.points); ++point) {
      const Trial baseline = Trial::baseline(point);
      add(lot, baseline, parse_yaml(fmt::format("{{name: {}, type: random}}", baseline.agent)));
    }
    play(find_work(lot, options_.shard));

    std::vector<RunId> failed;
    // Reading every new row again takes a tenth of a cheap experiment's time.
    if (has_failed_ || options_.retry_failed) index_.refresh();
    for_each_run(lot, options_.shard, [&](const Twins& twins, Index run) {
      for (const Trial& trial : twins.trials) {
        const RunIndex::State state = index_.state(trial, run);
        if (state == RunIndex::State::missing || state == RunIndex::State::finished) continue;
        if (ids.contains(trial)) failed.emplace_back(ids[trial]).run = run;
      }
    });
    std::ranges::sort(failed);
    return failed;
  }

 private:
  struct Work {
    std::vector<std::pair<const Twins*, Index>> jobs;
    Workload load;
  };

  void add(Lot& lot, const Entrant& entrant, Index setting, RunStage stage) {
    add(lot, Trial::of(entrant, setting, stage), agent_node(sweep_.resolved, entrant, setting));
  }

  void add(Lot& lot, const Trial& trial, const ConfigNode& agent) {
    const ExperimentOptions options = design_.options_for(trial);
    const std::string task =
        fmt::format("{} {} {}", options.seed, options.episodes,
                    write_flow(point_nodes(sweep_.resolved)[trial.point].at("env")));
    // Points that share one also share the returns of its reference planner.
    const Experiment* experiment =
        &experiments_.try_emplace(task, sweep_.experiment(trial)).first->second;
    Twins*& twins = lot.by_definition[{experiment, write_flow(agent)}];
    if (twins == nullptr) {
      const RunShape shape = RunShape::of(design_, trial);
      RunWriter& writer =
          writers_.try_emplace(shape, index_.folder(), state_.setup, shape).first->second;
      twins = &lot.twins.emplace_back(Twins{experiment, &sweep_.agent(trial), &writer});
    }
    twins->trials.push_back(trial);
  }

  /// Run by run, so that an experiment that is cut short has the same runs of each agent.
  void for_each_run(const Lot& lot, Shard shard, auto visit) const {
    for (Index k = 0; k < lot.runs; ++k) {
      parallel_.check_stop();
      for (Index i = 0; i < std::ssize(lot.twins); ++i) {
        if (shard.holds(i * lot.runs + k)) visit(lot.twins[i], k);
      }
    }
  }

  bool lacks(const Trial& trial, Index run) const {
    const RunIndex::State state = index_.state(trial, run);
    return state == RunIndex::State::missing ||
           (state == RunIndex::State::failed_before && options_.retry_failed);
  }

  /// The twin whose row of that run can be copied, or null.
  const Trial* donor(const Twins& twins, Index run) const {
    const auto state = [&](const Trial& trial) { return index_.state(trial, run); };
    const Trial& best = *std::ranges::max_element(twins.trials, {}, state);
    return lacks(best, run) || !state_.is_unchanged ? nullptr : &best;
  }

  Work find_work(const Lot& lot, Shard shard) const {
    Work work;
    for_each_run(lot, shard, [&](const Twins& twins, Index run) {
      const Index lacking = std::ranges::count_if(
          twins.trials, [&](const Trial& trial) { return lacks(trial, run); });
      work.load.kept += std::ssize(twins.trials) - lacking;
      if (lacking == 0) return;
      work.jobs.emplace_back(&twins, run);
      const Index played = donor(twins, run) == nullptr ? 1 : 0;
      work.load.to_play += played;
      work.load.episodes += played * twins.experiment->options.episodes;
      work.load.shared += lacking - played;
    });
    return work;
  }

  void play(const Work& work) {
    if (options_.on_start) options_.on_start(work.load);
    const auto play_here = [&](Index i, const RunnerOptions& runner) {
      const auto [twins, run] = work.jobs[i];
      return play_run(*twins->experiment, *twins->agent, run, runner, references_);
    };
    // A worker sends its result as a row.
    const auto format = [&](Index i) -> const RunFormat& {
      return work.jobs[i].first->writer->format();
    };
    const Index processes = options_.fork ? std::min(parallel_.jobs, work.load.to_play) : 0;
    Workers workers(processes > 1 ? processes : 0, options_.fork,
                    [&](Index i, const RunnerOptions& runner) {
                      std::string row = format(i).write({.agent = "-"}, play_here(i, runner));
                      row.pop_back();
                      return row;
                    });
    parallel_for(std::ssize(work.jobs), parallel_, [&](Index i) {
      complete(*work.jobs[i].first, work.jobs[i].second, [&] {
        const std::optional<std::string> row = workers.run(i, options_.runner);
        return row ? format(i).read(*row).value() : play_here(i, options_.runner);
      });
    });
    for (auto& [shape, writer] : writers_) writer.sync();
  }

  /// Stores that run for each twin that lacks it. Calls `play_once` unless a twin has it.
  void complete(const Twins& twins, Index run, auto play_once) {
    const Trial* stored = donor(twins, run);
    const RunResult result = stored != nullptr ? index_.read(*stored, run).value() : play_once();
    for (const Trial& trial : twins.trials) {
      if (!lacks(trial, run)) continue;
      twins.writer->append(
          {trial.agent, design_.point_label(trial.point), trial.setting, trial.stage, run}, result);
    }
    if (result.failure) has_failed_ = true;
    if (stored != nullptr || !result.failure || !options_.on_notice) return;
    options_.on_notice(fmt::format("{}: run {} failed: {}", design_.label(twins.trials[0]), run,
                                   on_one_line(*result.failure)));
  }

  const LoadedSweep& sweep_;
  const Design& design_ = sweep_.design;
  FolderState state_;
  RunIndex& index_;
  const FolderOptions& options_;
  const ParallelOptions& parallel_ = options_.runner.parallel;
  std::map<std::string, Experiment> experiments_;
  std::map<RunShape, RunWriter> writers_;
  ReferenceReturns references_;
  std::atomic<bool> has_failed_ = false;
};

}  // namespace

std::vector<RunId> play_missing(const LoadedSweep& sweep, const FolderState& state, RunIndex& index,
                                FolderLock& lock, const FolderOptions& options) {
  Player player(sweep, state, index, options);
  player.tune(lock);
  return player.compare();
}

}  // namespace lapsrl::detail
