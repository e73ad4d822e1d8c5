#pragma once

#include <deque>
#include <span>
#include <vector>

#include <lapsrl/samplers/approximate/sparse_moments.hpp>
#include <lapsrl/samplers/linear_scores.hpp>

namespace lapsrl {

class Archive;

namespace detail {

/// The Gaussian factor exp(shift s - precision s^2 / 2), which stands in for a likelihood.
struct Site {
  double precision = 0;
  double shift = 0;
};

/// Is told what a ScoreGaussian does with each observation. Their numbers count dropped ones too.
class SiteWatcher {
 public:
  virtual ~SiteWatcher() = default;
  /// `misfit` is the size of the skewness that the head's `site` leaves out.
  virtual void fitted(Index number, const ScoreRow& row, Site site, double misfit) = 0;
  virtual void dropped(Index number) = 0;
  virtual void cleared() = 0;
};

struct MatchedSite {
  Site site{};
  double misfit = 0;  ///< The size of the skewness of the exact product.
};

/// The site whose product with the Gaussian `cavity` has the mean and the variance of that
/// Gaussian's product with sigmoid(s).
MatchedSite logistic_site(Moments cavity);

}  // namespace detail

/// A Gaussian approximation to the posterior of a generalised linear model, by expectation
/// propagation (Minka, 2001). Each observation has a site, chosen so that the Gaussian has the mean
/// and the variance that it would have with that one likelihood exact. The head's weights have a
/// full covariance, and the others are independent. Threads cannot share one.
class ScoreGaussian {
 public:
  /// How many old sites are fitted again, in turn, for each new observation.
  struct Revisits {
    /// With two, all have been by the time that the data has doubled. One would never catch up.
    Index count = 2;
    /// Until one is dropped, and without a tail, there are none after an observation whose score
    /// had a smaller variance. The likelihood is then nearly Gaussian where the posterior lies, and
    /// sites hardly move.
    double settled_variance = 0.5;
  };

  /// Takes in what was added or dropped since the last call. It starts afresh if several were
  /// dropped. Requires a score_model_of() the potential.
  void update(const Potential& potential, Revisits revisits,
              detail::SiteWatcher* watcher = nullptr);

  /// Takes in that the outcome of observation i has changed: its target, or under a logistic link
  /// its label. Requires that update() was the last call before the change.
  void revise(const Potential& potential, Index i);

  /// Takes in that each weight's feature has been multiplied by a positive factor, as when its
  /// prior is changed. The sites stay. Requires that update() was the last call before the change.
  void rescale(const Potential& potential);

  /// No weight, and no direction of them, has a larger deviation. It requires update().
  double prior_std() const { return model_.prior_std; }
  const Vector& head_mean() const { return mean_; }
  /// Adds S z to the first values of `x`, where S S' is the head's covariance.
  void displace(const Vector& z, Vector& x) const;
  /// Of the product of the head's weights with `features`.
  Moments head_score(const Vector& features) const;
  double head_mean_score(const Vector& features) const;
  /// Of the sum over these entries.
  Moments tail_score(std::span<const ScoreRow::Entry> entries) const;
  Moments score(const ScoreRow& row) const {
    const Moments head = head_score(row.head);
    const Moments rest = tail_score(row.tail);
    return {head.mean + rest.mean, head.variance + rest.variance};
  }
  double mean_score(const ScoreRow& row) const {
    return head_mean_score(row.head) + tail_score(row.tail).mean;
  }
  /// Of one weight, counted from the first of the head.
  Moments marginal(Index weight) const;
  /// Of one weight, counted from the first after the head.
  Moments tail(Index weight) const { return tail_[weight]; }

  /// Each overwrites `weights`, which has the right length.
  void mean(Vector& weights) const;
  /// `spread` multiplies the deviations.
  void draw(double spread, Rng& rng, Vector& weights) const;

  void persist(Archive& archive);

 private:
  using Site = detail::Site;

  Index rows() const { return std::ssize(starts_) - 1; }
  /// The size of the triangle, and a copy of the head's `values` with zeros up to it.
  Index padded() const;
  const double* pad(const double* values) const;
  void clear_moments();
  void reset(Index first);
  /// Matches the sites of observation i, which `row_` holds. Returns its score's variance before,
  /// or infinity if rounding kept it from that.
  double fit(Index i, detail::SiteWatcher* watcher, bool is_new);
  void revisit(const LinearScores& scores, Index count, detail::SiteWatcher* watcher);
  /// Divides the oldest observation's sites out, or returns false if rounding would spoil that.
  bool drop_oldest();
  /// Multiplies the head's Gaussian by a site of the features last given to head_score().
  void multiply_head(Moments score, Site change);

  ScoreModel model_;
  Vector mean_;
  /// The upper triangle S, as core/kernels/triangle.hpp lays it out. Empty until there is data.
  Vector root_;
  detail::SparseMoments tail_;
  Index tail_size_ = 0;
  /// For each observation, a site for each term of its score: the head, and each entry of its tail.
  std::deque<Site> sites_;
  /// Where each observation's sites begin, and where the last one's end, counting dropped ones.
  std::deque<Index> starts_;
  Index first_ = 0;   ///< The number of the oldest observation.
  Index cursor_ = 0;  ///< That of the next to revisit.

  ScoreRow row_;
  std::vector<Moments> cavities_;
  mutable Vector white_;
  mutable Vector input_;
  mutable Vector gain_;
};

}  // namespace lapsrl
