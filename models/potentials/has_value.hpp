#pragma once

namespace lapsrl::detail {

/// Whether `T` has a `value` at all. One that is not const, or takes the wrong arguments, should
/// fail to compile: passed over, it would leave arms to be compared by their parameter.
template <class T, class... Arguments>
concept HasValue = requires { &T::value; } ||
                   requires(T& it, const Arguments&... arguments) { it.value(arguments...); };

}  // namespace lapsrl::detail
