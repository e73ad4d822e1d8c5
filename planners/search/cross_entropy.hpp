#pragma once

#include <functional>
#include <optional>
#include <vector>

#include <lapsrl/core/options.hpp>
#include <lapsrl/core/random.hpp>
#include <lapsrl/core/space.hpp>

namespace lapsrl {

class Archive;

struct IcemOptions {
  std::optional<Index> horizon{};
  Index population = 64;
  Index iterations = 4;
  Index elites = 8;
  double color = 2;
  double keep = 0.3;
  double momentum = 0.1;
  double decay = 1;
  double initial_std = 0.5;
  double narrowest = 0.05;
  bool act_on_mean = false;

  void fields(auto& field) {
    field("horizon", horizon, Range{1, 1000},
          "Steps planned ahead. Default: the environment's advice, or 25.");
    field("population", population, Range{1, 1e4}, "Plans tried in the first iteration.");
    field("iterations", iterations, Range{1, 1000}, "Refits for each action.");
    field("elites", elites, Range{1, 1e4}, "The best plans, which the next are drawn around.");
    field("color", color, Range{0, 10}, "The noise's power falls as frequency^-color. 0 is white.");
    field("keep", keep, probability,
          "Share of the elites tried again, in the next iteration or shifted to the next step.");
    field("momentum", momentum, Range{0, 0.99},
          "Weight of the old mean and standard deviation in a refit.");
    field("decay", decay, Range{1, 10},
          "Each iteration divides the population by this, down to twice the elites.");
    field("initial_std", initial_std, positive,
          "Initial standard deviation of the noise, in half-widths of the action space. Where that "
          "is unbounded, the half-width is the size of the single action that earns most in the "
          "model.");
    field("narrowest", narrowest, Range{1e-6, 1},
          "Each plan's noise is scaled by its own factor between this and 1, to refine as well as "
          "search.");
    field("act_on_mean", act_on_mean, "Act on the elites' mean instead of the best plan.");
  }
};

namespace detail {

/// The improved cross-entropy method's search over sequences of points in a box. A plan is a row,
/// with step t of coordinate j in column j * steps + t.
class CrossEntropy {
 public:
  /// Overwrites `scores` with one for each plan. NaN ranks last.
  using Score = std::function<void(const Matrix& plans, Vector& scores)>;

  explicit CrossEntropy(const IcemOptions& options) : options_(options) {}

  const Space& box() const { return box_; }
  Index steps() const { return steps_; }
  /// The point of each plan at one step, as a view.
  Eigen::Ref<const Matrix> points_at(const Matrix& plans, Index step) const {
    return Eigen::Map<const Matrix, 0, Eigen::OuterStride<>>(
        plans.col(step).data(), plans.rows(), box_.dimension(), steps_ * plans.rows());
  }

  /// Forgets all earlier plans. A box that lacks a bound needs set_reaches() afterwards.
  void restart(const Space& box, Index steps);
  /// Sets what counts as half the width of the box, in each coordinate.
  void set_reaches(const Vector& reaches);
  /// Improves the plans.
  void search(const Score& score, Rng& rng);
  bool has_searched() const { return elites_.rows() > 0; }
  /// Of the best plan in the last search().
  double best_score() const { return scores_[order_[0]]; }
  /// Returns the first point of the best plan, and moves all on by a step. Requires a search.
  Point advance();
  /// Puts its plans aside, and takes up those of another episode, which has none at first.
  void switch_lane(Index lane);

  void persist(Archive& archive);

 private:
  /// What lasts from one step to the next.
  struct Lane {
    Matrix mean;
    Matrix elites;
  };

  Lane fresh_lane() const;
  void shift(Matrix& plans) const;
  void draw_plans(Index count, Rng& rng);
  void select_elites();
  void refit();

  IcemOptions options_;
  Space box_;
  Index steps_ = 0;
  Eigen::MatrixXf coloring_;  ///< Turns a row of white noise into coloured noise of variance 1.
  Matrix initial_deviations_;
  Matrix mean_;
  Matrix deviations_;
  Matrix elites_;  ///< The best first.
  Matrix plans_;
  Eigen::MatrixXf white_;
  Eigen::MatrixXf colored_;
  Vector narrowings_;
  Vector scores_;
  std::vector<Index> order_;
  Index lane_ = 0;
  std::vector<Lane> parked_;
};

}  // namespace detail

}  // namespace lapsrl
