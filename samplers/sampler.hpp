#pragma once

#include <any>

#include <lapsrl/core/error.hpp>
#include <lapsrl/samplers/potential.hpp>
#include <lapsrl/samplers/report.hpp>

namespace lapsrl {

/// The state of one Markov chain on one potential.
struct Chain {
  /// In the potential's unconstrained coordinates.
  Vector position{};
  /// Whatever the sampler keeps from draw to draw, such as measured curvature. Empty at first.
  std::any memory{};
  /// What parametrization_of() the potential was when the position was set.
  Index parametrization = 0;
  /// Whether the position is where the last draw ended, and not a cold start.
  bool is_last_draw = false;
  /// Whether the sampler is told of each observation as it comes; see abilities/incremental.hpp.
  bool is_incremental = false;
  /// For the first draw: another chain of the same sampler on the same potential, which has drawn
  /// already. The sampler may take over what that one has tuned. Other threads read it too.
  const Chain* sibling = nullptr;

  /// The memory as a T, which is a new T() at first. Throws Error if it holds another type.
  template <class T>
  T& memory_as() {
    if (!memory.has_value()) return memory.emplace<T>();
    if (T* held = std::any_cast<T>(&memory)) return *held;
    throw Error("a chain's memory holds one type; put all that a sampler keeps in one struct");
  }
};

/// Moves a chain to a draw from a posterior. A sampler holds only its options: all state is in the
/// Chain and the Rng, so threads can share one. Most code calls it through PosteriorSampler.
class Sampler {
 public:
  virtual ~Sampler() = default;

  /// Moves `chain.position`, wherever it is, to a draw whose KL divergence from the posterior is
  /// meant to be at most `tolerance`. The potential has at least one observation.
  /// Throws NumericalError where it cannot end on a finite point.
  virtual SamplerReport draw(const Potential& potential, double tolerance, Chain& chain,
                             Rng& rng) const = 0;

  /// Whether to be given a posterior's blocks as one potential, with no sufficient statistics.
  virtual bool joins_blocks() const { return false; }

  /// False if draw() does the same at any tolerance, so that setting one deserves a warning.
  virtual bool uses_tolerance() const { return true; }
  /// For the remedies in warnings about its draws.
  virtual SamplerSetup setup() const { return {}; }

  /// Whether draw() may refuse a potential from its constants alone, as check() then tells.
  virtual bool may_refuse() const { return false; }
  /// Throws the InputError with which draw() would refuse, and takes no step.
  virtual void check(const Potential& /*potential*/, double /*tolerance*/) const {}

  /// Saves or loads `chain.memory`; see core/archive.hpp. It is loaded only by the same type of
  /// sampler, for the same potential, and after the position. Without this, a loaded chain starts
  /// from its position with an empty memory.
  virtual void persist(Archive& /*archive*/, Chain& /*chain*/) const {}
};

}  // namespace lapsrl
