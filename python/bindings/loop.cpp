#include <lapsrl/agents/abilities.hpp>
#include <lapsrl/agents/saving.hpp>
#include <lapsrl/experiment/loader/agent_loader.hpp>

#include "bindings.hpp"

namespace lapsrl::python {
namespace {

/// A component that serves one call at a time, without the GIL. To wait for its turn could deadlock
/// a callback, so a second call is refused.
template <class Component>
class Exclusive {
 public:
  explicit Exclusive(Owned<Component> component) : component_(std::move(component)) {}

  auto use(auto work) {
    if (is_busy_.exchange(true))
      throw Error("this object is in use, by another thread or by the caller of this callback");
    const std::unique_ptr<std::atomic<bool>, void (*)(std::atomic<bool>*)> turn(
        &is_busy_, [](std::atomic<bool>* flag) { *flag = false; });
    const WithoutGil released;
    return work(*component_);
  }

 protected:
  const Component& component() const { return *component_; }

 private:
  Owned<Component> component_;
  std::atomic<bool> is_busy_ = false;
};

void list_files(const ConfigNode& node, std::vector<std::filesystem::path>& files) {
  if (node.kind == ConfigNode::Kind::file && !node.value.empty()) files.emplace_back(node.value);
  for (const ConfigNode& child : node.children) list_files(child, files);
}

struct BoundEnvironment : Exclusive<Environment> {
  explicit BoundEnvironment(detail::Catalog<Environment>::Prepared prepared)
      : Exclusive(std::move(prepared.example)) {
    list_files(prepared.resolved, files);
  }

  std::vector<std::filesystem::path> files;  ///< Those that it has read.
};

struct BoundAgent : Exclusive<Agent> {
  BoundAgent(Owned<Agent> agent, const detail::ConfiguredAgent& configured)
      : Exclusive(std::move(agent)),
        resolved(write_flow(configured.resolved)),
        warnings(configured.warnings),
        sampler_setup(configured.entry.sampler_setup),
        live(dynamic_cast<const LearnsLive*>(&component())) {}

  std::string resolved;
  Warnings warnings;
  SamplerSetup sampler_setup;
  const LearnsLive* live;  ///< The agent, if it is one.
};

void bind_spec(nb::module_& module) {
  nb::class_<Space>(module, "Space")
      .def_prop_ro("count", &Space::count)
      .def_prop_ro("is_whole", &Space::is_whole)
      .def_prop_ro(
          "low", [](const Space& space) { return array_of(space.low()); }, nb::rv_policy::move)
      .def_prop_ro(
          "high", [](const Space& space) { return array_of(space.high()); }, nb::rv_policy::move);
  nb::class_<EnvSpec>(module, "Spec")
      .def_ro("observation_space", &EnvSpec::observation_space)
      .def_ro("action_space", &EnvSpec::action_space)
      .def_ro("horizon", &EnvSpec::horizon)
      .def_ro("continuing", &EnvSpec::continuing)
      .def_ro("arm_features", &EnvSpec::arm_features);
}

void bind_environment(nb::module_& module) {
  nb::class_<BoundEnvironment>(module, "Environment")
      .def("__init__",
           [](BoundEnvironment* self, const std::string& config) {
             const Registry& registry = Registry::builtin();
             const WithoutGil released;
             new (self) BoundEnvironment(
                 registry.catalogs().environments.prepare(parse_yaml(config, "env"), registry));
           })
      .def_ro("files", &BoundEnvironment::files)
      .def("spec",
           [](BoundEnvironment& self) {
             return self.use([](Environment& env) { return env.spec(); });
           })
      .def("warnings",
           [](BoundEnvironment& self) {
             return self.use([](Environment& env) { return env.warnings(); });
           })
      .def(
          "reset",
          [](BoundEnvironment& self, std::optional<std::uint64_t> seed,
             const ResetOptions& options) {
            return array_of(
                self.use([&](Environment& env) { return env.reset(seed, options); }).vector());
          },
          nb::arg("seed").none(), nb::arg("options"))
      .def("step",
           [](BoundEnvironment& self, const Numbers& given) {
             const Action action = vector_of(given);
             const Step step = self.use([&](Environment& env) { return env.step(action); });
             return std::tuple(array_of(step.observation.vector()), step.reward, step.terminated,
                               step.truncated, step.diverged);
           })
      .def("offer",
           [](BoundEnvironment& self) -> std::optional<std::pair<std::vector<Index>, Array>> {
             const auto offer = self.use([](Environment& env) {
               return env.current_offer() != nullptr ? std::optional(*env.current_offer())
                                                     : std::nullopt;
             });
             if (!offer) return {};
             return std::pair(offer->arms, array_of_rows(offer->features.transpose()));
           });
}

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
  new (self) BoundAgent(std::move(agent), configured);
}

void bind_agent(nb::module_& module) {
  using namespace nb::literals;
  nb::class_<BoundAgent>(module, "Agent")
      .def("__init__", build_agent, "task"_a, "config"_a, "extras"_a, "seed"_a, "saved"_a.none())
      .def_ro("resolved", &BoundAgent::resolved)
      .def_ro("warnings", &BoundAgent::warnings)
      .def("begin_episode",
           [](BoundAgent& self) { self.use([](Agent& agent) { agent.begin_episode(); }); })
      .def("act",
           [](BoundAgent& self, const Numbers& given) {
             const Observation observation = vector_of(given);
             return array_of(
                 self.use([&](Agent& agent) { return agent.act(observation); }).vector());
           })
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

}  // namespace

void bind_loop(nb::module_& module) {
  bind_spec(module);
  bind_environment(module);
  bind_agent(module);
}

}  // namespace lapsrl::python
