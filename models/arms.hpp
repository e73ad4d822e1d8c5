#pragma once

#include <utility>
#include <vector>

#include <lapsrl/models/model.hpp>

namespace lapsrl {

/// A model of a bandit whose arms are independent. `Arm` is a Potential with `add(double reward)`,
/// whose first parameter is the arm's mean reward, or anything that rises with it. If it also has
/// `remove_oldest()`, the model can forget.
template <class Arm>
class ArmsModel : public Model {
 public:
  std::string_view name() const final { return name_; }
  Index blocks() const final { return std::ssize(arms_); }
  const Arm& block(Index i) const final { return arms_[i]; }

  bool can_forget() const final { return forgets; }

  const World& world(const Vector& parameters) final {
    const Index stride = arms_[0].dimension();
    for (Index i = 0; i < blocks(); ++i) values_.means[i] = parameters[i * stride];
    return values_;
  }

 protected:
  /// Every arm starts as a copy of `arm`. Throws InputError unless `spec` is a plain bandit's.
  ArmsModel(std::string name, const EnvSpec& spec, const Arm& arm)
      : Model(spec), name_(std::move(name)), new_arm_(arm), arms_(spec.action_space.count(), arm) {
    spec.require_plain_bandit(name_);
    values_.means.resize(blocks());
  }

 private:
  static constexpr bool forgets = requires(Arm arm) { arm.remove_oldest(); };

  void add(const Observation& /*observation*/, const Action& action, const Step& step) final {
    arms_[action.index()].add(step.reward);
  }

  void remove_oldest(const Observation& observation, const Action& action, const Step& step) final {
    if constexpr (forgets) {
      if (arms_[action.index()].size() == 0) throw InputError("that arm has no data to forget");
      arms_[action.index()].remove_oldest();
    } else {
      Model::remove_oldest(observation, action, step);
    }
  }

  void append_arm() final {
    arms_.push_back(new_arm_);
    values_.means.setZero(blocks());
  }

  std::string name_;
  Arm new_arm_;
  std::vector<Arm> arms_;
  ArmMeans values_;
};

}  // namespace lapsrl
