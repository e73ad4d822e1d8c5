#pragma once

#include <cstdint>
#include <map>
#include <typeindex>

#include <lapsrl/agents/oracle.hpp>
#include <lapsrl/envs/environment.hpp>
#include <lapsrl/experiment/config/catalog.hpp>
#include <lapsrl/models/model.hpp>
#include <lapsrl/models/regression.hpp>
#include <lapsrl/samplers/optimize/optimizer.hpp>
#include <lapsrl/samplers/optimize/problem.hpp>
#include <lapsrl/samplers/sampler.hpp>

namespace lapsrl {

/// What the registry builds an agent from. A factory is set if the agent takes that part.
struct AgentParts {
  const EnvSpec& spec;
  std::uint64_t seed = 0;
  const GroundTruth* truth = nullptr;
  std::function<Owned<Model>(const EnvSpec&)> model;
  std::function<Owned<Planner>()> planner;
  std::function<Owned<Sampler>()> sampler;
};

/// The components that configs can name. To use your own from YAML, add them to a copy of
/// builtin() and pass it to run_cli() or load_experiment().
///
/// A component may have a nested `Options` struct (see core/options.hpp), which its constructor
/// then takes last, and an options() function that returns it with derived defaults filled in.
/// One that is slow to build, as from a file, may declare `static constexpr bool built_once`:
/// if that is true, each run gets a copy of the first.
/// Each add function throws InputError if the name is taken.
class Registry {
 public:
  /// Everything that comes with the library.
  static const Registry& builtin();

  /// Built as `T(options)`.
  template <class T>
  void add_environment(const std::string& type, const std::string& summary) {
    environments.add<T>(type, summary);
  }
  template <class T>
  void add_planner(const std::string& type, const std::string& summary) {
    planners.add<T>(type, summary);
  }
  template <class T>
  void add_sampler(const std::string& type, const std::string& summary) {
    samplers.add<T>(type, summary);
  }

  /// Built as `T(options)`; needs options() if it has any.
  template <class T>
  void add_prior(const std::string& type, const std::string& summary) {
    priors.add<T>(type, summary);
    prior_writers_[typeid(T)] = [type](const Density& density, const Registry& registry) {
      OptionsOf<T> options{};
      if constexpr (requires { typename T::Options; }) {
        options = static_cast<const T&>(density).options();
      }
      return typed(type, options, registry);
    };
  }

  /// An options struct with a `type`, which is a prior of several parameters together. It is listed
  /// with the priors, but is read only by options of its own class.
  template <OptionsStruct T>
  void add_joint_prior(const std::string& summary) {
    joint_priors_.push_back({"prior", std::string(T::type), summary, describe_options<T>(*this)});
  }

  /// Built as `T(spec, options)`. A config without a model gets the first one whose
  /// `static bool suits(const EnvSpec&)` is true.
  template <class T>
  void add_model(const std::string& type, const std::string& summary) {
    models.add<T>(type, summary);
    if constexpr (requires { &T::suits; }) default_models_.emplace_back(type, &T::suits);
  }

  /// A model for `lapsrl sample`, built as `T(dataset, options)`.
  template <class T>
  void add_regression(const std::string& type, const std::string& summary) {
    regressions.add<T>(type, summary);
  }

  /// For `lapsrl optimize`. Built as `T(options)`, and a domain as `T(dimension, options)`.
  template <class T>
  void add_objective(const std::string& type, const std::string& summary) {
    objectives.add<T>(type, summary);
  }
  template <class T>
  void add_domain(const std::string& type, const std::string& summary) {
    domains.add<T>(type, summary);
  }
  template <class T>
  void add_optimizer(const std::string& type, const std::string& summary) {
    optimizers.add<T>(type, summary, {"name"},
                      [](const OptionsOf<T>& options) { return construct<T>(options); });
  }

  /// Built as `T(model, planner, sampler, options)`, `T(model, planner, options)` or
  /// `T(spec, options)`. The runner sets `options.seed`, if there is one.
  template <class T>
  void add_agent(const std::string& type, const std::string& summary) {
    std::vector<std::string> keys = {"name"};
    if (takes_model<T>) keys.emplace_back("model");
    if (takes_model<T> || std::same_as<T, Oracle>) keys.emplace_back("planner");
    if (takes_sampler<T>) keys.emplace_back("sampler");
    agents.add<T>(type, summary, keys, [](OptionsOf<T> options, const AgentParts& parts) {
      if constexpr (requires { options.seed; }) options.seed = parts.seed;
      if constexpr (std::same_as<T, Oracle>) {
        return construct<T>(options, parts.spec, *parts.truth, parts.planner());
      } else if constexpr (takes_sampler<T>) {
        return construct<T>(options, parts.model(parts.spec), parts.planner(), parts.sampler());
      } else if constexpr (takes_model<T>) {
        return construct<T>(options, parts.model(parts.spec), parts.planner());
      } else {
        return construct<T>(options, parts.spec);
      }
    });
  }

  /// The type of the model that follows from `spec`, or empty. With `exact`, a later one that suits
  /// comes first if only it has an exact posterior.
  std::string default_model(const EnvSpec& spec, bool exact = false) const;
  /// The type of the first planner that accepts `world` with its default options, or empty.
  std::string default_planner(const World& world) const;

  /// Every component, kind by kind.
  std::vector<ComponentDescription> describe() const;

  Catalog<Environment> environments{"env"};
  Catalog<Agent, const AgentParts&> agents{"agent"};
  Catalog<Model, const EnvSpec&> models{"model"};
  Catalog<Regression, const Dataset&> regressions{"model"};
  Catalog<Density> priors{"prior"};
  Catalog<Sampler> samplers{"sampler"};
  Catalog<Planner> planners{"planner"};
  Catalog<OptimizationProblem> objectives{"objective"};
  Catalog<Domain, Index> domains{"domain"};
  Catalog<Optimizer> optimizers{"optimizer"};

 private:
  template <class T, class... Parts>
  static constexpr bool built_from =
      std::constructible_from<T, Parts..., OptionsOf<T>> || std::constructible_from<T, Parts...>;
  template <class T>
  static constexpr bool takes_sampler = built_from<T, Owned<Model>, Owned<Planner>, Owned<Sampler>>;
  template <class T>
  static constexpr bool takes_model =
      takes_sampler<T> || built_from<T, Owned<Model>, Owned<Planner>>;

  friend Distribution read_distribution(const Node& node, const Registry& registry);
  friend Node distribution_node(const Distribution& distribution, const Registry& registry);

  std::map<std::type_index, std::function<Node(const Density&, const Registry&)>> prior_writers_;
  std::vector<ComponentDescription> joint_priors_;
  std::vector<std::pair<std::string, bool (*)(const EnvSpec&)>> default_models_;
};

}  // namespace lapsrl
