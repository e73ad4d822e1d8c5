#include <algorithm>
#include <limits>

#include <fmt/format.h>

#include <lapsrl/core/archive.hpp>
#include <lapsrl/core/kernels/rows.hpp>
#include <lapsrl/core/log_sobolev.hpp>
#include <lapsrl/models/potentials/logistic_potential.hpp>

namespace lapsrl {

LogisticPotential::LogisticPotential(Index dimension, const Distribution& prior)
    : IidPriorPotential(dimension, prior), rows_(detail::Rows::aligned(dimension)) {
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
  const double squared_length = features.squaredNorm();
  if (!(squared_length <= largest_option) && !(features.array().abs() <= largest_option).all()) {
    throw InputError(fmt::format("a feature is NaN, or over {} in size", largest_option));
  }
  rows_.push_back() = (label ? 1.0 : -1.0) * features;
  largest_row_ = std::max(largest_row_, squared_length);
}

double LogisticPotential::likelihood_energy(const Vector& x, const Batch& batch,
                                            Vector& gradient) const {
  return detail::logistic_energy(
      {rows_.data(), rows_.stride(), dimension(), batch.indices(), batch.size()}, x.data(),
      gradient.data());
}

Regularity LogisticPotential::regularity() const {
  Regularity known = {prior_distribution()->smoothness(), largest_row_ / 4};
  // Far from the data the likelihood is flat, so only the prior's curvature holds everywhere.
  if (prior_distribution().gaussian() != nullptr) {
    known.log_sobolev = log_sobolev::bakry_emery(*known.prior_smoothness);
  }
  return known;
}

void LogisticPotential::persist(Archive& archive) {
  rows_.persist(archive);
  if (rows_.dropped() == 0) return;
  archive.cache("bound", cache_key(dimension()), [&](Archive& cache) {
    cache("largest row", largest_row_, Range{0, std::numeric_limits<double>::max()});
  });
}

}  // namespace lapsrl
