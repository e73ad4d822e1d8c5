#pragma once

#include <map>
#include <span>

#include <lapsrl/agents/live_agent.hpp>
#include <lapsrl/core/store/records.hpp>

namespace lapsrl::detail {

/// No built-in agent overflows on a reward of this size, so a checked batch is learned whole.
inline constexpr double largest_live_value = 1e30;

/// Throws InputError for one of an encoding's features that is over limits::observed_value in size,
/// or not finite.
void check_live_features(const FeatureEncoding& encoding, const Eigen::Ref<const Vector>& features);

/// The arms of a LiveAgent by name, and the offers that are made of them. Whatever throws
/// InputError has changed nothing.
class LiveArms {
 public:
  /// Throws as BanditProblem::spec() does.
  explicit LiveArms(BanditProblem problem);

  const BanditProblem& problem() const { return problem_; }
  /// -1 if there is no such arm.
  Index find(std::string_view name) const;

  /// Each gives the change that it stands for, and does not make it.
  ArmChange addition(std::string name, const Record& description) const;
  ArmChange retirement(std::string_view name) const;
  bool is_new(const ArmChange& change) const { return change.action == std::ssize(problem_.arms); }
  void apply(const ArmChange& change);
  /// How many have been applied since clear().
  Index changes() const { return changes_; }
  void set_slots(Index slots) { problem_.slots = slots; }
  /// Leaves no arm, so that a store can give them.
  void clear();

  /// The arms that are not retired.
  const std::vector<Index>& active() const { return active_.arms; }

  /// Of the active arms, if `eligible` is null. It lasts until the next call.
  const Offer& offer(const std::vector<Candidate>* eligible) {
    return eligible != nullptr ? offer_among(*eligible) : offer_active();
  }

  /// Which are retired.
  void persist(Archive& archive);

 private:
  const Offer& offer_active();
  const Offer& offer_among(std::span<const Candidate> eligible);
  Index find_active(std::string_view name) const;
  /// Fills in all but its arms and the features of pairs.
  void describe(Offer& offer) const;

  BanditProblem problem_;
  std::map<std::string, Index, std::less<>> numbers_;
  Index changes_ = 0;
  Offer active_;
  bool is_described_ = false;
  Offer eligible_;
};

}  // namespace lapsrl::detail
