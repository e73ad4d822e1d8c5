#include <array>
#include <cmath>
#include <functional>
#include <numeric>
#include <optional>

#include <fmt/format.h>

#include <lapsrl/core/options.hpp>
#include <lapsrl/samplers/gradient_check.hpp>
#include <lapsrl/samplers/measure/curvature.hpp>

namespace lapsrl {
namespace {

using Problem = std::optional<std::string>;
/// Returns an energy, and adds its gradient to the second argument.
using Term = std::function<double(const Vector&, Vector&)>;

Vector gradient_of(const Term& term, const Vector& x) {
  Vector gradient = Vector::Zero(x.size());
  term(x, gradient);
  return gradient;
}

/// `widths` is the scale of each coordinate, which makes the comparison free of units.
Problem check_term(std::string_view name, const Term& term, const Vector& x, const Vector& widths,
                   double tolerance) {
  Vector gradient = Vector::Zero(x.size());
  const double energy = term(x, gradient);
  if (!std::isfinite(energy) || !gradient.allFinite()) {
    return fmt::format("{} or its gradient is NaN or infinite at a draw from the prior", name);
  }
  Vector twice = gradient;
  term(x, twice);
  if (!twice.isApprox(2 * gradient, tolerance)) {
    return fmt::format("{} overwrites the gradient instead of adding to it", name);
  }
  for (Index j = 0; j < x.size(); ++j) {
    // No one step suits every function, so the best of several counts.
    double nearest = infinity;
    bool agrees = false;
    for (int power = 2; power <= 9 && !agrees; ++power) {
      const double step = widths[j] * std::pow(10, -power);
      const Vector offset = step * Vector::Unit(x.size(), j);
      const double slope = (term(x + offset, twice) - term(x - offset, twice)) / (2 * step);
      const double error = std::abs(slope - gradient[j]);
      if (error < std::abs(nearest - gradient[j])) nearest = slope;
      const double rounding = 1e-12 * (std::abs(energy) + 1) / widths[j];
      agrees = error <= tolerance * std::abs(gradient[j]) + 100 * rounding;
    }
    if (agrees) continue;
    return fmt::format("the gradient of {} is {:.6g} in coordinate {}, but differences give {:.6g}",
                       name, gradient[j], j, nearest);
  }
  return {};
}

Term likelihood_of(const Potential& potential, Batch batch) {
  return [&potential, batch](const Vector& x, Vector& gradient) {
    return potential.likelihood_energy(x, batch, gradient);
  };
}

Problem check_batches(const Potential& potential, const Vector& x, const Vector& widths,
                      double tolerance) {
  std::vector<Index> indices(potential.size());
  std::iota(indices.rbegin(), indices.rend(), 0);
  const std::span all(indices);
  const auto part = [&](const Batch& batch) -> Vector {
    return gradient_of(likelihood_of(potential, batch), x).cwiseProduct(widths);
  };
  const Vector first = part(Batch(all.first(all.size() / 2)));
  const Vector second = part(Batch(all.subspan(all.size() / 2)));
  const Vector error = first + second - part(Batch::all(potential.size()));
  if (error.norm() <= tolerance * (first.norm() + second.norm())) return {};
  return "the likelihood's gradients over two halves of the data do not add up to that over all";
}

Problem check_weighted(const Potential& potential, const Term& prior, const Vector& x,
                       const Vector& widths, double tolerance) {
  constexpr double weight = 3;
  const Batch all = Batch::all(potential.size());
  const Vector of_prior = gradient_of(prior, x).cwiseProduct(widths);
  const Vector of_data =
      weight * gradient_of(likelihood_of(potential, all), x).cwiseProduct(widths);
  Vector gradient = Vector::Ones(x.size());
  potential.weighted_energy(x, all, weight, gradient);
  const Vector error = gradient.cwiseProduct(widths) - of_prior - of_data;
  if (error.norm() <= tolerance * (of_prior.norm() + of_data.norm())) return {};
  return "the gradient of weighted_energy() is not the prior's plus the weighted likelihood's";
}

/// Stein's identity: under the prior, E[f(x_j) dU/dx_j] = E[f'(x_j)]. The two bounded functions
/// here, one odd and one even, tell a wrong width from a wrong centre even with heavy tails.
Problem check_prior_draws(const Potential& potential, const Term& prior, const Vector& widths,
                          Rng& rng) {
  constexpr int draws = 4000;
  Vector center(widths.size());
  Vector x(widths.size());
  potential.draw_prior(rng, center);
  Eigen::ArrayXXd sums = Eigen::ArrayXXd::Zero(x.size(), 2);
  Eigen::ArrayXXd squares = sums;
  Eigen::ArrayXXd residuals = sums;
  for (int k = 0; k < draws; ++k) {
    potential.draw_prior(rng, x);
    const Eigen::ArrayXd odd = (x - center).cwiseQuotient(widths).array().tanh();
    const Eigen::ArrayXd slope = gradient_of(prior, x).cwiseProduct(widths);
    residuals << odd * slope - (1 - odd.square()), slope;
    sums += residuals;
    squares += residuals.square();
  }
  Index worst = 0;
  const double score =
      (sums.abs() / (squares + 1e-300).sqrt()).rowwise().maxCoeff().maxCoeff(&worst);
  if (score < 6) return {};
  return fmt::format(
      "draw_prior() does not follow prior_energy() in coordinate {}; is a Jacobian missing?",
      worst);
}

}  // namespace

GradientCheck check_gradient(const Potential& potential, const GradientCheckOptions& options) {
  Range{1, 1e6}.check("points", static_cast<double>(options.points));
  positive.check("tolerance", options.tolerance);
  Rng rng(options.seed);
  const Vector widths = detail::prior_frame(potential, rng).conditional_scales();
  const Term prior = [&](const Vector& x, Vector& gradient) {
    return potential.prior_energy(x, gradient);
  };
  const Term likelihood = likelihood_of(potential, Batch::all(potential.size()));

  std::array<Problem, 5> found;
  auto& [of_prior, of_likelihood, of_batches, of_weighted, of_draws] = found;
  if (potential.size() == 0)
    of_likelihood = "the likelihood cannot be checked until observations are added";
  Vector x(potential.dimension());
  for (Index k = 0; k < options.points; ++k) {
    draw_start(potential, rng, x);
    if (!of_prior) of_prior = check_term("the prior", prior, x, widths, options.tolerance);
    if (!of_likelihood) {
      of_likelihood = check_term("the likelihood", likelihood, x, widths, options.tolerance);
    }
    if (!of_batches && !of_likelihood && potential.size() > 1) {
      of_batches = check_batches(potential, x, widths, options.tolerance);
    }
    if (!of_weighted && !of_prior && !of_likelihood) {
      of_weighted = check_weighted(potential, prior, x, widths, options.tolerance);
    }
  }
  if (!of_prior && !potential.starting_point(rng, x))
    of_draws = check_prior_draws(potential, prior, widths, rng);

  GradientCheck check;
  for (const Problem& problem : found) {
    if (problem) check.problems.push_back(*problem);
  }
  return check;
}

}  // namespace lapsrl
