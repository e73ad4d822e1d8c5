#pragma once

#include <lapsrl/core/limits.hpp>
#include <lapsrl/envs/environment.hpp>

namespace lapsrl {

struct CatalogueBanditOptions {
  Index items = 500;
  Index shelf = 50;
  Index turnover = 20;
  Index features = 5;
  Index item_features = 5;
  double own_std = 0.3;

  void fields(auto& field) {
    field("items", items, limits::arms, "Number of arms in all.");
    field("shelf", shelf, limits::arms, "Number of items available at a time.");
    field("turnover", turnover, limits::episodes,
          "Episodes after which the oldest available item is replaced by the next. The items "
          "repeat in a cycle.");
    field("features", features, Range{1, 100}, "Number of features of a context.");
    field("item_features", item_features, Range{1, 100}, "Number of features of an item.");
    field("own_std", own_std, Range{0, 100},
          "Standard deviation of the part of an item's log odds that its features do not explain.");
  }
};

/// A catalogue whose items come and go. Contexts x and items' features z are N(0, I), and an item
/// pays 1 with the log odds -2 + z'(u + W x) + its own part. Each run draws the items, u and W, the
/// last two so that each gives the log odds a deviation of about 1.
class CatalogueBandit final : public Environment, private GroundTruth {
 public:
  using Options = CatalogueBanditOptions;

  /// Throws OptionError if the shelf holds more than there are items.
  explicit CatalogueBandit(const Options& options = {});
  const Options& options() const { return options_; }

  const Offer* current_offer() const override { return &offer_; }
  const GroundTruth* ground_truth() const override { return this; }

 private:
  /// The hidden parameters. Its values are the chances of all items, on offer or not.
  struct Tastes final : ArmValues {
    const Vector& values(const Observation& context) const override;
    /// u + W x.
    Vector wants(const Observation& context) const;
    double chance(const Vector& wanted, Index item) const;

    Matrix items;    ///< A column for each.
    Matrix weights;  ///< W, and then u.
    Vector offsets;
    mutable Vector latest;
  };

  void draw_instance(Rng& rng) override;
  Observation start(Rng& rng) override;
  Step advance(const Action& action, Rng& rng) override;

  const World& world() const override { return tastes_; }
  double optimal_value(const Observation& start) const override;
  double gap(const Observation& observation, const Action& action, Index time) const override;
  bool drawn_from_prior() const override { return true; }

  Options options_;
  Tastes tastes_;
  Offer offer_;
  Observation context_;
  Index episodes_ = 0;
};

}  // namespace lapsrl
