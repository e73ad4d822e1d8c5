#include <lapsrl/core/multi_discrete.hpp>
#include <lapsrl/experiment/learn.hpp>

#include "bindings.hpp"
#include "calls.hpp"
#include "tasks.hpp"

namespace lapsrl::python {
namespace {

/// The name of its kind, and its parts by the names that they have in C++.
nb::tuple rule_of(const Policy& policy) {
  nb::dict parts;
  if (const auto* table = std::get_if<Policy::Table>(&policy.rule())) {
    parts["scores"] = argument_of_rows(table->scores);
    nb::list states;
    for (const auto [values, one_hot] : policy.states().parts())
      states.append(nb::make_tuple(values, one_hot));
    parts["parts"] = states;
    return nb::make_tuple("table", parts);
  }
  if (const auto* gain = std::get_if<Policy::Gain>(&policy.rule())) {
    parts["weights"] = argument_of_rows(gain->weights);
    parts["offsets"] = argument_of(gain->offsets);
    return nb::make_tuple("gain", parts);
  }
  const auto& [network, inputs, sight, middle, reach] = std::get<Policy::Layers>(policy.rule());
  const NetworkShape& shape = network.shape();
  parts["weights"] = argument_of(network.weights().cast<double>());
  parts["hidden"] = shape.hidden;
  parts["outputs"] = shape.outputs;
  parts["activation"] = std::string(choices(shape.activation)[static_cast<int>(shape.activation)]);
  parts["layer_norm"] = shape.layer_norm;
  parts["center"] = argument_of(inputs.center);
  parts["scale"] = argument_of(inputs.scale);
  parts["sight"] = sight;
  parts["middle"] = argument_of(middle);
  parts["reach"] = argument_of(reach);
  return nb::make_tuple("network", parts);
}

Array act_on_rows(const Policy& policy, const Rows& observations,
                  const std::optional<Rows>& masks) {
  const Matrix seen = matrix_of(observations);
  const Eigen::ArrayXXd flags = masks ? matrix_of(*masks) : Matrix();
  if ((flags != 0 && flags != 1).any()) throw InputError("a mask needs a 0 or a 1 for each action");
  Matrix actions;
  {
    const WithoutGil released;
    actions = policy.act_on_each(seen, flags != 0);
  }
  return array_of_rows(actions);
}

std::vector<double> evaluate_on(const Policy& policy, nb::handle task, Index episodes) {
  const auto host = std::make_shared<Host>(Host::Failure::ends_call);
  const WithoutGil released;
  PythonEnvironment environment(host->call([&] { return Held(host, nb::borrow(task)); }), host);
  return evaluate_policy(environment, policy, episodes);
}

void bind_multi_discrete(nb::module_& module) {
  const auto each_row = [](auto convert) {
    return [convert](const MultiDiscrete& self, const Rows& given) {
      const Matrix rows = matrix_of(given);
      Matrix converted(rows.rows(), 0);
      for (Index i = 0; i < rows.rows(); ++i) {
        const Point point = (self.*convert)(rows.row(i).transpose());
        converted.resize(rows.rows(), point.size());
        converted.row(i) = point.vector();
      }
      return array_of_rows(converted);
    };
  };
  nb::class_<MultiDiscrete>(module, "MultiDiscrete")
      .def("__init__",
           [](MultiDiscrete* self, std::vector<Index> counts, nb::handle observations) {
             new (self) MultiDiscrete(std::move(counts), space_of(observations));
           })
      .def_prop_ro("space", &MultiDiscrete::space)
      .def("split", each_row(&MultiDiscrete::split))
      .def("join", each_row(&MultiDiscrete::join));
}

}  // namespace

void bind_policies(nb::module_& module) {
  using namespace nb::literals;
  bind_multi_discrete(module);
  nb::class_<Policy>(module, "Policy")
      .def_static("load", load_policy, Unlocked())
      .def_rw("metadata", &Policy::metadata)
      .def_prop_ro("observation_space", &Policy::observation_space)
      .def_prop_ro("action_space", &Policy::action_space)
      .def(
          "act",
          [](const Policy& policy, nb::handle observation, nb::handle mask) {
            return array_of(policy(numbers_in(observation), mask_of(mask)).vector());
          },
          "observation"_a, "mask"_a.none())
      .def("act_on_rows", act_on_rows, "observations"_a, "masks"_a.none())
      .def("evaluate", evaluate_on)
      .def("rule", rule_of)
      .def("save", &Policy::save, Unlocked())
      .def("__getstate__",
           [](const Policy& policy) {
             const std::string bytes = policy.to_bytes();
             return nb::bytes(bytes.data(), bytes.size());
           })
      .def("__setstate__", [](Policy* self, const nb::bytes& state) {
        new (self) Policy(Policy::from_bytes({state.c_str(), state.size()}));
      });
}

}  // namespace lapsrl::python
