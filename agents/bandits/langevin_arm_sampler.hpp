#pragma once

#include <lapsrl/agents/bandits/arm_sampler.hpp>
#include <lapsrl/agents/bandits/arm_scores.hpp>
#include <lapsrl/agents/lapsrl.hpp>

namespace lapsrl::detail {

/// That of LaPSRL. It moves only the chains of arms that may win, and reads scores straight from
/// the Gaussians of an Incremental sampler, which it keeps up to date with the data.
class LangevinArmSampler final : public ArmSampler {
 public:
  /// `model` and `sampler` must outlast it.
  LangevinArmSampler(Model& model, PosteriorSampler& sampler, const LaPsrlOptions& options);

  void update(const Action& action) override;
  void update_all() override;
  void catch_up(Index period, Rng& rng, SamplerReport& report) override;

 private:
  void draw(const Round& round, Vector& values) override;
  std::span<const Belief> beliefs(const Round& round) override;
  /// Draws from the arms' own chains, but for those that their Gaussians put far behind.
  void draw_contenders(const Round& round, Vector& values);

  PosteriorSampler& sampler_;
  Tolerance tolerance_;
  bool draws_by_arm_;     ///< Whether a decision may draw less than all parameters.
  Index generation_ = 0;  ///< Of the model, at the last update_all().
  ArmScores scores_;
  Vector drawn_;  ///< Parameters, of which only the arms just drawn are current.
};

}  // namespace lapsrl::detail
