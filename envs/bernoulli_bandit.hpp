#pragma once

#include <lapsrl/envs/bandit.hpp>

namespace lapsrl {

struct BernoulliBanditOptions {
  OptionalList<double> means{};
  std::optional<Index> arms{};
  std::optional<Distribution> prior{};
  Index horizon = 1;

  void fields(auto& field) {
    field("means", means, probability,
          "Each arm's probability of paying 1. Default: drawn from `prior`.");
    field("arms", arms, limits::arms, "Number of arms. Default: that of `means`, or 5.");
    field("prior", prior,
          "The distribution that each run draws the means from. Default: Beta(1, 1).");
    field("horizon", horizon, limits::horizon, "Pulls per episode.");
  }
};

/// Arms that pay 1 or 0.
class BernoulliBandit final : public Bandit {
 public:
  using Options = BernoulliBanditOptions;
  explicit BernoulliBandit(const Options& options = {});
  const Options& options() const { return options_; }

 private:
  double pull(double mean, Rng& rng) const override { return rng.uniform() < mean ? 1 : 0; }

  Options options_;
};

}  // namespace lapsrl
