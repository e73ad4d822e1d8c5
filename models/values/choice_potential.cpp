#include <algorithm>
#include <array>
#include <cmath>

#include <lapsrl/core/kernels/rows.hpp>
#include <lapsrl/core/math.hpp>
#include <lapsrl/models/values/choice_potential.hpp>

namespace lapsrl {

std::pair<double, double> ChoicePotential::Choice::energy(double output) const {
  if (noise) {
    const double error = (output - (target - center) / scale) / *noise;
    return {square(error) / 2, error / *noise};
  }
  const double odds = center + scale * output;
  // Lower odds have no slope that matters, and theirs would be slow to compute with.
  return {softplus(odds) - target * odds, scale * (sigmoid(std::max(odds, -30.0)) - target)};
}

ChoicePotential::ChoicePotential(const NetworkShape& shape, double prior_std, Index normals)
    : prior_std_(prior_std), normals_(normals), network_(shape), pass_(network_) {}

double ChoicePotential::ridge(const Vector& x, Vector& gradient, bool overwrite) const {
  const Index weights = weight_count();
  return detail::ridge_energy(1 / square(prior_std_), x.data(), weights, gradient.data(),
                              overwrite) +
         detail::ridge_energy(1, x.data() + weights, normals_, gradient.data() + weights,
                              overwrite);
}

double ChoicePotential::prior_energy(const Vector& x, Vector& gradient) const {
  return ridge(x, gradient, false);
}

double ChoicePotential::weighted_energy(const Vector& x, const Batch& batch, double weight,
                                        Vector& gradient) const {
  const double energy = ridge(x, gradient, true);
  return energy + weighted_likelihood(x, batch, weight, gradient);
}

void ChoicePotential::draw_prior(Rng& rng, Vector& x) const {
  rng.fill_normal(x);
  x.head(weight_count()) *= prior_std_;
}

double ChoicePotential::weighted_likelihood(const Vector& x, const Batch& batch, double weight,
                                            Vector& gradient) const {
  network_.set_parameters(x.head(weight_count()));
  std::array<Choice, chunk> choices;
  double energy = 0;
  for (Index first = 0; first < batch.size(); first += chunk) {
    const Index count = std::min(chunk, batch.size() - first);
    read(batch, first, pass_, std::span(choices).first(count));
    network_.forward(pass_);
    const ConstFloatBatch outputs = pass_.outputs();
    FloatBatch slopes = pass_.output_gradient();
    slopes.setZero();
    for (Index k = 0; k < count; ++k) {
      const Index action = choices[k].action;
      const auto [own, slope] = choices[k].energy(outputs(k, action));
      energy += own;
      slopes(k, action) = static_cast<float>(weight * slope);
    }
    network_.backward(pass_, {.parameters = &gradient});
  }
  return weight * energy;
}

}  // namespace lapsrl
