#include <lapsrl/models/simulator.hpp>

#include "calls.hpp"
#include "components.hpp"
#include "likelihoods.hpp"
#include "own_models.hpp"

namespace lapsrl::python {
namespace {

struct PythonSimulator final : Simulator {
  using Options = ObjectOptions;
  using Simulator::Simulator;
};

/// Reads `following`, `(following, rewards)` or `(following, rewards, terminated)`.
void read_outcomes(nb::handle given, bool wants_rewards, Transitions& batch) {
  const std::size_t parts = nb::isinstance<nb::tuple>(given) ? nb::len(given) : 0;
  if (wants_rewards && parts != 2 && parts != 3) {
    throw InputError(
        "a simulator needs the rewards. Give the agent a `reward` function, or let the step return "
        "(next observations, rewards), or those and `terminated`");
  }
  if (!wants_rewards && parts > 0) {
    throw InputError(
        "the task has a reward function, so the simulator's step must return the next observations "
        "alone");
  }
  const nb::object following = parts > 0 ? nb::object(given[0]) : nb::borrow(given);
  const Index rows = batch.states.rows();
  const Index entries = batch.states.cols();
  const Vector numbers = numbers_in(following);
  if (numbers.size() != rows * entries || std::cmp_not_equal(nb::len(following), rows)) {
    throw InputError("the simulator's step must give " + std::to_string(rows) + " rows of " +
                     std::to_string(entries) + ", as it is given, but gave " +
                     std::to_string(numbers.size()) + " numbers in " +
                     std::to_string(nb::len_hint(following)) + " rows");
  }
  batch.next_states = Matrix::Map(numbers.data(), entries, rows).transpose();
  const std::string_view who = "the simulator's step";
  if (parts > 1) batch.rewards = column_in(given[1], rows, who);
  if (parts > 2) batch.terminated = column_in(given[2], rows, who).array() != 0;
}

Equations equations_of(nb::handle simulator, const EnvSpec& spec,
                       const std::shared_ptr<Host>& host) {
  Equations equations;
  const auto names = nb::cast<std::vector<std::string>>(simulator.attr("names"));
  for (const Distribution& prior : priors_of(simulator))
    equations.parameters.emplace_back(names[equations.parameters.size()], prior);

  const nb::object both = simulator.attr("calls")(spec.action_space.is_discrete());
  equations.step = [step = Held(host, both[0]), wants_rewards = !spec.reward_function](
                       const Vector& parameters, Transitions& batch) {
    step.use([&](nb::handle function) {
      read_outcomes(function(argument_of(parameters), argument_of_rows(batch.states),
                             argument_of_rows(batch.actions)),
                    wants_rewards, batch);
    });
  };
  if (both[1].is_none()) return equations;
  equations.gradient = [pull_back = Held(host, both[1])](const Vector& parameters,
                                                         const Transitions& batch,
                                                         const Matrix& weights) {
    return pull_back.use([&](nb::handle function) {
      return numbers_in(function(argument_of(parameters), argument_of_rows(batch.states),
                                 argument_of_rows(batch.actions), argument_of_rows(weights)));
    });
  };
  return equations;
}

}  // namespace

void add_simulator(Registry& registry, const std::string& type, nb::handle simulator,
                   const std::shared_ptr<Host>& host) {
  registry.add_model_from<PythonSimulator>(
      type, written_in_python,
      [held = Held(host, nb::borrow(simulator)), host](const EnvSpec& spec) {
        return std::make_unique<PythonSimulator>(
            spec, held.use([&](nb::handle own) { return equations_of(own, spec, host); }));
      });
}

}  // namespace lapsrl::python
