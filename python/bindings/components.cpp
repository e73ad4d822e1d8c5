#include "components.hpp"

#include <lapsrl/models/contextual_arms.hpp>

namespace lapsrl::python {
namespace {

Vector vector_from(nb::handle numbers) { return vector_of(nb::cast<Numbers>(numbers)); }

Space space_of(nb::handle codec) {
  if (const auto count = nb::cast<Index>(codec.attr("count")); count > 0)
    return Space::discrete(count);
  Vector low = vector_from(codec.attr("low"));
  return low.size() > 0 ? Space::box(std::move(low), vector_from(codec.attr("high"))) : Space();
}

RewardFunction reward_function_of(const Held& task) {
  return [task](Transitions& batch) {
    task.use([&](nb::handle own) {
      const nb::object both =
          own.attr("rewards")(array_of_rows(batch.states), array_of_rows(batch.actions),
                              array_of_rows(batch.next_states));
      batch.rewards = vector_from(both[0]);
      batch.terminated = vector_from(both[1]).array() != 0;
    });
  };
}

class PythonEnvironment : public Environment {
 public:
  PythonEnvironment(EnvSpec spec, Held task)
      : Environment(std::move(spec)), task_(std::move(task)) {}

 private:
  Observation start(Rng& rng) override {
    return task_.use([&](nb::handle task) { return vector_from(task.attr("start")(rng() >> 32)); });
  }

  Step advance(const Action& action, Rng& /*rng*/) override {
    return task_.use([&](nb::handle task) -> Step {
      const nb::object step = task.attr("advance")(array_of(action.vector()));
      return {vector_from(step[0]), nb::cast<double>(step[1]), nb::cast<bool>(step[2]),
              nb::cast<bool>(step[3])};
    });
  }

  Held task_;
};

struct GymnasiumOptions {
  std::string id{};
  ConfigNode kwargs = ConfigNode::map();
  std::optional<Index> horizon{};
  std::optional<std::string> reward{};

  void fields(auto& field) {
    field("id", id, "As gymnasium.make() takes it, such as Pendulum-v1. Required.");
    field("kwargs", kwargs, "Further arguments of gymnasium.make().");
    field("horizon", horizon, limits::horizon,
          "The most steps in an episode. Default: its time limit.");
    field("reward", reward,
          "A reward function to tell agents, as MODULE:NAME. Default: they learn it.");
  }
};

class GymnasiumEnvironment final : public PythonEnvironment {
 public:
  using Options = GymnasiumOptions;
  using PythonEnvironment::PythonEnvironment;
};

/// Of the Task that `open(opener)` gives.
template <class Kind>
std::unique_ptr<Kind> open_task(const Held& opener, const std::shared_ptr<Host>& host, auto open) {
  const Held task = opener.make(open);
  return std::make_unique<Kind>(task.use([&](nb::handle own) { return spec_of_task(own, host); }),
                                task);
}

class PythonAgent final : public Agent {
 public:
  explicit PythonAgent(Held agent) : agent_(std::move(agent)) {}

  void begin_episode() override {
    agent_.use([](nb::handle agent) { agent.attr("begin_episode")(); });
  }
  Action act(const Observation& observation) override {
    return agent_.use([&](nb::handle agent) {
      return vector_from(agent.attr("act")(array_of(observation.vector())));
    });
  }
  void observe(const Observation& observation, const Action& action, const Step& step) override {
    agent_.use([&](nb::handle agent) {
      agent.attr("observe")(array_of(observation.vector()), array_of(action.vector()), step.reward,
                            array_of(step.observation.vector()), step.terminated, step.truncated);
    });
  }

 private:
  Held agent_;
};

std::vector<Distribution> priors_of(nb::handle likelihood) {
  std::vector<Distribution> priors;
  detail::read_value(parse_yaml(nb::cast<std::string>(likelihood.attr("priors_json")), "priors"),
                     priors, Registry::builtin());
  return priors;
}

}  // namespace

EnvSpec spec_of_task(nb::handle task, const std::shared_ptr<Host>& host) {
  if (const nb::object own = task.attr("own_spec"); !own.is_none()) return nb::cast<EnvSpec>(own);
  EnvSpec spec{.observation_space = space_of(task.attr("observations")),
               .action_space = space_of(task.attr("actions")),
               .horizon = nb::cast<Index>(task.attr("horizon"))};
  spec.contextual = spec.horizon == 1 && spec.action_space.is_discrete() &&
                    !spec.observation_space.is_discrete() && spec.observation_space.dimension() > 0;
  spec.binary_rewards = nb::cast<bool>(task.attr("binary_rewards"));
  if (!task.attr("reward").is_none())
    spec.reward_function = reward_function_of({host, nb::borrow(task)});
  return spec;
}

BatchPotential::BatchPotential(nb::handle likelihood, const std::shared_ptr<Host>& host)
    : DataPotential(priors_of(likelihood), {host, nb::borrow(likelihood)},
                    {.log_concave = nb::cast<bool>(likelihood.attr("log_concave"))}) {}

double BatchPotential::likelihood_energy(const Vector& x, const Batch& batch,
                                         Vector& gradient) const {
  if (batch.size() == 0) return 0;
  Vector parameters(x.size());
  constrain(x, std::span(parameters.data(), parameters.size()));
  Matrix contexts(batch.size(), datum(0).context.size());
  Vector rewards(batch.size());
  for (Index k = 0; k < batch.size(); ++k) {
    contexts.row(k) = datum(batch[k]).context.vector();
    rewards[k] = datum(batch[k]).reward;
  }
  return rule().use([&](nb::handle likelihood) {
    const nb::object both =
        likelihood.attr("at")(array_of(parameters), array_of_rows(contexts), array_of(rewards));
    const Vector slopes = vector_from(both[1]);
    for (Index i = 0; i < x.size(); ++i)
      gradient[i] -= slopes[i] * constrain_slope(supports()[i], x[i]);
    return -nb::cast<double>(both[0]);
  });
}

double BatchPotential::value(const Eigen::Ref<const Vector>& parameters,
                             const Observation& context) const {
  return rule().use([&](nb::handle likelihood) {
    return nb::cast<double>(
        likelihood.attr("value_at")(array_of(parameters), array_of(context.vector())));
  });
}

Registry registry_with(const Extras& extras, const std::shared_ptr<Host>& host) {
  using PythonArms = ContextualArmsModel<BatchPotential>;
  Registry registry = Registry::builtin();
  const Held tasks(host, nb::module_::import_("lapsrl._tasks"));
  registry.add_environment_from<GymnasiumEnvironment>(
      "gymnasium", "Any environment that Gymnasium can make.",
      [tasks, host](const GymnasiumOptions& options) {
        return open_task<GymnasiumEnvironment>(tasks, host, [&](nb::handle module) {
          return module.attr("open_id")(options.id, object_of(options.kwargs), options.horizon,
                                        options.reward);
        });
      });
  for (const auto& [kind, type, object] : extras) {
    const Held held(host, object);
    const std::string summary = "Written in Python.";
    if (kind == "env") {
      registry.add_environment_from<PythonEnvironment>(
          type, summary, [held, host](NoOptions /*none*/) {
            return open_task<PythonEnvironment>(held, host, [](nb::handle open) { return open(); });
          });
    } else if (kind == "agent") {
      registry.add_agent_from<PythonAgent>(
          type, summary, [held](const EnvSpec& spec, std::uint64_t seed) {
            return std::make_unique<PythonAgent>(
                held.make([&](nb::handle make) { return make(EnvSpec(spec), seed); }));
          });
    } else {
      registry.add_model_from<PythonArms>(
          type, summary, [arm = BatchPotential(object, host)](const EnvSpec& spec) {
            return std::make_unique<PythonArms>("python_arms", spec, arm);
          });
    }
  }
  return registry;
}

}  // namespace lapsrl::python
