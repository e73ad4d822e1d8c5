#pragma once

// Empirical Bayes for the spread of a group of weights: the deviation of their Gaussian prior.

#include <lapsrl/samplers/linear_scores.hpp>

namespace lapsrl::detail {

/// A model is built anew for a spread that has changed by this factor.
inline constexpr double tolerated_spread_ratio = 1.4;
/// Spreads are first learned from this many transitions, and again whenever those have doubled.
inline constexpr Index first_spread_refit = 8;

/// A log likelihood of a spread, on a grid of its logarithm.
using SpreadEvidence = Eigen::Array<double, 24, 1>;

/// What a weight's data says of its group's spread: the log of the integral of its likelihood
/// against each prior. The likelihood is the `posterior` divided by the prior N(0, 1), in units of
/// the `present` spread.
SpreadEvidence evidence_of(Moments posterior, double present);

/// The root of the posterior mean of a squared spread, which is what a new weight's variance is.
/// The hyperprior is half of Student's t with three degrees of freedom and the deviation `scale`.
double estimate_spread(const SpreadEvidence& evidence, double scale);

}  // namespace lapsrl::detail
