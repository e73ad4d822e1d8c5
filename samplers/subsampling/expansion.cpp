#include <algorithm>
#include <cmath>

#include <lapsrl/core/numerics/dense.hpp>
#include <lapsrl/samplers/chains/saved_ranges.hpp>
#include <lapsrl/samplers/subsampling/expansion.hpp>

namespace lapsrl::detail {
namespace {

/// Differences of gradients are taken over this share of a typical offset.
constexpr double nudge = 1e-5;
/// Remainders are measured at twice the draws' distance, on both sides, which finds the
/// observations that only bound the posterior's tails. A cubic remainder is eight times as large
/// there.
constexpr double stretch = 2;

/// The error of a smaller batch is now and then large, however small its variance.
constexpr double least_batch = 16;
/// A sampled observation costs two gradients, and a batch with replacement has repeats.
constexpr double largest_share = 0.4;

/// A batch's error in the energy has mean 0, so over the batches only its variance v(x) distorts
/// the density, by the factor exp(v / 2), which costs a KL divergence of Var(v) / 8. This is the
/// mean of v that costs `tolerance`. As v grows with the sixth power of the distance from the mode,
/// its deviation is 7 times its mean on a line, and about its mean in many dimensions. The cap
/// keeps the errors small enough for that reckoning.
double allowed_variance(double tolerance, Index dimension) {
  return std::sqrt(8 * std::min(tolerance, 5e-4)) / (1 + 6 / static_cast<double>(dimension));
}

/// The draws' offsets from the mode, cut to a length that about 1 in 300 passes. A batch grows with
/// the sixth power of their length, so one rare draw among a few would multiply it.
Matrix typical_offsets(const Mode& mode, const Matrix& draws) {
  const auto dimension = static_cast<double>(draws.rows());
  const double farthest = dimension + 3 * std::sqrt(2 * dimension) + 3;
  Matrix offsets = draws.colwise() - mode.location();
  Vector offset;
  Vector white;
  for (Index k = 0; k < draws.cols(); ++k) {
    const double distance = mode.squared_distance(draws.col(k), offset, white);
    if (distance > farthest) offsets.col(k) *= std::sqrt(farthest / distance);
  }
  return offsets;
}

}  // namespace

double Expansion::Stratum::typical_remainder() const {
  return std::sqrt(squared_remainders /
                   static_cast<double>(std::max<std::size_t>(members.size(), 1)));
}

Expansion::Expansion(const Target& target, const Mode& mode, const Matrix& draws)
    : center_(mode.location()),
      frame_(mode.frame()),
      probes_(stretch * typical_offsets(mode, draws)),
      margin_(1.5 + 8 * mode.non_gaussianity()),
      first_size_(target.size()),
      strata_(strata) {
  for (Index k = 0; k < draws.cols(); ++k) spread_ += squared_distance(draws.col(k));
  spread_ /= static_cast<double>(draws.cols());
  extend(target);
}

bool Expansion::resolves(const Mode& mode) {
  return (mode.location().array().abs() < 5e5 * mode.frame().conditional_scales().array()).all();
}

double Expansion::squared_distance(const Vector& x) {
  offset_ = x - center_;
  frame_.whiten(offset_, white_);
  return white_.squaredNorm();
}

double Expansion::remainder(const Target& target, Index observation) {
  const Batch batch(std::span(&observation, 1));
  const double energy = target.likelihood_energy(center_, batch, base_);
  double squares = 0;
  for (const auto probe : probes_.colwise()) {
    target.likelihood_energy(point_ = center_ + nudge * probe, batch, part_);
    const double even = energy + (part_ - base_).dot(probe) / (2 * nudge);
    const double odd = base_.dot(probe);
    for (const double side : {-1.0, 1.0}) {
      squares += square(target.likelihood_energy(point_ = center_ + side * probe, batch, part_) -
                        even - side * odd);
    }
  }
  const double size = std::sqrt(squares / static_cast<double>(2 * probes_.cols()));
  // An observation that rules out a probe must be read in every draw.
  return std::isfinite(size) ? std::min(size / std::pow(stretch, 3), 1e100) : 1e100;
}

void Expansion::add(const Target& target, const std::vector<Index>& observations,
                    Stratum& stratum) {
  const Index dimension = center_.size();
  if (stratum.members.empty()) {
    stratum.gradient.setZero(dimension);
    stratum.slopes.setZero(dimension, dimension);
  }
  stratum.members.insert(stratum.members.end(), observations.begin(), observations.end());
  stratum.energy += target.likelihood_energy(center_, Batch(observations), base_);
  stratum.gradient += base_;
  for (Index j = 0; j < dimension; ++j) {
    target.likelihood_energy(point_ = center_ + nudge * frame_.axis(j), Batch(observations), part_);
    stratum.slopes.col(j) += (part_ - base_) / nudge;
  }
}

void Expansion::extend(const Target& target) {
  if (size_ == target.size()) return;
  std::vector<std::vector<Index>> newcomers(strata);
  for (; size_ < target.size(); ++size_) {
    const double size = remainder(target, size_);
    const auto k = static_cast<Index>(std::clamp(-std::log2(size) / 3, 0.0, strata - 1.0));
    newcomers[k].push_back(size_);
    strata_[k].squared_remainders += square(size);
  }
  for (Index k = 0; k < strata; ++k) {
    if (!newcomers[k].empty()) add(target, newcomers[k], strata_[k]);
  }
}

// Data from the same source moves the mode by as much as it narrows the posterior, so later draws
// lie no further from the centre than the first ones did. Data from elsewhere moves it further.
bool Expansion::fits(Index size, const Vector& mode) {
  return size >= size_ && 3 * size < 4 * first_size_ && mode.size() == center_.size() &&
         squared_distance(mode) < spread_ / 2 + 2;
}

// Taking each observation `rate * remainder` times on average gives the least variance for its
// cost, which is the sum of the remainders divided by the rate.
Index Expansion::select(const Target& target, double tolerance, Rng& rng) {
  const Index dimension = center_.size();
  whole_.clear();
  samples_.resize(strata);
  series_.energy = 0;
  series_.gradient.setZero(dimension);
  series_.slopes.setZero(dimension, dimension);
  batch_energy_ = 0;
  batch_gradient_.setZero(dimension);
  Index sampled = 0;
  double rate = 0;
  bool settled = false;
  for (Index k = 0; k < strata; ++k) {
    const Stratum& stratum = strata_[k];
    Sample& sample = samples_[k];
    sample.members.clear();
    if (stratum.members.empty()) continue;
    if (!settled) {
      double total = 0;
      for (const Stratum& rest : std::span(strata_).subspan(k)) {
        total += static_cast<double>(rest.members.size()) * rest.typical_remainder();
      }
      least_remainder_ = -1 - total;
      rate = std::max(total * margin_ / allowed_variance(tolerance, dimension),
                      least_batch / std::max(total, 1e-6));
    }
    const double share = rate * stratum.typical_remainder();
    if (!(share < largest_share)) {
      whole_.insert(whole_.end(), stratum.members.begin(), stratum.members.end());
      continue;
    }
    settled = true;
    series_.energy += stratum.energy;
    series_.gradient += stratum.gradient;
    series_.slopes += stratum.slopes;

    // Rounding at random keeps the estimate unbiased, and most light strata out of it.
    const Index members = std::ssize(stratum.members);
    const auto count = static_cast<Index>(share * static_cast<double>(members) + rng.uniform());
    if (count == 0) continue;
    for (Index i = 0; i < count; ++i) sample.members.push_back(stratum.members[rng.index(members)]);
    sample.weight = 1 / share;
    batch_energy_ +=
        sample.weight * target.likelihood_energy(center_, Batch(sample.members), part_);
    batch_gradient_ += sample.weight * part_;
    sampled += count;
  }
  return std::ssize(whole_) + 2 * sampled;
}

double Expansion::batch_remainder(const Target& target, const Vector& x) {
  double energy = -batch_energy_ - batch_gradient_.dot(offset_);
  remainder_gradient_ = -batch_gradient_;
  bend_ = -batch_gradient_;  // Becomes the batch's Hessian times the offset.
  point_ = center_ + nudge * offset_;
  for (const auto& [members, weight] : samples_) {
    if (members.empty()) continue;
    energy += weight * target.likelihood_energy(x, Batch(members), part_);
    remainder_gradient_ += weight * part_;
    target.likelihood_energy(point_, Batch(members), part_);
    bend_ += weight * part_;
  }
  bend_ /= nudge;
  remainder_gradient_ -= bend_;
  return energy - bend_.dot(offset_) / 2;
}

double Expansion::likelihood_energy(const Target& target, const Vector& x, Vector& gradient) {
  // Far out, one heavily weighted remainder can dig a well that would hold the chain.
  double energy = squared_distance(x) < squared_radius() ? batch_remainder(target, x) : -infinity;
  if (!(energy > least_remainder_)) {
    energy = target.likelihood_energy(x, Batch::all(target.size()), part_);
    gradient += part_;
    return energy;
  }
  bend_.setZero(white_.size());
  add_times(series_.slopes, white_, bend_);
  energy += series_.energy + (series_.gradient + bend_ / 2).dot(offset_);
  gradient += remainder_gradient_ + series_.gradient + bend_;
  if (whole_.empty()) return energy;
  energy += target.likelihood_energy(x, Batch(whole_), part_);
  gradient += part_;
  return energy;
}

void Expansion::bring_near(Vector& x) {
  const double distance = squared_distance(x);
  if (distance < squared_radius()) return;
  x = center_;
  if (std::isfinite(distance)) x += std::sqrt(spread_ / distance) * offset_;
}

void Expansion::Stratum::persist(Archive& archive, Index dimension, Index size) {
  archive("members", members, 0, size - 1);
  if (members.empty()) return;
  archive("squared remainders", squared_remainders, Range{0, saved::energies.high});
  archive("energy", energy, saved::energies);
  archive("gradient", gradient, dimension);
  archive("slopes", slopes, dimension, dimension);
}

void Expansion::persist(Archive& archive, Index dimension) {
  archive("centre", center_, dimension);
  archive("frame", frame_, dimension);
  archive("probes", probes_, dimension, probing_draws);
  archive("spread", spread_, non_negative);
  archive("margin", margin_, Range{1, 10});
  archive("first size", first_size_);
  archive("size", size_);
  archive("strata", strata_, dimension, size_);
  archive.require(std::ssize(strata_) == strata, "the number of strata is wrong");
}

}  // namespace lapsrl::detail
