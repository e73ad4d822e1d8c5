#include <lapsrl/core/numerics/dense.hpp>
#include <lapsrl/planners/exact/regulator.hpp>
#include <lapsrl/planners/frozen/freezing.hpp>

namespace lapsrl::detail {

Policy freeze_gain(const LinearSystem& system, const EnvSpec& spec, bool stationary) {
  const std::optional<Regulator> regulator = stationary || spec.continuing
                                                 ? Regulator::stationary(system)
                                                 : Regulator::finite_horizon(system, spec.horizon);
  if (!regulator) throw NumericalError("no gain controls the estimated system. It needs more data");
  const Matrix feedback = -regulator->gain(0).transpose();
  if (spec.discrete_inputs.empty())
    return {spec, Policy::Gain{feedback, Vector::Zero(system.inputs())}};

  // The gap of an input u is (u + K x)' W (u + K x), of which u' W u + 2 u' W K x depends on u.
  Matrix inputs(system.inputs(), spec.discrete_inputs.size());
  for (Index k = 0; k < inputs.cols(); ++k) inputs.col(k) = spec.discrete_inputs[k].vector();
  const Matrix weighted = times(regulator->gap_weight(0), inputs);
  return {spec, Policy::Gain{2 * times(feedback, weighted),
                             -inputs.cwiseProduct(weighted).colwise().sum().transpose()}};
}

}  // namespace lapsrl::detail
