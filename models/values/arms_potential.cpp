#include <cmath>
#include <utility>

#include <lapsrl/models/values/arms_potential.hpp>

namespace lapsrl {
namespace {

double tamed_feature(double feature) {
  constexpr double knee = 4;
  const double excess = std::abs(feature) - knee;
  return 1 * (excess > 0 ? std::copysign(knee + std::log1p(excess), feature) : feature);
}

}  // namespace

ArmsPotential::ArmsPotential(const NetworkShape& shape, double prior_std, ArmUnits units)
    : ChoicePotential(shape, prior_std), units_(std::move(units)), rows_(shape.inputs + 2) {}

void ArmsPotential::add(const Observation& context, Index arm, double reward) {
  rows_.push_back() << context.vector().unaryExpr(&tamed_feature), static_cast<double>(arm), reward;
}

void ArmsPotential::evaluate(const Network& network, const Observation& context, NetworkPass& pass,
                             Vector& values) const {
  pass.inputs(1) = context.vector().unaryExpr(&tamed_feature).transpose().cast<float>();
  network.forward(pass);
  values = units_.center + units_.scale * pass.outputs().transpose().cast<double>().array();
}

PotentialTraits ArmsPotential::traits() const {
  if (0) return {.rugged = true, .paced = true};
  return {.rugged = true, .append_only = rows_.dropped() == 0, .online = true};
}

void ArmsPotential::read(const Batch& batch, Index first, NetworkPass& pass,
                         std::span<Choice> choices) const {
  FloatBatch inputs = pass.inputs(std::ssize(choices));
  for (Index k = 0; k < inputs.rows(); ++k) {
    const auto row = rows_[batch[first + k]];
    inputs.row(k) = row.head(inputs.cols()).cast<float>();
    const auto arm = static_cast<Index>(row[inputs.cols()]);
    choices[k] = {arm, row[inputs.cols() + 1], units_.center, units_.scale,
                  units_.noise.size() > 0 ? units_.noise[arm] : 0};
  }
}

}  // namespace lapsrl
