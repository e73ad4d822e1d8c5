#pragma once

#include <cstdint>
#include <optional>
#include <utility>

#include <lapsrl/samplers/sampler.hpp>

namespace lapsrl::detail {

/// What draws have shown of a posterior of one parameter that claims to be Gaussian. The standard
/// normal noise w gives the draw mean + deviation w, and one between two that have passed the test
/// of the claim needs no test itself. So only about 2 log(n) of n draws take a gradient, and they
/// are those furthest out.
class TestedGaussian {
 public:
  /// A draw from the potential at this revision, or nothing if it needs a test.
  std::optional<double> redraw(std::uint64_t revision, Rng& rng) {
    if (revision != revision_ || untested_noise_) return {};
    const double noise = rng.normal();
    if (noise >= lowest_noise_ && noise <= highest_noise_) return mean_ + deviation_ * noise;
    untested_noise_ = noise;
    return {};
  }
  /// For the draw that is tested. It is the noise that redraw() turned down, if there is one, as a
  /// new one would thin the tails.
  double next_noise(Rng& rng) {
    return untested_noise_ ? *std::exchange(untested_noise_, {}) : rng.normal();
  }

  /// Enters a draw `x` that has passed.
  void add(std::uint64_t revision, double deviation, double noise, double x);
  void clear() { revision_.reset(); }
  void persist(Archive& archive);

 private:
  std::optional<std::uint64_t> revision_;
  double mean_ = 0;
  double deviation_ = 0;
  double lowest_noise_ = 0;
  double highest_noise_ = 0;
  std::optional<double> untested_noise_;
};

/// An ability of a Sampler whose chains may keep one. Most of a bandit's arms are unchanged from
/// one draw to the next, and a PosteriorSampler then draws those without calling the sampler.
class TestsGaussians {
 public:
  virtual ~TestsGaussians() = default;

  /// Null if the chain has none. It lasts until `chain.memory` next changes.
  virtual TestedGaussian* tested(Chain& chain) const = 0;
};

}  // namespace lapsrl::detail
