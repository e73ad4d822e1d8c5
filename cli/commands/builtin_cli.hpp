#pragma once

namespace lapsrl::detail {

/// run_cli() with the built-in components. Unlike cli.hpp, this compiles in no time.
int run_builtin_cli(int argc, const char* const* argv);

}  // namespace lapsrl::detail
