#pragma once

// Every component takes an aggregate of options. One member function names each option, its range
// and its help, and validation, the YAML reader, `lapsrl list` and the reference page all visit it:
//
//   struct CoinOptions {
//     double bias = 0.5;
//     void fields(auto& field) { field("bias", bias, probability, "Chance of heads."); }
//   };
//
// A field is a bool, an integer, a double, a string, a path, an enum with a `choices` function, a
// Matrix, a Distribution, another such struct, or a std::vector or std::optional of these. An empty
// std::optional stands for a derived default. The range applies to every number in the field,
// and may be left out: `field("name", name, "What it is called.")`.

#include <concepts>
#include <initializer_list>
#include <optional>
#include <string>
#include <string_view>
#include <type_traits>
#include <utility>
#include <vector>

#include <lapsrl/core/error.hpp>
#include <lapsrl/core/index.hpp>

namespace lapsrl {

/// No option is larger than this, and no positive one smaller than its inverse, so that squares
/// and their inverses stay finite.
inline constexpr double largest_option = 1e100;

/// The values that a number may take, ends included.
struct Range {
  double low = -largest_option;
  double high = largest_option;

  /// Such as "positive" or "from 1 to 1000".
  std::string describe() const;
  /// Throws OptionError for `key` if `value` is outside.
  void check(std::string_view key, double value) const;
};

inline constexpr Range any_value{};
inline constexpr Range positive{1 / largest_option, largest_option};
inline constexpr Range non_negative{0, largest_option};
inline constexpr Range probability{0, 1};

/// An optional list that takes single braces: `{.means = {0.0, 0.1}}`.
template <class T>
struct OptionalList : std::optional<std::vector<T>> {
  OptionalList() = default;
  OptionalList(std::nullopt_t /*none*/) {}
  OptionalList(std::initializer_list<T> values) : OptionalList(std::vector<T>(values)) {}
  OptionalList(std::vector<T> values) : std::optional<std::vector<T>>(std::move(values)) {}
};

namespace detail {

template <class T>
concept OptionalField = std::derived_from<T, std::optional<typename T::value_type>>;
template <class T>
concept ListField = std::same_as<T, std::vector<typename T::value_type>>;
template <class T>
concept MatrixField = requires(T& matrix) { matrix.resize(matrix.rows(), matrix.cols()); };

/// What a `fields` function is given. It passes each field on to `visit`, always with a range.
template <class Visit>
struct FieldVisitor {
  void operator()(std::string_view key, auto& value, Range range, std::string_view help) {
    visit(key, value, range, help);
  }
  void operator()(std::string_view key, auto& value, std::string_view help) {
    visit(key, value, any_value, help);
  }

  Visit visit;
};

template <class Options, class Visit>
void visit_fields(Options& options, Visit visit) {
  FieldVisitor<Visit> visitor{visit};
  options.fields(visitor);
}

/// Declares where the next option has an effect: `only(field, scope)("key", value, help)`. Visitors
/// that care have a member `scope`.
template <class Scope>
auto& only(auto& field, Scope scope) {
  if constexpr (requires { field.scope = scope; }) field.scope = scope;
  return field;
}

/// Throws OptionError for a number in a field that is outside its range.
struct Validator {
  template <class T>
  void operator()(std::string_view key, T& value, Range range, std::string_view /*help*/) {
    if constexpr (std::is_arithmetic_v<T>) {
      range.check(key, static_cast<double>(value));
    } else if constexpr (OptionalField<T>) {
      if (value) (*this)(key, *value, range, {});
    } else if constexpr (MatrixField<T>) {
      for (Index i = 0; i < value.size(); ++i) range.check(key, value.data()[i]);
    } else if constexpr (ListField<T>) {
      for (std::size_t i = 0; i < value.size(); ++i) {
        within(key, [&] { (*this)(std::to_string(i), value[i], range, {}); });
      }
    } else if constexpr (requires(FieldVisitor<Validator>& visitor) { value.fields(visitor); }) {
      within(key, [&] { visit_fields(value, *this); });
    }
  }

  static void within(std::string_view key, auto check) {
    try {
      check();
    } catch (const OptionError& error) {
      throw OptionError(std::string(key) + "." + error.key(), error.problem());
    }
  }
};

}  // namespace detail

/// A struct with a `fields` function.
template <class T>
concept OptionsStruct = requires(T& options, detail::FieldVisitor<detail::Validator>& visitor) {
  options.fields(visitor);
};

/// `options`, once every number in it is in its range. Throws OptionError otherwise. The config
/// reader checks the ranges itself; a constructor calls this for the sake of C++ callers.
template <OptionsStruct Options>
Options validated(Options options) {
  detail::visit_fields(options, detail::Validator());
  return options;
}

/// A base for a component whose constructor only checks and keeps its options.
template <OptionsStruct T>
class WithOptions {
 public:
  using Options = T;
  explicit WithOptions(const Options& options = {}) : options_(validated(options)) {}
  const Options& options() const { return options_; }

 private:
  Options options_;
};

/// The options of a component that has none.
struct NoOptions {
  void fields(auto& /*field*/) {}
};

}  // namespace lapsrl
