#pragma once

#include <lapsrl/models/bandits/slope_spread.hpp>
#include <lapsrl/models/contextual_arms.hpp>

namespace lapsrl::detail {

/// Declares the option that both regressions have.
void learn_prior_field(auto& field, std::optional<bool>& learn_prior) {
  field("learn_prior", learn_prior,
        "Whether the standard deviation of the default prior on the slopes is learned from all "
        "arms. Default: true only for the agent `bayes_moss`.");
}

/// What LogisticArms and LinearArms share: each arm is a regression on AffineFeatures, whose slopes
/// may have a learned prior.
template <class Arm>
class RegressionArms : public ContextualArmsModel<Arm> {
 public:
  bool lay_out(const Observation& context, Index i, ArmScore& score) const final {
    const Arm& arm = this->block(i);
    arm.lay_out(arm.features(this->scaled(context)), score.row);
    return true;
  }

  void keep_gaussians() final {
    BanditModel::keep_gaussians();
    if (is_prior_open_) learn_slopes();
  }

 protected:
  using ContextualArmsModel<Arm>::ContextualArmsModel;

  /// Requires no data. Throws OptionError if the options ask to learn a prior that is stated.
  void settle_prior(const auto& options) {
    is_prior_open_ = !options.prior && !options.learn_prior;
    if (!options.learn_prior.value_or(false)) return;
    if (options.prior) throw OptionError("learn_prior", "has no effect on a prior that is stated");
    learn_slopes();
  }
  double slope_gain() const { return slopes_.gain(); }

 private:
  void learn_slopes() {
    slopes_.start_learning(this->spec());
    this->start_over();
  }
  bool refit_prior() final {
    const bool has_changed = slopes_.refit(*this);
    this->release_gaussians();
    return has_changed;
  }
  void hasten_refit() final { slopes_.hasten_refit(); }
  void persist_prior(Archive& archive) final { slopes_.persist(archive); }

  SlopeSpread slopes_;
  bool is_prior_open_ = false;
};

}  // namespace lapsrl::detail
