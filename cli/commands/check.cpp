#include <fmt/format.h>

#include <lapsrl/cli/commands/commands.hpp>
#include <lapsrl/experiment/config/yaml.hpp>
#include <lapsrl/experiment/evaluate/load.hpp>
#include <lapsrl/experiment/optimize/load.hpp>
#include <lapsrl/experiment/run/sweep.hpp>
#include <lapsrl/experiment/sample/load.hpp>

namespace lapsrl::detail {

namespace {

int print_resolved(const auto& loaded) {
  print_warnings(loaded.warnings);
  fmt::print("{}", write_yaml(loaded.resolved));
  return exit_done;
}

}  // namespace

int check_command(const ConfigArguments& config, const Registry& registry) {
  const ConfigNode root = config.read();
  const auto has = [&](std::string_view key) { return root.is_map() && root.find(key) != nullptr; };
  if (has("objective") || has("optimizers")) {
    return print_resolved(load_optimization(root, registry));
  }
  if (has("log") && !has("env")) return print_resolved(load_evaluation(root, registry));
  if (has("data") && !has("env")) return print_resolved(load_sampling(root, registry));
  return print_resolved(load_sweep(root, registry));
}

}  // namespace lapsrl::detail
