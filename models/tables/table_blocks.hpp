#pragma once

#include <vector>

#include <lapsrl/models/tables/dirichlet_weight.hpp>
#include <lapsrl/models/tables/normal_gamma_potential.hpp>

namespace lapsrl::detail {

/// What a table knows of a pair that has been tried. An `offset` is a place among the parameters.
struct TriedPair {
  struct Outcome {
    Index next;
    Index offset;
    DirichletWeight weight{};
  };

  NormalGammaPotential reward;
  Index offset;
  std::vector<Outcome> outcomes{};
  Index tries = 0;
  Index recent_tries = 0;  ///< Those that the last world did not know.
};

/// The blocks of a table's posterior, in the order in which the data brought them. Each tried pair
/// has one for its reward, and one for each outcome that it has had. The first block is a standard
/// normal, which seeds the draws of everything else, as no data bears on that.
class TableBlocks {
 public:
  TableBlocks(Index pairs, const NormalGamma& reward_prior);

  Index size() const { return 1 + std::ssize(places_); }
  Index dimension() const { return dimension_; }
  const Potential& operator[](Index i) const;
  /// The pair that a block after the first belongs to.
  const TriedPair& owner(Index i) const { return tried_[places_[i - 1].row]; }
  const std::vector<TriedPair>& tried() const { return tried_; }
  /// Null if it has not been tried.
  const TriedPair* find(Index pair) const {
    return rows_[pair] < 0 ? nullptr : &tried_[rows_[pair]];
  }

  /// Counts a try, and returns its pair, which lasts until the next.
  TriedPair& add(Index pair, Index next);
  void clear_recent();

  /// Overwrites the parameters with a draw from the exact posterior.
  void draw(Rng& rng, Vector& parameters) const;
  /// Or with those of its mean, and a seed of 0.
  void estimate(Vector& parameters) const;

 private:
  class Seed final : public Potential {
   public:
    Index dimension() const override { return 1; }
    Index size() const override { return 0; }
    double prior_energy(const Vector& x, Vector& gradient) const override;
    double likelihood_energy(const Vector& /*x*/, const Batch& /*batch*/,
                             Vector& /*gradient*/) const override {
      return 0;
    }
    void draw_prior(Rng& rng, Vector& x) const override { x[0] = rng.normal(); }
  };

  struct Place {
    Index row;      ///< In `tried_`.
    Index outcome;  ///< Among that pair's, or -1 for its reward.
  };

  NormalGamma reward_prior_;
  Seed seed_;
  std::vector<Index> rows_;  ///< Of each pair in `tried_`, or -1.
  std::vector<TriedPair> tried_;
  std::vector<Place> places_;
  Index dimension_ = 1;
};

/// The priors of a table's rewards, in the units of what has been paid so far.
struct LearnedRewards {
  /// Of a pair's reward with the outcomes that it has had.
  NormalGamma prior;
  /// The scale, about that prior's mean, of what an outcome that is new to a pair may pay.
  double prize = 1;
};

/// Requires a tried pair. `highest` is the most that one step is known to be worth, `width` the
/// rewards' range, and `way` how many steps it may take to reach a pair.
LearnedRewards learn_rewards(const std::vector<TriedPair>& pairs, double highest, double width,
                             double way);

}  // namespace lapsrl::detail
