#include <cmath>

#include <fmt/format.h>

#include <lapsrl/core/archive.hpp>
#include <lapsrl/core/data/log/log_faults.hpp>
#include <lapsrl/core/decision_log.hpp>
#include <lapsrl/core/numerics/rounding.hpp>
#include <lapsrl/core/text/phrases.hpp>

namespace lapsrl {
namespace {

void check_arm_shapes(const DecisionLog& log) {
  const Index arms = std::ssize(log.problem.arms);
  const Index pairs = log.problem.pair_encoding.size();
  if (!log.eligible.empty() && std::ssize(log.eligible) != log.rows())
    throw InputError("the log needs the eligible arms of every decision, or of none");
  const auto is_slot = [&](Index slot) { return slot >= 0 && slot < log.problem.slots; };
  if (!log.slots.empty() &&
      (std::ssize(log.slots) != log.rows() || !std::ranges::all_of(log.slots, is_slot)))
    throw InputError("the log needs one of its problem's slots for every decision, or for none");
  if (log.pair_features.cols() != pairs ||
      (pairs > 0 && log.pair_features.rows() != log.rows() * arms))
    throw InputError(fmt::format("the log needs {} features for each decision and arm", pairs));
  for (const LoggedPolicy& policy : log.policies) {
    if (policy.chances.rows() == log.rows() && policy.chances.cols() == arms) continue;
    throw InputError(
        fmt::format("the policy {} needs a chance for each decision and arm", quote(policy.name)));
  }
}

/// Writes an arm's features and the pair's.
void describe_arm(const DecisionLog& log, Index row, Index arm, double* features) {
  if (!log.problem.arm_features.empty())
    features = std::ranges::copy(log.problem.arm_features[arm].vector(), features).out;
  for (Index j = 0; j < log.pair_features.cols(); ++j)
    features[j] = log.pair_features(row * std::ssize(log.problem.arms) + arm, j);
}

}  // namespace

std::string detail::reward_fault(double reward, bool binary) {
  if (!(std::abs(reward) <= largest_option))
    return fmt::format("{} is not a usable reward", reward);
  if (binary && !is_binary(reward)) return fmt::format("a reward must be 0 or 1, not {}", reward);
  return {};
}

std::string detail::propensity_fault(double propensity) {
  if (propensity >= positive.low && propensity <= 1 + detail::coarse_rounding) return {};
  return fmt::format("a propensity must be above 0 and at most 1, not {}", propensity);
}

std::string detail::policy_fault(const DecisionLog& log, const LoggedPolicy& policy, Index row) {
  constexpr double slack = 0.02;
  const auto chances = policy.chances.row(row);
  const double total = chances.sum();
  const std::string subject = "the chances of the policy ";
  if (!(chances.array() >= 0).all()) return subject + quote(policy.name) + " must not be negative";
  if (!(std::abs(total - 1) <= slack))
    return fmt::format("{}{} sum to {:.4g}, and not 1", subject, quote(policy.name), total);
  if (!log.eligible.empty() && chances(log.eligible[row]).sum() < total - 1e-9)
    return subject + quote(policy.name) + " go to an arm that is not eligible";
  return {};
}

double DecisionLog::propensity(Index row) const {
  if (!propensities.empty()) return propensities[row];
  return 1 / static_cast<double>(eligible.empty() ? problem.arms.size() : eligible[row].size());
}

Observation DecisionLog::context(Index row) const {
  Observation seen =
      Vector::Zero(contexts.cols() + problem.arm_encoding.size() + pair_features.cols());
  for (Index j = 0; j < contexts.cols(); ++j) seen[j] = contexts(row, j);
  if (seen.size() > contexts.cols()) describe_arm(*this, row, actions[row], &seen[contexts.cols()]);
  if (problem.slots == 1) return seen;
  return problem.with_slot(seen, slots.empty() ? 0 : slots[row]);
}

void DecisionLog::fill_offer(Index row, Offer& offer) const {
  const Index arms = std::ssize(problem.arms);
  if (!eligible.empty()) {
    offer.arms = eligible[row];
  } else if (offer.size() != arms) {
    offer = Offer::all(arms);
  }
  offer.is_complete = offer.size() == arms;
  offer.features.resize(problem.arm_encoding.size() + pair_features.cols(), offer.size());
  for (Index k = 0; k < offer.size() && offer.features.rows() > 0; ++k)
    describe_arm(*this, row, offer.arms[k], &offer.features(0, k));
}

std::uint64_t DecisionLog::fingerprint() const {
  if (origin != 0) return origin;
  std::string start;
  for (Index row = 0; row < std::min<Index>(rows(), 100); ++row)
    start += cache_key(problem.arms[actions[row]], rewards[row], propensity(row));
  return derive_seed(0, 0, start) >> 11;
}

void DecisionLog::check() const {
  const EnvSpec spec = problem.spec();
  if (contexts.rows() != rows() || std::ssize(rewards) != rows() ||
      (!propensities.empty() && std::ssize(propensities) != rows())) {
    throw InputError(
        fmt::format("the log has {} actions, but {} contexts, {} rewards and {} propensities",
                    rows(), contexts.rows(), rewards.size(), propensities.size()));
  }
  if (contexts.cols() != problem.encoding.size()) {
    throw InputError(fmt::format("the log's contexts have {} features, but its problem has {}",
                                 contexts.cols(), problem.encoding.size()));
  }
  check_arm_shapes(*this);
  Offer offer;
  Index row = 0;
  try {
    for (; row < rows(); ++row) {
      spec.action_space.check(actions[row], "the action");
      const Observation seen = context(row);
      spec.observation_space.check(seen, "the context");
      spec.check_codes(seen.vector());
      if (!eligible.empty()) {
        for (const Index arm : eligible[row]) spec.action_space.check(arm, "an eligible arm");
      }
      if (!eligible.empty() || pair_features.size() > 0) {
        fill_offer(row, offer);
        offer.check(spec, seen);
        if (offer.position(actions[row]) < 0) throw InputError("the action is not eligible");
      }
      std::string fault = detail::reward_fault(rewards[row], problem.binary_rewards);
      if (fault.empty() && !propensities.empty())
        fault = detail::propensity_fault(propensities[row]);
      for (const LoggedPolicy& policy : policies) {
        if (fault.empty()) fault = detail::policy_fault(*this, policy, row);
      }
      if (!fault.empty()) throw InputError(fault);
    }
  } catch (const InputError& error) {
    throw InputError(fmt::format("decision {} of the log, from 0: {}", row, error.what()));
  }
}

void LoggedPolicy::persist(Archive& archive) {
  archive("name", name);
  archive("chances", chances);
}

void DecisionLog::persist(Archive& archive) {
  archive("problem", problem);
  archive("contexts", contexts);
  archive("actions", actions);
  archive("rewards", rewards);
  archive("propensities", propensities);
  archive("warnings", warnings);
  archive("likely_propensity", likely_propensity);
  archive("eligible", eligible);
  archive("pair_features", pair_features);
  archive("policies", policies);
  if (archive.has("slots")) archive("slots", slots);
  if (archive.has("origin")) archive("origin", origin);
  if (archive.loading()) check();
}

}  // namespace lapsrl
