#pragma once

#include <cstdint>
#include <span>
#include <vector>

#include <lapsrl/core/offer.hpp>
#include <lapsrl/models/bandits/bandit_model.hpp>

namespace lapsrl::detail {

/// The marginal posterior of each offered arm's value, where no sampling is needed to find it.
class ArmBeliefs {
 public:
  /// Whether they have the variance of a term that all arms have alike, and so does not rank them.
  enum class Common : std::uint8_t { kept, left_out };

  explicit ArmBeliefs(Common common) : common_(common) {}

  /// From `gaussians`, which are the model's, or else from its closed form. Empty if it has
  /// neither. It lasts until the next call.
  std::span<const Belief> of(const BanditModel& model, BlockGaussians& gaussians,
                             const Observation& context, const Offer& offer);

 private:
  /// Requires the first arm's score to be laid out.
  void read_scores(const BanditModel& model, BlockGaussians& gaussians, const Observation& context,
                   const Offer& offer);

  Common common_;
  ArmScore score_;
  std::vector<Belief> beliefs_;
};

/// Overwrites `beliefs` with each arm's exact one, or with nothing unless all have one.
void fill_exact_beliefs(const BanditModel& model, const Observation& context, const Offer& offer,
                        std::vector<Belief>& beliefs);

}  // namespace lapsrl::detail
