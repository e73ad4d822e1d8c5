#include <algorithm>
#include <cmath>
#include <span>
#include <utility>

#include <fmt/format.h>

#include <lapsrl/agents/saving.hpp>
#include <lapsrl/core/estimate.hpp>
#include <lapsrl/experiment/learn/ledger.hpp>
#include <lapsrl/experiment/output/display.hpp>

namespace lapsrl::detail {
namespace {

constexpr double progress_parts = 1000;

void check_learn_options(const LearnOptions& options) {
  validated(options);
  if (!options.steps && !options.episodes) throw InputError("learn() needs steps or episodes");
  if (!options.checkpoint) {
    if (options.checkpoint_every) throw OptionError("checkpoint_every", "needs a checkpoint");
    return;
  }
  const std::filesystem::path file = std::filesystem::absolute(*options.checkpoint);
  if (!is_directory(file.parent_path()) || is_directory(file))
    throw OptionError("checkpoint",
                      fmt::format("{} is not a file in a folder that exists", file.string()));
}

}  // namespace

Ledger::Ledger(Agent& agent, const LearnOptions& options)
    : agent_(agent), options_(options), earlier_predictions_(agent.prediction_report()) {
  check_learn_options(options);
  if (options.progress) progress_.emplace(progress_parts);
}

bool Ledger::is_done() const { return !wants_episodes() || (options_.steps && overrun() >= 0); }

double Ledger::seconds() const {
  return std::chrono::duration<double>(std::chrono::steady_clock::now() - start_).count();
}

void Ledger::count_step() {
  constexpr double seconds_between_saves = 60;
  constexpr double seconds_between_shows = 0.05;
  ++report_.steps;
  report_.seconds = seconds();
  if (progress_ && report_.seconds > shown_seconds_ + seconds_between_shows) show_progress();
  const bool is_due = options_.checkpoint_every
                          ? report_.steps - saved_steps_ >= *options_.checkpoint_every
                          : report_.seconds - saved_seconds_ >= seconds_between_saves;
  if (is_due) save();
}

void Ledger::count_episode(double total_reward, Index steps) {
  if (!std::isfinite(total_reward)) throw NumericalError("the return is not finite");
  returns_.push_back(total_reward);
  ++report_.episodes;
  report_.episode_return = total_reward;
  report_.episode_steps = steps;
  report_.sampler = agent_.sampler_report();
  const PredictionReport predictions = agent_.prediction_report();
  report_.predictions = predictions - std::exchange(earlier_predictions_, predictions);
  warn_once();
  if (options_.callback && !options_.callback(report_)) is_stopped_ = true;
}

void Ledger::show_progress() {
  constexpr std::size_t recent_episodes = 10;
  const auto share = [](Index done, std::optional<Index> all) {
    return all ? static_cast<double>(done) / static_cast<double>(*all) : 0;
  };
  const auto parts =
      static_cast<Index>(progress_parts * std::max(share(report_.steps, options_.steps),
                                                   share(report_.episodes, options_.episodes)));
  progress_->advance(parts - std::exchange(shown_parts_, parts));
  shown_seconds_ = report_.seconds;

  std::string status = fmt::format("step {}", report_.steps);
  RunningMean recent;
  for (const double value : std::span(returns_).last(std::min(returns_.size(), recent_episodes)))
    recent.add(value);
  if (recent.count() > 0) status += fmt::format(", return {}", format_rounded(recent.mean()));
  if (const auto error = report_.predictions.error())
    status += fmt::format(", model error {:.2g}", *error);
  progress_->set_status(std::move(status));
}

void Ledger::warn_once() {
  if (has_warned_) return;
  const std::vector<std::string> warnings = report_.sampler.warnings(options_.sampler_setup);
  if (warnings.empty()) return;
  has_warned_ = true;
  if (options_.on_warnings) return options_.on_warnings(warnings);
  for (const std::string& warning : warnings) {
    const std::string line = "warning: " + warning;
    progress_ ? progress_->print(line) : fmt::print(stderr, "{}\n", line);
  }
}

void Ledger::save() {
  if (options_.checkpoint) save_agent(agent_, *options_.checkpoint);
  saved_steps_ = report_.steps;
  saved_seconds_ = seconds();
}

std::vector<double> Ledger::close() && {
  save();
  return std::move(returns_);
}

}  // namespace lapsrl::detail
