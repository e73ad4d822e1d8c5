#include <algorithm>
#include <set>

#include <fmt/format.h>

#include <lapsrl/core/archive.hpp>
#include <lapsrl/core/data/bandit_problem.hpp>
#include <lapsrl/core/limits.hpp>
#include <lapsrl/core/priors.hpp>
#include <lapsrl/core/text/phrases.hpp>

namespace lapsrl {

namespace {

void describe_columns(const FeatureEncoding& encoding, EnvSpec& spec) {
  for (const FeatureEncoding::Source& source : encoding.sources()) {
    const bool has_gaps = source.optional && !source.is_text();
    // A centre of 0 and a scale of 1 are the defaults, and so state nothing.
    spec.columns.push_back({.one_hot = source.codes() > 0 ? 0 : std::ssize(source.categories),
                            .is_centered = !source.is_set_by_outliers && source.center != 0,
                            .is_scaled = !source.is_set_by_outliers && source.scale != 1,
                            .may_be_missing = has_gaps});
    if (has_gaps) spec.columns.push_back({.one_hot = 1});
    spec.categories.insert(spec.categories.end(), source.width(), source.codes());
  }
}

/// Fills in the spec's `columns` and `categories`.
void describe_columns(const BanditProblem& problem, EnvSpec& spec) {
  describe_columns(problem.encoding, spec);
  if (problem.slots > 1) spec.columns.push_back({.one_hot = problem.slots - 1, .is_common = true});
  spec.categories.insert(spec.categories.end(), problem.slots - 1, 0);
  describe_columns(problem.arm_encoding, spec);
  describe_columns(problem.pair_encoding, spec);
  if (std::ranges::count(spec.categories, 0) == std::ssize(spec.categories))
    spec.categories.clear();
}

void check_arm_features(const BanditProblem& problem, const EnvSpec& spec) {
  const Index count = problem.arm_encoding.size();
  if (count == 0 && problem.arm_features.empty()) return;
  const auto fits = [&](const Point& features) {
    return features.size() == count && features.vector().allFinite();
  };
  if (problem.arm_features.size() != problem.arms.size() ||
      !std::ranges::all_of(problem.arm_features, fits)) {
    throw OptionError(
        "arm_features",
        fmt::format("needs the {} finite features of arm_encoding for each of the {} arms", count,
                    problem.arms.size()));
  }
  Vector seen = Vector::Zero(spec.arm_features);
  for (const Point& features : problem.arm_features) {
    seen.head(count) = features.vector();
    spec.check_codes(seen);
  }
}

}  // namespace

void BanditProblem::add_arm(std::string name, const Record& description) {
  if (arm_encoding.size() > 0) {
    try {
      arm_features.emplace_back(arm_encoding.encode(description));
    } catch (const InputError& error) {
      throw InputError(fmt::format("the arm {}: {}", quote(name), error.what()));
    }
  } else if (!description.fields().empty()) {
    throw InputError(
        fmt::format("the arm {} has features, but the problem has no arm_encoding", quote(name)));
  }
  arms.push_back(std::move(name));
}

EnvSpec BanditProblem::spec() const {
  limits::arms.check("arms", static_cast<double>(arms.size()));
  limits::slots.check("slots", static_cast<double>(slots));
  std::set<std::string_view> names;
  for (const std::string& arm : arms) {
    if (!names.insert(arm).second)
      throw OptionError("arms", fmt::format("has {} twice", quote(arm)));
  }
  EnvSpec spec{.observation_space = features() > 0 ? Space::unbounded(features()) : Space(),
               .action_space = Space::discrete(std::ssize(arms)),
               .binary_rewards = binary_rewards,
               .contextual = features() > 0,
               .arm_features = arm_encoding.size() + pair_encoding.size()};
  describe_columns(*this, spec);
  check_arm_features(*this, spec);
  if (reward_mean) {
    if (binary_rewards) throw OptionError("reward_mean", "has no effect on rewards of 0 or 1");
    any_value.check("reward_mean", *reward_mean);
    spec.reward_mean = *reward_mean;
  }
  if (noise_std) {
    if (binary_rewards) throw OptionError("noise_std", "has no effect on rewards of 0 or 1");
    positive.check("noise_std", *noise_std);
    spec.noise = Gaussian({.std = *noise_std});
  }
  return spec;
}

Observation BanditProblem::with_slot(const Observation& observation, Index slot) const {
  if (slots == 1) return observation;
  const Index before = encoding.size();
  const Index after = observation.size() - before;
  Vector whole = Vector::Zero(observation.size() + slots - 1);
  whole.head(before) = observation.vector().head(before);
  whole.tail(after) = observation.vector().tail(after);
  if (slot > 0) whole[before + slot - 1] = 1;
  return whole;
}

std::pair<Observation, Index> BanditProblem::without_slot(const Observation& observation) const {
  const auto whole = observation.vector();
  const auto marks = whole.segment(encoding.size(), slots - 1);
  Vector rest(whole.size() - marks.size());
  rest << whole.head(encoding.size()), whole.tail(rest.size() - encoding.size());
  return {rest, (std::ranges::find(marks, 1.0) - marks.begin() + 1) % slots};
}

void BanditProblem::persist(Archive& archive) {
  archive("arms", arms);
  archive("encoding", encoding);
  archive("binary_rewards", binary_rewards);
  archive("noise_std", noise_std);
  archive("reward_mean", reward_mean);
  if (archive.has("arm_encoding")) {
    archive("arm_encoding", arm_encoding);
    archive("arm_features", arm_features);
    archive("pair_encoding", pair_encoding);
  }
  if (archive.has("slots")) archive("slots", slots);
  spec();  // Checks what was saved or loaded.
}

}  // namespace lapsrl
