#pragma once

#include <string>
#include <utility>
#include <vector>

#include <lapsrl/models/arms.hpp>
#include <lapsrl/models/bandits/running_mode.hpp>

namespace lapsrl {

/// A model of a bandit with contexts. Beside being a Potential, `Arm` has
///
///   void add(const Observation& context, double reward);
///   double value(const Eigen::Ref<const Vector>& parameters, const Observation& context) const;
///
/// where the value is the arm's mean reward, or anything that rises with it.
template <class Arm>
class ContextualArmsModel : public IndependentArms<Arm> {
 public:
  /// Every arm starts as a copy of `arm`. Throws InputError unless `spec` is a bandit's.
  ContextualArmsModel(std::string name, const EnvSpec& spec, const Arm& arm)
      : IndependentArms<Arm>(std::move(name), spec, arm) {}

  const World& world(const Vector& parameters) final {
    values_.model = this;
    values_.parameters = parameters;
    return values_;
  }

  double arm_value(const Vector& parameters, const Observation& context, Index i) final {
    const Index stride = this->block(0).constrained_size();
    return this->block(i).value(parameters.segment(i * stride, stride), this->scaled(context));
  }

  /// Each arm's mode. It is searched for again only when a small share of the data has changed.
  void point_estimate(Vector& parameters) const override {
    drop_stale_modes();
    modes_.resize(this->blocks());
    const Index stride = this->block(0).constrained_size();
    for (Index i = 0; i < this->blocks(); ++i) {
      const Arm& arm = this->block(i);
      arm.constrain(modes_[i].of(arm), std::span(parameters.data() + i * stride, stride));
    }
  }

 private:
  class Values final : public ArmValues {
   public:
    const Vector& values(const Observation& context) const override {
      const Index stride = model->block(0).constrained_size();
      const Observation& seen = model->scaled(context);
      values_.resize(parameters.size() / stride);
      for (Index i = 0; i < values_.size(); ++i) {
        values_[i] = model->block(i).value(parameters.segment(i * stride, stride), seen);
      }
      return values_;
    }
    bool is_linear() const override { return model->block(0).abilities().linear_scores != nullptr; }

    const ContextualArmsModel* model = nullptr;
    Vector parameters;

   private:
    mutable Vector values_;
  };

  void add(const Observation& observation, const Action& action, const Step& step) final {
    this->arm(action.index()).add(observation, step.reward);
  }

  void persist_state(Archive& archive) final {
    IndependentArms<Arm>::persist_state(archive);
    drop_stale_modes();
    archive.cache("modes", "", [&](Archive& cache) { cache("arms", modes_); });
  }

  void drop_stale_modes() const {
    if (std::exchange(modes_generation_, this->generation()) != this->generation()) modes_.clear();
  }

  Values values_;
  mutable std::vector<detail::RunningMode> modes_;
  mutable Index modes_generation_ = 0;
};

}  // namespace lapsrl
