#include <lapsrl/models/bandits/bandit_model.hpp>

namespace lapsrl {

double BanditModel::arm_value(const Vector& parameters, const Observation& context, Index arm) {
  return dynamic_cast<const ArmValues&>(world(parameters)).values(context)[arm];
}

}  // namespace lapsrl
