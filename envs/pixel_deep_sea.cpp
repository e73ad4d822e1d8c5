#include <lapsrl/envs/pixel_deep_sea.hpp>

namespace lapsrl {
namespace {

EnvSpec pixel_spec(Index size) {
  return {.observation_space = Space::box(Vector::Zero(size * size), Vector::Ones(size * size)),
          .action_space = Space::discrete(2),
          .horizon = size};
}

}  // namespace

PixelDeepSea::PixelDeepSea(const Options& options)
    : Environment(pixel_spec(validated(options).size)), sea_(options) {}

Observation PixelDeepSea::image_of(Index cell) const {
  const Index size = spec().horizon;
  Index row = 0;
  while (DeepSea::cell(row + 1, 0) <= cell) ++row;
  if (row == size) return Vector(Vector::Zero(size * size));
  return Vector(Vector::Unit(size * size, row * size + cell - DeepSea::cell(row, 0)));
}

std::pair<Index, Index> PixelDeepSea::read(const Observation& image) const {
  const Index size = spec().horizon;
  Index pixel = 0;
  image.vector().maxCoeff(&pixel);
  return {pixel / size, DeepSea::cell(pixel / size, pixel % size)};
}

Step PixelDeepSea::advance(const Action& action, Rng& /*rng*/) {
  Step step = sea_.step(action);
  step.observation = image_of(step.observation.index());
  return step;
}

const Vector& PixelDeepSea::values(const Observation& image) const {
  const auto [row, cell] = read(image);
  for (Index action = 0; action < values_.size(); ++action)
    values_[action] = -sea_.ground_truth()->gap(cell, action, row);
  return values_;
}

double PixelDeepSea::optimal_value(const Observation& start) const {
  return sea_.ground_truth()->optimal_value(read(start).second);
}

double PixelDeepSea::gap(const Observation& image, const Action& action, Index time) const {
  return sea_.ground_truth()->gap(read(image).second, action, time);
}

}  // namespace lapsrl
