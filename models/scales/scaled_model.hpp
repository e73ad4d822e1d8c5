#pragma once

#include <lapsrl/models/model.hpp>
#include <lapsrl/models/scales/scales.hpp>

namespace lapsrl {

/// A model whose default prior and noise take their units from its data. It is built anew from its
/// transitions whenever those units change, which happens ever more rarely.
///
/// Once learn_scales() has been called, add() is given contexts in the units of scaled(), and
/// rewards without outliers. The transitions are kept as they came.
class ScaledModel : public Model {
 public:
  const Scales& scales() const { return scales_; }
  Index generation() const final { return generation_; }
  void check_reward(double reward) const override { scales_.check(reward); }

 protected:
  using Model::Model;

  /// Requires no data. Calls start_over().
  void learn_scales(UnknownScales unknown);
  /// Drops all data, and takes on the scales(). The transitions are then added again.
  virtual void start_over() {}
  /// Calls start_over(), and adds them.
  void rebuild();
  /// Is called in place of that, by a model that has changed its parameters' meaning by itself.
  void begin_generation() { ++generation_; }
  /// Gives transition i another reward. Returns false if that has renewed the scales and the model
  /// is built anew. Otherwise its own data must still be changed.
  bool revise_scales(Index i, double reward);
  /// A context as add() is given it. It lasts until the next call.
  const Observation& scaled(const Observation& context) const {
    return scales_.features().of(context);
  }

  /// Is called whenever the scales have been measured, with all data added. It may learn more of
  /// the prior, and returns whether start_over() is then needed.
  virtual bool refit_prior() { return false; }
  /// Saves or loads what that has learned, as a part of a cache.
  virtual void persist_prior(Archive& /*archive*/) {}

  // Only a bandit whose noise is unknown needs these two.

  /// Arms of one group have one noise.
  virtual Index noise_group(Index /*arm*/) const { return 0; }
  /// The arm's mean reward as far as the data so far tells. The default is the range's middle.
  virtual double predict(const Observation& /*context*/, Index /*arm*/) {
    return scales_.rewards().center();
  }
  /// point_estimate(), as it was when the scales were last measured.
  const Vector& last_estimate();

  void persist_state(Archive& archive) override;

 private:
  void take(const Observation& observation, const Action& action, const Step& step) final;
  /// Shows the scales one reward. Returns whether they are due to be renewed.
  bool measure(const Observation& context, Index arm, double reward);
  void add_scaled(const Observation& observation, const Action& action, const Step& step);
  void renew(const Observation& observation, const Action& action, const Step& step);

  Scales scales_;
  Index generation_ = 0;
  /// Empty until it is asked for, and the arms that it knows.
  Vector estimate_;
  Index estimated_arms_ = 0;
};

}  // namespace lapsrl
