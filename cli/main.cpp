#include <lapsrl/cli/commands/commands.hpp>

int main(int argc, char** argv) { return lapsrl::detail::run_builtin_cli(argc, argv); }
