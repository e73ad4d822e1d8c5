#include <algorithm>
#include <array>
#include <cmath>

#include <lapsrl/core/kernels/prefetch.hpp>
#include <lapsrl/models/networks/dynamics_potential.hpp>

namespace lapsrl {

DynamicsPotential::DynamicsPotential(const EnvSpec& spec, const NetworkPotentialOptions& options)
    : NetworkPotential(options),
      actions_(spec.action_space),
      reward_function_(spec.reward_function) {
  if (actions_.is_discrete()) heed_repeats();
}

Vector DynamicsPotential::announce(const Observation& observation, const Action& action,
                                   const Step& step) {
  const bool learns_ends = options().shape.outputs > observation.size() + 1;
  const bool is_end =
      step.terminated && learns_ends && !is_marked_as_end(observation, action, step);
  Vector row(row_length());
  const Source source{observation.vector().data(),
                      action.vector().data(),
                      step.observation.vector().data(),
                      actions_.is_discrete() ? action.index() : 0,
                      step.reward,
                      is_end};
  write_rows(&source, Matrix::Map(row.data(), 1, row.size()));
  admit(row);
  if (is_end) ends_.push_back(size());
  return row;
}

bool DynamicsPotential::is_marked_as_end(const Observation& observation, const Action& action,
                                         const Step& step) const {
  if (!reward_function_) return false;
  Transitions one{observation.vector().transpose(), actions_.clip(action).vector().transpose()};
  one.prepare_outcomes();
  one.next_states = step.observation.vector().transpose();
  reward_function_(one);
  return one.terminated[0];
}

void DynamicsPotential::write_rows(const Source* sources, Eigen::Ref<Matrix> rows) const {
  const auto fill = [&](Index j, auto entry) {
    double* column = rows.col(j).data();
    for (Index k = 0; k < rows.rows(); ++k) column[k] = entry(sources[k]);
  };
  const Index states = options().changes;
  const Index inputs = options().shape.inputs;
  for (Index j = 0; j < states; ++j) {
    double* entries = rows.col(j).data();
    double* changes = rows.col(inputs + j).data();
    for (Index k = 0; k < rows.rows(); ++k) {
      const double entry = sources[k].observation[j];
      changes[k] = sources[k].next_observation[j] - entry;
      entries[k] = entry;
    }
  }
  for (Index j = 0; j < inputs - states; ++j) {
    if (actions_.is_discrete()) {
      fill(states + j, [j](const Source& from) { return from.action_index == j; });
      continue;
    }
    // Space::clip(), without the cost of making a Point.
    fill(states + j, [j, low = actions_.low()[j], high = actions_.high()[j]](const Source& from) {
      return std::min(std::max(from.action[j], low), high);
    });
    if (!actions_.is_whole()) continue;
    for (double& value : rows.col(states + j)) value = std::round(value);
  }
  const Index reward = inputs + states;
  if (rows.cols() > reward)
    fill(reward, [&](const Source& from) { return reward_function_ ? 0 : from.reward; });
  if (rows.cols() > reward + 1) fill(reward + 1, [](const Source& from) { return from.is_end; });
  if (rows.cols() > reward + 2) rows.col(reward + 2) = rows.col(reward);
}

void DynamicsPotential::read(const Batch& batch, Index first, Eigen::Ref<Matrix> rows) const {
  std::array<Source, chunk> sources;
  for (Index k = 0; k < rows.rows(); ++k) {
    const Index i = batch[first + k];
    const TransitionView held = (*transitions_)[i];
    detail::prefetch(held.observation.data(), held.observation.size());
    detail::prefetch(held.next_observation.data(), held.observation.size());
    sources[k] = {held.observation.data(), held.action.data(), held.next_observation.data(),
                  held.action_index,       held.reward,        held.terminated && is_end(i)};
  }
  write_rows(sources.data(), rows);
}

}  // namespace lapsrl
