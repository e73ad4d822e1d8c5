#pragma once

#include <optional>

#include <lapsrl/samplers/adjusted/gaussian_chain.hpp>
#include <lapsrl/samplers/networks/online_chain.hpp>
#include <lapsrl/samplers/subsampling/subsampled_chain.hpp>

namespace lapsrl::detail {

/// `auto` under the adaptive schedule, which picks a way to draw from the potential's traits.
class AutoChain {
 public:
  void draw(const Langevin& sampler, const Target& target, double tolerance, Chain& chain,
            Rng& rng);
  const GaussianChain& gaussian() const { return gaussian_; }
  void persist(Archive& archive, const Langevin& sampler, Index dimension);

 private:
  GaussianChain gaussian_;
  std::optional<SubsampledChain> general_;
  std::optional<OnlineChain> online_;
};

}  // namespace lapsrl::detail
