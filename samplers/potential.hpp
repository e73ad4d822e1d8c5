#pragma once

#include <cstdint>
#include <optional>
#include <span>
#include <string>
#include <vector>

#include <lapsrl/core/error.hpp>
#include <lapsrl/core/linalg.hpp>
#include <lapsrl/core/random.hpp>

namespace lapsrl {

class LinearScores;
class Reparametrized;

/// Some of a potential's observations, as a range of their indices.
class Batch {
 public:
  /// All of `count` observations.
  static Batch all(Index count) { return {nullptr, count}; }
  explicit Batch(std::span<const Index> indices) : Batch(indices.data(), std::ssize(indices)) {}

  /// Whether this is all the data, so that sufficient statistics may stand in for it.
  bool is_all() const { return indices_ == nullptr; }
  Index size() const { return size_; }
  /// Null for all the data.
  const Index* indices() const { return indices_; }
  Index operator[](Index k) const { return is_all() ? k : indices_[k]; }

  struct Iterator {
    const Batch* batch;
    Index k;
    Index operator*() const { return (*batch)[k]; }
    void operator++() { ++k; }
    bool operator==(const Iterator&) const = default;
  };
  Iterator begin() const { return {this, 0}; }
  Iterator end() const { return {this, size_}; }

 private:
  Batch(const Index* indices, Index size) : indices_(indices), size_(size) {}

  const Index* indices_;
  Index size_;
};

/// What a potential promises about itself. Each promise saves work; none is required.
struct PotentialTraits {
  /// The energy is convex, so there is one mode and no need to look for others.
  bool log_concave = false;
  /// The energy is quadratic: the posterior is Gaussian.
  bool quadratic = false;
  /// The likelihood of all the data costs no more than that of one observation.
  bool sufficient_statistics = false;
  /// It is like a neural network's: there are too many modes and flat directions to measure. The
  /// adaptive schedule then spends a set budget, whatever the tolerance.
  bool rugged = false;
  /// Observations are only ever added at the end, and none's likelihood changes afterwards. `auto`
  /// can then expand each once, and need not read them all in every draw.
  bool append_only = false;
  /// A draw is wanted after every few observations, as in a bandit. A chained draw from a rugged
  /// potential then carries the last chain on for a small part of the budget.
  bool online = false;
  /// The data grows large, and a draw is wanted after every few dozen observations. A draw from a
  /// rugged potential then takes `steps_per_observation` for each that its chain has not yet seen.
  bool paced = false;
  Index steps_per_observation = 4;
  /// The energy may have jumps, and the gradient small errors, as a simulator's do. Trajectories
  /// would shorten their steps without end, so they and the warm-up are kept short.
  bool inexact = false;
  /// A call costs as much by itself as this many observations do, as one into Python does. Batches
  /// then pay only on far more data.
  Index rows_per_call = 0;
  /// There is one mode, though the energy need not be convex.
  bool unimodal = false;

  bool may_have_other_modes() const { return !log_concave && !quadratic && !unimodal; }
};

/// The constants of the `theory` schedule. Leave out what is not known.
struct Regularity {
  /// Bounds on the norm of the Hessian of the prior's energy, and of any one observation's.
  std::optional<double> prior_smoothness{};
  std::optional<double> observation_smoothness{};
  /// A lower bound on the posterior's log-Sobolev constant; see core/log_sobolev.hpp.
  std::optional<double> log_sobolev{};
};

/// The small interfaces that a potential also has. Each is the potential itself, or null. They are
/// asked for in every draw, which a dynamic_cast would make several times as slow.
struct PotentialAbilities {
  const LinearScores* linear_scores = nullptr;     ///< See linear_scores.hpp.
  const Reparametrized* reparametrized = nullptr;  ///< See abilities/reparametrized.hpp.
};

/// A posterior as a sampler sees it: the energy U(x) = -log prior(x) - sum_i log likelihood_i(x),
/// up to a constant, over unconstrained coordinates x. In the papers' symbols U = gamma F with
/// gamma = n. check_gradient() tests an implementation.
class Potential {
 public:
  virtual ~Potential() = default;

  virtual Index dimension() const = 0;
  /// The number of observations. With none, samplers return a draw from the prior.
  virtual Index size() const = 0;

  /// Returns -log prior(x), with the Jacobian of constrain(), and adds its gradient to `gradient`.
  virtual double prior_energy(const Vector& x, Vector& gradient) const = 0;
  /// Returns the sum of -log likelihood_i(x) over the batch, and adds its gradient to `gradient`.
  virtual double likelihood_energy(const Vector& x, const Batch& batch, Vector& gradient) const = 0;
  /// Overwrites `x`, which has the right length, with a draw from the prior. Override either
  /// this or starting_point().
  virtual void draw_prior(Rng& /*rng*/, Vector& /*x*/) const {
    throw InputError(
        "the model has no draws from its prior, so it needs an observation, a starting_point(), "
        "and a sampler other than ensemble");
  }
  /// For a prior that is flat or hard to draw from: overwrites `x` with a random point of finite
  /// energy, and returns true. Chains start there, and modes are sought as widely as the points
  /// lie.
  virtual bool starting_point(Rng& /*rng*/, Vector& /*x*/) const { return false; }

  // Where parameters and coordinates differ, or the data does more than grow.

  /// Writes the parameters that `x` stands for.
  virtual void constrain(const Vector& x, std::span<double> parameters) const {
    std::copy_n(x.data(), x.size(), parameters.begin());
  }
  /// How many those are. A simplex or a derived quantity makes them more than the coordinates.
  virtual Index constrained_size() const { return dimension(); }
  /// A name for each of them, or none.
  virtual std::vector<std::string> constrained_names() const { return {}; }
  /// A number that changes whenever the energy does. Samplers keep their measurements until then.
  /// It should rise by one for each observation added or removed, as they judge by it how much is
  /// new.
  virtual std::uint64_t revision() const { return size(); }

  // The rest only saves work, or serves the theory schedule.

  virtual PotentialTraits traits() const { return {}; }
  virtual PotentialAbilities abilities() const { return {}; }
  virtual Regularity regularity() const { return {}; }
  /// Overwrites the square `hessian` with that of U at x, or an approximation such as
  /// Gauss-Newton's, and returns true. Otherwise samplers take differences of gradients.
  virtual bool curvature(const Vector& /*x*/, Matrix& /*hessian*/) const { return false; }
  /// For a Gaussian posterior: overwrites `root` with the upper triangle R whose R' R is the
  /// Hessian, and returns true. It keeps the digits that the Hessian loses where some directions
  /// are 1e8 times as narrow as others.
  virtual bool curvature_root(Matrix& /*root*/) const { return false; }
  /// Returns prior_energy() plus `weight` times likelihood_energy(), and overwrites `gradient`,
  /// which has the right length, with its gradient. An override saves passes over a long gradient.
  virtual double weighted_energy(const Vector& x, const Batch& batch, double weight,
                                 Vector& gradient) const {
    gradient.setZero();
    const double energy = batch.size() > 0 ? weight * likelihood_energy(x, batch, gradient) : 0;
    if (weight != 1) gradient *= weight;
    return energy + prior_energy(x, gradient);
  }
};

/// Overwrites `x` with the potential's starting point if it has one, and else a draw from its
/// prior.
inline void draw_start(const Potential& potential, Rng& rng, Vector& x) {
  if (!potential.starting_point(rng, x)) potential.draw_prior(rng, x);
}

/// A posterior made of independent blocks, such as the arms of a bandit. Each is sampled apart, at
/// its own scale. The parameters are those of the blocks, one block after another.
class Posterior {
 public:
  virtual ~Posterior() = default;

  virtual Index blocks() const = 0;
  virtual const Potential& block(Index i) const = 0;
  /// A number that changes whenever the blocks are built anew, as under another prior or noise. A
  /// PosteriorSampler then starts afresh.
  virtual Index generation() const { return 0; }
  /// Whether this block may keep its last draw for now. Thousands of blocks can so take turns.
  virtual bool rests(Index /*block*/) const { return false; }

  /// The number of parameters in all blocks.
  Index dimension() const {
    Index total = 0;
    for (Index i = 0; i < blocks(); ++i) total += block(i).constrained_size();
    return total;
  }
};

}  // namespace lapsrl
