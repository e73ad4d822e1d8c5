#pragma once

#include <array>
#include <optional>

#include <lapsrl/core/limits.hpp>
#include <lapsrl/envs/contextual_bandit.hpp>

namespace lapsrl {

enum class RewardLink { linear, logistic };
constexpr auto choices(RewardLink /*tag*/) { return std::array{"linear", "logistic"}; }

struct LinearBanditOptions {
  std::optional<Index> arms{};
  std::optional<Index> features{};
  std::optional<Matrix> weights{};
  std::optional<Distribution> prior{};
  RewardLink rewards = RewardLink::linear;
  std::optional<double> noise_std{};

  void fields(auto& field) {
    field("arms", arms, limits::arms, "Number of arms. Default: that of `weights`, or 5.");
    field("features", features, Range{1, 1e4},
          "Length of a context. Default: that of `weights`, or 5.");
    field("weights", weights,
          "A row for each arm: the features' weights, then an intercept. Default: drawn from "
          "`prior`.");
    field("prior", prior,
          "The distribution that each run draws every weight from. Default: N(0, 1).");
    field("rewards", rewards,
          "A linear reward is the arm's score plus noise. A logistic one is 1 with probability "
          "sigmoid(score), and otherwise 0.");
    field("noise_std", noise_std, positive,
          "Standard deviation of the Gaussian noise on linear rewards. Default: 1.");
  }
};

/// A contextual bandit in which arm a scores w_a'x + b_a on the context x, which is N(0, I).
/// An episode is one pull.
class LinearBandit final : public ContextualBandit {
 public:
  using Options = LinearBanditOptions;

  /// Throws OptionError if the options contradict each other.
  explicit LinearBandit(const Options& options = {});
  const Options& options() const { return options_; }

 private:
  void draw_instance(Rng& rng) override;
  Observation draw_context(Rng& rng) const override;
  void fill_means(const Observation& context, Vector& means) const override;
  double pull(double mean, Rng& rng) const override;
  bool drawn_from_prior() const override { return options_.prior.has_value(); }

  Options options_;
  Matrix weights_;
};

}  // namespace lapsrl
