#include "tasks.hpp"

#include "calls.hpp"

namespace lapsrl::python {
namespace {

/// Of the tuple of its fields.
Step step_of(nb::handle fields) {
  return {numbers_in(fields[0]), nb::cast<double>(fields[1]), nb::cast<bool>(fields[2]),
          nb::cast<bool>(fields[3]), nb::cast<bool>(fields[4])};
}

std::vector<LaneUpdate> updates_of(nb::handle lanes) {
  std::vector<LaneUpdate> updates;
  for (const nb::handle lane : lanes) {
    LaneUpdate& update = updates.emplace_back();
    if (!lane[0].is_none()) update.step = step_of(lane[0]);
    if (!lane[1].is_none()) update.start = numbers_in(lane[1]);
    update.mask = mask_of(lane[2]);
  }
  return updates;
}

/// Rows as the user's function takes them. A `decoder` may be None.
nb::object decoded(nb::handle decoder, const Matrix& rows) {
  return decoder.is_none() ? argument_of_rows(rows) : decoder(argument_of_rows(rows));
}

std::string shown(const Vector& values) { return nb::str(argument_of(values)).c_str(); }

}  // namespace

Space space_of(nb::handle codec) {
  if (const auto count = nb::cast<Index>(codec.attr("count")); count > 0)
    return Space::discrete(count);
  Vector low = numbers_in(codec.attr("low"));
  if (low.size() == 0) return {};
  const auto make = nb::cast<bool>(codec.attr("is_whole")) ? Space::whole_box : Space::box;
  return make(std::move(low), numbers_in(codec.attr("high")));
}

Mask mask_of(nb::handle flags) {
  if (flags.is_none()) return {};
  const Vector values = numbers_in(flags);
  if (values.size() == 0 || (values.array() != 0 && values.array() != 1).any())
    throw InputError("a mask needs a 0 or a 1 for each action, but is " + shown(values));
  return {values.begin(), values.end()};
}

void apply_reward(nb::handle reward, Transitions& batch) {
  const nb::object parts = reward.attr("parts");
  const nb::object given =
      parts[0](decoded(parts[1], batch.states), decoded(parts[2], batch.actions),
               decoded(parts[1], batch.next_states));
  const Index rows = batch.states.rows();
  const std::string_view who = "the reward function";
  const bool has_ends = nb::isinstance<nb::tuple>(given);
  if (has_ends && nb::len(given) != 2)
    throw InputError("the reward function must return the rewards, or (rewards, terminated)");
  batch.rewards = column_in(has_ends ? nb::object(given[0]) : given, rows, who);
  const Vector ends = has_ends ? column_in(given[1], rows, who) : Vector::Zero(rows);
  batch.terminated = ends.array() != 0;
  if (std::isfinite(batch.rewards.sum() + ends.sum())) return;
  for (Index i = 0; i < rows; ++i) {
    const bool is_real = batch.states.row(i).allFinite() && batch.next_states.row(i).allFinite();
    if (!is_real || std::isfinite(batch.rewards[i] + ends[i])) continue;
    throw InputError("the reward function gives NaN or infinity for the step from " +
                     shown(batch.states.row(i)) + " to " + shown(batch.next_states.row(i)));
  }
}

EnvSpec spec_of_task(nb::handle task, const std::shared_ptr<Host>& host) {
  if (const nb::object own = task.attr("own_spec"); !own.is_none()) return nb::cast<EnvSpec>(own);
  EnvSpec spec{.observation_space = space_of(task.attr("observations")),
               .action_space = space_of(task.attr("actions")),
               .horizon = nb::cast<Index>(task.attr("horizon"))};
  spec.has_time_limit = nb::cast<bool>(task.attr("has_time_limit"));
  for (const nb::handle part : task.attr("observations").attr("parts"))
    spec.state_parts.push_back({nb::cast<Index>(part[0]), nb::cast<bool>(part[1])});
  spec.contextual = spec.horizon == 1 && spec.action_space.is_discrete() &&
                    !spec.observation_space.is_discrete() && spec.observation_space.dimension() > 0;
  spec.binary_rewards = nb::cast<bool>(task.attr("binary_rewards"));
  spec.arm_features = nb::cast<Index>(task.attr("arm_features"));
  if (const nb::object reward = task.attr("reward"); !reward.is_none()) {
    spec.reward_function = [held = Held(host, reward)](Transitions& batch) {
      held.use([&](nb::handle own) { apply_reward(own, batch); });
    };
  }
  return spec;
}

void PythonEnvironment::reseed_streams(std::uint64_t seed) {
  task_.use([&](nb::handle task) { task.attr("reseed_streams")(seed); });
}

Observation PythonEnvironment::start(Rng& /*rng*/) {
  return task_.use([&](nb::handle task) {
    const nb::object start = task.attr("start")(std::exchange(next_seed_, std::nullopt));
    offer_.reset();
    if (!start[1].is_none()) {
      auto arms = nb::cast<std::vector<Index>>(start[1]);
      const bool is_complete = std::ssize(arms) == spec().action_space.count();
      offer_ = offer_of(std::move(arms), numbers_in(start[2]), is_complete);
    }
    mask_ = mask_of(start[3]);
    return numbers_in(start[0]);
  });
}

Step PythonEnvironment::advance(const Action& action, Rng& /*rng*/) {
  return task_.use([&](nb::handle task) {
    const nb::object both = task.attr("advance")(argument_of(action.vector()));
    mask_ = mask_of(both[1]);
    return step_of(both[0]);
  });
}

std::vector<LaneUpdate> PythonLanes::reset(std::optional<std::uint64_t> /*seed*/) {
  return lanes_.use([](nb::handle lanes) { return updates_of(lanes.attr("start")()); });
}

std::vector<LaneUpdate> PythonLanes::step(const std::vector<Action>& actions) {
  Matrix rows(actions.size(), spec_.action_space.dimension());
  for (Index k = 0; k < rows.rows(); ++k) rows.row(k) = actions[k].vector();
  return lanes_.use(
      [&](nb::handle lanes) { return updates_of(lanes.attr("advance")(argument_of_rows(rows))); });
}

}  // namespace lapsrl::python
