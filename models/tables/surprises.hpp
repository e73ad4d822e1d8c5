#pragma once

#include <optional>
#include <vector>

#include <lapsrl/core/random.hpp>

namespace lapsrl::detail {

/// The concentration c of a Dirichlet process, learned as its draws come. After n of them, the odds
/// that the next is new are c / n. This is expectation-maximisation in one pass.
class Concentration {
 public:
  double value() const;
  /// Counts a draw from a process that has had so many `earlier` ones.
  void add(Index earlier, bool is_new);

 private:
  double novelties_ = 0;
  double exposure_ = 0;
};

/// What transitions have in common, as a hierarchical Dirichlet process (Teh et al., 2006): how
/// often a pair that has been tried leads somewhere else, and where such surprises lead.
class Surprises {
 public:
  /// The first transition from some pair to its `outcome`. One that is like none of those has no
  /// `reward`.
  struct Arrival {
    Index outcome;
    std::optional<double> reward;
  };

  explicit Surprises(Index outcomes) : is_reached_(outcomes, false) {}

  /// Counts an outcome of a pair that had so many `earlier` tries, and had it before or not.
  void add(Index outcome, double reward, Index earlier, bool is_new);
  /// The weight of a pair's prior, beside a weight of 1 for each of its tries.
  double concentration() const { return of_pairs_.value(); }
  /// One of those so far, or else one to any of the first `possible` outcomes that is still
  /// unreached.
  Arrival draw(Index possible, Rng& rng) const;

 private:
  Concentration of_pairs_;
  Concentration of_outcomes_;
  std::vector<Arrival> arrivals_;
  std::vector<bool> is_reached_;
  double reached_ = 0;
};

}  // namespace lapsrl::detail
