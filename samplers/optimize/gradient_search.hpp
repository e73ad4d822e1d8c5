#pragma once

// Algorithm 1 of Zhang, Liang and Charikar, "A Hitting Time Analysis of Stochastic Gradient
// Langevin Dynamics" (2017), and the methods that the paper compares it with. In its symbols,
// step_size is eta, inverse_temperature xi, smoothing sigma, max_move D and steps k_max.
//
//   Optimum best = SgldOptimizer().minimize(objective, BallDomain(5), {.seed = 1});

#include <array>

#include <lapsrl/core/limits.hpp>
#include <lapsrl/samplers/optimize/optimizer.hpp>

namespace lapsrl {

enum class UpdateRule {
  sgld,           ///< x - eta g + sqrt(2 eta / xi) N(0, I), for a minibatch gradient g.
  langevin,       ///< The same with the gradient of all the data (equation 2).
  sgd,            ///< x - eta g.
  perturbed_sgd,  ///< x - eta (g + w), for w uniform on a sphere (equation 1).
};

enum class SearchSchedule { annealed, plain };
constexpr auto choices(SearchSchedule /*tag*/) { return std::array{"annealed", "plain"}; }

enum class SmoothingEstimator { automatic, sampled };
constexpr auto choices(SmoothingEstimator /*tag*/) { return std::array{"auto", "sampled"}; }

namespace detail {

/// A set of update rules, with a bit for each.
using Rules = unsigned;
constexpr Rules rules(UpdateRule rule) { return 1U << static_cast<unsigned>(rule); }

}  // namespace detail

/// A value that is given holds for every step. docs/optimizer.md says how the rest are derived.
struct GradientSearchOptions {
  std::optional<SearchSchedule> schedule{};
  Index steps = 20'000;
  std::optional<double> step_size{};
  std::optional<double> inverse_temperature{};
  std::optional<double> max_move{};
  std::optional<double> perturbation{};
  std::optional<double> smoothing{};
  SmoothingEstimator estimator = SmoothingEstimator::automatic;
  std::optional<Index> batch_size{};
  std::optional<Index> evaluate_every{};
  std::optional<double> significance{};

  void fields(auto& field) {
    using enum UpdateRule;
    constexpr detail::Rules thermal = detail::rules(sgld) | detail::rules(langevin);
    field("schedule", schedule,
          "`plain` is one chain with constant settings, as in the paper. Default: `annealed`, "
          "unless the step size or the temperature is given.");
    field("steps", steps, limits::steps, "Total number of steps.");
    field("step_size", step_size, positive,
          "The step size, eta in the paper. Default: from the measured gradient.");
    detail::only(field, thermal)(
        "inverse_temperature", inverse_temperature, positive,
        "The inverse temperature, xi in the paper. Default: from the measured gradient.");
    detail::only(field, thermal)("max_move", max_move, positive,
                                 "A longer step than this is rejected. It is D in the paper. "
                                 "Default: 4 sqrt(2 eta d / xi).");
    detail::only(field, detail::rules(perturbed_sgd))(
        "perturbation", perturbation, positive,
        "Length of the noise added to the gradient. Default: that of the gradient.");
    field("smoothing", smoothing, positive,
          "The width of the Gaussian smoothing, sigma in the paper. Default: none if there is a "
          "gradient, or else from the size of the domain.");
    field("estimator", estimator,
          "`sampled` smooths from values alone, even where there is a gradient or a closed form.");
    detail::only(field, ~detail::rules(langevin))(
        "batch_size", batch_size, Range{1, 1e7},
        "Observations in a gradient, drawn with replacement. Default: 4% of them, 32 to 2048.");
    field("evaluate_every", evaluate_every, limits::steps,
          "Steps between evaluations of the objective. Default: half a pass over the data.");
    field("significance", significance, non_negative,
          "How significantly a solution must beat one found with more smoothing, under the "
          "annealed schedule. 0 returns the lowest value seen. Default: 1.5.");
  }
};

/// A chain of noisy gradient steps in a domain. SGLD and Langevin reject a step that leaves it or
/// is too long. The two kinds of SGD have no limit on length, and project if the domain can.
class GradientSearch : public Optimizer {
 public:
  using Options = GradientSearchOptions;
  /// Throws OptionError for a value out of range, or an option that `rule` has no use for.
  GradientSearch(UpdateRule rule, const Options& options);
  /// With the schedule filled in. What depends on the objective is in each Optimum.
  const Options& options() const { return options_; }
  double most_steps() const final { return static_cast<double>(options_.steps); }

  /// Whether an option means anything to `rule`.
  static bool applies(std::string_view option, UpdateRule rule);

 private:
  Optimum run(const Objective& objective, const Domain& domain, const Search& search) const final;

  UpdateRule rule_;
  Options options_;
};

template <UpdateRule rule>
class GradientSearchOf final : public GradientSearch {
 public:
  explicit GradientSearchOf(const Options& options = {}) : GradientSearch(rule, options) {}
  static bool takes(std::string_view option) { return applies(option, rule); }
};

using SgldOptimizer = GradientSearchOf<UpdateRule::sgld>;
using LangevinOptimizer = GradientSearchOf<UpdateRule::langevin>;
using SgdOptimizer = GradientSearchOf<UpdateRule::sgd>;
using PerturbedSgdOptimizer = GradientSearchOf<UpdateRule::perturbed_sgd>;

}  // namespace lapsrl
