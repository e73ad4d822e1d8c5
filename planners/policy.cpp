#include <algorithm>
#include <cmath>
#include <utility>

#include <fmt/format.h>

#include <lapsrl/core/math.hpp>
#include <lapsrl/planners/policy.hpp>

namespace lapsrl {
namespace {

Matrix look_up(const Policy::Table& table, const FiniteStates& states,
               const Eigen::Ref<const Matrix>& observations) {
  Matrix scores(observations.rows(), table.scores.cols());
  for (Index i = 0; i < scores.rows(); ++i)
    scores.row(i) = table.scores.row(states.number(observations.row(i).transpose()));
  return scores;
}

/// Entry by entry, so that a row's sum rounds alike in a batch of any size.
Matrix multiply(const Policy::Gain& gain, const Eigen::Ref<const Matrix>& observations) {
  Matrix outputs = gain.offsets.transpose().replicate(observations.rows(), 1);
  for (Index k = 0; k < outputs.cols(); ++k) {
    for (Index j = 0; j < observations.cols(); ++j)
      outputs.col(k) += gain.weights(j, k) * observations.col(j);
  }
  return outputs;
}

Matrix pass_through(const Policy::Layers& layers, const Eigen::Ref<const Matrix>& observations) {
  NetworkPass pass(layers.network);
  FloatBatch seen = pass.inputs(observations.rows());
  layers.inputs.apply(observations, seen);
  seen = seen.cwiseMax(-layers.sight).cwiseMin(layers.sight);
  layers.network.forward(pass);
  if (layers.middle.size() == 0) return pass.outputs().cast<double>();
  // Eigen 5's tanh rounds differently in its vector loop, so an action would depend on its batch.
  const Matrix codes = pass.outputs().leftCols(layers.middle.size()).unaryExpr([](float output) {
    return std::tanh(double{output});
  });
  return (codes * layers.reach.asDiagonal()).rowwise() + layers.middle.transpose();
}

}  // namespace

Policy::Policy(const EnvSpec& spec, Rule rule)
    : spaces_{.observation_space = spec.observation_space,
              .action_space = spec.action_space,
              .state_parts = spec.state_parts},
      states_(spaces_),
      rule_(std::move(rule)) {
  check_rule();
}

void Policy::check_rule() const {
  const Index inputs = observation_space().dimension();
  const bool is_discrete = action_space().is_discrete();
  const Index wanted = is_discrete ? action_space().count() : action_space().dimension();
  bool fits = false;
  if (const auto* table = std::get_if<Table>(&rule_)) {
    fits = is_discrete && table->scores.cols() == wanted && table->scores.rows() > 0 &&
           table->scores.rows() == (inputs > 0 ? states_.count() : 1) && table->scores.allFinite();
  } else if (const auto* gain = std::get_if<Gain>(&rule_)) {
    fits = gain->weights.rows() == inputs && gain->weights.cols() == wanted &&
           gain->offsets.size() == wanted;
  } else {
    const auto& [network, scaling, sight, middle, reach] = std::get<Layers>(rule_);
    const NetworkShape& shape = network.shape();
    fits = shape.inputs == inputs && !shape.sparse_inputs && scaling.center.size() == inputs &&
           scaling.scale.size() == inputs && sight > 0 && middle.size() == reach.size() &&
           middle.size() == (is_discrete ? 0 : wanted) &&
           (is_discrete ? shape.outputs == wanted : shape.outputs >= wanted);
  }
  if (fits && wanted > 0) return;
  throw InputError(fmt::format("the policy's rule does not fit observations {} and actions {}",
                               observation_space().describe(), action_space().describe()));
}

Matrix Policy::outputs(const Eigen::Ref<const Matrix>& observations) const {
  if (const auto* table = std::get_if<Table>(&rule_)) return look_up(*table, states_, observations);
  const auto* gain = std::get_if<Gain>(&rule_);
  Matrix given = gain != nullptr ? multiply(*gain, observations)
                                 : pass_through(std::get<Layers>(rule_), observations);
  if (!given.allFinite()) throw NumericalError("the policy overflows on this observation");
  return given;
}

Action Policy::operator()(const Observation& observation, const Mask& mask) const {
  observation_space().check(observation, "the observation");
  check_mask(mask, action_space());
  const Vector given =
      outputs(Matrix::Map(observation.vector().data(), 1, observation.size())).transpose();
  if (!action_space().is_discrete()) return action_space().clip(given);
  const Vector scores = masked(given, mask);
  return std::ranges::max_element(scores) - scores.begin();
}

Matrix Policy::act_on_each(const Matrix& observations, const Masks& masks) const {
  constexpr Index chunk = 256;  // A network's batch stays in the cache.
  const Space& space = action_space();
  const Index count = observations.rows();
  if (masks.size() > 0 && masks.rows() != count)
    throw InputError(fmt::format("there are {} masks for {} observations", masks.rows(), count));
  for (Index i = 0; i < count; ++i) {
    observation_space().check(observations.row(i).transpose(), "an observation");
    if (masks.size() > 0) check_mask({masks.row(i).begin(), masks.row(i).end()}, space);
  }
  Matrix actions(count, space.dimension());
  for (Index first = 0; first < count; first += chunk) {
    const Index size = std::min(chunk, count - first);
    Matrix given = outputs(observations.middleRows(first, size));
    if (masks.size() > 0) given = masks.middleRows(first, size).select(given, -infinity);
    for (Index i = 0; i < size; ++i) {
      const auto row = given.row(i);
      const Action action = space.is_discrete()
                                ? Action(std::max_element(row.begin(), row.end()) - row.begin())
                                : space.clip(row.transpose());
      actions.row(first + i) = action.vector();
    }
  }
  return actions;
}

}  // namespace lapsrl
