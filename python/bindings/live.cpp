#include <lapsrl/experiment/live.hpp>

#include "bindings.hpp"
#include "pickling.hpp"
#include "records.hpp"

namespace lapsrl::python {
namespace {

using OptionalEvent = std::optional<std::string>;
/// The context, the eligible arms and the event of each.
using Batch = std::vector<std::tuple<nb::object, nb::object, OptionalEvent>>;

std::optional<std::vector<Candidate>> candidates_of(nb::handle eligible) {
  if (eligible.is_none()) return {};
  std::vector<Candidate> candidates;
  for (auto& [name, pair] : described_arms(eligible))
    candidates.emplace_back(std::move(name), std::move(pair));
  return candidates;
}

std::vector<Request> requests_of(const Batch& batch) {
  std::vector<Request> requests;
  requests.reserve(batch.size());
  for (const auto& [context, eligible, event] : batch)
    requests.push_back({record_of(context), candidates_of(eligible), event});
  return requests;
}

Decision decide_for(LiveAgent& agent, nb::handle context, nb::handle eligible, OptionalEvent event,
                    DecideOptions options) {
  const Record record = record_of(context);
  const auto candidates = candidates_of(eligible);
  options.event = std::move(event);
  const WithoutGil released;
  return candidates ? agent.decide_among(*candidates, record, options)
                    : agent.decide(record, options);
}

std::vector<std::vector<Decision>> rank_for(LiveAgent& agent, const Batch& batch, Index slots,
                                            const DecideOptions& options) {
  const std::vector<Request> requests = requests_of(batch);
  const WithoutGil released;
  return agent.rank_batch(requests, slots, options);
}

/// The arm, the mean, the interval and the chance to be the best, of each arm in each context.
auto beliefs_for(const LiveAgent& agent, const Batch& batch) {
  const std::vector<Request> requests = requests_of(batch);
  const WithoutGil released;
  std::vector<std::vector<std::tuple<std::string, double, double, double, double>>> tables;
  for (const std::vector<ArmBelief>& arms : agent.beliefs_batch(requests)) {
    auto& rows = tables.emplace_back();
    for (const auto& [arm, mean, low, high, chance_best] : arms)
      rows.emplace_back(arm, mean, low, high, chance_best);
  }
  return tables;
}

void learn_events(
    LiveAgent& agent,
    const std::vector<std::tuple<std::string, double, std::optional<Index>>>& rewards) {
  std::vector<EventFeedback> batch;
  batch.reserve(rewards.size());
  for (const auto& [event, reward, slot] : rewards) batch.push_back({event, reward, slot});
  agent.learn_events(batch);
}

}  // namespace

void bind_live(nb::module_& module) {
  using namespace nb::literals;
  auto decision = nb::class_<Decision>(module, "Decision",
                                       "An arm that was chosen. Give its id back with the reward.")
                      .def_ro("id", &Decision::id)
                      .def_ro("action", &Decision::action)
                      .def_ro("arm", &Decision::arm)
                      .def_ro("propensity", &Decision::propensity)
                      .def("__repr__", [](const Decision& own) {
                        return nb::str("Decision(id={}, action={}, arm={!r}, propensity={})")
                            .format(own.id, own.action, own.arm, own.propensity);
                      });
  pickle_fields(decision, &Decision::id, &Decision::action, &Decision::arm, &Decision::propensity);
  nb::class_<DecideOptions>(module, "DecideOptions")
      .def("__init__", [](DecideOptions* self, const std::string& options) {
        new (self) DecideOptions(options_of<DecideOptions>(options, "decide"));
      });
  const auto registry_for = [](const Extras& extras) {
    return registry_with(extras, std::make_shared<Host>(Host::Failure::ends_call));
  };
  nb::class_<LiveAgent>(module, "LiveAgent")
      .def_static("make",
                  [registry_for](const BanditProblem& problem, const std::string& agent,
                                 const Extras& extras, const std::string& options) {
                    const Registry registry = registry_for(extras);
                    const WithoutGil released;
                    return make_live_agent(problem, agent,
                                           options_of<LiveAgentOptions>(options, "LiveAgent"),
                                           registry);
                  })
      .def_static("load",
                  [registry_for](const std::filesystem::path& path, const Extras& extras) {
                    const Registry registry = registry_for(extras);
                    const WithoutGil released;
                    return load_live_agent(path, registry);
                  })
      .def("decide", decide_for, "context"_a.none(), "eligible"_a.none(), "event"_a.none(),
           "options"_a)
      .def("rank", rank_for)
      .def("beliefs", beliefs_for)
      .def("learn_events", learn_events, Unlocked())
      .def("learn", nb::overload_cast<DecisionId, double>(&LiveAgent::learn), Unlocked())
      .def(
          "learn_batch",
          [](LiveAgent& agent, const std::vector<std::pair<DecisionId, double>>& rewards) {
            std::vector<Feedback> batch;
            batch.reserve(rewards.size());
            for (const auto& [id, reward] : rewards) batch.push_back({id, reward});
            agent.learn(batch);
          },
          Unlocked())
      .def("learn_log", nb::overload_cast<const DecisionLog&>(&LiveAgent::learn), Unlocked())
      .def("add_arm",
           [](LiveAgent& agent, const std::string& name, const nb::dict& description) {
             const Record record = record_of(description);
             const WithoutGil released;
             return agent.add_arm(name, record);
           })
      .def(
          "retire_arm", [](LiveAgent& agent, const std::string& name) { agent.retire_arm(name); },
          Unlocked())
      .def("active_arms", &LiveAgent::active_arms, Unlocked())
      .def("discard", nb::overload_cast<DecisionId>(&LiveAgent::discard), Unlocked())
      .def(
          "discard_event",
          [](LiveAgent& agent, const std::string& event, std::optional<Index> slot) {
            agent.discard(event, slot);
          },
          "event"_a, "slot"_a.none(), Unlocked())
      .def("pending", &LiveAgent::pending, Unlocked())
      .def("skip_ids_to", &LiveAgent::skip_ids_to, Unlocked())
      .def("reseed", &LiveAgent::reseed, Unlocked())
      .def("problem", &LiveAgent::problem, Unlocked())
      .def("learned", &LiveAgent::learned, Unlocked())
      .def(
          "sampler_warnings",
          [](const LiveAgent& agent) { return agent.sampler_report().warnings(); }, Unlocked())
      .def("posterior",
           [](const LiveAgent& agent, Index count) {
             return arrays_of([&] {
               const WithoutGil released;
               return agent.posterior(count);
             }());
           })
      .def("save", &LiveAgent::save, Unlocked());
}

}  // namespace lapsrl::python
