#include <algorithm>
#include <cmath>
#include <cstdlib>

#include <fmt/format.h>

#include <lapsrl/core/finite_states.hpp>
#include <lapsrl/core/limits.hpp>

namespace lapsrl {

FiniteStates::FiniteStates(const EnvSpec& spec)
    : parts_(spec.state_parts), low_(spec.observation_space.low()) {
  constexpr double most = 0x1p40;
  const Space& space = spec.observation_space;
  if (parts_.empty() && space.is_whole()) {
    for (const double width : space.high() - space.low())
      parts_.push_back({static_cast<Index>(std::min(width + 1, most))});
  }
  if (parts_.empty()) return;
  double count = 1;
  Index entries = 0;
  for (const StatePart& part : parts_) {
    count = std::min(count * static_cast<double>(std::max<Index>(part.values, 0)), most);
    entries += part.one_hot ? part.values : 1;
  }
  if (count == 0 || entries != space.dimension() || !low_.allFinite())
    throw InputError(fmt::format("state_parts do not fit the observations {}", space.describe()));
  count_ = static_cast<Index>(count);
}

Index FiniteStates::number(const Observation& observation) const {
  Index number = 0;
  Index entry = 0;
  for (const auto [values, one_hot] : parts_) {
    Index value = 0;
    if (one_hot) {
      observation.vector().segment(entry, values).maxCoeff(&value);
    } else {
      const double offset = observation[entry] - low_[entry];
      value = std::lround(std::clamp(offset, 0.0, static_cast<double>(values - 1)));
    }
    number = number * values + value;
    entry += one_hot ? values : 1;
  }
  return number;
}

Vector FiniteStates::observation(Index number) const {
  Vector entries = low_;
  Index entry = entries.size();
  for (auto part = parts_.rbegin(); part != parts_.rend(); ++part) {
    const auto [rest, value] = std::div(number, part->values);
    entry -= part->one_hot ? part->values : 1;
    part->one_hot ? entries[entry + value] = 1 : entries[entry] += static_cast<double>(value);
    number = rest;
  }
  return entries;
}

FiniteStates tabulate_states(const EnvSpec& spec, std::string_view who, bool sparse) {
  FiniteStates states(spec);
  const Index actions = spec.action_space.count();
  if (states.count() == 0 || actions == 0) {
    throw InputError(fmt::format(
        "{} needs discrete states and actions, but this environment has observations {} and "
        "actions {}",
        who, spec.observation_space.describe(), spec.action_space.describe()));
  }
  if (spec.continuing && states.count() > limits::continuing_states) {
    throw InputError(fmt::format("{} cannot hold {} states in a continuing task, whose limit is {}",
                                 who, states.count(), limits::continuing_states));
  }
  const double pairs = static_cast<double>(states.count()) * static_cast<double>(actions);
  const Index steps = spec.has_time_limit ? spec.horizon : 1;
  const Index others = sparse ? limits::least_outcomes : states.count();
  if (pairs * static_cast<double>(std::max(others, steps)) > limits::table_entries) {
    throw InputError(fmt::format(
        "{} cannot hold {} states and {} actions over {} steps: states x actions x the larger of "
        "{} and horizon must be at most {}",
        who, states.count(), actions, steps, sparse ? std::to_string(others) : "states",
        limits::table_entries));
  }
  return states;
}

}  // namespace lapsrl
