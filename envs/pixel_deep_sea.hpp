#pragma once

#include <lapsrl/envs/deep_sea.hpp>

namespace lapsrl {

/// DeepSea as bsuite shows it: an observation is the grid, row by row, with a 1 where the diver is.
/// On the sea floor it is all 0.
class PixelDeepSea final : public Environment, private GroundTruth, private ArmValues {
 public:
  using Options = DeepSeaOptions;
  explicit PixelDeepSea(const Options& options = {});

  const GroundTruth* ground_truth() const override { return this; }

 private:
  Observation image_of(Index cell) const;
  /// The row and the cell that an image shows.
  std::pair<Index, Index> read(const Observation& image) const;

  void draw_instance(Rng& rng) override { sea_.reset(rng()); }
  Observation start(Rng& /*rng*/) override { return image_of(sea_.reset().index()); }
  Step advance(const Action& action, Rng& rng) override;

  const World& world() const override { return *this; }
  /// How much worse than the best each action is, with a minus sign.
  const Vector& values(const Observation& image) const override;
  double optimal_value(const Observation& start) const override;
  double gap(const Observation& image, const Action& action, Index time) const override;
  bool drawn_from_prior() const override { return true; }

  DeepSea sea_;
  mutable Vector values_ = Vector(2);
};

}  // namespace lapsrl
