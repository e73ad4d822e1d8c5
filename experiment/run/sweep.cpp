#include <algorithm>
#include <set>

#include <fmt/format.h>

#include <lapsrl/core/text/numbers.hpp>
#include <lapsrl/core/text/phrases.hpp>
#include <lapsrl/experiment/config/yaml.hpp>
#include <lapsrl/experiment/loader/agent_loader.hpp>
#include <lapsrl/experiment/loader/names.hpp>
#include <lapsrl/experiment/run/play.hpp>
#include <lapsrl/experiment/run/sweep.hpp>

namespace lapsrl {

using namespace detail;

namespace {

constexpr std::size_t max_entrants = 2000;
constexpr std::size_t max_swept_keys = 32;
/// Each has a row in the folder, and a place in memory.
constexpr Index max_runs_in_all = 20'000'000;
const std::vector<std::string> sweepable = {"env", "agents", "model", "planner", "sampler"};

/// One experiment of a sweep: the map of swept values that it stands for, and how it differs from
/// the config. Only one point's whole config is in memory at a time.
struct PointConfig {
  Origin origin;
  std::vector<std::pair<std::string_view, const ConfigNode*>> at;
  std::vector<std::pair<std::string_view, const ConfigNode*>> changes;

  ConfigNode label() const {
    ConfigNode map{.kind = ConfigNode::Kind::map, .origin = origin};
    for (const auto& [key, value] : at) map.set(key, *value);
    return map;
  }

  ConfigNode apply_to(ConfigNode config) const {
    for (const auto& [path, value] : changes) set_path(config, path, *value);
    return config;
  }

  /// Before any is built. At least 1.
  std::size_t count_agents(const ConfigNode& config) const {
    const ConfigNode* agents = config.find("agents");
    for (const auto& [path, value] : changes) agents = path == "agents" ? value : agents;
    return agents != nullptr && agents->is_list()
               ? std::max<std::size_t>(agents->children.size(), 1)
               : 1;
  }
};

/// A results folder finds a point's runs by this text. So its escapes are not yaml-cpp's, but those
/// of the format: \xNN for each control character of ASCII, and none for any other character.
std::string value_text(const ConfigNode& value) {
  if (value.is_scalar()) return value.value;
  const std::string flow = write_flow(value);
  std::string text;
  for (std::size_t i = 0; i < flow.size(); ++i) {
    if (flow[i] != '\\') {
      text += flow[i] == '\x7F' ? "\\x7f" : flow.substr(i, 1);
      continue;
    }
    const std::string escape = flow.substr(i, flow[i + 1] == 'x' ? 4 : flow[i + 1] == 'u' ? 6 : 2);
    const std::string meant = parse_yaml('"' + escape + '"').value;
    const auto byte = static_cast<unsigned char>(meant[0]);
    text += byte < 0x20 ? fmt::format("\\x{:02x}", byte) : byte < 0x80 ? escape : meant;
    i += escape.size() - 1;
  }
  return text;
}

void check_size(const ConfigNode& sweep, std::size_t entrants) {
  if (entrants <= max_entrants) return;
  throw ConfigError(sweep, fmt::format("its points times the agents are over {}", max_entrants));
}

void check_key_count(const ConfigNode& map) {
  if (map.children.size() <= max_swept_keys) return;
  throw ConfigError(map, fmt::format("has over {} keys", max_swept_keys));
}

/// The resolved config is stored with the results, and must be one that can be read again.
void check_written_size(const ConfigNode& config, std::size_t bytes) {
  if (bytes <= limits::config_bytes) return;
  throw ConfigError(
      config, fmt::format("with its defaults written out, the config is over the limit of {} bytes",
                          limits::config_bytes));
}

void check_axis(const ConfigNode& sweep, const ConfigNode& axis) {
  const std::string root = axis.key.substr(0, axis.key.find('.'));
  if (std::ranges::find(sweepable, root) == sweepable.end()) {
    throw ConfigError(axis,
                      fmt::format("cannot be swept; a key is a path such as env.noise_std. {}",
                                  suggest(root, sweepable)));
  }
  if (!axis.is_list()) refuse_kind(axis, "a list of values, as in `env.noise_std: [1, 2]`");
  if (axis.children.empty()) throw ConfigError(axis, "needs at least one value");
  for (const ConfigNode& later : std::span(&axis + 1, &sweep.children.back() + 1)) {
    if (axis.key.starts_with(later.key + ".")) {
      throw ConfigError(axis, fmt::format("would be replaced by {}; put it after that", later.key));
    }
  }
}

/// Every combination of the values, with the last key changing fastest.
std::vector<PointConfig> grid_points(const ConfigNode& sweep) {
  check_key_count(sweep);
  std::size_t count = 1;
  for (const ConfigNode& axis : sweep.children) {
    check_axis(sweep, axis);
    check_size(sweep, count *= axis.children.size());
  }
  std::vector<PointConfig> points;
  for (std::size_t number = 0; number < count; ++number) {
    PointConfig& point = points.emplace_back();
    std::size_t stride = count;
    for (const ConfigNode& axis : sweep.children) {
      stride /= axis.children.size();
      const ConfigNode& value = axis.children[number / stride % axis.children.size()];
      point.origin = value.origin;
      point.at.emplace_back(axis.key, &value);
    }
    point.changes = point.at;
  }
  return points;
}

/// Each entry replaces whole parts of the config, and `at` only names it.
std::vector<PointConfig> listed_points(const ConfigNode& base, const ConfigNode& sweep) {
  check_size(sweep, sweep.children.size());
  std::vector<std::string> keys = sweepable;
  keys.emplace_back("at");
  std::vector<PointConfig> points;
  for (const ConfigNode& entry : sweep.children) {
    check_keys(entry, keys);
    const ConfigNode& at = entry.at("at");
    if (!at.is_map() || at.children.empty()) refuse_kind(at, "a map such as {noise: 2}");
    check_key_count(at);
    PointConfig& point = points.emplace_back(PointConfig{at.origin});
    for (const ConfigNode& value : at.children) point.at.emplace_back(value.key, &value);
    if (!std::ranges::equal(at.children, sweep.children[0].at("at").children, {}, &ConfigNode::key,
                            &ConfigNode::key)) {
      throw ConfigError(at, "needs the keys of the first point, in their order");
    }
    for (const ConfigNode& part : entry.children) {
      if (part.key != "at") point.changes.emplace_back(part.key, &part);
    }
  }
  for (const std::string& key : sweepable) {
    const auto replaces = [&](const ConfigNode& entry) { return entry.find(key) != nullptr; };
    if (base.find(key) != nullptr && std::ranges::all_of(sweep.children, replaces)) {
      throw ConfigError(base.at(key), "has no effect, as every point of the sweep has its own");
    }
  }
  return points;
}

std::vector<PointConfig> points_of(const ConfigNode& config, const ConfigNode* sweep) {
  if (sweep == nullptr) return {{}};
  if (sweep->children.empty()) refuse_kind(*sweep, "keys with values, as in `env.arms: [2, 5]`");
  auto points = sweep->is_map() ? grid_points(*sweep) : listed_points(config, *sweep);
  std::size_t entrants = 0;
  for (const PointConfig& point : points) entrants += point.count_agents(config);
  check_size(*sweep, entrants);
  return points;
}

/// `at` with each number as the resolved config writes it, so that 1e1 and 10 name one point.
ConfigNode normalized(ConfigNode at) {
  for (ConfigNode& child : at.children) child = normalized(child);
  const std::optional<double> number = at.is_scalar() ? parse_number(at.value) : std::nullopt;
  if (number) at.value = number_node(*number).value;
  return at;
}

Index read_plot_after(const ConfigNode& node, Index episodes) {
  const Index episode = read_integer(node);
  if (episode >= 0 && episode < episodes && episode <= 2000) return episode;
  throw ConfigError(node, "must be from 0 to 2000, and less than the episodes");
}

/// Adds a point of a resolved config, and its agents.
void add_point(const ConfigNode& point, Design& design) {
  std::vector<std::string>& values = design.points.emplace_back();
  if (const ConfigNode* at = point.find("at")) {
    check_key_count(*at);
    for (const ConfigNode& setting : at->children) {
      if (design.points.size() == 1) design.swept_keys.push_back(setting.key);
      values.push_back(value_text(setting));
    }
  }
  if (values.size() != design.swept_keys.size()) throw ConfigError(point, "has other keys");
  const ConfigNode& agents = point.at("agents");
  if (!agents.is_list() || agents.children.empty()) refuse_kind(agents, "a list of agents");
  check_size(agents, design.entrants.size() + agents.children.size());
  UniqueNames names("agents");
  for (const ConfigNode& agent : agents.children) {
    design.entrants.push_back({names.read(agent), std::ssize(design.points) - 1});
  }
}

}  // namespace

const AgentEntry& LoadedSweep::agent(const Entrant& entrant) const {
  const std::vector<AgentEntry>& agents = experiments.at(entrant.point).agents;
  const auto found = std::ranges::find(agents, entrant.name, &AgentEntry::name);
  if (found != agents.end()) return *found;
  std::vector<std::string> names(agents.size());
  std::ranges::transform(agents, names.begin(), &AgentEntry::name);
  throw InputError(
      fmt::format("no agent is named {}. {}", quote(entrant.name), suggest(entrant.name, names)));
}

LoadedSweep load_sweep(const ConfigNode& config, const Registry& registry) {
  const ConfigNode* swept = config.is_map() ? config.find("sweep") : nullptr;
  LoadedSweep sweep;
  Measure measure;
  ConfigNode listed = ConfigNode::list();
  std::set<std::string> labels;
  std::set<std::string> setups;
  std::size_t bytes = 0;
  ConfigNode base = config;
  if (base.is_map())
    base = without(without(without(std::move(base), "sweep"), "defaults"), "title");
  const std::vector<PointConfig> points = points_of(config, swept);
  // The first point is proofread as it is loaded, after its other checks.
  for (const PointConfig& point : std::span(points).subspan(1)) {
    try {
      proofread(point.apply_to(base), registry);
    } catch (const ConfigError&) {
      load_experiment(point.apply_to(base), registry);  // It may know a plainer cause.
      throw;
    }
  }
  for (const PointConfig& point : points) {
    LoadedExperiment loaded = load_experiment(point.apply_to(base), registry);
    for (const std::string& warning : loaded.warnings) {
      if (std::ranges::count(sweep.warnings, warning) == 0) sweep.warnings.push_back(warning);
    }
    if (sweep.experiments.empty()) {
      measure = measure_of(loaded.experiment);
      sweep.resolved = loaded.resolved;
    }
    sweep.experiments.push_back(std::move(loaded.experiment));
    if (swept == nullptr) break;

    const ConfigNode at = swept->is_map() ? normalized(point.label()) : point.label();
    const auto at_point = [&](std::string_view problem) {
      return ConfigError(at.origin, "sweep", fmt::format("{} {}", write_flow(at), problem));
    };
    Measure own = measure_of(sweep.experiments.back());
    own.reference_ignores_noise = measure.reference_ignores_noise |= own.reference_ignores_noise;
    if (own != measure) {
      throw at_point("has another kind of regret than the first point; give it its own config");
    }
    if (!labels.insert(write_flow(at)).second) throw at_point("is there twice");
    if (!setups.insert(write_flow(loaded.resolved)).second) {
      sweep.warnings.emplace_back(at_point("is the same experiment as an earlier point").what());
    }
    ConfigNode& entry = listed.children.emplace_back(ConfigNode::map());
    entry.set("at", at);
    for (const char* key : {"env", "agents"}) entry.set(key, loaded.resolved.at(key));
    check_written_size(*swept, bytes += write_flow(entry).size());
  }
  if (swept != nullptr) {
    sweep.resolved = without(without(sweep.resolved, "env"), "agents");
    sweep.resolved.set("sweep", std::move(listed));
  }
  if (const ConfigNode* title = config.find("title")) {
    auto& children = sweep.resolved.children;
    children.insert(children.begin(), ConfigNode::text(read_string(*title)))->key = "title";
  }
  if (const ConfigNode* after = config.find("plot_after")) {
    const Index episode = read_plot_after(*after, sweep.experiments[0].options.episodes);
    sweep.resolved.set("plot_after", value_node(episode, registry));
  }
  const std::string written = write_yaml(sweep.resolved);
  check_written_size(config, written.size());
  parse_yaml(written, "the config with its defaults");  // For the other limits of a file.
  sweep.resolved.origin = config.origin;
  sweep.design = read_design(sweep.resolved, measure);
  return sweep;
}

std::span<const ConfigNode> detail::point_nodes(const ConfigNode& resolved) {
  const ConfigNode* sweep = resolved.find("sweep");
  return sweep != nullptr ? std::span(sweep->children) : std::span(&resolved, 1);
}

Design detail::read_design(const ConfigNode& resolved, Measure measure) {
  Design design{.options = {.seed = read_unsigned(resolved.at("seed")),
                            .runs = read_integer(resolved.at("runs")),
                            .episodes = read_integer(resolved.at("episodes"))},
                .measure = std::move(measure)};
  if (const ConfigNode* scoring = resolved.find("score_policy"))
    read_value(*scoring, design.options.score_policy, Registry::builtin());
  at_node(resolved, [&] { scored_episodes(validated(design.options)); });
  if (const ConfigNode* title = resolved.find("title")) design.title = read_string(*title);
  if (const ConfigNode* after = resolved.find("plot_after")) {
    design.plot_after = read_plot_after(*after, design.options.episodes);
  }
  design.points.clear();
  std::set<std::string> labels;
  for (const ConfigNode& point : point_nodes(resolved)) {
    add_point(point, design);
    const std::string label = design.point_label(std::ssize(design.points) - 1);
    if (!labels.insert(label).second) {
      throw ConfigError(resolved.origin, "sweep",
                        fmt::format("the point {} is there twice", quote(label)));
    }
  }
  if (design.points.empty()) throw ConfigError(resolved.origin, "sweep", "has no point");
  if (design.options.runs * std::ssize(design.entrants) > max_runs_in_all) {
    throw ConfigError(
        resolved.origin, "runs",
        fmt::format("times the agents at all points is over the limit of {}", max_runs_in_all));
  }
  return design;
}

}  // namespace lapsrl
