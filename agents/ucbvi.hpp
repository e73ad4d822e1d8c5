#pragma once

#include <array>
#include <cstdint>
#include <optional>

#include <lapsrl/agents/tables/counting_agent.hpp>

namespace lapsrl {

enum class UcbviBonus { hoeffding, bernstein };

constexpr std::array<std::string_view, 2> choices(UcbviBonus /*tag*/) {
  return {"hoeffding", "bernstein"};
}

struct UcbviOptions {
  UcbviBonus bonus = UcbviBonus::bernstein;
  double bonus_scale = 1;
  double delta = 0.05;
  std::optional<double> min_reward{};
  std::optional<double> max_reward{};
  std::uint64_t seed = 0;  ///< In an experiment, the runner derives it.

  void fields(auto& field) {
    field("bonus", bonus,
          "The inequality behind the bonus. Bernstein's uses the next value's variance.");
    field("bonus_scale", bonus_scale, non_negative,
          "Factor on the bonus. 1 is the paper's, and short runs do best from 1e-5 to 0.01.");
    field("delta", delta, Range{positive.low, 1}, "Probability that a bound is wrong.");
    detail::reward_range_fields(field, min_reward, max_reward);
  }
};

/// Upper confidence bound value iteration (Azar, Osband and Munos, 2017). With h steps left, a pair
/// that was tried n times, with a mean reward r and frequencies P, has the value
///
///   Q_h = min(h max_reward, r + P V_{h-1} + bonus_scale b),  where V_h is a state's largest Q_h
///   b = 7 H R L / sqrt(n)                                                        (Hoeffding)
///   b = sqrt(8 L Var_P(V_{h-1}) / n) + 14 H R L / 3n + sqrt(8 / n) H R           (Bernstein)
///
/// R is the range of the rewards, and L = log(5 S A T / delta) for the T steps up to this episode's
/// end. An untried pair has the value h max_reward. Without a max_reward nothing is cut off, and an
/// untried pair is worth H R more than any other could be.
class Ucbvi final : public detail::CountingAgent {
 public:
  using Options = UcbviOptions;

  /// Throws InputError unless the task has episodes, and discrete states and actions.
  explicit Ucbvi(const EnvSpec& spec, const Options& options = {});

 private:
  void back_up(const Vector& later, Index steps, std::span<double> values, Rng& rng) override;
  /// bonus_scale b, in units of H R, as is `deviation`, that of the next value.
  double bonus(double count, double deviation, double log_term) const;

  Options options_;
};

}  // namespace lapsrl
