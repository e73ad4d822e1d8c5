#pragma once

#include <lapsrl/core/data/rows.hpp>
#include <lapsrl/models/iid_prior.hpp>
#include <lapsrl/samplers/linear_scores.hpp>

namespace lapsrl {

/// Bayesian logistic regression: a label is 1 with the chance sigmoid(features . weights), and the
/// weights are independent under one scalar prior. Threads can share the const calls.
class LogisticPotential : public IidPriorPotential {
 public:
  /// Throws OptionError unless the dimension is positive and the prior is on the whole line.
  LogisticPotential(Index dimension, const Distribution& prior);

  /// Throws InputError, and adds nothing, for a row of the wrong length or a value over 1e100.
  void add(const Eigen::Ref<const Vector>& features, bool label);

  /// Requires a row.
  void remove_oldest() { rows_.pop_front(); }
  /// What forgetting has left behind, once it has been given its data again.
  void persist(Archive& archive);

  Index size() const override { return rows_.size(); }
  std::uint64_t revision() const override { return rows_.changes(); }
  double likelihood_energy(const Vector& x, const Batch& batch, Vector& gradient) const override;
  PotentialTraits traits() const override {
    return {.log_concave = prior_distribution()->log_concave(),
            .append_only = rows_.dropped() == 0};
  }
  Regularity regularity() const override;

 protected:
  static constexpr ScoreLink link = ScoreLink::logistic;
  const detail::Rows& stored_rows() const { return rows_; }
  /// Gives a row the other label.
  void flip(Index row) { rows_.writable(row) *= -1; }

 private:
  detail::Rows rows_;       ///< The features, negated where the label is 0.
  double largest_row_ = 0;  ///< Their largest squared length.
};

}  // namespace lapsrl
