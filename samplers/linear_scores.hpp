#pragma once

#include <optional>
#include <string>
#include <vector>

#include <lapsrl/samplers/potential.hpp>

namespace lapsrl {

/// Of a scalar.
struct Moments {
  double mean = 0;
  double variance = 0;
};

/// The features of one observation. Its score is their product with the weights.
struct ScoreRow {
  struct Entry {
    Index weight = 0;  ///< Counted from the first after the head.
    double value = 0;
  };

  /// One for each of the first weights.
  Vector head{};
  /// Those of the other weights that are not 0.
  std::vector<Entry> tail{};
  /// Under ScoreLink::gaussian.
  double target = 0;

  double score(const Vector& weights) const {
    double sum = head.dot(weights.head(head.size()));
    for (const auto [weight, value] : tail) sum += value * weights[head.size() + weight];
    return sum;
  }
};

/// An observation's likelihood as a function of its score s.
enum class ScoreLink {
  logistic,  ///< sigmoid(s). The features of a failure are negated.
  gaussian,  ///< N(target; s, 1).
};

struct ScoreModel {
  /// A longer head would make a covariance too dear to keep.
  static constexpr Index longest_head = 1024;

  ScoreLink link = ScoreLink::logistic;
  /// How many of the first weights have a full covariance.
  Index head = 0;
  /// Of the Gaussian prior of each weight.
  double prior_mean = 0;
  double prior_std = 1;
};

/// An ability of a Potential that is a generalised linear model, which its abilities() must give.
/// Samplers can then update its posterior one observation at a time, at a cost that does not grow
/// with the data. Observations are added at the end and dropped from the front, and weights are
/// added at the end.
class LinearScores {
 public:
  virtual ~LinearScores() = default;

  /// Empty if the prior is not Gaussian. It never changes.
  virtual std::optional<ScoreModel> score_model() const = 0;
  /// How many observations have been dropped.
  virtual Index dropped() const = 0;
  /// Overwrites `row` with observation i, and returns true. -1 asks for the last that was dropped,
  /// and it returns false if that is gone.
  virtual bool read_row(Index i, ScoreRow& row) const = 0;
};

/// Empty unless the potential has that ability, and a model.
inline std::optional<ScoreModel> score_model_of(const Potential& potential) {
  const LinearScores* scores = potential.abilities().linear_scores;
  return scores != nullptr ? scores->score_model() : std::nullopt;
}

namespace detail {
/// A key for a cache, which tells potentials apart by their counters and some of their rows.
/// Requires a score_model_of() it.
std::string probe_rows(const Potential& potential);
}  // namespace detail

}  // namespace lapsrl
