#include <lapsrl/cli/cli.hpp>
#include <lapsrl/cli/commands/builtin_cli.hpp>

namespace lapsrl::detail {

int run_builtin_cli(int argc, const char* const* argv) { return run_cli(argc, argv); }

}  // namespace lapsrl::detail
