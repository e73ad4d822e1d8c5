#pragma once

#include <vector>

#include <lapsrl/core/data/rows.hpp>
#include <lapsrl/models/iid_prior.hpp>
#include <lapsrl/samplers/linear_scores.hpp>

namespace lapsrl {

/// Bayesian linear regression: each target is `features . weights` plus Gaussian noise of a known
/// deviation, and the weights are independent under one scalar prior. Nothing but a minibatch reads
/// the stored rows, so no other call slows down as they grow. Threads can share the const calls.
class LinearPotential : public IidPriorPotential {
 public:
  /// A mixture prior has an exact posterior while components ^ dimension is at most this.
  static constexpr Index max_assignments = 4096;

  /// Throws OptionError unless the dimension and the deviation are positive.
  LinearPotential(Index dimension, const Distribution& prior, double noise_std);

  /// Throws InputError, and adds nothing, unless can_add().
  void add(const Eigen::Ref<const Vector>& features, double target);
  /// Whether the row has the right length, and each value is within 1e100 deviations of 0.
  bool can_add(const Eigen::Ref<const Vector>& features, double target) const;

  /// Requires a row.
  void remove_oldest();
  /// What forgetting has left behind, once it has been given its data again.
  void persist(Archive& archive);

  double noise_std() const { return noise_std_; }

  Index size() const override { return rows_.size(); }
  std::uint64_t revision() const override { return rows_.changes(); }
  double likelihood_energy(const Vector& x, const Batch& batch, Vector& gradient) const override;
  PotentialTraits traits() const override;
  /// The Hessian; under a prior with bounds, Gauss-Newton's approximation to the likelihood's part.
  bool curvature(const Vector& x, Matrix& hessian) const override;
  bool curvature_root(Matrix& root) const override;
  Regularity regularity() const override;

  /// True under a Gaussian prior, and under a mixture with few enough assignments.
  bool has_exact_posterior() const { return exact_; }
  /// Each overwrites `weights`, which has the right length. Throws InputError unless the posterior
  /// is exact. Under a mixture they allocate, and visit each assignment of components to weights.
  void draw_exact(Rng& rng, Eigen::Ref<Vector> weights) const;
  void exact_mean(Eigen::Ref<Vector> weights) const;
  /// Of features . weights. Requires a Gaussian prior.
  Moments exact_prediction(Vector features) const;

 protected:
  static constexpr ScoreLink link = ScoreLink::gaussian;
  const detail::Rows& stored_rows() const { return rows_; }
  void set_target(Index row, double target);

 private:
  /// The upper triangle T of a QR decomposition of rows [features, target], so that their sum of
  /// squared residuals is |T [weights; -1]|^2. Unlike X'X it keeps small rows beside huge ones.
  using Triangle = Eigen::Matrix<double, Eigen::Dynamic, Eigen::Dynamic, Eigen::RowMajor>;

  double squared_error(const double* weights, const Batch& batch, double* gradient) const;
  void require_exact() const;
  void derive_posterior();
  /// Makes `suffixes_` from the old rows, and `newer_` from the others.
  void fold_parts();

  double noise_std_;
  bool exact_;
  detail::Rows rows_;       ///< Features and then the target, in deviations of the noise.
  double largest_row_ = 0;  ///< The largest squared length of those features.
  Triangle data_;
  Triangle posterior_;  ///< With the rows of a Gaussian prior too. Empty under any other.
  Vector incoming_;

  // For remove_oldest(). With d + 1 numbers in a row, suffix k holds the last k (d + 1) old rows.
  Index old_rows_ = 0;
  std::vector<Triangle> suffixes_;
  Triangle newer_;
};

}  // namespace lapsrl
