#pragma once

#include <lapsrl/core/data/rows.hpp>
#include <lapsrl/models/bandits/shared_features.hpp>

namespace lapsrl::detail {

/// The posterior of SharedArms. It keeps contexts as they are given, and lays them out when they
/// are read. Threads cannot share one.
class SharedPotential final : public Potential, public LinearScores {
 public:
  SharedPotential(const EnvSpec& spec, bool interactions);

  /// Drops all rows. Under a Gaussian link, a target is then `gain` times the score, plus N(0, 1).
  void start_over(double gain, const Spreads& spreads);
  /// Rows are laid out when they are read, so they stay.
  void set_spreads(const Spreads& spreads) { features_.set_spreads(spreads); }
  /// Under a logistic link the target is 0 or 1.
  void add(const Observation& context, Index arm, double target);
  void remove_oldest() { rows_.pop_front(); }
  void set_target(Index i, double target) { rows_.writable(i)[rows_.length() - 1] = target; }
  void add_arm() { ++arms_; }
  void persist(Archive& archive) { rows_.persist(archive); }

  const SharedFeatures& features() const { return features_; }
  Index arms() const { return arms_; }
  /// SharedFeatures::list_uses() for row i, whose arm it returns.
  Index list_uses(Index i, std::vector<SharedFeatures::Use>& uses) const;
  double score(const Vector& weights, const Observation& context, Index arm) const;

  Index dimension() const override { return features_.size(arms_); }
  Index size() const override { return rows_.size(); }
  std::uint64_t revision() const override { return rows_.changes(); }
  double prior_energy(const Vector& x, Vector& gradient) const override;
  double likelihood_energy(const Vector& x, const Batch& batch, Vector& gradient) const override;
  void draw_prior(Rng& rng, Vector& x) const override { rng.fill_normal(x); }
  PotentialTraits traits() const override {
    return {.log_concave = true, .append_only = rows_.dropped() == 0};
  }

  PotentialAbilities abilities() const override { return {.linear_scores = this}; }
  std::optional<ScoreModel> score_model() const override {
    return ScoreModel{link_, features_.head()};
  }
  Index dropped() const override { return rows_.dropped(); }
  bool read_row(Index i, ScoreRow& row) const override;

 private:
  SharedFeatures features_;
  ScoreLink link_;
  Index arms_;
  double gain_ = 1;
  Rows rows_;  ///< The context, the arm and the target.
  mutable ArmScore scratch_;
};

}  // namespace lapsrl::detail
