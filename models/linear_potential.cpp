#include <algorithm>
#include <cmath>
#include <limits>

#include <fmt/format.h>

#include <lapsrl/core/archive.hpp>
#include <lapsrl/core/kernels/rows.hpp>
#include <lapsrl/core/log_sobolev.hpp>
#include <lapsrl/core/math.hpp>
#include <lapsrl/core/numerics/dense.hpp>
#include <lapsrl/models/linear_potential.hpp>
#include <lapsrl/samplers/preconditioner.hpp>

namespace lapsrl {
namespace {

using Triangle = Eigen::Matrix<double, Eigen::Dynamic, Eigen::Dynamic, Eigen::RowMajor>;

/// Folds `row` into the triangle by Givens rotations, which leave `row` all zeros.
void absorb(Triangle& triangle, Vector& row) {
  for (Index i = 0; i < row.size(); ++i) {
    if (row[i] == 0) continue;
    const double length = std::hypot(triangle(i, i), row[i]);
    const double cosine = triangle(i, i) / length;
    const double sine = row[i] / length;
    triangle(i, i) = length;
    row[i] = 0;
    for (Index j = i + 1; j < row.size(); ++j) {
      const double kept = triangle(i, j);
      triangle(i, j) = cosine * kept + sine * row[j];
      row[j] = cosine * row[j] - sine * kept;
    }
  }
}

/// A Gaussian prior on weight `i` is one more observation, of that weight alone. `row` is zeros.
void absorb_prior(Triangle& triangle, Index i, const MixtureComponent& prior, Vector& row) {
  row[i] = 1 / prior.std;
  row[row.size() - 1] = prior.mean / prior.std;
  absorb(triangle, row);
}

/// Turns standard normal `values` into a draw from the triangle's Gaussian, or zeros into its mean.
void back_substitute(const Triangle& triangle, Eigen::Ref<Vector>& values) {
  const Index count = values.size();
  for (Index i = count - 1; i >= 0; --i) {
    const Index later = count - 1 - i;
    const double known = triangle.row(i).segment(i + 1, later).dot(values.tail(later));
    values[i] = (values[i] + triangle(i, count) - known) / triangle(i, i);
  }
}

/// Calls `visit(triangle, share)` with each Gaussian of the posterior under a mixture prior, where
/// `share` is its part of the weight of all visited so far.
void for_each_assignment(const Triangle& data, std::span<const MixtureComponent> prior,
                         auto visit) {
  const Index count = data.rows() - 1;
  std::vector<Triangle> partial(count + 1, data);
  partial[0](count, count) = 0;  // The residual that all share would only cost precision.
  Vector row = Vector::Zero(count + 1);
  double log_total = -infinity;
  const auto descend = [&](const auto& self, Index depth, double log_weight) -> void {
    const Triangle& triangle = partial[depth];
    if (depth == count) {
      log_weight -= 0.5 * square(triangle(count, count));
      for (Index i = 0; i < count; ++i) log_weight -= std::log(triangle(i, i));
      log_total = log_add_exp(log_total, log_weight);
      return visit(triangle, log_total == -infinity ? 1 : std::exp(log_weight - log_total));
    }
    for (const MixtureComponent& component : prior) {
      partial[depth + 1] = triangle;
      absorb_prior(partial[depth + 1], depth, component, row);
      self(self, depth + 1, log_weight + std::log(component.weight / component.std));
    }
  };
  descend(descend, 0, 0);
}

Index checked_dimension(Index dimension) {
  Range{1, 1e4}.check("dimension", static_cast<double>(dimension));
  return dimension;
}

bool is_exact(Index dimension, const Distribution& prior) {
  const std::size_t components = prior->gaussian_components().size();
  return components > 0 && std::pow(components, dimension) <= LinearPotential::max_assignments;
}

/// The second derivative of the prior's energy at `z`, by a central difference.
double prior_curvature(const Density& prior, double z, double width) {
  const double step = std::max(1e-5 * width, 1e-9 * std::abs(z));
  return (prior.unconstrained_energy(z + step).slope - prior.unconstrained_energy(z - step).slope) /
         (2 * step);
}

}  // namespace

LinearPotential::LinearPotential(Index dimension, const Distribution& prior, double noise_std)
    : IidPriorPotential(checked_dimension(dimension), prior),
      noise_std_(noise_std),
      exact_(is_exact(dimension, prior)),
      rows_(detail::Rows::aligned(dimension + 1)),
      data_(Triangle::Zero(dimension + 1, dimension + 1)),
      incoming_(Vector::Zero(dimension + 1)) {
  positive.check("noise_std", noise_std);
  derive_posterior();
}

void LinearPotential::derive_posterior() {
  const MixtureComponent* gaussian = prior_distribution().gaussian();
  if (gaussian == nullptr) return;
  posterior_ = data_;
  incoming_.setZero();
  for (Index i = 0; i < dimension(); ++i) absorb_prior(posterior_, i, *gaussian, incoming_);
}

bool LinearPotential::can_add(const Eigen::Ref<const Vector>& features, double target) const {
  const double limit = largest_option * noise_std_;
  return features.size() == dimension() && std::abs(target) <= limit &&
         (features.array().abs() <= limit).all();
}

void LinearPotential::add(const Eigen::Ref<const Vector>& features, double target) {
  if (features.size() != dimension()) {
    throw InputError(
        fmt::format("a row has {} features, but the model has {}", features.size(), dimension()));
  }
  if (!can_add(features, target)) {
    throw InputError(fmt::format(
        "a feature or target is NaN, or over {} deviations of the noise from 0", largest_option));
  }
  Eigen::Map<Vector> row = rows_.push_back();
  row.head(dimension()) = features / noise_std_;
  row[dimension()] = target / noise_std_;
  largest_row_ = std::max(largest_row_, row.head(dimension()).squaredNorm());
  absorb(data_, incoming_ = row);
  if (posterior_.size() > 0) absorb(posterior_, incoming_ = row);
  if (old_rows_ > 0) absorb(newer_, incoming_ = row);
}

// Subtracting a row from a triangle loses precision, and fails where features are collinear. So
// only triangles are added: the oldest rows are held in parts, each with the triangle of all parts
// after it, and the rows since then have one of their own.
void LinearPotential::remove_oldest() {
  const Index length = rows_.length();
  if (old_rows_ == 0) {
    old_rows_ = size();
    fold_parts();
  }
  rows_.pop_front();
  --old_rows_;
  suffixes_.resize(old_rows_ / length + 1);
  data_ = suffixes_.back();
  for (Index i = 0; i < old_rows_ % length; ++i) absorb(data_, incoming_ = rows_[i]);
  for (Index i = 0; i < length; ++i) absorb(data_, incoming_ = newer_.row(i));
  if (old_rows_ == 0) suffixes_.clear();
  derive_posterior();
}

// With R the triangle of the features and z the targets' column beside it, R'z is X'y. So a change
// of one target moves z along any u with R'u = x. The constant of the energy is left as it was.
void LinearPotential::set_target(Index row, double target) {
  const Index count = dimension();
  const double change = target / noise_std_ - rows_[row][count];
  rows_.writable(row)[count] += change;
  const auto move = [&](Triangle& triangle) {
    triangle.col(count).head(count) +=
        change * detail::least_norm_solve(triangle.topLeftCorner(count, count).transpose(),
                                          rows_[row].head(count));
  };
  move(data_);
  if (old_rows_ > 0) row < old_rows_ ? fold_parts() : move(newer_);
  derive_posterior();
}

void LinearPotential::fold_parts() {
  const Index length = rows_.length();
  newer_ = Triangle::Zero(length, length);
  Triangle suffix = newer_;
  suffixes_.assign(1, suffix);
  for (Index taken = 1; taken <= old_rows_; ++taken) {
    absorb(suffix, incoming_ = rows_[old_rows_ - taken]);
    if (taken % length == 0) suffixes_.push_back(suffix);
  }
  for (Index i = old_rows_; i < size(); ++i) absorb(newer_, incoming_ = rows_[i]);
}

void LinearPotential::persist(Archive& archive) {
  rows_.persist(archive);
  if (rows_.dropped() == 0) return;
  const MixtureComponent* gaussian = prior_distribution().gaussian();
  const MixtureComponent prior = gaussian != nullptr ? *gaussian : MixtureComponent{0, 0, 0};
  const std::string key = cache_key(dimension(), noise_std_, prior.mean, prior.std);
  archive.cache("triangles", key, [&](Archive& cache) {
    for (auto [name, triangle] : {std::pair("data", &data_), std::pair("posterior", &posterior_)}) {
      Matrix entries = *triangle;
      cache(name, entries, entries.rows(), entries.cols());
      if (cache.loading()) *triangle = entries;
    }
    cache.require(
        (posterior_.diagonal().head(posterior_.size() > 0 ? dimension() : 0).array() > 0).all(),
        "the posterior has no Gaussian shape");
    cache("largest row", largest_row_, Range{0, std::numeric_limits<double>::max()});
    cache("old rows", old_rows_, 0, size());
    if (cache.loading() && old_rows_ > 0) fold_parts();
  });
}

double LinearPotential::squared_error(const double* weights, const Batch& batch,
                                      double* gradient) const {
  const Index count = dimension();
  const detail::RowBatch rows =
      batch.is_all()
          ? detail::RowBatch{data_.data(), count + 1, count, nullptr, count + 1}
          : detail::RowBatch{rows_.data(), rows_.stride(), count, batch.indices(), batch.size()};
  return detail::squared_energy(rows, weights, gradient);
}

double LinearPotential::likelihood_energy(const Vector& x, const Batch& batch,
                                          Vector& gradient) const {
  if (support() == Support::real) return squared_error(x.data(), batch, gradient.data());
  thread_local std::vector<double> scratch;
  scratch.assign(2 * x.size(), 0);
  const std::span weights(scratch.data(), x.size());
  double* slopes = scratch.data() + x.size();
  constrain(x, weights);
  const double energy = squared_error(weights.data(), batch, slopes);
  for (Index i = 0; i < x.size(); ++i) gradient[i] += slopes[i] * constrain_slope(support(), x[i]);
  return energy;
}

PotentialTraits LinearPotential::traits() const {
  return {.log_concave = support() == Support::real && prior_distribution()->log_concave(),
          .quadratic = prior_distribution().gaussian() != nullptr,
          .sufficient_statistics = true};
}

bool LinearPotential::curvature(const Vector& x, Matrix& hessian) const {
  const Index count = dimension();
  const bool quadratic = posterior_.size() > 0;
  const Triangle& triangle = quadratic ? posterior_ : data_;
  hessian.setZero();
  for (Index k = 0; k < count; ++k) {
    for (Index j = k; j < count; ++j) {
      for (Index i = k; i < count; ++i) hessian(i, j) += triangle(k, i) * triangle(k, j);
    }
  }
  if (quadratic) return true;
  const Density& prior = *prior_distribution();
  const double width = support() == Support::real ? prior.scale() : 1;
  for (Index i = 0; i < count; ++i) {
    const double slope = constrain_slope(support(), x[i]);
    hessian.row(i) *= slope;
    hessian.col(i) *= slope;
    hessian(i, i) += prior_curvature(prior, x[i], width);
  }
  return true;
}

bool LinearPotential::curvature_root(Matrix& root) const {
  if (posterior_.size() > 0) root = posterior_.topLeftCorner(dimension(), dimension());
  return posterior_.size() > 0;
}

Regularity LinearPotential::regularity() const {
  if (support() != Support::real) return {};
  Regularity known = {prior_distribution()->smoothness(), largest_row_};
  if (!known.prior_smoothness) return known;
  const Matrix root = data_.topLeftCorner(dimension(), dimension());
  const Vector curvatures = detail::symmetric_eigenvalues(detail::transpose_times(root, root));
  // Less its rounding error, so that it stays a lower bound.
  double least = std::max(curvatures[0] - 1e-14 * root.squaredNorm(), 0.0);
  if (traits().quadratic) least += *known.prior_smoothness;
  if (!traits().log_concave) least -= *known.prior_smoothness;
  if (least > 0) known.log_sobolev = log_sobolev::bakry_emery(least);
  return known;
}

void LinearPotential::require_exact() const {
  if (exact_) return;
  throw InputError(fmt::format("{} weights under this prior have no exact posterior", dimension()));
}

void LinearPotential::draw_exact(Rng& rng, Eigen::Ref<Vector> weights) const {
  require_exact();
  const auto draw = [&](const Triangle& triangle) {
    rng.fill_normal(weights);
    back_substitute(triangle, weights);
  };
  if (posterior_.size() > 0) return draw(posterior_);
  for_each_assignment(data_, prior_distribution()->gaussian_components(),
                      [&](const Triangle& triangle, double share) {
                        if (rng.uniform() < share) draw(triangle);
                      });
}

Moments LinearPotential::exact_prediction(Vector features) const {
  // Forward substitution leaves the z for which T' z = features.
  const Index count = dimension();
  Moments score;
  for (Index i = 0; i < count; ++i) {
    const double z = features[i] / posterior_(i, i);
    features.tail(count - 1 - i) -= z * posterior_.row(i).segment(i + 1, count - 1 - i).transpose();
    score.mean += z * posterior_(i, count);
    score.variance += z * z;
  }
  return score;
}

void LinearPotential::exact_mean(Eigen::Ref<Vector> weights) const {
  require_exact();
  weights.setZero();
  if (posterior_.size() > 0) return back_substitute(posterior_, weights);
  Vector mean = weights;
  for_each_assignment(data_, prior_distribution()->gaussian_components(),
                      [&](const Triangle& triangle, double share) {
                        weights.setZero();
                        back_substitute(triangle, weights);
                        mean += share * (weights - mean);
                      });
  weights = mean;
}

}  // namespace lapsrl
