#pragma once

#include <string_view>
#include <utility>
#include <vector>

#include <lapsrl/core/options.hpp>

namespace lapsrl::detail {

template <class Scope>
struct ScopedOption {
  std::string_view name;
  const void* address;
  bool given;  ///< Whether it is a std::optional that is set.
  Scope scope;
};

template <class Scope>
struct ScopeCollector {
  template <class T>
  void operator()(std::string_view name, const T& value, const auto&... /*range and help*/) {
    bool given = false;
    if constexpr (OptionalField<T>) given = value.has_value();
    found.push_back({name, &value, given, std::exchange(scope, usual)});
  }

  Scope usual;
  Scope scope = usual;
  std::vector<ScopedOption<Scope>> found{};
};

/// Each field of `options` with the scope that only() gives it, or else the `usual` one.
template <class Options, class Scope>
std::vector<ScopedOption<Scope>> scoped_options(Options& options, Scope usual) {
  ScopeCollector<Scope> collector{usual};
  options.fields(collector);
  return std::move(collector.found);
}

}  // namespace lapsrl::detail
