#pragma once

#include <lapsrl/envs/bandit.hpp>

namespace lapsrl {

struct GaussianBanditOptions {
  OptionalList<double> means{};
  std::optional<Index> arms{};
  std::optional<Distribution> prior{};
  std::optional<double> noise_std{};
  std::optional<Distribution> noise{};
  Index horizon = 1;

  void fields(auto& field) {
    field("means", means, "Mean reward of each arm. Default: drawn from `prior`.");
    field("arms", arms, limits::arms, "Number of arms. Default: that of `means`, or 5.");
    field("prior", prior, "The distribution that each run draws the means from. Default: N(0, 1).");
    field("noise_std", noise_std, positive,
          "Standard deviation of Gaussian reward noise. Default: 1.");
    field("noise", noise, "Any other reward noise, in place of `noise_std`.");
    field("horizon", horizon, limits::horizon, "Pulls per episode.");
  }
};

/// Arms that pay their mean plus noise, which is Gaussian unless another is given.
class GaussianBandit : public Bandit {
 public:
  using Options = GaussianBanditOptions;
  explicit GaussianBandit(const Options& options = {});
  const Options& options() const { return options_; }

 private:
  double pull(double mean, Rng& rng) const final { return mean + (*spec().noise)->draw(rng); }

  Options options_;
};

}  // namespace lapsrl
