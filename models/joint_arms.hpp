#pragma once

#include <span>
#include <string>
#include <utility>

#include <lapsrl/core/archive.hpp>
#include <lapsrl/models/bandits/bandit_model.hpp>
#include <lapsrl/models/bandits/running_mode.hpp>

namespace lapsrl {

/// A model of a bandit with one likelihood, and one set of parameters, for all arms. `Joint` is a
/// potential as ContextualArmsModel takes for one arm, and it can forget on the same terms.
///
/// What it is given as a context is a row: the context, then the arm's features, then the pair's.
/// Where arms have no features, the row ends in the arm's number.
template <class Joint>
class JointArmsModel : public BanditModel {
 public:
  /// Throws InputError unless `spec` is a bandit's.
  JointArmsModel(std::string name, const EnvSpec& spec, Joint joint)
      : BanditModel(spec), name_(std::move(name)), joint_(std::move(joint)) {
    spec.require_bandit(name_);
    spec.require_numbers(name_);
  }

  std::string_view name() const final { return name_; }
  Index blocks() const final { return 1; }
  const Joint& block(Index /*i*/) const final { return joint_; }
  bool shares_weights() const final { return true; }
  bool can_forget() const final { return forgets; }
  void check_reward(double reward) const override {
    if constexpr (requires { joint_.check_reward(reward); }) joint_.check_reward(reward);
  }

  Observation row_of(const Observation& context, Index arm) const {
    if (spec().arm_features > 0) return context;
    Vector row(context.size() + 1);
    row << context.vector(), static_cast<double>(arm);
    return row;
  }

  double arm_value(const Vector& parameters, const Observation& context, Index arm) final {
    return joint_.value(parameters, row_of(context, arm));
  }
  const World& world(const Vector& parameters) final {
    values_.model = this;
    values_.parameters = parameters;
    return values_;
  }
  /// The mode. It is searched for again only when a small share of the data has changed.
  void point_estimate(Vector& parameters) const override {
    joint_.constrain(mode_.of(joint_), std::span(parameters.data(), parameters.size()));
  }

 private:
  static constexpr bool forgets = requires(Joint joint) { joint.remove_oldest(); };

  struct Values final : ArmValues {
    const Vector& values(const Observation& context) const override {
      latest.resize(model->spec().action_space.count());
      for (Index arm = 0; arm < latest.size(); ++arm)
        latest[arm] = model->arm_value(parameters, context, arm);
      return latest;
    }

    JointArmsModel* model = nullptr;
    Vector parameters;
    mutable Vector latest;
  };

  void add(const Observation& observation, const Action& action, const Step& step) final {
    joint_.add(row_of(observation, action.index()), step.reward);
  }
  void remove_oldest(const Observation& observation, const Action& action, const Step& step) final {
    if constexpr (forgets) {
      joint_.remove_oldest();
    } else {
      Model::remove_oldest(observation, action, step);
    }
  }
  void append_arm() final {}
  void persist_state(Archive& archive) final {
    if constexpr (requires { joint_.persist(archive); }) archive("joint", joint_);
    archive.cache("mode", "", [&](Archive& cache) { cache("search", mode_); });
  }

  std::string name_;
  Joint joint_;
  Values values_;
  mutable detail::RunningMode mode_;
};

}  // namespace lapsrl
