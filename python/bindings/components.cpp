#include "components.hpp"

#include "calls.hpp"
#include "own_models.hpp"
#include "tasks.hpp"

namespace lapsrl::python {
namespace {

struct OwnEnvironment final : PythonEnvironment {
  using Options = ObjectOptions;
  using PythonEnvironment::PythonEnvironment;
};

struct GymnasiumOptions {
  std::string id{};
  ConfigNode kwargs = ConfigNode::map();
  std::optional<Index> horizon{};
  std::optional<std::string> reward{};
  ObjectOptions object{};

  void fields(auto& field) {
    field("id", id, "As gymnasium.make() takes it, such as Pendulum-v1. Required.");
    field("kwargs", kwargs, "Further arguments of gymnasium.make().");
    field("horizon", horizon, limits::horizon,
          "The most steps in an episode. Default: its time limit.");
    field("reward", reward,
          "A reward function to tell agents, as MODULE:NAME. Default: they learn it.");
    object.fields(field);
  }
};

class GymnasiumEnvironment final : public PythonEnvironment {
 public:
  using Options = GymnasiumOptions;

  GymnasiumEnvironment(const Held& opener, Options options, const std::shared_ptr<Host>& host)
      : PythonEnvironment(opener.make([&](nb::handle open) {
          return open(options.id, object_of(options.kwargs), options.horizon, options.reward);
        }),
                          host),
        options_(std::move(options)) {}

  Options options() const {
    Options filled = options_;
    filled.object.fingerprint =
        task().use([](nb::handle own) { return nb::cast<std::string>(own.attr("fingerprint")()); });
    return filled;
  }

 private:
  Options options_;
};

class PythonAgent final : public Agent {
 public:
  struct Options {
    ConfigNode kwargs{};
    ObjectOptions object{};

    void fields(auto& field) {
      field("kwargs", kwargs, "Further arguments of its class or function.");
      object.fields(field);
    }
  };

  explicit PythonAgent(Held agent) : agent_(std::move(agent)) {}

  void begin_episode() override {
    agent_.use([](nb::handle agent) { agent.attr("begin_episode")(); });
  }
  Action act(const Observation& observation) override { return act_within(observation, {}); }
  Action act_within(const Observation& observation, const Mask& mask) override {
    return agent_.use([&](nb::handle agent) {
      return numbers_in(agent.attr("act")(argument_of(observation.vector()), mask));
    });
  }
  void observe(const Observation& observation, const Action& action, const Step& step) override {
    agent_.use([&](nb::handle agent) {
      agent.attr("observe")(argument_of(observation.vector()), argument_of(action.vector()),
                            step.reward, argument_of(step.observation.vector()), step.terminated,
                            step.truncated);
    });
  }

 private:
  Held agent_;
};

/// The GIL guards it. Callers get copies, which they read without.
Registry& loaded_registry() {
  static Registry registry = Registry::builtin();
  return registry;
}

}  // namespace

Registry compiled_registry() { return loaded_registry(); }

void load_plugin(const std::filesystem::path& path) {
  // A plugin that took the name `gymnasium` would make every later call fail.
  registry_with({}, std::make_shared<Host>(Host::Failure::ends_call)).add_plugin(path);
  loaded_registry().add_plugin(path);
}

Registry registry_with(const Extras& extras, const std::shared_ptr<Host>& host) {
  Registry registry = compiled_registry();
  const nb::dict values;
  const Held opener(host, nb::module_::import_("lapsrl._open_tasks").attr("Opener")(values));
  registry.add_environment_from<GymnasiumEnvironment>(
      "gymnasium", "Any environment that Gymnasium can make.",
      [opener, host](const GymnasiumOptions& options) {
        return std::make_unique<GymnasiumEnvironment>(opener, options, host);
      });
  // Loading a config builds each of its components, so by then any in Python has been called.
  registry.set_fork([host, fork = Held(host, nb::module_::import_("lapsrl._forks").attr("fork"))] {
    if (!host->has_called()) return -1;
    return fork.use([](nb::handle own) { return nb::cast<int>(own()); });
  });
  for (const auto& [kind, type, object] : extras) {
    const Held held(host, object);
    if (kind == "env") {
      registry.add_environment_from<OwnEnvironment>(
          type, written_in_python, [held, host](const ObjectOptions& /*options*/) {
            return std::make_unique<OwnEnvironment>(
                held.make([](nb::handle open) { return open(); }), host);
          });
    } else if (kind == "agent") {
      registry.add_agent_from<PythonAgent>(
          type, written_in_python,
          [held](const EnvSpec& spec, std::uint64_t seed, const PythonAgent::Options& options) {
            return std::make_unique<PythonAgent>(held.make([&](nb::handle make) {
              return make(EnvSpec(spec), seed, object_of(options.kwargs));
            }));
          });
    } else if (kind == "value") {
      values[type.c_str()] = object;
    } else if (kind == "simulator") {
      add_simulator(registry, type, object, host);
    } else {
      add_likelihood(registry, type, object, host);
    }
  }
  return registry;
}

}  // namespace lapsrl::python
