#include <lapsrl/experiment/live.hpp>

#include "bindings.hpp"
#include "pickling.hpp"

namespace lapsrl::python {
namespace {

using Source = FeatureEncoding::Source;

/// The digits of a whole number that a double might round, such as an id of 64 bits.
std::optional<std::string> exact_digits(nb::handle value, double rounded) {
  if (std::abs(rounded) < 0x1p53 || !std::isfinite(rounded) || PyFloat_Check(value.ptr()) != 0)
    return {};
  const nb::int_ whole(value);
  if (!whole.equal(value)) return {};
  return nb::str(whole).c_str();
}

Record record_of(const nb::dict& fields) {
  Record record;
  for (const auto [key, value] : fields) {
    const nb::str name(key);
    if (double number = 0; nb::isinstance<nb::str>(value)) {
      record.add(name.c_str(), nb::cast<std::string>(value));
    } else if (!nb::try_cast(value, number)) {
      throw InputError(std::string("the feature '") + name.c_str() +
                       "' is neither a number nor a text");
    } else if (const auto digits = exact_digits(value, number)) {
      record.add(name.c_str(), *digits);
    } else {
      record.add(name.c_str(), number);
    }
  }
  return record;
}

void build_problem(BanditProblem* self, const std::vector<std::pair<std::string, nb::dict>>& arms,
                   const std::vector<Source>& context, const std::vector<Source>& arm_features,
                   const std::vector<Source>& pair_features, bool unknown_as_zeros,
                   bool binary_rewards, std::optional<double> noise_std,
                   std::optional<double> reward_mean) {
  const auto encoding = [&](const std::vector<Source>& sources) {
    return FeatureEncoding(sources,
                           unknown_as_zeros ? UnknownCategory::zeros : UnknownCategory::error);
  };
  BanditProblem problem{
      {}, encoding(context),      binary_rewards, noise_std, reward_mean, encoding(arm_features),
      {}, encoding(pair_features)};
  for (const auto& [name, description] : arms) problem.add_arm(name, record_of(description));
  problem.spec();  // Checks it.
  new (self) BanditProblem(std::move(problem));
}

void bind_problem(nb::module_& module) {
  using namespace nb::literals;
  const Source plain;
  auto feature =
      nb::class_<Source>(module, "Feature",
                         "A number, which becomes (x - center) / scale, or a text, which has "
                         "categories or is hashed to buckets.")
          .def(nb::init<std::string, std::vector<std::string>, double, double, bool, Index>(),
               "name"_a, "categories"_a = plain.categories, nb::kw_only(),
               "center"_a = plain.center, "scale"_a = plain.scale, "sparse"_a = plain.sparse,
               "buckets"_a = plain.buckets)
          .def_ro("name", &Source::name)
          .def_ro("categories", &Source::categories)
          .def_ro("center", &Source::center)
          .def_ro("scale", &Source::scale);
  pickle_fields(feature, &Source::name, &Source::categories, &Source::center, &Source::scale,
                &Source::sparse, &Source::buckets, &Source::is_set_by_outliers);
  auto problem =
      nb::class_<BanditProblem>(module, "Problem")
          .def("__init__", build_problem, "arms"_a, "context"_a, "arm_features"_a,
               "pair_features"_a, "unknown_as_zeros"_a, "binary_rewards"_a, "noise_std"_a.none(),
               "reward_mean"_a.none())
          .def_ro("arms", &BanditProblem::arms)
          .def_prop_ro("context", [](const BanditProblem& own) { return own.encoding.sources(); });
  pickle_persisted(problem, "a problem");
}

Decision decide_for(LiveAgent& agent, const nb::dict& context,
                    const std::optional<std::vector<std::pair<std::string, nb::dict>>>& eligible,
                    const DecideOptions& options) {
  const Record record = record_of(context);
  std::vector<Candidate> candidates;
  for (std::size_t k = 0; eligible && k < eligible->size(); ++k)
    candidates.emplace_back((*eligible)[k].first, record_of((*eligible)[k].second));
  const WithoutGil released;
  return eligible ? agent.decide_among(candidates, record, options) : agent.decide(record, options);
}

void bind_live_agent(nb::module_& module) {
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
      .def("decide", decide_for, "context"_a, "eligible"_a.none(), "options"_a)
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
      .def("discard", &LiveAgent::discard, Unlocked())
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

}  // namespace

void bind_live(nb::module_& module) {
  bind_problem(module);
  bind_live_agent(module);
}

}  // namespace lapsrl::python
