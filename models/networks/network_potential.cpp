#include <algorithm>
#include <cmath>
#include <numbers>
#include <utility>

#include <lapsrl/core/archive.hpp>
#include <lapsrl/core/kernels/rows.hpp>
#include <lapsrl/core/math.hpp>
#include <lapsrl/core/numerics/rounding.hpp>
#include <lapsrl/models/networks/angle_pairs.hpp>
#include <lapsrl/models/networks/network_potential.hpp>

namespace lapsrl {

NetworkPotential::NetworkPotential(const NetworkPotentialOptions& options)
    : options_(options), network_(options.shape), pass_(network_) {
  positive.check("prior_std", options.prior_std);
  Range{1e-9, 1e9}.check("noise_std", options.noise_std);
  positive.check("output_scale", options.output_scale);
  Range{0, static_cast<double>(std::min(options.shape.inputs, options.shape.outputs))}.check(
      "changes", options.changes);
  scalings_.push_back({Scaling::uniform(options.shape.inputs, 1),
                       Scaling::uniform(options.shape.outputs, options.output_scale)});
  set_noise(Vector::Zero(options.shape.outputs));
}

void NetworkPotential::admit(const Vector& row) {
  if (!(row.array().abs() <= 1e30).all()) {
    throw InputError("an input or target of the network is NaN, or over 1e30 in size");
  }
  if (!options_.normalize) return;
  const auto holds = [&](const AnglePair& pair) { return detail::is_on_ellipse(pair, row); };
  if (4 * (size() + 1) > 5 * measured_size_ ||
      !std::ranges::all_of(scalings_.back().angles, holds) ||
      (row.array() < low_.array() || row.array() > high_.array()).any()) {
    measure_scalings(row);
  }
}

Matrix NetworkPotential::rows(Index count) const {
  Matrix values(count, row_length());
  for (Index first = 0; first < count; first += chunk)
    read(Batch::all(count), first, values.middleRows(first, std::min(chunk, count - first)));
  return values;
}

void NetworkPotential::measure_scalings(const Vector& newest) {
  const Index inputs = options_.shape.inputs;
  const Index outputs = options_.shape.outputs;
  Matrix data(row_length(), size() + 1);
  data.leftCols(size()) = rows(size()).transpose();
  data.rightCols(1) = newest;
  const Vector least = data.rowwise().minCoeff();
  const Vector greatest = data.rowwise().maxCoeff();
  low_ = 2 * least - greatest;
  high_ = 2 * greatest - least;
  std::vector<AnglePair> angles = detail::find_angle_pairs(data.topRows(options_.changes));
  detail::turn_to_zero(angles, inputs, data.transpose());
  const Vector range = data.rowwise().maxCoeff() - data.rowwise().minCoeff();
  Vector center = data.rowwise().mean();
  Vector scale = (data.colwise() - center).cwiseAbs2().rowwise().mean().cwiseSqrt();
  for (Index j = 0; j < scale.size(); ++j) {
    // The changes of a constant are rounding on the constant's scale, not on their own.
    const Index source = j - inputs;
    const bool idle =
        source >= 0 && source < options_.changes && scale[source] == 0 &&
        (range[j] <= 2 * range[source] || detail::is_rounding(range[j] / 2, center[source]));
    // One rare event must not become an outlier that no weights from the prior can reach.
    scale[j] = idle || detail::is_constant(data.row(j).transpose())
                   ? 0
                   : std::max(scale[j], range[j] / 20);
  }
  detail::widen_to_full_turns(angles, inputs, scale);
  if (options_.widen) options_.widen(data, scale);
  // Inputs of deviation 1/2 make the prior's functions smooth enough to extrapolate a little.
  scale.head(inputs) *= 2;
  scalings_.push_back({{center.head(inputs), scale.head(inputs)},
                       {center.tail(outputs), scale.tail(outputs)},
                       std::move(angles)});
  measured_size_ = data.cols();
  scale_noise();
}

void NetworkPotential::set_noise(const Vector& deviations) {
  if (deviations.size() != options_.shape.outputs || !deviations.allFinite())
    throw InputError("the noise needs a finite deviation for each output of the network");
  given_noise_ = deviations;
  scale_noise();
}

void NetworkPotential::scale_noise() {
  noise_.resizeLike(given_noise_);
  for (Index j = 0; j < noise_.size(); ++j) {
    noise_[j] =
        std::max(options_.noise_std, given_noise_[j] * scalings_.back().outputs.inverse_scale(j));
  }
}

ScaledNetwork NetworkPotential::function(const Vector& x, Index parametrization) const {
  const Scalings& scalings = scalings_.at(parametrization);
  ScaledNetwork scaled{Network(options_.shape), scalings.inputs, scalings.outputs};
  scaled.network.set_parameters(x);
  return scaled;
}

Vector NetworkPotential::residual_deviations(const ScaledNetwork& fitted, Index parametrization,
                                             Index count) const {
  const NetworkShape& shape = options_.shape;
  const Index taken = std::min<Index>(count, 2000);
  std::vector<Index> spread(taken);
  for (Index k = 0; k < taken; ++k) spread[k] = k * count / taken;
  Vector sums = Vector::Zero(shape.outputs);
  for (Index first = 0; first < taken; first += chunk) {
    const auto some =
        read_turned(Batch(spread), first, std::min(chunk, taken - first), angles(parametrization));
    const Matrix predictions = fitted.predict(some.leftCols(shape.inputs), pass_);
    const Matrix targets = some.rightCols(shape.outputs).transpose();
    sums += (predictions.transpose() - targets).cwiseAbs().rowwise().sum();
  }
  return std::sqrt(std::numbers::pi / 2) * sums / static_cast<double>(std::max<Index>(taken, 1));
}

void NetworkPotential::last_layer_data(const Vector& x, Matrix& features, Matrix& targets) const {
  features.resize(size(), options_.shape.last_fan_in() + 1);
  targets.resize(size(), options_.shape.outputs);
  network_.set_parameters(x);
  for (Index first = 0; first < size(); first += chunk) {
    const Index count = std::min(chunk, size() - first);
    targets.middleRows(first, count) = forward(Batch::all(size()), first, count);
    features.middleRows(first, count) = network_.features(pass_);
  }
}

Eigen::Ref<Matrix> NetworkPotential::read_turned(const Batch& batch, Index first, Index count,
                                                 const std::vector<AnglePair>& turned) const {
  chunk_.resize(chunk, row_length());
  auto some = chunk_.topRows(count);
  read(batch, first, some);
  detail::turn_to_zero(turned, options_.shape.inputs, some);
  return some;
}

Eigen::Ref<Matrix> NetworkPotential::forward(const Batch& batch, Index first, Index count) const {
  const Scalings& scalings = scalings_.back();
  auto some = read_turned(batch, first, count, scalings.angles);
  scalings.inputs.apply(some.leftCols(options_.shape.inputs), pass_.inputs(count));
  network_.forward(pass_);
  auto targets = some.rightCols(options_.shape.outputs);
  for (Index j = 0; j < targets.cols(); ++j) {
    targets.col(j) =
        (targets.col(j).array() - scalings.outputs.center[j]) * scalings.outputs.inverse_scale(j);
  }
  return targets;
}

double NetworkPotential::prior_energy(const Vector& x, Vector& gradient) const {
  return detail::ridge_energy(1 / square(options_.prior_std), x.data(), x.size(), gradient.data());
}

double NetworkPotential::weighted_energy(const Vector& x, const Batch& batch, double weight,
                                         Vector& gradient) const {
  const double energy = detail::ridge_energy(1 / square(options_.prior_std), x.data(), x.size(),
                                             gradient.data(), true);
  return energy + weighted_likelihood(x, batch, weight, gradient);
}

double NetworkPotential::weighted_likelihood(const Vector& x, const Batch& batch, double weight,
                                             Vector& gradient) const {
  network_.set_parameters(x);
  double energy = 0;
  for (Index first = 0; first < batch.size(); first += chunk) {
    const Index count = std::min(chunk, batch.size() - first);
    Eigen::Ref<Matrix> targets = forward(batch, first, count);
    const ConstFloatBatch outputs = pass_.outputs();
    FloatBatch slopes = pass_.output_gradient();
    for (Index j = 0; j < targets.cols(); ++j) {
      const double precision = weight / square(noise_[j]);
      double* residuals = targets.col(j).data();
      const float* output = outputs.col(j).data();
      float* slope = slopes.col(j).data();
      // A plain loop, as Eigen does not vectorise a change of precision.
      for (Index i = 0; i < count; ++i) {
        residuals[i] = output[i] - residuals[i];
        slope[i] = static_cast<float>(precision * residuals[i]);
      }
      energy += 0.5 * precision * targets.col(j).squaredNorm();
    }
    network_.backward(pass_, {.parameters = &gradient});
  }
  return energy;
}

void NetworkPotential::draw_prior(Rng& rng, Vector& x) const {
  rng.fill_normal(x);
  x *= options_.prior_std;
}

void NetworkPotential::translate(Index from, Vector& x) const {
  const Scalings& before = scalings_.at(from);
  const Scalings& now = scalings_.back();
  const NetworkShape& shape = options_.shape;

  // A layer's parameters, with a column per unit.
  const Index first_units = shape.hidden.empty() ? shape.outputs : shape.hidden.front();
  Eigen::Map<Matrix> first(x.data(), shape.inputs + 1, first_units);
  for (Index j = 0; j < shape.inputs; ++j) {
    // An input that was constant had no effect, and its weights are still draws from the prior.
    if (before.inputs.scale[j] == 0) continue;
    const double shift = (now.inputs.center[j] - before.inputs.center[j]) / before.inputs.scale[j];
    first.row(shape.inputs) += shift / std::sqrt(static_cast<double>(shape.inputs)) * first.row(j);
    if (now.inputs.scale[j] > 0) first.row(j) *= now.inputs.scale[j] / before.inputs.scale[j];
  }

  const Index length = shape.last_fan_in() + 1;
  Eigen::Map<Matrix> last(x.data() + x.size() - length * shape.outputs, length, shape.outputs);
  for (Index j = 0; j < shape.outputs; ++j) {
    if (now.outputs.scale[j] == 0) continue;
    // The old function would be far outside the prior, and is given up.
    if (options_.widen && before.outputs.scale[j] > 10 * now.outputs.scale[j]) continue;
    last.col(j) *= before.outputs.scale[j] / now.outputs.scale[j];
    last(length - 1, j) +=
        (before.outputs.center[j] - now.outputs.center[j]) / now.outputs.scale[j];
  }
}

void NetworkPotential::Scalings::persist(Archive& archive, const NetworkPotentialOptions& options) {
  const NetworkShape& shape = options.shape;
  archive("input centre", inputs.center, shape.inputs);
  archive("input scale", inputs.scale, shape.inputs);
  archive("output centre", outputs.center, shape.outputs);
  archive("output scale", outputs.scale, shape.outputs);
  archive.require((inputs.scale.array() >= 0).all() && (outputs.scale.array() >= 0).all(),
                  "a scale is negative");
  if (archive.loading() ? !archive.has("angles") : angles.empty()) return;
  archive("angles", angles, options.changes);
}

void NetworkPotential::persist(Archive& archive) {
  if (!options_.normalize || !archive.has("scalings")) return;
  archive("scalings", scalings_, options_);
  archive.require(!scalings_.empty(), "there are no scalings");
  const bool kept = archive.cache("measured", "", [&](Archive& cache) {
    cache("size", measured_size_);
    // With a size of 0, the next row has them measured before these are read.
    if (measured_size_ == 0) return;
    cache("low", low_, row_length());
    cache("high", high_, row_length());
  });
  if (archive.loading() && !kept) measured_size_ = 0;
  if (archive.loading()) scale_noise();
}

}  // namespace lapsrl
