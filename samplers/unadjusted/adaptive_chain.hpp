#pragma once

#include <lapsrl/samplers/measure/landscape.hpp>
#include <lapsrl/samplers/unadjusted/loop.hpp>

namespace lapsrl::detail {

/// An unadjusted integrator under the adaptive schedule.
class AdaptiveChain {
 public:
  static constexpr std::string_view name = "adaptive";

  explicit AdaptiveChain(const Langevin& sampler)
      : landscape_(sampler.options().preconditioner, *sampler.options().searches) {}

  void draw(const Langevin& sampler, const Target& target, double tolerance, Chain& chain,
            Rng& rng);
  void persist(Archive& archive, const Langevin& sampler, Index dimension);

 private:
  void consult_pilot(const Target& target, Rng& rng);

  Landscape landscape_;
  double measured_volume_ = 0;  ///< Tells which mode the three numbers below were measured for.
  Index measured_generation_ = -1;
  double noise_ = 0;
  double caution_ = 1;
  double crossing_rate_ = infinity;
  Index piloted_size_ = 0;
  double piloted_rate_ = infinity;
  double piloted_caution_ = 1;
  Vector last_draw_;
  UnadjustedLoop loop_;
};

}  // namespace lapsrl::detail
