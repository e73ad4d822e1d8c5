// A policy as an archive. docs/training.md lists its entries.

#include <algorithm>
#include <limits>
#include <optional>

#include <fmt/format.h>

#include <lapsrl/core/archive.hpp>
#include <lapsrl/core/math.hpp>
#include <lapsrl/planners/policy.hpp>

namespace lapsrl {
namespace {

constexpr std::string_view policy_kind = "a policy";
constexpr Index policy_version = 1;

/// An archive holds finite numbers, so the largest stands for no bound.
void persist_bounds(Archive& archive, std::string_view name, Vector& bounds) {
  constexpr double largest = std::numeric_limits<double>::max();
  bounds = bounds.cwiseMax(-largest).cwiseMin(largest);
  archive(name, bounds);
  for (double& bound : bounds) bound *= std::abs(bound) == largest ? infinity : 1;
}

void persist_space(Archive& archive, Space& space) {
  Index count = space.count();
  archive("count", count);
  if (count > 0) {
    space = Space::discrete(count);
    return;
  }
  bool is_whole = space.is_whole();
  Vector low = space.low();
  Vector high = space.high();
  archive("whole", is_whole);
  persist_bounds(archive, "low", low);
  persist_bounds(archive, "high", high);
  space = is_whole ? Space::whole_box(low, high) : Space::box(low, high);
}

void persist_layers(Archive& archive, Policy::Layers& layers) {
  NetworkShape shape = layers.network.shape();
  const auto names = choices(shape.activation);
  std::string activation(names[static_cast<std::size_t>(shape.activation)]);
  archive("inputs", shape.inputs);
  archive("hidden", shape.hidden);
  archive("outputs", shape.outputs);
  archive("activation", activation);
  archive("layer norm", shape.layer_norm);
  const auto* const named = std::ranges::find(names, activation);
  archive.require(named != names.end(), "the activation is unknown");
  shape.activation = static_cast<Activation>(named - names.begin());
  if (archive.loading()) layers.network = Network(shape);
  archive("layers", layers.network);
  archive("centre", layers.inputs.center);
  archive("scale", layers.inputs.scale);
  double sight = layers.sight;
  archive("sight", sight, Range{1e-30, 1e30});
  layers.sight = static_cast<float>(sight);
  archive("middle", layers.middle);
  archive("reach", layers.reach);
}

void persist_rule(Archive& archive, Policy::Rule& rule) {
  if (archive.loading() && archive.has("gain")) rule = Policy::Gain();
  if (archive.loading() && archive.has("network")) rule = Policy::Layers{Network({}), {}, 1};
  if (auto* table = std::get_if<Policy::Table>(&rule)) return archive("table", table->scores);
  if (auto* gain = std::get_if<Policy::Gain>(&rule)) {
    archive("gain", gain->weights);
    return archive("offsets", gain->offsets);
  }
  archive.section("network",
                  [&](Archive& own) { persist_layers(own, std::get<Policy::Layers>(rule)); });
}

/// All that a policy is made from.
struct StoredPolicy {
  StoredPolicy() = default;
  explicit StoredPolicy(const Policy& policy)
      : spaces{.observation_space = policy.observation_space(),
               .action_space = policy.action_space(),
               .state_parts = policy.states().parts()},
        rule(policy.rule()),
        metadata(policy.metadata) {}

  void operator()(Archive& archive) {
    Index version = policy_version;
    archive("version", version, 1);
    if (version > policy_version) {
      throw InputError(fmt::format(
          "the policy needs a newer lapsrl: it is of version {}, and this one reads up to {}",
          version, policy_version));
    }
    archive.section("observations",
                    [&](Archive& own) { persist_space(own, spaces.observation_space); });
    archive.section("actions", [&](Archive& own) { persist_space(own, spaces.action_space); });
    std::vector<StatePart>& parts = spaces.state_parts;
    archive.list("parts", std::ssize(parts), [&](Archive& items, std::string_view item, Index i) {
      StatePart& part = items.loading() ? parts.emplace_back() : parts[i];
      items.section(item, [&](Archive& own) {
        own("values", part.values, 1, Index{1} << 41);
        own("one-hot", part.one_hot);
      });
    });
    persist_rule(archive, rule);
    archive("metadata", metadata);
    if (archive.loading()) loaded.emplace(spaces, std::move(rule)).metadata = metadata;
  }

  EnvSpec spaces;
  Policy::Rule rule;
  std::string metadata;
  std::optional<Policy> loaded;
};

}  // namespace

void Policy::save(const std::filesystem::path& path) const {
  Archive::save(path, policy_kind, StoredPolicy(*this));
}

std::string Policy::to_bytes() const { return Archive::to_bytes(policy_kind, StoredPolicy(*this)); }

Policy Policy::from_bytes(std::string_view bytes) {
  StoredPolicy stored;
  Archive::from_bytes(bytes, policy_kind, std::ref(stored));
  return std::move(stored.loaded).value();
}

Policy load_policy(const std::filesystem::path& path) {
  StoredPolicy stored;
  Archive::load(path, policy_kind, std::ref(stored));
  return std::move(stored.loaded).value();
}

}  // namespace lapsrl
