#pragma once

#include <concepts>
#include <deque>
#include <utility>
#include <vector>

#include <lapsrl/core/archive.hpp>
#include <lapsrl/core/distribution.hpp>
#include <lapsrl/models/potentials/has_value.hpp>
#include <lapsrl/samplers/potential.hpp>

namespace lapsrl {

/// What an arm of a contextual bandit observes: a context, and the reward that it gave there.
struct ContextReward {
  Observation context{};
  double reward = 0;
};

/// What GradientPotential and AutoDiffPotential share: a rule, a list of observations, and
/// parameters that are independent under their priors. Where a prior has bounds, the coordinate in
/// x is the parameter's logarithm or logit. If the rule has `void check_reward(double) const`,
/// which throws InputError for a reward that it cannot explain, a model refuses such rewards.
template <class Rule, class Datum>
class DataPotential : public Potential {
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

  Index dimension() const final { return std::ssize(priors_); }
  Index size() const final { return std::ssize(data_); }
  std::uint64_t revision() const final { return size() + 2 * dropped_; }
  PotentialTraits traits() const override {
    PotentialTraits known = traits_;
    known.append_only = dropped_ == 0;
    return known;
  }

  double prior_energy(const Vector& x, Vector& gradient) const final {
    double total = 0;
    for (Index i = 0; i < dimension(); ++i) {
      const Energy energy = priors_[i]->unconstrained_energy(x[i]);
      total += energy.value;
      gradient[i] += energy.slope;
    }
    return total;
  }
  void draw_prior(Rng& rng, Vector& x) const final {
    for (Index i = 0; i < dimension(); ++i) x[i] = priors_[i]->draw_unconstrained(rng);
  }
  void constrain(const Vector& x, std::span<double> parameters) const final {
    for (Index i = 0; i < dimension(); ++i) parameters[i] = lapsrl::constrain(supports_[i], x[i]);
  }

 protected:
  /// Throws InputError if there is no prior.
  DataPotential(std::vector<Distribution> priors, Rule rule, PotentialTraits traits)
      : rule_(std::move(rule)), priors_(std::move(priors)), traits_(traits) {
    if (priors_.empty()) throw InputError("a potential needs a prior for each of its parameters");
    for (const Distribution& prior : priors_) supports_.push_back(prior->support());
  }

  const Rule& rule() const { return rule_; }
  const Datum& datum(Index i) const { return data_[i]; }
  const std::vector<Support>& supports() const { return supports_; }

 private:
  Rule rule_;
  std::vector<Distribution> priors_;
  std::vector<Support> supports_;
  PotentialTraits traits_;
  std::deque<Datum> data_;
  Index dropped_ = 0;
};

}  // namespace lapsrl
