#include <cmath>

#include <lapsrl/samplers/chains/saved_ranges.hpp>
#include <lapsrl/samplers/measure/descent.hpp>
#include <lapsrl/samplers/measure/starts.hpp>
#include <lapsrl/samplers/measure/walls.hpp>

namespace lapsrl::detail {
namespace {

/// The second Gaussian prior is this many times as wide as the first: flat, beside any data.
constexpr double far_broader = 1000;
/// Points are scattered round a mode at up to 2 to these powers times its width. Descents start
/// outside its basin, and lookouts anywhere.
constexpr double nearest_start = 2;
constexpr double farthest_start = 5;
constexpr double farthest_lookout = 6;

/// A potential's likelihood under another, Gaussian prior, to descend on.
class WithGaussianPrior final : public Potential {
 public:
  WithGaussianPrior(const Potential& inner, const Vector& center, const Vector& spread)
      : inner_(inner), center_(center), spread_(spread) {}

  Index dimension() const override { return inner_.dimension(); }
  Index size() const override { return inner_.size(); }
  double prior_energy(const Vector& x, Vector& gradient) const override {
    const Vector z = (x - center_).cwiseQuotient(spread_);
    gradient += z.cwiseQuotient(spread_);
    return 0.5 * z.squaredNorm();
  }
  double likelihood_energy(const Vector& x, const Batch& batch, Vector& gradient) const override {
    return inner_.likelihood_energy(x, batch, gradient);
  }
  PotentialTraits traits() const override {
    return {.sufficient_statistics = inner_.traits().sufficient_statistics};
  }

 private:
  const Potential& inner_;
  const Vector& center_;
  const Vector& spread_;
};

Vector scattered(const Vector& center, const Preconditioner& frame, double width, Rng& rng) {
  Vector z(center.size());
  rng.fill_normal(z);
  Vector x = center;
  frame.displace(width * z, x);
  return x;
}

}  // namespace

Starts::Starts(const Potential& potential, Rng& rng) {
  // A component of weight 0.005 is among this many draws 99 times in 100.
  constexpr Index candidates = 1000;
  constexpr int kept = 16;
  Matrix draws(potential.dimension(), candidates);
  Vector x(potential.dimension());
  for (Index k = 0; k < candidates; ++k) {
    draw_start(potential, rng, x);
    draws.col(k) = x;
  }
  center_ = draws.rowwise().mean();
  spread_ =
      2 * (draws.colwise() - center_).cwiseAbs2().rowwise().mean().cwiseSqrt().cwiseMax(1e-150);

  Vector gaps = Vector::Constant(candidates, infinity);
  x = center_;
  for (int k = 0; k < kept; ++k) {
    for (Index i = 0; i < candidates; ++i) {
      gaps[i] = std::min(gaps[i], (draws.col(i) - x).cwiseQuotient(spread_).squaredNorm());
    }
    Index farthest = 0;
    gaps.maxCoeff(&farthest);
    x = far_apart_.emplace_back(draws.col(farthest));
  }
}

void Starts::prepare(const Target& target, bool dense, Rng& rng) {
  for (std::size_t k = 0; k < favoured_.size(); ++k) {
    const Vector spread = (k == 0 ? 1 : far_broader) * spread_;
    const WithGaussianPrior broad(target.potential(), center_, spread);
    const Target broad_target(broad, target.report());
    favoured_[k] = broad_target.at(center_);
    favoured_frames_[k] = Preconditioner::diagonal(spread_);
    if (favoured_[k].energy == infinity) continue;
    descend(broad_target, favoured_[k], favoured_frames_[k], dense, rng);
  }
}

Vector Starts::at(Index k, const Potential& potential, const std::vector<Mode>& modes,
                  Rng& rng) const {
  const Index turn = k / 4;
  if (k % 4 == 0) {
    const std::size_t which = turn % 3 == 1 ? 1 : 0;
    return scattered(favoured_[which].x, favoured_frames_[which], turn < 2 ? 0 : 1, rng);
  }
  if (k % 4 == 1 && turn < std::ssize(far_apart_)) return far_apart_[turn];
  if (k % 4 == 2) {
    const Mode& mode = modes[rng.index(std::ssize(modes))];
    return scattered(mode.location(), mode.frame(),
                     std::pow(2, rng.uniform(nearest_start, farthest_start)), rng);
  }
  Vector x(potential.dimension());
  draw_start(potential, rng, x);
  return x;
}

std::array<Vector, 2> distant_starts(const Target& target, const Mode& mode, Rng& rng) {
  // In widths, and no higher than that is on a Gaussian, as a descent from there could be long.
  constexpr double farthest = 1024;
  constexpr double highest = farthest * farthest;
  const Vector direction = scattered(Vector::Zero(mode.location().size()), mode.frame(), 1, rng);
  const Profile energy = along(target, mode.location(), direction);
  const auto end = [&](double sign) -> Vector {
    const auto crossing = find_crossing(energy, 0, sign, mode.energy() + highest, farthest);
    return mode.location() + (crossing ? crossing->under : sign * farthest) * direction;
  };
  return {end(-1), end(1)};
}

Vector random_lookout(const Potential& potential, const std::vector<Mode>& modes, Rng& rng) {
  Vector x(potential.dimension());
  draw_start(potential, rng, x);
  const Mode& mode = modes[rng.uniform() < 0.5 ? 0 : rng.index(std::ssize(modes))];
  const double kind = rng.uniform();
  if (kind < 0.3) return x;
  if (kind < 0.7)
    return scattered(mode.location(), mode.frame(), std::pow(2, rng.uniform(0, farthest_lookout)),
                     rng);
  if (modes.size() > 1) x = modes[rng.index(std::ssize(modes))].location();
  return mode.location() + rng.uniform(-1, 1) * (x - mode.location());
}

void Starts::persist(Archive& archive, Index dimension) {
  archive("far apart", far_apart_, dimension);
  archive("centre", center_, dimension);
  archive("spread", spread_, dimension);
  archive.require(saved::all_positive(spread_), "a spread is not positive");
}

}  // namespace lapsrl::detail
