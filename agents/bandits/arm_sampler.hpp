#pragma once

#include <functional>
#include <optional>
#include <span>
#include <vector>

#include <lapsrl/core/offer.hpp>
#include <lapsrl/models/bandits/bandit_model.hpp>
#include <lapsrl/planners/planner.hpp>
#include <lapsrl/samplers/report.hpp>

namespace lapsrl::detail {

/// One decision among the arms of an offer, and what the agent lends to it.
struct Round {
  const Observation& context;
  const Offer& offer;
  Index period;  ///< See PlanningAgent::period().
  Rng& rng;
  SamplerReport& report;
  /// Makes the agent's choice of all parameters.
  std::function<const Vector&()> choose_parameters;
};

/// Thompson sampling among the arms of an offer: it draws their values, and a planner chooses by
/// those. This one draws all of the model's parameters. Derived ones draw less where they can.
class ArmSampler {
 public:
  /// `model` must outlast it.
  explicit ArmSampler(Model& model) : model_(model), bandit_(dynamic_cast<BanditModel*>(&model)) {}
  virtual ~ArmSampler() = default;

  /// By the most promising of `best_of` draws. `draws` is that of Agent::choose_among().
  ArmChoice choose(const Round& round, ChoosesArms& planner, Index best_of,
                   std::optional<Index> draws);
  /// What the last choose() without a propensity went by.
  const Vector& values() const { return values_; }

  /// Is called when a transition with this action has been added or forgotten.
  virtual void update(const Action& /*action*/) {}
  /// Is called when the agent has been loaded.
  virtual void update_all() {}
  /// Prepares for the decision of this `period`; see LearnsLive::catch_up().
  virtual void catch_up(Index /*period*/, Rng& /*rng*/, SamplerReport& /*report*/) {}

 protected:
  /// Overwrites `values`, which has the right length, with a draw of each arm's. One that could not
  /// have been the highest may be -infinity.
  virtual void draw(const Round& round, Vector& values);
  /// The distributions of those draws, or nothing if they have no closed form. It lasts until the
  /// next call.
  virtual std::span<const Belief> beliefs(const Round& /*round*/) { return {}; }
  /// The same under the model's exact posterior.
  std::span<const Belief> exact_beliefs(const Round& round);

  /// The model, if it can tell of one arm at a time.
  BanditModel* bandit() const { return bandit_; }

 private:
  Model& model_;
  BanditModel* bandit_;
  Vector values_;
  std::vector<Belief> beliefs_;
};

/// That of PSRL, which draws each value from its closed form.
class ExactArmSampler final : public ArmSampler {
 public:
  using ArmSampler::ArmSampler;

 private:
  void draw(const Round& round, Vector& values) override;
  std::span<const Belief> beliefs(const Round& round) override { return exact_beliefs(round); }
};

}  // namespace lapsrl::detail
