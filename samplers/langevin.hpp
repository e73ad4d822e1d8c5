#pragma once

// The Langevin family. A sampler is an integrator (integrators.hpp), a gradient estimator
// (estimators.hpp) and a preconditioner, under one of three schedules. docs/samplers.md says
// which to pick. Constructors throw OptionError for an option that would have no effect.

#include <string_view>

#include <lapsrl/samplers/abilities/incremental.hpp>
#include <lapsrl/samplers/abilities/tested_gaussian.hpp>
#include <lapsrl/samplers/langevin_options.hpp>

namespace lapsrl {

enum class Integrator { overdamped, underdamped, metropolis };

class Langevin : public Sampler {
 public:
  using Options = LangevinOptions;

  /// With the defaults of its schedule filled in.
  const Options& options() const { return options_; }
  Integrator integrator() const { return integrator_; }
  Estimator estimator() const { return estimator_; }
  /// The most steps of an adaptive draw, except on a network.
  Index budget() const { return options_.max_steps.value_or(default_max_steps_); }

  /// Under the theory schedule, throws InputError if a constant is unknown or the draw is over
  /// budget. Throws NumericalError if the chain diverges and no smaller step is allowed or helps.
  SamplerReport draw(const Potential& potential, double tolerance, Chain& chain,
                     Rng& rng) const final;

  bool joins_blocks() const final { return options_.as_published; }
  bool uses_tolerance() const final { return options_.schedule != Schedule::fixed; }
  SamplerSetup setup() const override { return {false, options_.schedule == Schedule::adaptive}; }
  bool may_refuse() const final {
    return options_.schedule == Schedule::theory ||
           options_.preconditioner == Preconditioning::dense;
  }
  void check(const Potential& potential, double tolerance) const final;
  void persist(Archive& archive, Chain& chain) const final;

 protected:
  /// A draw by one kind of chain; see chains/chain_kind.hpp.
  using Method = void (*)(const Langevin&, const Target&, double tolerance, Chain&, Rng&);

  Langevin(Integrator integrator, Estimator estimator, const Options& options,
           bool automatic = false);

  /// Whether an option can apply to this combination, under some schedule.
  static bool applies(std::string_view option, Integrator integrator, Estimator estimator);

 private:
  virtual Method pick(const Target& target, const Chain& chain) const;

  Integrator integrator_;
  Estimator estimator_;
  Index default_max_steps_;
  Options options_;
};

template <Integrator integrator_kind, Estimator estimator_kind>
class LangevinOf : public Langevin {
 public:
  explicit LangevinOf(const Options& options = {})
      : Langevin(integrator_kind, estimator_kind, options) {}
  static bool takes(std::string_view option) {
    return applies(option, integrator_kind, estimator_kind);
  }
};

/// The unadjusted Langevin algorithm.
using Ula = LangevinOf<Integrator::overdamped, Estimator::full>;
/// Stochastic gradient Langevin dynamics (Welling and Teh, 2011).
using Sgld = LangevinOf<Integrator::overdamped, Estimator::minibatch>;
/// SVRG-LD and SARAH-LD (Kinoshita and Suzuki, 2022). LaPSRL was published with the latter.
using SvrgLd = LangevinOf<Integrator::overdamped, Estimator::svrg>;
using SarahLd = LangevinOf<Integrator::overdamped, Estimator::sarah>;
/// The Metropolis-adjusted Langevin algorithm.
using Mala = LangevinOf<Integrator::metropolis, Estimator::full>;
/// Langevin dynamics with momentum. Its option `estimator` chooses the estimator.
using Underdamped = LangevinOf<Integrator::underdamped, Estimator::full>;

/// The default sampler, which picks a kind of chain for each potential; see docs/auto.md. Near a
/// Gaussian it takes adjusted Langevin steps that are exact on one, and elsewhere the trajectories
/// of Nuts. It also jumps between the modes that it finds. Its cost grows only with the logarithm
/// of the tolerance, and it reads only a batch of much data if the potential is `append_only`. On a
/// neural network it is Underdamped with minibatches, and under the fixed and theory schedules it
/// is Mala. On a bandit's logistic regression it takes slice steps round a Gaussian, at a cost that
/// does not grow with the data.
class AutoSampler final : public Langevin, public Incremental, public detail::TestsGaussians {
 public:
  explicit AutoSampler(const Options& options = {});
  static bool takes(std::string_view option);

  SamplerSetup setup() const override { return {true, Langevin::setup().adaptive}; }

 private:
  Method pick(const Target& target, const Chain& chain) const override;

  bool is_incremental(bool cold) const override {
    return !cold && options().schedule == Schedule::adaptive;
  }
  const ScoreGaussian* update(const Potential& potential, Chain& chain) const override;
  const ScoreGaussian* approximation(const Chain& chain) const override;
  std::optional<double> gaussian_spread() const override { return {}; }
  detail::TestedGaussian* tested(Chain& chain) const override;
};

}  // namespace lapsrl
