#pragma once

#include <functional>
#include <memory>
#include <string>
#include <utility>
#include <vector>

#include <lapsrl/core/env_spec.hpp>
#include <lapsrl/core/owned.hpp>
#include <lapsrl/experiment/config/codec.hpp>

namespace lapsrl::detail {

/// A component's `Options`, or NoOptions if it declares none.
template <class T>
auto default_options() {
  if constexpr (requires { typename T::Options; }) {
    static_assert(OptionsStruct<typename T::Options>,
                  "A component's Options need `void fields(auto& field)`; see core/options.hpp.");
    return typename T::Options{};
  } else {
    return NoOptions{};
  }
}
template <class T>
using OptionsOf = decltype(default_options<T>());

/// `T(arguments..., options)`, or `T(arguments...)` for a component without options.
template <class Base, std::derived_from<Base> T, class... Arguments>
std::unique_ptr<Base> construct(const OptionsOf<T>& options, Arguments&&... arguments) {
  if constexpr (requires { typename T::Options; }) {
    static_assert(std::constructible_from<T, Arguments..., const OptionsOf<T>&>,
                  "The component must implement every pure virtual function, and have the public "
                  "constructor that its Registry function names, with its Options last.");
    return std::unique_ptr<Base>(new T(std::forward<Arguments>(arguments)..., options));
  } else {
    static_assert(std::constructible_from<T, Arguments...>,
                  "The component must implement every pure virtual function, and have the public "
                  "constructor that its Registry function names, or else a nested Options struct.");
    return std::unique_ptr<Base>(new T(std::forward<Arguments>(arguments)...));
  }
}

/// A built component as a shared pointer.
template <class Base>
std::shared_ptr<const Base> share(Owned<Base> component) {
  const auto owner = std::make_shared<Owned<Base>>(std::move(component));
  return {owner, &**owner};
}

/// `node` as a map: a bare word is short for {type: word}.
ConfigNode component_node(const ConfigNode& node);

/// The options of one component, which copies share.
class SharedOptions {
 public:
  template <class Options>
  static SharedOptions defaults() {
    auto* options = new Options{};
    return {*options, options, [](void* held) { delete static_cast<Options*>(held); }};
  }

  AnyOptions operator*() const { return options_; }

 private:
  SharedOptions(AnyOptions options, void* owned, void (*destroy)(void*));

  AnyOptions options_;
  std::shared_ptr<void> owner_;
};

/// All that a catalog knows of a type, but how to build it.
struct ComponentType {
  /// Its options as `node` gives them. Throws ConfigError.
  SharedOptions read(const ConfigNode& node, const Registry& registry) const;
  /// The node of options that a component has filled in. Throws ConfigError, at `node`, if one has
  /// left its range and so would not read back.
  ConfigNode write(AnyOptions options, const ConfigNode& node, const Registry& registry) const;
  bool has_option(std::string_view key) const;
  bool has_other_key(std::string_view key) const;

  std::string type;
  std::string summary;
  /// Keys of its node that are not options, and that the caller reads.
  std::vector<std::string> other_keys;
  SharedOptions (*defaults)();

  // The rest are the component's static members of these names; see Registry.

  /// Components that share an options struct tell which of its options they take.
  bool (*takes)(std::string_view option) = [](std::string_view) { return true; };
  bool (*suits)(const EnvSpec&) = [](const EnvSpec&) { return false; };
  int (*default_priority)(const EnvSpec&) = [](const EnvSpec&) { return 0; };
  bool reads_codes = false;
  bool needs_exact_posterior = false;
  std::string usual_model{};
  bool needs_ground_truth = false;
};

/// The types of one kind of component, by their names in YAML.
class TypeIndex {
 public:
  explicit TypeIndex(std::string kind);

  /// In the order of registration.
  const std::vector<std::string>& types() const { return names_; }
  const std::vector<ComponentType>& entries() const { return types_; }

  /// The type that `node` names. Throws ConfigError, with the nearest spelling.
  const ComponentType& find(const ConfigNode& node) const { return types_[position(node)]; }

  /// Throws the ConfigError for a misspelling or a value out of range in `node`. Builds nothing.
  void proofread(const ConfigNode& node, const Registry& registry) const;
  void describe(const Registry& registry, std::vector<ComponentDescription>& out) const;

 protected:
  /// Throws InputError if the name, or the key of an option, is taken.
  ComponentType& add_type(const std::string& type, const std::string& summary,
                          std::initializer_list<std::string_view> other_keys,
                          SharedOptions (*defaults)());
  std::size_t position(const ConfigNode& node) const;

 private:
  std::string kind_;
  std::vector<std::string> names_;
  std::vector<ComponentType> types_;
};

/// Those types, each of which is built from `Arguments` and its options.
template <class Base, class... Arguments>
class Catalog : public TypeIndex {
 public:
  using Factory = std::function<Owned<Base>(Arguments...)>;
  using Build = std::function<std::unique_ptr<Base>(AnyOptions, Arguments...)>;

  /// A component of a config that has been built once, and so is valid.
  struct Prepared {
    Factory make;
    Owned<Base> example;
    /// With every default filled in, from the component's options() if it has one.
    ConfigNode resolved;
  };

  using TypeIndex::TypeIndex;

  /// Throws InputError if the name is taken. Empty `other_keys` are ignored.
  template <std::derived_from<Base> T>
  ComponentType& add(const std::string& type, const std::string& summary,
                     std::initializer_list<std::string_view> other_keys = {}) {
    return add<T>(type, summary, other_keys, [](AnyOptions options, Arguments... arguments) {
      return construct<Base, T>(options.as<const OptionsOf<T>>(), arguments...);
    });
  }

  template <std::derived_from<Base> T>
  ComponentType& add(const std::string& type, const std::string& summary,
                     std::initializer_list<std::string_view> other_keys, Build build) {
    Builder builder{.build = std::move(build)};
    if constexpr (requires { requires T::built_once; }) {
      builder.copy = [](const Base& original) {
        return std::unique_ptr<Base>(new T(dynamic_cast<const T&>(original)));
      };
    }
    if constexpr (requires(T& built, OptionsOf<T>& options) { options = built.options(); }) {
      builder.fill_in = [](Base& built, AnyOptions options) {
        options.as<OptionsOf<T>>() = dynamic_cast<T&>(built).options();
      };
    }
    ComponentType& added =
        add_type(type, summary, other_keys, &SharedOptions::defaults<OptionsOf<T>>);
    builders_.push_back(builder);
    if constexpr (requires { T::takes(std::string_view()); }) {
      added.takes = [](std::string_view option) -> bool { return T::takes(option); };
    }
    if constexpr (requires { &T::default_priority; }) added.default_priority = &T::default_priority;
    added.reads_codes = requires { requires T::reads_codes; };
    return added;
  }

  /// Reads and builds the component that `written` describes. Throws ConfigError.
  Prepared prepare(const ConfigNode& written, const Registry& registry,
                   Arguments... arguments) const {
    const ComponentType& type = find(written);
    const Builder& builder = builders_[position(written)];
    const ConfigNode node = component_node(written);
    const SharedOptions options = type.read(node, registry);
    Owned<Base> example = at_node(node, [&] { return builder.build(*options, arguments...); });

    std::shared_ptr<const Base> original;
    if (builder.copy != nullptr) original = builder.copy(*example);
    Factory make = [builder, options, original](Arguments... later) {
      return original ? builder.copy(*original) : builder.build(*options, later...);
    };
    const SharedOptions filled = builder.fill_in != nullptr ? type.defaults() : options;
    if (builder.fill_in != nullptr) builder.fill_in(*example, *filled);
    return {std::move(make), std::move(example), type.write(*filled, node, registry)};
  }

 private:
  struct Builder {
    Build build;
    std::unique_ptr<Base> (*copy)(const Base&) = nullptr;
    void (*fill_in)(Base&, AnyOptions) = nullptr;
  };

  std::vector<Builder> builders_;
};

}  // namespace lapsrl::detail
