#include <lapsrl/cli/commands/builtin_cli.hpp>

int main(int argc, char** argv) { return lapsrl::detail::run_builtin_cli(argc, argv); }
