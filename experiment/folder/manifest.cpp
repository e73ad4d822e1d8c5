#include <algorithm>

#include <fcntl.h>
#include <fmt/format.h>

#include <lapsrl/core/storage/file.hpp>
#include <lapsrl/core/version.hpp>
#include <lapsrl/experiment/config/yaml.hpp>
#include <lapsrl/experiment/folder/fingerprint.hpp>
#include <lapsrl/experiment/folder/manifest.hpp>
#include <lapsrl/experiment/output/display.hpp>

namespace lapsrl::detail {
namespace {

constexpr std::uintmax_t max_manifest_bytes = 200'000'000;

std::string checksum_line(std::string_view above) {
  return fmt::format("checksum: \"{}\"\n", fingerprint(above));
}

class Comparer {
 public:
  Comparer(const Manifest& stored, const Manifest& wanted) : stored_(stored), wanted_(wanted) {}

  Differences run() && {
    compare_value(found_.values, "the version", stored_.version, wanted_.version);
    compare_value(found_.values, "the executable", stored_.executable, wanted_.executable);
    const Design old = stored_.design();
    const Design now = wanted_.design();
    auto& structural = found_.structural;
    compare_value(structural, "seed", old.options.seed, now.options.seed);
    compare_value(structural, "episodes", old.options.episodes, now.options.episodes);
    compare_value(structural, "runs", old.options.runs,
                  std::min(old.options.runs, now.options.runs));
    if (old.options.score_policy != now.options.score_policy)
      structural.emplace_back("score_policy: is not as it was");
    compare_value(structural, "the kind of regret", old.measure.regret_kind,
                  now.measure.regret_kind);
    compare_value(structural, "whether it is Bayesian", old.measure.bayesian, now.measure.bayesian);

    std::map<std::string, const ConfigNode*> points;
    for (Index i = 0; i < std::ssize(now.points); ++i) {
      points[now.point_label(i)] = &point_nodes(wanted_.config)[i];
    }
    for (Index i = 0; i < std::ssize(old.points); ++i) {
      const std::string label = old.point_label(i);
      if (points.contains(label)) {
        compare_point(label.empty() ? "" : fmt::format("at {}, ", label),
                      point_nodes(stored_.config)[i], *points[label]);
      } else {
        structural.push_back(label.empty() ? "sweep: was not there"
                                           : fmt::format("sweep: the point {} is gone", label));
      }
    }
    return std::move(found_);
  }

 private:
  template <class T>
  static void compare_value(std::vector<std::string>& found, std::string_view what, const T& old,
                            const T& now) {
    if (old != now) found.push_back(fmt::format("{}: was {}, is now {}", what, old, now));
  }

  void compare_point(const std::string& where, const ConfigNode& old, const ConfigNode& now) {
    compare_node(where + "env", &old.at("env"), &now.at("env"));
    const std::vector<ConfigNode>& agents = now.at("agents").children;
    for (const ConfigNode& agent : old.at("agents").children) {
      const std::string& name = agent.at("name").value;
      const std::string place = fmt::format("{}agents.{}", where, name);
      const auto same = std::ranges::find(agents, name, [](auto& a) { return a.at("name").value; });
      if (same == agents.end()) {
        found_.structural.push_back(place + ": is gone");
      } else {
        compare_node(place, &agent, &*same);
      }
    }
  }

  void compare_node(const std::string& place, const ConfigNode* old, const ConfigNode* now) {
    const bool both = old != nullptr && now != nullptr;
    if (both && old->is_map() && now->is_map()) {
      const auto compare_child = [&](const ConfigNode& child) {
        compare_node(fmt::format("{}.{}", place, child.key), old->find(child.key),
                     now->find(child.key));
      };
      std::ranges::for_each(old->children, compare_child);
      for (const ConfigNode& child : now->children) {
        if (old->find(child.key) == nullptr) compare_child(child);
      }
    } else if (both && old->is_list() && now->is_list() &&
               old->children.size() == now->children.size()) {
      for (std::size_t i = 0; i < old->children.size(); ++i) {
        compare_node(fmt::format("{}.{}", place, i), &old->children[i], &now->children[i]);
      }
    } else if (both && stored_.data.contains(old->value) && wanted_.data.contains(now->value)) {
      // A data file is its contents, wherever it has been moved to.
      compare_value(found_.values, fmt::format("{}, the contents of {}", place, now->value),
                    stored_.data.at(old->value), wanted_.data.at(now->value));
    } else if (old == nullptr && now->is_null()) {
      return;  // An option that is new, and not set.
    } else if (!both || write_flow(*old) != write_flow(*now)) {
      const auto show = [](const ConfigNode* node) {
        return node != nullptr ? shorten(write_flow(*node), 80) : "not there";
      };
      found_.values.push_back(fmt::format("{}: was {}, is now {}", place, show(old), show(now)));
    }
  }

  const Manifest& stored_;
  const Manifest& wanted_;
  Differences found_;
};

Manifest from_node(const ConfigNode& root) {
  Manifest manifest{
      .version = read_string(root.at("version")),
      .executable = read_string(root.at("executable")),
      .measure = {read_string(root.at("regret_kind")), read_bool(root.at("bayesian"))},
      .config = root.at("config")};
  if (const ConfigNode* flag = root.find("reference_ignores_noise"))
    manifest.measure.reference_ignores_noise = read_bool(*flag);
  for (const ConfigNode& file : root.at("data").children) {
    manifest.data[read_string(file.at("path"))] = read_string(file.at("fingerprint"));
  }
  for (const ConfigNode& change : root.at("changes").children) {
    manifest.changes.push_back(read_string(change));
  }
  return manifest;
}

}  // namespace

Manifest Manifest::of(const LoadedSweep& sweep) {
  Manifest manifest{.version = std::string(lapsrl::version()),
                    .executable = executable_fingerprint(),
                    .measure = sweep.design.measure,
                    .config = sweep.resolved};
  for (const std::filesystem::path& file : input_files(sweep.resolved)) {
    if (!std::filesystem::is_regular_file(file)) {
      throw InputError(fmt::format(
          "{}: the data of a results folder must be a regular file, so that it can be read again",
          file.string()));
    }
    if (!manifest.data.contains(file)) manifest.data[file] = file_fingerprint(file);
  }
  // As it will be read back, so that it compares equal to itself then.
  return from_node(parse_yaml(manifest.text(), "the config with its defaults"));
}

std::optional<Manifest> Manifest::read(const std::filesystem::path& file) {
  if (!std::filesystem::is_regular_file(file)) return {};
  std::string text = File(file, O_RDONLY).read(0, std::min(file_size(file), max_manifest_bytes));
  std::erase(text, '\r');
  const std::size_t last_line = text.rfind("\nchecksum: ") + 1;
  if (text.substr(last_line) != checksum_line(text.substr(0, last_line))) return {};
  const ConfigNode root = parse_yaml(text, file);
  if (const ConfigNode& format = root.at("format"); read_integer(format) > folder_format) {
    throw ConfigError(format, fmt::format("is {}, and this version of lapsrl reads up to {}",
                                          format.value, folder_format));
  }
  return from_node(root);
}

std::string Manifest::text() const {
  ConfigNode root = ConfigNode::map();
  root.set("format", number_node(folder_format));
  root.set("version", ConfigNode::text(version));
  root.set("executable", ConfigNode::text(executable));
  root.set("regret_kind", ConfigNode::text(measure.regret_kind));
  root.set("bayesian",
           {.kind = ConfigNode::Kind::plain, .value = measure.bayesian ? "true" : "false"});
  if (measure.reference_ignores_noise)
    root.set("reference_ignores_noise", {.kind = ConfigNode::Kind::plain, .value = "true"});
  ConfigNode& files = root.set("data", ConfigNode::list());
  for (const auto& [path, print] : data) {
    ConfigNode& file = files.children.emplace_back(ConfigNode::map());
    file.set("path", ConfigNode::text(path));
    file.set("fingerprint", ConfigNode::text(print));
  }
  ConfigNode& allowed = root.set("changes", ConfigNode::list());
  for (const std::string& change : changes) allowed.children.push_back(ConfigNode::text(change));
  root.set("config", config);
  const std::string above = write_yaml(root);
  return above + checksum_line(above);
}

std::vector<SamplerSetup> Manifest::sampler_setups() const {
  std::vector<SamplerSetup> setups;
  for (const ConfigNode& point : point_nodes(config)) {
    for (const ConfigNode& agent : point.at("agents").children) {
      SamplerSetup& setup = setups.emplace_back();
      const ConfigNode* sampler = agent.find("sampler");
      if (sampler == nullptr) continue;
      const ConfigNode* type = sampler->find("type");
      const ConfigNode* schedule = sampler->find("schedule");
      if (type != nullptr && schedule != nullptr)
        setup = {.automatic = type->value == "auto", .adaptive = schedule->value == "adaptive"};
    }
  }
  return setups;
}

Differences compare_manifests(const Manifest& stored, const Manifest& wanted) {
  return Comparer(stored, wanted).run();
}

}  // namespace lapsrl::detail
