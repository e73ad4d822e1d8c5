#pragma once

#include <utility>
#include <vector>

#include <lapsrl/core/archive.hpp>
#include <lapsrl/models/bandits/bandit_model.hpp>
#include <lapsrl/models/potentials/has_value.hpp>

namespace lapsrl {

/// What the models of a bandit with independent arms share: a block for each arm. `Arm` is a
/// copyable Potential. If it has `remove_oldest()`, the model can forget. If it has
/// `check_reward(double)` or `persist(Archive&)`, they are the model's check_reward() and
/// persist_state(). With `revise(Index row, double reward)`, it can revise a reward.
template <class Arm>
class IndependentArms : public BanditModel {
 public:
  std::string_view name() const final { return name_; }
  Index blocks() const final { return std::ssize(arms_); }
  const Arm& block(Index i) const final { return arms_[i]; }
  bool can_forget() const final { return forgets; }
  bool can_revise() const final { return revises; }
  void check_reward(double reward) const override {
    BanditModel::check_reward(reward);
    if constexpr (requires { new_arm_.check_reward(reward); }) new_arm_.check_reward(reward);
  }

 protected:
  /// Every arm starts as a copy of `arm`. Throws InputError unless `spec` is a bandit's.
  IndependentArms(std::string name, const EnvSpec& spec, const Arm& arm)
      : BanditModel(spec),
        name_(std::move(name)),
        new_arm_(arm),
        arms_(spec.action_space.count(), arm) {
    spec.require_bandit(name_);
    spec.require_numbers(name_);
  }

  Arm& arm(Index i) { return arms_[i]; }

  /// Makes arm i `make(i)`. Those that are added later are `make(blocks())`.
  void replace_arms(auto make) {
    for (Index i = 0; i < blocks(); ++i) arms_[i] = make(i);
    new_arm_ = make(blocks());
  }

  void append_arm() override { arms_.push_back(new_arm_); }

  void persist_state(Archive& archive) override {
    BanditModel::persist_state(archive);
    if constexpr (requires(Arm arm) { arm.persist(archive); }) {
      if (archive.has("arms")) archive.each("arms", arms_);
    }
    persist_gaussians(archive);
  }

 private:
  static constexpr bool forgets = requires(Arm arm) { arm.remove_oldest(); };
  static constexpr bool revises = requires(Arm arm) { arm.revise(Index(), 0.0); };

  void revise_row(Index i, Index row, double reward) final {
    if constexpr (revises) arms_[i].revise(row, reward);
  }

  void remove_oldest(const Observation& observation, const Action& action, const Step& step) final {
    if constexpr (forgets) {
      update_gaussian(action.index());
      arms_[action.index()].remove_oldest();
      update_gaussian(action.index());
    } else {
      Model::remove_oldest(observation, action, step);
    }
  }

  std::string name_;
  Arm new_arm_;
  std::vector<Arm> arms_;
};

/// A model of a bandit without contexts. Beside being a Potential, `Arm` has
///
///   void add(double reward);
///   double value(const Eigen::Ref<const Vector>& parameters) const;
///
/// where the value is the arm's mean reward, or anything that rises with it. An arm with one
/// parameter may leave it out, and that parameter is then the value.
template <class Arm>
class ArmsModel : public IndependentArms<Arm> {
 public:
  /// Every arm starts as a copy of `arm`. Throws InputError unless `spec` is a plain bandit's, and
  /// the arm has a value.
  ArmsModel(std::string name, const EnvSpec& spec, const Arm& arm)
      : IndependentArms<Arm>(std::move(name), spec, arm) {
    spec.require_plain_bandit(this->name());
    if (!has_value && arm.constrained_size() != 1) {
      throw InputError("an arm of " + std::string(this->name()) +
                       " has several parameters, so it needs a const function value(parameters) by "
                       "which arms are compared");
    }
  }

  const World& world(const Vector& parameters) final {
    if constexpr (has_value) {
      values_.means.resize(this->blocks());
      for (Index i = 0; i < this->blocks(); ++i) values_.means[i] = arm_value(parameters, {}, i);
    } else {
      values_.means = parameters;
    }
    return values_;
  }

  double arm_value(const Vector& parameters, const Observation& /*context*/, Index i) final {
    if constexpr (has_value) {
      const Index stride = this->block(0).constrained_size();
      return this->block(i).value(parameters.segment(i * stride, stride));
    } else {
      return parameters[i];
    }
  }

 private:
  static constexpr bool has_value = detail::HasValue<Arm, Eigen::Ref<const Vector>>;

  void add(const Observation& /*observation*/, const Action& action, const Step& step) final {
    this->arm(action.index()).add(step.reward);
  }

  ArmMeans values_;
};

}  // namespace lapsrl
