#pragma once

#include <cstdint>
#include <filesystem>
#include <string>
#include <vector>

#include <lapsrl/experiment/loader/catalogs.hpp>

namespace lapsrl {

/// The components that configs can name. To use your own from YAML, add them to a copy of
/// builtin() and pass it to run_cli() or load_experiment().
///
/// A component may have a nested `Options` struct (see core/options.hpp), which its constructor
/// then takes last, and an options() function that returns it with derived defaults filled in.
/// One that is slow to build, as from a file, may declare `static constexpr bool built_once`:
/// if that is true, each run gets a copy of the first.
/// Where a config names no model or planner, it gets the first that fits. One that declares
/// `static int default_priority(const EnvSpec&)` comes before all of a lower priority, which is
/// otherwise 0. See core/advice.hpp for warnings about a config.
/// Each add function throws InputError if the name, or the key of an option, is taken.
class Registry {
 public:
  /// Everything that comes with the library.
  static const Registry& builtin();

  /// Built as `T(options)`.
  template <class T>
  void add_environment(const std::string& type, const std::string& summary) {
    static_assert(
        !std::is_base_of_v<GroundTruth, T> || std::derived_from<T, GroundTruth> ||
            !std::same_as<decltype(&T::ground_truth), decltype(&Environment::ground_truth)>,
        "Write `public GroundTruth`, or override ground_truth(): else there is no regret.");
    catalogs_.environments.add<T>(type, summary);
  }
  template <class T>
  void add_planner(const std::string& type, const std::string& summary) {
    catalogs_.planners.add<T>(type, summary);
  }
  template <class T>
  void add_sampler(const std::string& type, const std::string& summary) {
    catalogs_.samplers.add<T>(type, summary);
  }

  /// Built as `T(options)`; needs options() if it has any.
  template <class T>
  void add_prior(const std::string& type, const std::string& summary) {
    catalogs_.priors.add<T>(type, summary);
    catalogs_.prior_writers[typeid(T)] = {
        type, [](const Density& density, std::string_view name, const Registry& registry) {
          detail::OptionsOf<T> options{};
          if constexpr (requires { typename T::Options; }) {
            options = static_cast<const T&>(density).options();
          }
          return detail::options_node(name, options, registry);
        }};
  }

  /// An options struct with a `type`, which is a prior of several parameters together. It is listed
  /// with the priors, but is read only by options of its own class.
  template <OptionsStruct T>
  void add_joint_prior(const std::string& summary) {
    catalogs_.joint_priors.push_back(
        {"prior", std::string(T::type), summary, detail::describe_options<T>(*this)});
  }

  /// Built as `T(spec, options)`. It fits as a default where its `static bool suits(const
  /// EnvSpec&)` is true. If it declares `static constexpr bool reads_codes = true`, a live agent
  /// gives it each text of many categories as one code.
  template <class T>
  void add_model(const std::string& type, const std::string& summary) {
    [[maybe_unused]] detail::ComponentType& added = catalogs_.models.add<T>(type, summary);
    if constexpr (requires { &T::suits; }) added.suits = &T::suits;
  }

  /// A model for `lapsrl sample`, built as `T(dataset, options)`.
  template <class T>
  void add_regression(const std::string& type, const std::string& summary) {
    catalogs_.regressions.add<T>(type, summary);
  }

  /// For `lapsrl optimize`. Built as `T(options)`, and a domain as `T(dimension, options)`.
  template <class T>
  void add_objective(const std::string& type, const std::string& summary) {
    catalogs_.objectives.add<T>(type, summary);
  }
  template <class T>
  void add_domain(const std::string& type, const std::string& summary) {
    catalogs_.domains.add<T>(type, summary);
  }
  template <class T>
  void add_optimizer(const std::string& type, const std::string& summary) {
    catalogs_.optimizers.add<T>(type, summary, {"name"});
  }

  /// Built as `T(model, planner, sampler, options)`, `T(model, planner, options)`,
  /// `T(model, options)` or `T(spec, options)`. The runner sets `options.seed`, if there is one.
  /// One that declares `static constexpr bool needs_exact_posterior = true` gets such a model by
  /// default, and one with a `usual_model` the model of that type. An oracle declares
  /// `needs_ground_truth` so, and is built as `T(spec, truth, planner, options)`.
  template <class T>
  void add_agent(const std::string& type, const std::string& summary) {
    constexpr bool has_planner = takes_planner<T> || is_oracle<T>;
    detail::ComponentType& added = catalogs_.agents.add<T>(
        type, summary,
        {"name", takes_model<T> ? "model" : "", has_planner ? "planner" : "",
         takes_sampler<T> ? "sampler" : ""},
        [](detail::AnyOptions given, const detail::AgentParts& parts) {
          // NOLINTNEXTLINE(performance-unnecessary-copy-initialization): most get a seed.
          auto options = given.as<detail::OptionsOf<T>>();
          if constexpr (requires { options.seed; }) options.seed = parts.seed;
          if constexpr (is_oracle<T>) {
            return detail::construct<Agent, T>(options, parts.spec, *parts.truth, parts.planner());
          } else if constexpr (takes_sampler<T>) {
            return detail::construct<Agent, T>(options, parts.model(parts.spec), parts.planner(),
                                               parts.sampler());
          } else if constexpr (takes_planner<T>) {
            return detail::construct<Agent, T>(options, parts.model(parts.spec), parts.planner());
          } else if constexpr (takes_model<T>) {
            return detail::construct<Agent, T>(options, parts.model(parts.spec));
          } else {
            return detail::construct<Agent, T>(options, parts.spec);
          }
        });
    added.needs_exact_posterior = requires { requires T::needs_exact_posterior; };
    if constexpr (requires { T::usual_model; }) added.usual_model = T::usual_model;
    added.needs_ground_truth = is_oracle<T>;
  }

  // These three add a type that a function builds, so that it can hold what no config can. The
  // function returns a std::unique_ptr<T>, and threads share it.

  /// Built as `make(options)`.
  template <class T>
  void add_environment_from(const std::string& type, const std::string& summary, auto make) {
    catalogs_.environments.add<T>(type, summary, {}, [make](detail::AnyOptions options) {
      return make(options.as<const detail::OptionsOf<T>>());
    });
  }
  /// Built as `make(spec)`.
  template <class T>
  void add_model_from(const std::string& type, const std::string& summary, auto make) {
    catalogs_.models.add<T>(
        type, summary, {},
        [make](detail::AnyOptions /*options*/, const EnvSpec& spec) { return make(spec); });
  }
  /// Built as `make(spec, seed)`, or `make(spec, seed, options)`.
  template <class T>
  void add_agent_from(const std::string& type, const std::string& summary, auto make) {
    catalogs_.agents.add<T>(
        type, summary, {"name"},
        [make]([[maybe_unused]] detail::AnyOptions options, const detail::AgentParts& parts) {
          if constexpr (std::invocable<decltype(make), const EnvSpec&, std::uint64_t>) {
            return make(parts.spec, parts.seed);
          } else {
            return make(parts.spec, parts.seed, options.as<const detail::OptionsOf<T>>());
          }
        });
  }

  /// Loads a shared module, and adds the components of its LAPSRL_PLUGIN (see plugin.hpp), unless
  /// it has them already. That runs the module's code. Throws InputError, and adds nothing, for a
  /// file that is no plugin, one for another build of the library, or a name that is taken.
  void add_plugin(const std::filesystem::path& path);

  /// What `lapsrl run` passes on as FolderOptions::fork.
  void set_fork(std::function<int()> function) { fork_ = std::move(function); }
  const std::function<int()>& fork() const { return fork_; }

  /// For the library's own readers, and not part of the interface.
  const detail::Catalogs& catalogs() const { return catalogs_; }

 private:
  template <class T, class... Parts>
  static constexpr bool built_from = std::constructible_from<T, Parts..., detail::OptionsOf<T>> ||
                                     std::constructible_from<T, Parts...>;
  template <class T>
  static constexpr bool takes_sampler = built_from<T, Owned<Model>, Owned<Planner>, Owned<Sampler>>;
  template <class T>
  static constexpr bool takes_planner =
      takes_sampler<T> || built_from<T, Owned<Model>, Owned<Planner>>;
  template <class T>
  static constexpr bool takes_model = takes_planner<T> || built_from<T, Owned<Model>>;
  template <class T>
  static constexpr bool is_oracle = requires { requires T::needs_ground_truth; };

  detail::Catalogs catalogs_;
  std::function<int()> fork_;
  std::vector<std::string> plugins_;  ///< The fingerprints of their files.
};

}  // namespace lapsrl
