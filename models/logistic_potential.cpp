#include <algorithm>
#include <cmath>

#include <fmt/format.h>

#include <lapsrl/core/log_sobolev.hpp>
#include <lapsrl/models/logistic_potential.hpp>

namespace lapsrl {

LogisticPotential::LogisticPotential(Index dimension, const Distribution& prior)
    : IidPriorPotential(dimension, prior), rows_(dimension) {
  Range{1, 1e4}.check("dimension", static_cast<double>(dimension));
  if (support() != Support::real) {
    throw OptionError("prior", "must be a distribution on the whole line");
  }
}

void LogisticPotential::add(const Eigen::Ref<const Vector>& features, bool label) {
  if (features.size() != dimension()) {
    throw InputError(
        fmt::format("a row has {} features, but the model has {}", features.size(), dimension()));
  }
  if (!(features.array().abs() <= largest_option).all()) {
    throw InputError(fmt::format("a feature is NaN, or over {} in size", largest_option));
  }
  rows_.push_back() = (label ? 1.0 : -1.0) * features;
  largest_row_ = std::max(largest_row_, features.squaredNorm());
}

double LogisticPotential::likelihood(const Vector& x, const Batch& batch, Vector& gradient) const {
  // A row's energy is max(-margin, 0) + log(1 + exp(-|margin|)). The factors in the logarithm are
  // at most 2, so one logarithm serves a whole chunk of rows.
  constexpr Index chunk = 128;
  using Chunk = Eigen::Array<double, Eigen::Dynamic, 1, Eigen::ColMajor, chunk>;
  const auto row = [&](Index k) { return rows_[batch[k]]; };
  double energy = 0;
  for (Index first = 0; first < batch.size(); first += chunk) {
    Chunk margins(std::min(chunk, batch.size() - first));
    for (Index k = 0; k < margins.size(); ++k) margins[k] = row(first + k).dot(x);
    const Chunk tails = (-margins.abs()).exp();
    energy += std::log((1 + tails).prod()) - margins.min(0).sum();
    for (Index k = 0; k < margins.size(); ++k) {
      gradient -= (margins[k] > 0 ? tails[k] : 1) / (1 + tails[k]) * row(first + k);
    }
  }
  return energy;
}

Regularity LogisticPotential::regularity() const {
  Regularity known = {prior_distribution()->smoothness(), largest_row_ / 4};
  // Far from the data the likelihood is flat, so only the prior's curvature holds everywhere.
  if (prior_distribution().gaussian() != nullptr) {
    known.log_sobolev = log_sobolev::bakry_emery(*known.prior_smoothness);
  }
  return known;
}

}  // namespace lapsrl
