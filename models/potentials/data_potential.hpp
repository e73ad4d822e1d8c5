#pragma once

#include <concepts>
#include <deque>
#include <utility>
#include <vector>

#include <lapsrl/core/archive.hpp>
#include <lapsrl/models/potentials/has_value.hpp>
#include <lapsrl/models/potentials/priors_potential.hpp>

namespace lapsrl {

/// What an arm of a contextual bandit observes: a context, and the reward that it gave there.
struct ContextReward {
  Observation context{};
  double reward = 0;
};

/// What GradientPotential and AutoDiffPotential share: a rule and a list of observations.
/// If the rule has `void check_reward(double) const`,
/// which throws InputError for a reward that it cannot explain, a model refuses such rewards.
template <class Rule, class Datum>
class DataPotential : public PriorsPotential {
 public:
  void check_reward(double reward) const {
    if constexpr (requires(Rule& rule) { rule.check_reward(reward); }) rule_.check_reward(reward);
  }
  void add(Datum datum) { data_.push_back(std::move(datum)); }
  void add(const Observation& context, double reward)
    requires std::same_as<Datum, ContextReward>
  {
    add({context, reward});
  }
  /// Requires an observation.
  void remove_oldest() {
    data_.pop_front();
    ++dropped_;
  }
  /// For what the data that is left does not tell.
  void persist(Archive& archive) { archive("dropped", dropped_); }

  Index size() const final { return std::ssize(data_); }
  std::uint64_t revision() const final { return size() + 2 * dropped_; }
  PotentialTraits traits() const override {
    PotentialTraits known = traits_;
    known.append_only = dropped_ == 0;
    return known;
  }

 protected:
  /// Throws InputError if there is no prior.
  DataPotential(std::vector<Distribution> priors, Rule rule, PotentialTraits traits)
      : PriorsPotential(std::move(priors)), rule_(std::move(rule)), traits_(traits) {}

  const Rule& rule() const { return rule_; }
  const Datum& datum(Index i) const { return data_[i]; }

 private:
  Rule rule_;
  PotentialTraits traits_;
  std::deque<Datum> data_;
  Index dropped_ = 0;
};

}  // namespace lapsrl
