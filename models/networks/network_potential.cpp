#include <algorithm>
#include <cmath>
#include <numbers>
#include <utility>

#include <lapsrl/core/archive.hpp>
#include <lapsrl/core/kernels/rows.hpp>
#include <lapsrl/core/math.hpp>
#include <lapsrl/core/numerics/evenly_spread.hpp>
#include <lapsrl/models/networks/angle_pairs.hpp>
#include <lapsrl/models/networks/network_potential.hpp>

namespace lapsrl {
namespace {

/// Where Huber's loss turns linear, in deviations of the noise. Rewards stay Gaussian, as their
/// mean is what matters.
constexpr double huber_bend = 1.5;
/// Whether a step ends the task counts as so many observations. As one bit beside many exact
/// changes, it would have no say in the hidden layers, and draws would blur the boundary.
constexpr double end_weight = 8;

}  // namespace

NetworkPotential::NetworkPotential(const NetworkPotentialOptions& options)
    : options_(options),
      layout_{options.shape.inputs, options.shape.outputs, options.changes},
      outliers_(options.normalize ? layout_.length() : 0),
      network_(options.shape),
      pass_(network_) {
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
  if (repeats_) repeats_->add(row, layout_.inputs);
  if (!options_.normalize) return;
  const bool is_end = layout_.has_ends() && row[layout_.outcome(OutcomeColumns::end)] > 0;
  const Scaling& outputs = scalings_.back().outputs;
  bool has_left_range = false;
  for (Index j = 0; j < row.size(); ++j) {
    if (!layout_.holds(j, is_end)) continue;
    // A prize that the prior allows for is no wild value, however small the rewards before it were.
    if (const Index k = j - layout_.inputs;
        layout_.is_reward(j) && row[j] - outputs.center[k] < 10 * outputs.scale[k] && size() > 0)
      outliers_.believe(j, row[j]);
    outliers_.add_reward(j, row[j], layout_.is_reward(j) ? options_.horizon : 0);
    const ValueRange& range = outliers_.range(j);
    // It also shrinks, when a wild value has been told from the others.
    has_left_range |= measured_size_ > 0 && (range.low < low_[j] || range.high > high_[j] ||
                                             9 * range.width() < high_[j] - low_[j]);
  }
  const auto holds = [&](const AnglePair& pair) { return detail::is_on_ellipse(pair, row); };
  const bool refutes_angle = !std::ranges::all_of(scalings_.back().angles, holds) &&
                             !outliers_.has_outlier(row.head(layout_.changes));
  if (4 * (size() + 1) > 5 * measured_size_ || has_left_range || refutes_angle)
    measure_scalings(row);
}

Matrix NetworkPotential::rows() const {
  const std::vector<Index> places = detail::evenly_spread(size(), 10'000);
  Matrix values(places.size(), row_length());
  for (Index first = 0; first < values.rows(); first += chunk)
    read(Batch(places), first, values.middleRows(first, std::min(chunk, values.rows() - first)));
  return values;
}

void NetworkPotential::measure_scalings(const Vector& newest) {
  Matrix data = rows().transpose();
  data.conservativeResize(Eigen::NoChange, data.cols() + 1);
  data.rightCols(1) = newest;
  // A wild state would refute an angle even when tamed.
  std::vector<Index> kept;
  for (Index k = 0; k < data.cols(); ++k) {
    if (!outliers_.has_outlier(data.col(k).head(layout_.changes))) kept.push_back(k);
  }
  Matrix usual =
      kept.empty() ? data.transpose().eval() : data(Eigen::indexing::all, kept).transpose();
  outliers_.tame(usual);
  scalings_.push_back(
      detail::NetworkScalings::measure(layout_, usual.transpose(), outliers_, options_.widen));
  low_.resize(row_length());
  high_.resize(row_length());
  for (Index j = 0; j < row_length(); ++j) {
    const ValueRange& range = outliers_.range(j);
    low_[j] = range.low - range.width();
    high_[j] = range.high + range.width();
  }
  measured_size_ = size() + 1;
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
  if (!layout_.has_ends()) return;
  // The Gaussian of this noise is Böhning's bound on the Bernoulli likelihood.
  const Index end = layout_.changes + OutcomeColumns::end;
  noise_[end] = 2 / std::sqrt(end_weight) * scalings_.back().outputs.inverse_scale(end);
}

ScaledNetwork NetworkPotential::function(const Vector& x, Index parametrization) const {
  const detail::NetworkScalings& scalings = scalings_.at(parametrization);
  ScaledNetwork scaled{Network(options_.shape), scalings.inputs, scalings.outputs};
  scaled.network.set_parameters(x);
  return scaled;
}

Vector NetworkPotential::residual_deviations(const ScaledNetwork& fitted, Index parametrization,
                                             Index count) const {
  const std::vector<Index> spread = detail::evenly_spread(count, is_paced_ ? 500 : 2000);
  const Index taken = std::ssize(spread);
  Vector sums = Vector::Zero(layout_.targets);
  Vector counts = Vector::Zero(layout_.targets);
  for (Index first = 0; first < taken; first += chunk) {
    const auto some =
        read_turned(Batch(spread), first, std::min(chunk, taken - first), angles(parametrization));
    const auto targets = some.rightCols(layout_.targets);
    const Matrix errors =
        (fitted.predict(some.leftCols(layout_.inputs), pass_) - targets).cwiseAbs();
    for (Index j = 0; j < layout_.targets; ++j) {
      const ChunkValues shares = held(j, targets);
      sums[j] += (shares * errors.col(j).array()).sum();
      counts[j] += shares.sum();
    }
  }
  return std::sqrt(std::numbers::pi / 2) * sums.cwiseQuotient(counts.cwiseMax(1));
}

void NetworkPotential::last_layer_data(const Vector& x, Matrix& features, Matrix& targets) const {
  features.resize(size(), options_.shape.last_fan_in() + 1);
  targets.resize(size(), layout_.targets);
  network_.set_parameters(x);
  for (Index first = 0; first < size(); first += chunk) {
    const Index count = std::min(chunk, size() - first);
    const Eigen::Ref<Matrix> own = forward(Batch::all(size()), first, count);
    for (Index j = 0; j < layout_.targets; ++j)
      fit_output(j, own, Batch::all(size()), first, square(noise_[j]));
    targets.middleRows(first, count) = (pass_.outputs() - pass_.output_gradient()).cast<double>();
    features.middleRows(first, count) = network_.features(pass_);
  }
}

Eigen::Ref<Matrix> NetworkPotential::read_turned(const Batch& batch, Index first, Index count,
                                                 const std::vector<AnglePair>& turned) const {
  chunk_.resize(chunk, row_length());
  auto some = chunk_.topRows(count);
  read(batch, first, some);
  if (options_.normalize) outliers_.tame(some);
  detail::turn_to_zero(turned, layout_.inputs, some);
  return some;
}

Eigen::Ref<Matrix> NetworkPotential::forward(const Batch& batch, Index first, Index count) const {
  const detail::NetworkScalings& scalings = scalings_.back();
  auto some = read_turned(batch, first, count, scalings.angles);
  scalings.inputs.apply(some.leftCols(layout_.inputs), pass_.inputs(count));
  network_.forward(pass_);
  return some.rightCols(layout_.targets);
}

NetworkPotential::ChunkValues NetworkPotential::held(
    Index output, const Eigen::Ref<const Matrix>& targets) const {
  const Index entry = layout_.inputs + output;
  if (layout_.holds(entry, false) && layout_.holds(entry, true))
    return ChunkValues::Ones(targets.rows());
  const auto ends = targets.col(layout_.changes + OutcomeColumns::end).array();
  return layout_.holds(entry, true) ? ChunkValues(ends) : ChunkValues(1 - ends);
}

NetworkPotential::ChunkValues NetworkPotential::sureness(Index output, const Batch& batch,
                                                         Index first, Index count) const {
  // A batch's gradient would be mostly noise if a few rows could outweigh the others by more.
  constexpr double most = 16;
  ChunkValues ratios = ChunkValues::Ones(count);
  const double usual = square(noise_[output] * scalings_.back().outputs.scale[output]);
  if (usual == 0) return ratios;
  for (Index k = 0; k < count; ++k)
    ratios[k] = usual / repeats_->variance(batch[first + k], output, usual);
  return ratios.max(1).min(std::min(most, square(noise_[output] / options_.noise_std)));
}

double NetworkPotential::fit_output(Index j, const Eigen::Ref<Matrix>& targets, const Batch& batch,
                                    Index first, double weight) const {
  const Scaling& scaling = scalings_.back().outputs;
  const ChunkValues outputs = pass_.outputs().col(j).cast<double>();
  const auto wanted = targets.col(j).array();
  auto slopes = pass_.output_gradient().col(j).array();
  if (layout_.has_ends() && j == layout_.changes + OutcomeColumns::end) {
    const Eigen::Array<float, Eigen::Dynamic, 1, 0, chunk> odds =
        (scaling.center[j] + scaling.scale[j] * outputs).cast<float>();
    const auto ends = wanted.cast<float>();
    weight *= end_weight;
    // Odds past these limits have no slope that matters, and theirs would be slow to compute with.
    slopes = static_cast<float>(weight * scaling.scale[j]) * (odds.max(-30).logistic() - ends);
    return weight * (odds.max(0) - ends * odds + (1 + (-odds.abs().min(30)).exp()).log()).sum();
  }
  const double precision = weight / square(noise_[j]);
  const double bend = options_.normalize && j < layout_.changes ? huber_bend * noise_[j] : infinity;
  ChunkValues residuals = outputs - (wanted - scaling.center[j]) * scaling.inverse_scale(j);
  if (j >= layout_.changes) residuals *= held(j, targets);
  const ChunkValues bounded = residuals.max(-bend).min(bend);
  ChunkValues pulls = precision * bounded;
  if (repeats_ && !repeats_->empty()) pulls *= sureness(j, batch, first, pulls.size());
  slopes = pulls.cast<float>();
  return (pulls * (residuals - bounded / 2)).sum();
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
    const Eigen::Ref<Matrix> targets = forward(batch, first, count);
    for (Index j = 0; j < layout_.targets; ++j)
      energy += fit_output(j, targets, batch, first, weight);
    network_.backward(pass_, {.parameters = &gradient});
  }
  return energy;
}

void NetworkPotential::draw_prior(Rng& rng, Vector& x) const {
  rng.fill_normal(x);
  x *= options_.prior_std;
}

void NetworkPotential::translate(Index from, Vector& x) const {
  scalings_.back().translate(scalings_.at(from), options_.shape, options_.widen ? 10 : infinity, x);
}

void NetworkPotential::persist(Archive& archive) {
  if (!options_.normalize || !archive.has("scalings")) return;
  archive("scalings", scalings_, layout_);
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
