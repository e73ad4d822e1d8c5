#pragma once

#include <cstdint>
#include <optional>

#include <lapsrl/agents/tables/counting_agent.hpp>

namespace lapsrl {

struct RlsviOptions {
  double noise_scale = 0.01;
  double prior_scale = 1;
  double prior_mean = 1;
  std::optional<double> min_reward{};
  std::optional<double> max_reward{};
  std::uint64_t seed = 0;  ///< In an experiment, the runner derives it.

  void fields(auto& field) {
    field("noise_scale", noise_scale, positive,
          "Standard deviation of the noise on each target, in units of the horizon times the range "
          "of the rewards.");
    field("prior_scale", prior_scale, positive,
          "Standard deviation of each value's prior, in those units.");
    field("prior_mean", prior_mean,
          "Mean of that prior: 0 means the lowest reward at every remaining step, and 1 the "
          "highest.");
    detail::reward_range_fields(field, min_reward, max_reward);
  }
};

/// Randomised least-squares value iteration on a table (Osband, Van Roy and Wen, 2016; Russo,
/// 2019). Each episode draws every value from the posterior of a Gaussian regression on the values
/// that were drawn for the next step. With h steps left, for a pair that was tried n times, with a
/// mean reward r and frequencies P:
///
///   Q_h ~ N(s^2 (n (r + P V_{h-1}) / sigma^2 + m_h / tau^2), s^2),  s^-2 = n / sigma^2 + 1 / tau^2
///
/// V_h is a state's largest Q_h. For rewards from r_min to r_min + R, sigma = noise_scale H R,
/// tau = prior_scale H R and m_h = h (r_min + prior_mean R).
class Rlsvi final : public detail::CountingAgent {
 public:
  using Options = RlsviOptions;

  /// Throws InputError unless the task has episodes, and discrete states and actions.
  explicit Rlsvi(const EnvSpec& spec, const Options& options = {});

 private:
  void back_up(const Vector& later, Index steps, std::span<double> values, Rng& rng) override;

  Options options_;
};

}  // namespace lapsrl
