#pragma once

#include <lapsrl/envs/gaussian_bandit.hpp>

namespace lapsrl {

struct MixtureBanditOptions {
  Index arms = 5;
  std::vector<MixtureComponent> components = {{0.5, 0, 0.5}, {0.5, 1, 1}};
  std::optional<double> noise_std{};
  std::optional<Distribution> noise{};
  Index horizon = 1;

  void fields(auto& field) {
    field("arms", arms, limits::arms, "Number of arms.");
    field("components", components, "The mixture that each run draws the means from.");
    field("noise_std", noise_std, positive,
          "Standard deviation of Gaussian reward noise. Default: 1.");
    field("noise", noise, "Any other reward noise, in place of `noise_std`.");
    field("horizon", horizon, limits::horizon, "Pulls per episode.");
  }
};

/// A GaussianBandit whose means each run draws from a mixture of Gaussians.
class MixtureBandit final : public GaussianBandit {
 public:
  using Options = MixtureBanditOptions;
  explicit MixtureBandit(const Options& options = {});
  const Options& options() const { return options_; }

 private:
  Options options_;
};

}  // namespace lapsrl
