#include <fmt/format.h>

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

void print_warnings(std::span<const std::string> warnings) {
  for (const std::string& warning : warnings) fmt::print(stderr, "warning: {}\n", warning);
}

}  // namespace lapsrl::detail
