// Corollary 2.1 of Kinoshita and Suzuki (2022). For L-smooth f_i, a log-Sobolev constant alpha and
// B = m = sqrt(n), SARAH-LD is within the KL divergence eps after k steps of eta, where
//
//   eta = min(alpha / (16 sqrt(2) L^2 sqrt(n) gamma), 3 alpha eps / (320 d L^2 gamma)),
//   k >= gamma / (alpha eta) log(2 KL_0 / eps).

#include <cmath>
#include <numbers>

#include <fmt/format.h>

#include <lapsrl/samplers/unadjusted/schedules.hpp>

namespace lapsrl::detail {
namespace {

[[noreturn]] void refuse_unknown(std::string_view what, std::string_view option) {
  throw InputError(fmt::format(
      "the theory schedule needs the posterior's {}, and none is known for this model and prior. "
      "(Some, such as Student-t, have no log-Sobolev constant at all.) Give the sampler's option "
      "{}, or use the adaptive schedule.",
      what, option));
}

}  // namespace

TheoryConstants::TheoryConstants(const LangevinOptions& options, const Potential& potential) {
  const bool given = options.smoothness && options.log_sobolev;
  const Regularity known = given ? Regularity() : potential.regularity();
  const std::optional<double> alpha = options.log_sobolev ? options.log_sobolev : known.log_sobolev;
  if (!alpha) refuse_unknown("log-Sobolev constant", "log_sobolev");
  if (!options.smoothness && !(known.prior_smoothness && known.observation_smoothness)) {
    refuse_unknown("smoothness", "smoothness");
  }
  log_sobolev = *alpha;
  // Each f_i carries an n-th of the prior.
  smoothness = options.smoothness
                   ? *options.smoothness
                   : *known.observation_smoothness +
                         *known.prior_smoothness / static_cast<double>(potential.size());
}

Plan theory_plan(const LangevinOptions& options, const TheoryConstants& constants,
                 const Potential& potential, double tolerance, double squared_gradient) {
  const auto [smoothness, alpha] = constants;
  const auto gamma = static_cast<double>(potential.size());
  const auto dimension = static_cast<double>(potential.dimension());
  const double eta = alpha / (square(smoothness) * gamma) *
                     std::min(1 / (16 * std::numbers::sqrt2 * std::sqrt(gamma)),
                              3 * tolerance / (320 * dimension));

  // The KL divergence of a point is infinite, so KL_0 is that after one step: the start's height,
  // which the log-Sobolev inequality bounds by its gradient, and the entropy that the step lacks.
  const double initial_kl =
      squared_gradient / (2 * alpha) + dimension / 2 * std::log1p(gamma / (alpha * eta));
  const double steps =
      std::ceil(gamma / (alpha * eta) * std::log(std::max(2 * initial_kl / tolerance, 2.0)));
  if (!(steps <= static_cast<double>(*options.max_steps))) {
    throw InputError(fmt::format(
        "the theory schedule needs {} steps for one draw with {} observations at tolerance {:.3g}, "
        "which is over the budget of {}. Raise the sampler's max_steps, or use the adaptive "
        "schedule.",
        steps < 1e15 ? fmt::format("{:.0f}", steps) : "more than 1e15", potential.size(), tolerance,
        *options.max_steps));
  }
  return constant_plan(options, potential.size(), eta / gamma, static_cast<Index>(steps));
}

}  // namespace lapsrl::detail
