#pragma once

#include <lapsrl/samplers/networks/annealing.hpp>

namespace lapsrl::detail {

/// The adaptive schedule on a network's potential that is `paced`. Each draw is one short cycle of
/// annealing, as in cyclical SG-MCMC (Zhang et al., 2020), with a few steps for each observation
/// that the chain has not seen. So its cost does not grow with the data.
class PacedChain {
 public:
  static constexpr std::string_view name = "paced";

  static bool suits(const Target& target) {
    return target.traits().rugged && target.traits().paced;
  }
  void draw(const Langevin& sampler, const Target& target, double tolerance, Chain& chain,
            Rng& rng);
  void persist(Archive& archive, const Langevin& sampler, Index dimension);

 private:
  void prepare(const Langevin& sampler, Vector widths);

  std::optional<RunningPreconditioner> preconditioner_;
  Index size_ = 0;
};

/// As train(), with the budget of such a draw after so many `unseen` observations.
void train_paced(const Target& target, Index unseen, Vector& x, Rng& rng);
void train_paced(const Potential& potential, Index unseen, Vector& x, Rng& rng);

}  // namespace lapsrl::detail
