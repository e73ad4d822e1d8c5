#include <fmt/format.h>

#include <lapsrl/cli/cli.hpp>
#include <lapsrl/cli/commands/commands.hpp>
#include <lapsrl/experiment/config/yaml.hpp>

namespace lapsrl::detail {

ConfigNode ConfigArguments::read() const {
  ConfigNode config = read_yaml(path);
  for (const std::string& assignment : overrides) {
    apply_override(config, assignment);
    const std::string key = assignment.substr(0, assignment.find('='));
    const ConfigNode* sweep = config.find("sweep");
    if (sweep != nullptr && sweep->is_map() && sweep->find(key) != nullptr) {
      throw ConfigError(sweep->at(key), "is swept, so --set would have no effect on it");
    }
  }
  return config;
}

OutputFolder RunArguments::output(const ConfigArguments& config, const ConfigNode& resolved,
                                  std::vector<std::string> files) const {
  std::vector<std::filesystem::path> inputs = input_files(resolved);
  inputs.push_back(config.path);
  return {folder(config), {overwrite, std::move(files), std::move(inputs)}};
}

void print_warnings(std::span<const std::string> warnings, std::string_view prefix) {
  if (std::fflush(stdout) != 0) throw Error("could not write to standard output");
  for (const std::string& warning : warnings)
    fmt::print(stderr, "warning: {}{}\n", prefix, warning);
}

int run_builtin_cli(int argc, const char* const* argv) { return run_cli(argc, argv); }

}  // namespace lapsrl::detail
