#include <lapsrl/agents/live_agent.hpp>
#include <lapsrl/agents/offline.hpp>
#include <lapsrl/core/transition_log.hpp>
#include <lapsrl/core/version.hpp>
#include <lapsrl/experiment/learn.hpp>
#include <lapsrl/experiment/loader/sections.hpp>
#include <lapsrl/experiment/sample/sampling.hpp>

#include "bindings.hpp"

namespace lapsrl::python {
namespace {

/// The key, the default and the help of each option.
using Fields = std::vector<std::tuple<std::string, nb::object, std::string>>;

Fields listed(const std::vector<detail::FieldDescription>& described) {
  Fields fields;
  for (const auto& field : described)
    fields.emplace_back(field.key, object_of(field.fallback), field.help);
  return fields;
}

template <class Options>
Fields fields_of() {
  return listed(detail::describe_options<Options>(Registry::builtin()));
}

/// The kind, the type, the summary, the options and the other keys of each.
auto describe_components() {
  const Registry registry = registry_with({}, std::make_shared<Host>(Host::Failure::ends_call));
  const std::vector<detail::ComponentDescription> all = detail::describe_all(registry);
  std::vector<std::tuple<std::string, std::string, std::string, Fields, std::vector<std::string>>>
      rows;
  rows.reserve(all.size());
  for (const auto& one : all)
    rows.emplace_back(one.kind, one.type, one.summary, listed(one.fields), one.other_keys);
  return rows;
}

void translate_error(const std::exception_ptr& thrown, void* /*payload*/) {
  try {
    std::rethrow_exception(thrown);
  } catch (const InputError& error) {
    // A message may quote a file's bytes.
    const std::string_view text = error.what();
    PyErr_SetObject(PyExc_ValueError,
                    nb::steal(PyUnicode_DecodeUTF8(text.data(),
                                                   static_cast<Py_ssize_t>(text.size()), "replace"))
                        .ptr());
  } catch (const std::nested_exception& wrapper) {
    try {
      wrapper.rethrow_nested();
    } catch (nb::python_error& error) {
      error.restore();
    }
  }
}

}  // namespace
}  // namespace lapsrl::python

// NOLINTNEXTLINE(performance-unnecessary-value-param): the macro's own signature.
NB_MODULE(_lapsrl, module) {
  using namespace lapsrl;
  using namespace lapsrl::python;
  nb::set_leak_warnings(false);  // A callback that refers to its own agent keeps both alive.
  watch_for_exit();
  nb::register_exception_translator(translate_error);
  const nb::exception<StoreError> store_error(module, "StoreError", PyExc_OSError);
  store_error.attr("__doc__") =
      "A store cannot be read or written now. The call has changed nothing.";
  module.def("version", [] { return std::string(version()); });
  module.def("components", describe_components);
  module.def("load_plugin", load_plugin);
  module.def("option_sets", [] {
    return std::map<std::string, Fields>{{"sampling", fields_of<SamplingOptions>()},
                                         {"learn", fields_of<LearnOptions>()},
                                         {"transitions", fields_of<TransitionLogOptions>()},
                                         {"live", fields_of<LiveAgentOptions>()},
                                         {"decide", fields_of<DecideOptions>()},
                                         {"log", fields_of<DecisionLogOptions>()},
                                         {"offline", fields_of<OfflineOptions>()}};
  });
  bind_environments(module);
  bind_policies(module);
  bind_agents(module);
  bind_commands(module);
  bind_results(module);
  bind_sampling(module);
  bind_problem(module);
  bind_live(module);
  bind_logs(module);
}
