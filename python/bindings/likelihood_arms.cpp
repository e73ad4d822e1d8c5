// The models of a bandit from a Likelihood.

#include <cmath>
#include <map>

#include <lapsrl/core/math.hpp>
#include <lapsrl/core/text/numbers.hpp>
#include <lapsrl/models/contextual_arms.hpp>
#include <lapsrl/models/joint_arms.hpp>
#include <lapsrl/samplers/guards/gradient_guard.hpp>

#include "components.hpp"
#include "likelihoods.hpp"
#include "own_models.hpp"

namespace lapsrl::python {
namespace {

/// Gives a point's energy, and overwrites the gradient.
using EnergyFunction = std::function<double(const Vector& x, Vector& gradient)>;

/// Rewards that under 1% of the prior can explain would keep most chains from starting.
constexpr int prior_draws = 100;
/// In sizes of a draw from the prior. Further out, rounding hides a posterior's width from a
/// sampler.
constexpr double furthest_mode = 0x1p40;
/// An energy that would rise by less over the whole way so far is level but for rounding.
constexpr double least_rise = 1e-9;

std::optional<Vector> find_finite_point(const Potential& prior, const EnergyFunction& energy) {
  Rng rng(0);
  Vector x(prior.dimension());
  Vector gradient(x.size());
  for (int k = 0; k < prior_draws; ++k) {
    prior.draw_prior(rng, x);
    if (std::isfinite(energy(x, gradient)) && gradient.allFinite()) return x;
  }
  return {};
}

/// Whether the parameter of this axis has been rounded to an end of its range.
bool is_at_edge(const Potential& potential, const Vector& x, Index axis) {
  Vector here(x.size());
  Vector further(x.size());
  potential.constrain(x, std::span(here.data(), here.size()));
  potential.constrain(2 * x, std::span(further.data(), further.size()));
  return here[axis] == further[axis];
}

/// Whether the energy never turns up again, downhill from `start` along one axis. The steps double,
/// so a function is not called much further out than its posterior lies.
bool falls_along(const Potential& prior, const EnergyFunction& energy, const Vector& start,
                 Index axis, double slope) {
  Vector x = start;
  Vector gradient(x.size());
  const double size = start[axis] != 0 ? std::abs(start[axis]) : 1;
  double step = std::copysign(std::min(size, 1.0), -slope);
  for (; std::abs(step) < furthest_mode * std::max(size, 1.0); step *= 2) {
    x[axis] = start[axis] + step;
    if (x[axis] * step > 0 && is_at_edge(prior, x, axis)) break;
    const double value = energy(x, gradient);
    if (!std::isfinite(value)) return value == -infinity;
    if (gradient[axis] * step > least_rise) return false;
  }
  return true;
}

bool falls_without_end(const Potential& prior, const EnergyFunction& energy, const Vector& start) {
  Vector slopes(start.size());
  energy(start, slopes);
  for (Index axis = 0; axis < start.size(); ++axis) {
    if (falls_along(prior, energy, start, axis, slopes[axis])) return true;
  }
  return false;
}

/// Why `arm` cannot learn the data of `added`, or nothing.
std::string find_fault(const Potential& arm, const Potential& added) {
  const Batch all = Batch::all(added.size());
  // As if all of the arm's data were like the new. That mostly spares a pass over the old.
  const double weight = 1 + static_cast<double>(arm.size()) / static_cast<double>(added.size());
  const EnergyFunction alike = [&](const Vector& x, Vector& gradient) {
    return added.weighted_energy(x, all, weight, gradient);
  };
  const EnergyFunction posterior = [&](const Vector& x, Vector& gradient) {
    const double old = arm.weighted_energy(x, Batch::all(arm.size()), 1, gradient);
    return old + added.likelihood_energy(x, all, gradient);
  };
  const std::optional<Vector> start = find_finite_point(added, alike);
  if (!start) return "its logarithm or its gradient is not finite at any draw from the priors";
  if (falls_without_end(added, alike, *start) && falls_without_end(added, posterior, *start))
    return "the posterior would be improper, or lie absurdly far out in the priors' tails";
  return {};
}

/// `Base` is a model of a BatchPotential.
template <class Base>
class LikelihoodArms final : public Base {
 public:
  using Options = ObjectOptions;

  /// `prior` is a block without data.
  LikelihoodArms(const char* name, const EnvSpec& spec, const BatchPotential& prior)
      : Base(name, spec, prior), prior_(prior) {}

  /// Refuses rewards whose likelihood is 0 or NaN wherever the prior has weight, and those that
  /// would make a posterior improper, as a negative count does.
  void check_rewards(const ArmRewards& batch) const override {
    std::map<Index, Added> by_block;
    for (Index k = 0; k < batch.size; ++k) {
      auto [context, arm, reward] = batch.at(k);
      this->spec().check(context, arm, {.observation = context, .reward = reward});
      if constexpr (requires { &Base::row_of; }) context = this->row_of(context, arm);
      Added& added = by_block.try_emplace(this->block_of(arm), Added{prior_}).first->second;
      added.data.add(context, reward);
      added.lowest = std::min(added.lowest, reward);
      added.highest = std::max(added.highest, reward);
    }
    for (const auto& [block, added] : by_block) {
      const std::string fault = find_fault(this->block(block), added.data);
      // A wrong gradient can keep a chain busy without end. One reward may not show it.
      if (Rng rng(0); fault.empty() && this->block(block).size() < 4)
        detail::require_true_gradient(added.data, rng);
      if (fault.empty()) continue;
      std::string message = "the Likelihood cannot explain the reward";
      if (added.lowest < added.highest) message += "s from " + format_number(added.lowest) + " to";
      message += " " + format_number(added.highest);
      if (!this->shares_weights()) message += " of the action " + std::to_string(block);
      throw InputError(message.append(": ").append(fault));
    }
  }

 private:
  struct Added {
    BatchPotential data;
    double lowest = infinity;
    double highest = -infinity;
  };

  BatchPotential prior_;
};

}  // namespace

void add_likelihood(Registry& registry, const std::string& type, nb::handle likelihood,
                    const std::shared_ptr<Host>& host) {
  using Joint = LikelihoodArms<JointArmsModel<BatchPotential>>;
  using Separate = LikelihoodArms<ContextualArmsModel<BatchPotential>>;
  const BatchPotential prior(likelihood, host);
  const auto shared = nb::cast<std::optional<bool>>(likelihood.attr("shared"));
  if (shared == true) {
    if (likelihood.attr("value").is_none())
      throw InputError("a shared Likelihood needs a `value` to compare arms by");
    registry.add_model_from<Joint>(type, written_in_python, [prior](const EnvSpec& spec) {
      return std::make_unique<Joint>("python_joint_arms", spec, prior);
    });
    return;
  }
  registry.add_model_from<Separate>(type, written_in_python, [prior, shared](const EnvSpec& spec) {
    if (spec.arm_features > 0 && !shared) {
      throw InputError(
          "these arms have features, so say whether a Likelihood's parameters are one set for all "
          "arms, by shared=True, or each arm's own, by shared=False");
    }
    return std::make_unique<Separate>("python_arms", spec, prior);
  });
}

}  // namespace lapsrl::python
