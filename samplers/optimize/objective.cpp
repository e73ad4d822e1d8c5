#include <lapsrl/core/limits.hpp>
#include <lapsrl/core/math.hpp>
#include <lapsrl/samplers/optimize/domain.hpp>
#include <lapsrl/samplers/optimize/finite.hpp>
#include <lapsrl/samplers/optimize/objective.hpp>

namespace lapsrl {

double Objective::value(const Vector& x) const {
  double sum = 0;
  for (const Index i : Batch::all(size())) sum += loss(x, i);
  return sum / size();
}

void sample_smoothed_gradient(const Objective& objective, const Vector& x, const Batch& batch,
                              double smoothing, Rng& rng, Vector& sum) {
  const auto loss = [&](const Vector& at, Index i) {
    return detail::require_finite(objective.loss(at, i), "the loss", at);
  };
  Vector noise(x.size());
  Vector moved(x.size());
  Index last = -1;  // A plain function has one observation, and one value at x for the whole batch.
  double at_x = 0;
  for (const Index i : batch) {
    if (std::exchange(last, i) != i) at_x = loss(x, i);
    rng.fill_normal(noise);
    moved = x + smoothing * noise;
    sum += (loss(moved, i) - at_x) / smoothing * noise;
  }
}

FunctionObjective::FunctionObjective(Index dimension, Index size, Loss loss)
    : dimension_(dimension), size_(size), loss_(std::move(loss)) {
  limits::search_dimension.check("dimension", dimension);
  limits::batch.check("size", size);
  if (!loss_) throw InputError("the objective's function is empty");
}

FunctionObjective::FunctionObjective(Index dimension,
                                     const std::function<double(const Vector&)>& function)
    : FunctionObjective(
          dimension, 1,
          function ? [function](const Vector& x, Index /*only*/) { return function(x); } : Loss()) {
}

}  // namespace lapsrl
