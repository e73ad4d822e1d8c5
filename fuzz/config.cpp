// The input is a config file of any command. It is parsed and loaded, but not run.

#include <algorithm>
#include <array>

#include <lapsrl/core/text/encoding.hpp>
#include <lapsrl/core/text/numbers.hpp>
#include <lapsrl/experiment/config/yaml.hpp>
#include <lapsrl/experiment/evaluate/load.hpp>
#include <lapsrl/experiment/optimize/load.hpp>
#include <lapsrl/experiment/run/sweep.hpp>
#include <lapsrl/experiment/sample/load.hpp>

#include "fuzz/harness.hpp"
#include "fuzz/mutator.hpp"
#include "tests/support/random_config.hpp"

namespace lapsrl::fuzz {
namespace {

/// The config's place, beside the first rows of each example's data.
std::filesystem::path prepare_folder() {
  for (const auto& entry : std::filesystem::directory_iterator(testing::source_path("examples"))) {
    if (entry.path().extension() != ".csv") continue;
    const std::string text = testing::read_bytes(entry.path());
    scratch().write(entry.path().filename().string(), text.substr(0, text.rfind('\n', 800)));
  }
  scratch().write("data.csv", testing::random_config_data);
  return scratch().path() / "config.yaml";
}

/// Keeps paths inside the folder, and makes sizes small that are valid but slow to build.
void confine(ConfigNode& node, bool is_path = false, bool is_size = false) {
  constexpr std::array sizes = {"arms",   "features", "states",    "inputs",  "actions", "size",
                                "hidden", "samples",  "dimension", "horizon", "episodes"};
  is_path = is_path || node.key.ends_with("path");
  is_size = is_size || std::ranges::any_of(sizes, [&](std::string_view size) {
              return node.key.find(size) != std::string::npos;
            });
  if (is_path) std::erase(node.value, '/');
  if (is_size) {
    std::erase_if(node.value, [](char c) { return c == '_' || c == ' '; });
    const double number = parse_number(node.value).value_or(0);
    if (number > 8 && number <= 1e9) node.value = "8";
  }
  for (ConfigNode& child : node.children) confine(child, is_path, is_size);
}

bool same_tree(const ConfigNode& a, const ConfigNode& b) {
  return a.kind == b.kind && a.key == b.key && a.value == b.value &&
         std::ranges::equal(a.children, b.children, same_tree);
}

/// `node` as it would be read from the file that it is written to.
ConfigNode through_file(const ConfigNode& node, const std::filesystem::path& file) {
  return parse_yaml(decode_text(write_yaml(node)), file);
}

void collect(ConfigNode& node, std::vector<ConfigNode*>& nodes) {
  nodes.push_back(&node);
  for (ConfigNode& child : node.children) collect(child, nodes);
}

}  // namespace

/// Changed bytes try the parser, but seldom get far into a loader, as changed options do.
std::string mutated(std::string_view input, Rng& rng) {
  constexpr std::array commands = {"run", "run", "run", "sample", "optimize", "evaluate"};
  testing::RandomConfig configs(rng, true);
  const double choice = rng.uniform();
  if (choice < 0.05) return write_yaml(configs.draw(testing::pick(commands, rng)));
  if (choice < 0.6) return mutated_bytes(std::string(input));
  auto config = unless_refused([&] { return parse_yaml(decode_text(std::string(input))); });
  if (!config) return mutated_bytes(std::string(input));
  std::vector<ConfigNode*> nodes;
  collect(*config, nodes);
  ConfigNode& node = *testing::pick(nodes, rng);
  if (node.is_scalar()) {
    node.value = mutated_bytes(node.value);
  } else if (!node.children.empty() && rng.uniform() < 0.2) {
    node.children.erase(node.children.begin() + rng.index(std::ssize(node.children)));
  } else {
    configs.vary(node);
  }
  return write_yaml(*config);
}

void check_input(std::string_view input) {
  static const std::filesystem::path file = prepare_folder();
  auto config = unless_refused([&] { return parse_yaml(decode_text(std::string(input)), file); });
  if (!config) return;
  require(same_tree(through_file(*config, file), *config), "a written tree reads as itself");

  confine(*config);
  const auto check = [&](auto load) {
    const auto loaded = unless_refused([&] { return load(*config, Registry::builtin()); });
    if (!loaded) return;
    const auto again = load(through_file(loaded->resolved, file), Registry::builtin());
    require(write_yaml(again.resolved) == write_yaml(loaded->resolved),
            "a resolved config resolves to itself");
  };
  check(load_sweep);
  check(load_sampling);
  check(load_optimization);
  check(load_evaluation);
}

}  // namespace lapsrl::fuzz
