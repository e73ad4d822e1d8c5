#include <lapsrl/agents/planning_agent.hpp>
#include <lapsrl/agents/saving.hpp>
#include <lapsrl/agents/warm_start.hpp>
#include <lapsrl/experiment/learn.hpp>
#include <lapsrl/experiment/loader/agent_loader.hpp>

#include "bindings.hpp"
#include "exclusive.hpp"
#include "tasks.hpp"

namespace lapsrl::python {
namespace {

struct BoundAgent : Exclusive<Agent> {
  BoundAgent(Owned<Agent> agent, EnvSpec own_spec, const detail::ConfiguredAgent& configured)
      : Exclusive(std::move(agent)),
        spec(std::move(own_spec)),
        resolved(write_flow(configured.resolved)),
        warnings(configured.warnings),
        sampler_setup(configured.entry.sampler_setup),
        live(dynamic_cast<const LearnsLive*>(&component())) {}

  EnvSpec spec;
  std::string resolved;
  Warnings warnings;
  SamplerSetup sampler_setup;
  const LearnsLive* live;  ///< The agent, if it is one.
};

void build_agent(BoundAgent* self, nb::handle task, const std::string& config, const Extras& extras,
                 std::uint64_t seed, const std::optional<std::filesystem::path>& saved) {
  const auto host = std::make_shared<Host>(Host::Failure::ends_call);
  const EnvSpec spec = spec_of_task(task, host);
  const Registry registry = registry_with(extras, host);
  const WithoutGil released;
  const detail::ConfiguredAgent configured =
      detail::configure_agent(parse_yaml(config, "agent"), spec, registry);
  Owned<Agent> agent = configured.entry.make(spec, seed);
  if (saved) detail::load_into(*agent, *saved);
  new (self) BoundAgent(std::move(agent), spec, configured);
}

/// The agent as a `Kind`. Throws InputError, which says that it has no `what`, if it is none.
template <class Kind>
Kind& agent_with(Agent& agent, const std::string& what) {
  auto* const able = dynamic_cast<Kind*>(&agent);
  if (able == nullptr) throw InputError("this kind of agent has no " + what);
  return *able;
}

/// `open` is an OpenLanes if it `has_lanes`, and else an OpenTask. A `callback` may be None.
std::vector<double> learn_in(BoundAgent& self, nb::handle open, bool has_lanes,
                             const std::string& json, nb::handle callback, nb::handle warn) {
  const auto host = std::make_shared<Host>(Host::Failure::ends_call);
  const Held task(host, nb::borrow(open));
  auto options = options_of<LearnOptions>(json, "learn");
  options.sampler_setup = self.sampler_setup;
  options.on_warnings = [&](const Warnings& warnings) { host->call([&] { warn(warnings); }); };
  return self.use([&](Agent& agent, const auto& lend) {
    if (!callback.is_none()) {
      options.callback = [&](const LearningReport& report) {
        return lend([&] {
          return host->call([&] {
            return nb::cast<bool>(callback(report.episodes, report.steps, report.seconds,
                                           report.episode_return, report.metrics()));
          });
        });
      };
    }
    if (has_lanes) {
      PythonLanes lanes(task, self.spec);
      return learn(lanes, agent, options);
    }
    PythonEnvironment environment(task, self.spec);
    return learn(environment, agent, options);
  });
}

/// The fields of a TransitionLog in their order, with flags as numbers.
void observe_log(BoundAgent& self, const Rows& states, const Rows& actions, const Rows& next_states,
                 const Numbers& rewards, const Numbers& terminated, const Numbers& truncated) {
  const TransitionLog log{{matrix_of(states), matrix_of(actions), matrix_of(next_states),
                           vector_of(rewards), vector_of(terminated).array() != 0},
                          vector_of(truncated).array() != 0};
  self.use([&](Agent& agent) { observe_all(agent, self.spec, log); });
}

/// In the order of observe()'s arguments.
auto read_log_file(const std::filesystem::path& path, const std::string& json) {
  const auto options = options_of<TransitionLogOptions>(json, "observe_all");
  TransitionLog log;
  {
    const WithoutGil released;
    log = read_transitions(path, options);
  }
  return std::tuple(array_of_rows(log.states), array_of_rows(log.actions), array_of(log.rewards),
                    array_of_rows(log.next_states),
                    array_of(log.terminated.cast<double>().matrix()),
                    array_of(log.truncated.cast<double>().matrix()));
}

NamedDraws posterior_of(BoundAgent& self, Index count) {
  return arrays_of(self.use(
      [&](Agent& agent) { return agent_with<HasPosterior>(agent, "posterior").posterior(count); }));
}

}  // namespace

void bind_agents(nb::module_& module) {
  using namespace nb::literals;
  module.def("read_transitions", read_log_file);
  nb::class_<BoundAgent>(module, "Agent")
      .def("__init__", build_agent, "task"_a, "config"_a, "extras"_a, "seed"_a, "saved"_a.none())
      .def_ro("resolved", &BoundAgent::resolved)
      .def_ro("warnings", &BoundAgent::warnings)
      .def("begin_episode",
           [](BoundAgent& self) { self.use([](Agent& agent) { agent.begin_episode(); }); })
      .def(
          "act",
          [](BoundAgent& self, const Numbers& given, nb::handle flags) {
            const Observation observation = vector_of(given);
            const Mask mask = mask_of(flags);
            return array_of(
                self.use([&](Agent& agent) { return agent.act_within(observation, mask); })
                    .vector());
          },
          "observation"_a, "mask"_a.none())
      .def("choose_among",
           [](BoundAgent& self, const Numbers& given, std::vector<Index> arms,
              const Numbers& features, bool is_complete) {
             Observation context = vector_of(given);
             const Offer offer = offer_of(std::move(arms), vector_of(features), is_complete);
             const Index position = self.use(
                 [&](Agent& agent) { return agent.choose_among(context, offer, {}).position; });
             offer.show(position, context);
             return std::pair(offer.arms[position], array_of(context.vector()));
           })
      .def("observe",
           [](BoundAgent& self, const Numbers& before, const Numbers& taken, double reward,
              const Numbers& after, bool terminated, bool truncated) {
             const Observation observation = vector_of(before);
             const Action action = vector_of(taken);
             const Step step{vector_of(after), reward, terminated, truncated};
             self.use([&](Agent& agent) {
               const auto pull = [&](Index) {
                 return ArmReward{observation, action.index(), reward};
               };
               if (self.live != nullptr) self.live->check_rewards({1, pull});
               agent.observe(observation, action, step);
             });
           })
      .def("observe_all", observe_log)
      .def("learn", learn_in, "open"_a, "has_lanes"_a, "options"_a, "callback"_a.none(), "warn"_a)
      .def("policy",
           [](BoundAgent& self) {
             return self.use(
                 [](Agent& agent) { return agent_with<HasPolicy>(agent, "policy").policy(); });
           })
      .def("transitions",
           [](BoundAgent& self) {
             return self.use([](Agent& agent) {
               const auto* modelled = dynamic_cast<const HasPosterior*>(&agent);
               return modelled != nullptr ? modelled->model().transitions().size() : 0;
             });
           })
      .def("posterior", posterior_of)
      .def("reseed",
           [](BoundAgent& self, std::uint64_t seed) {
             self.use([&](Agent& agent) { agent.reseed(seed); });
           })
      .def("sampler_warnings",
           [](BoundAgent& self) {
             return self.use(
                 [&](Agent& agent) { return agent.sampler_report().warnings(self.sampler_setup); });
           })
      .def("save", [](BoundAgent& self, const std::filesystem::path& path) {
        self.use([&](Agent& agent) { save_agent(agent, path); });
      });
}

}  // namespace lapsrl::python
