#include "components.hpp"

#include "likelihood_arms.hpp"

namespace lapsrl::python {
namespace {

Vector vector_from(nb::handle numbers) { return vector_of(nb::cast<Numbers>(numbers)); }

Space space_of(nb::handle codec) {
  if (const auto count = nb::cast<Index>(codec.attr("count")); count > 0)
    return Space::discrete(count);
  Vector low = vector_from(codec.attr("low"));
  if (low.size() == 0) return {};
  const auto make = nb::cast<bool>(codec.attr("is_whole")) ? Space::whole_box : Space::box;
  return make(std::move(low), vector_from(codec.attr("high")));
}

RewardFunction reward_function_of(const Held& reward) {
  return [reward](Transitions& batch) {
    reward.use([&](nb::handle own) {
      const nb::object both = own(array_of_rows(batch.states), array_of_rows(batch.actions),
                                  array_of_rows(batch.next_states));
      batch.rewards = vector_from(both[0]);
      batch.terminated = vector_from(both[1]).array() != 0;
    });
  };
}

class PythonEnvironment : public Environment {
 public:
  using Options = ObjectOptions;

  /// Of an OpenTask.
  PythonEnvironment(const Held& task, const std::shared_ptr<Host>& host)
      : Environment(task.use([&](nb::handle own) { return spec_of_task(own, host); })),
        task_(task) {}

  const Offer* current_offer() const override { return offer_ ? &*offer_ : nullptr; }

 protected:
  const Held& task() const { return task_; }

 private:
  void draw_instance(Rng& /*rng*/) override { next_seed_ = instance_seed(); }

  Observation start(Rng& /*rng*/) override {
    return task_.use([&](nb::handle task) {
      const nb::object start = task.attr("start")(std::exchange(next_seed_, std::nullopt));
      offer_.reset();
      if (!start[1].is_none()) {
        auto arms = nb::cast<std::vector<Index>>(start[1]);
        const bool is_complete = std::ssize(arms) == spec().action_space.count();
        offer_ = offer_of(std::move(arms), vector_from(start[2]), is_complete);
      }
      return vector_from(start[0]);
    });
  }

  Step advance(const Action& action, Rng& /*rng*/) override {
    return task_.use([&](nb::handle task) -> Step {
      const nb::object step = task.attr("advance")(array_of(action.vector()));
      return {vector_from(step[0]), nb::cast<double>(step[1]), nb::cast<bool>(step[2]),
              nb::cast<bool>(step[3]), nb::cast<bool>(step[4])};
    });
  }

  Held task_;
  std::optional<std::uint64_t> next_seed_;  ///< Only the reset that begins an instance has one.
  std::optional<Offer> offer_;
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
  using Options = ObjectOptions;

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
  spec.has_time_limit = nb::cast<bool>(task.attr("has_time_limit"));
  for (const nb::handle part : task.attr("observations").attr("parts"))
    spec.state_parts.push_back({nb::cast<Index>(part[0]), nb::cast<bool>(part[1])});
  spec.contextual = spec.horizon == 1 && spec.action_space.is_discrete() &&
                    !spec.observation_space.is_discrete() && spec.observation_space.dimension() > 0;
  spec.binary_rewards = nb::cast<bool>(task.attr("binary_rewards"));
  spec.arm_features = nb::cast<Index>(task.attr("arm_features"));
  if (const nb::object reward = task.attr("reward"); !reward.is_none())
    spec.reward_function = reward_function_of({host, reward});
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
  Registry registry = Registry::builtin();
  const nb::dict values;
  const Held opener(host, nb::module_::import_("lapsrl._open_tasks").attr("Opener")(values));
  registry.add_environment_from<GymnasiumEnvironment>(
      "gymnasium", "Any environment that Gymnasium can make.",
      [opener, host](const GymnasiumOptions& options) {
        return std::make_unique<GymnasiumEnvironment>(opener, options, host);
      });
  for (const auto& [kind, type, object] : extras) {
    const Held held(host, object);
    const std::string summary = "Written in Python.";
    if (kind == "env") {
      registry.add_environment_from<PythonEnvironment>(
          type, summary, [held, host](const ObjectOptions& /*options*/) {
            return std::make_unique<PythonEnvironment>(
                held.make([](nb::handle open) { return open(); }), host);
          });
    } else if (kind == "agent") {
      registry.add_agent_from<PythonAgent>(
          type, summary, [held](const EnvSpec& spec, std::uint64_t seed) {
            return std::make_unique<PythonAgent>(
                held.make([&](nb::handle make) { return make(EnvSpec(spec), seed); }));
          });
    } else if (kind == "value") {
      values[type.c_str()] = object;
    } else {
      registry.add_model_from<LikelihoodArms>(
          type, summary, [held, arm = BatchPotential(object, host)](const EnvSpec& spec) {
            held.use([&](nb::handle own) { own.attr("check_sharing")(spec.arm_features); });
            return std::make_unique<LikelihoodArms>(spec, arm);
          });
    }
  }
  return registry;
}

}  // namespace lapsrl::python
