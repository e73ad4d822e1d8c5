#pragma once

#include <array>
#include <optional>
#include <string_view>

#include <lapsrl/core/limits.hpp>
#include <lapsrl/samplers/estimators.hpp>

namespace lapsrl {

/// Where a sampler's step size, step count and batch come from.
enum class Schedule {
  /// From measured curvature and gradient noise. A heuristic, which needs no setting.
  adaptive,
  /// From Corollary 2.1 of Kinoshita and Suzuki (2022), literally.
  theory,
  /// From the options, exactly.
  fixed,
};

constexpr std::array<std::string_view, 3> choices(Schedule /*tag*/) {
  return {"adaptive", "theory", "fixed"};
}

enum class Preconditioning { none, diagonal, dense };

constexpr std::array<std::string_view, 3> choices(Preconditioning /*tag*/) {
  return {"none", "diagonal", "dense"};
}

namespace detail {

/// The samplers and schedules on which an option has an effect.
struct Scope {
  /// What a sampler must have.
  enum class Part { any, batches, anchor, velocity, automatic };

  Part needs = Part::any;
  bool adaptive = true;
  bool theory = true;
  bool fixed = true;

  constexpr bool covers(Schedule schedule) const {
    return schedule == Schedule::adaptive ? adaptive
           : schedule == Schedule::theory ? theory
                                          : fixed;
  }
};

}  // namespace detail

/// The options of the built-in samplers. A sampler refuses one that would have no effect on it.
/// In the papers' symbols, step_size is eta, steps is k, batch_size is B and inner_steps is m.
struct LangevinOptions {
  std::optional<Schedule> schedule{};
  std::optional<double> step_size{};
  std::optional<Index> steps{};
  std::optional<Index> batch_size{};
  std::optional<Index> inner_steps{};
  std::optional<Preconditioning> preconditioner{};
  std::optional<Index> max_steps{};
  std::optional<Index> searches{};
  std::optional<Estimator> estimator{};
  std::optional<double> momentum{};
  std::optional<double> smoothness{};
  std::optional<double> log_sobolev{};
  bool as_published = false;
  std::optional<bool> subsample{};

  void fields(auto& field) {
    using detail::Scope;
    using enum Scope::Part;
    constexpr Scope if_adaptive{.theory = false, .fixed = false};
    constexpr Scope if_theory{.adaptive = false, .fixed = false};
    constexpr Scope if_fixed{.adaptive = false, .theory = false};
    field("schedule", schedule, "Where the step size and count come from. Default: adaptive.");
    detail::only(field, if_fixed)("step_size", step_size, positive,
                                  "Fixed schedule: the step size eta. With a preconditioner, it is "
                                  "in units of the inverse curvature.");
    detail::only(field, if_fixed)("steps", steps, limits::steps, "Fixed schedule: steps per draw.");
    detail::only(field, Scope{.needs = batches, .theory = false})(
        "batch_size", batch_size, limits::batch,
        "Observations per batch. Default: from the gradient noise if adaptive, else sqrt(n).");
    detail::only(field, Scope{.needs = anchor, .theory = false})(
        "inner_steps", inner_steps, limits::batch,
        "Steps from one full gradient to the next. Default: as for batch_size.");
    field("preconditioner", preconditioner,
          "Default: if adaptive, dense up to 256 parameters and then diagonal; otherwise none.");
    detail::only(field, Scope{.fixed = false})(
        "max_steps", max_steps, limits::steps,
        "The most steps in a draw. If more are needed, the adaptive schedule warns and the theory "
        "schedule refuses. Default: 1,000,000 under theory, else 3,000 to 12,000 on a neural "
        "network, 1,000 for auto and 100,000 for the others.");
    detail::only(field, if_adaptive)(
        "searches", searches, Range{0, 1e4},
        "Adaptive schedule: the search for modes ends after this many starts find no new one. "
        "There is no search on a log-concave posterior or a network. Default: 16.");
    detail::only(field, Scope{.needs = velocity})("estimator", estimator,
                                                  "How the gradient is estimated. Default: full.");
    detail::only(field, Scope{.needs = velocity, .adaptive = false})(
        "momentum", momentum, Range{0, 0.9999},
        "Fixed and theory schedules: share of the velocity that a step keeps. Default: 0.9.");
    detail::only(field, if_theory)(
        "smoothness", smoothness, positive,
        "Theory schedule: the smoothness constant L. Default: the model's.");
    detail::only(field, if_theory)(
        "log_sobolev", log_sobolev, positive,
        "Theory schedule: the log-Sobolev constant alpha. Default: the model's.");
    field("as_published", as_published,
          "Run the paper's algorithm with no addition: one chain over all blocks, no sufficient "
          "statistics, no preconditioner, and the theory schedule unless it is fixed.");
    detail::only(field, Scope{.needs = automatic, .theory = false, .fixed = false})(
        "subsample", subsample,
        "Adaptive schedule: whether a draw from much data may read only a batch of it, at an "
        "error within the tolerance. Default: true.");
  }
};

}  // namespace lapsrl
