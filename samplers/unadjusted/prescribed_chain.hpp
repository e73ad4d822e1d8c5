#pragma once

#include <cstdint>
#include <optional>

#include <lapsrl/samplers/chains/position.hpp>
#include <lapsrl/samplers/measure/landscape.hpp>
#include <lapsrl/samplers/unadjusted/loop.hpp>
#include <lapsrl/samplers/unadjusted/schedules.hpp>

namespace lapsrl::detail {

/// Any integrator under the fixed or the theory schedule.
class PrescribedChain {
 public:
  static constexpr std::string_view name = "prescribed";

  void draw(const Langevin& sampler, const Target& target, double tolerance, Chain& chain,
            Rng& rng);
  void persist(Archive& archive, const Langevin& sampler, Index dimension);

 private:
  const Preconditioner& preconditioner(const LangevinOptions& options, const Target& target,
                                       Rng& rng);

  std::optional<Landscape> landscape_;
  Preconditioner identity_;
  std::optional<TheoryConstants> constants_;
  std::uint64_t constants_revision_ = 0;
  Position position_;
  UnadjustedLoop loop_;
  Vector white_;
  MetropolisIntegrator metropolis_{MetropolisIntegrator::Proposal::euler};
};

}  // namespace lapsrl::detail
