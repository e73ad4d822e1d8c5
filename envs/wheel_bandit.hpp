#pragma once

#include <lapsrl/envs/contextual_bandit.hpp>

namespace lapsrl {

struct WheelBanditOptions {
  double delta = 0.5;
  double noise_std = 0.01;

  void fields(auto& field) {
    field("delta", delta, probability,
          "The radius beyond which an arm pays 50. Nearer 1 is harder.");
    field("noise_std", noise_std, Range{1e-9, 1e9},
          "Standard deviation of the Gaussian noise on rewards.");
  }
};

/// The wheel of Riquelme, Tucker and Snoek (2018). A context is uniform in the unit disc. Arm 0
/// pays 1.2, and the other four pay 1, but beyond the radius `delta` the arm of that quadrant
/// pays 50. Agents are told neither the noise nor the scale.
class WheelBandit final : public ContextualBandit {
 public:
  using Options = WheelBanditOptions;

  explicit WheelBandit(const Options& options = {});
  const Options& options() const { return options_; }

 private:
  Observation draw_context(Rng& rng) const override;
  void fill_means(const Observation& context, Vector& means) const override;
  double pull(double mean, Rng& rng) const override {
    return mean + options_.noise_std * rng.normal();
  }

  Options options_;
};

}  // namespace lapsrl
