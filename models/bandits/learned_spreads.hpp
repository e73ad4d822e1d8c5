#pragma once

// Empirical Bayes for the spreads of the groups of weights of SharedArms.

#include <lapsrl/models/shared_arms.hpp>

namespace lapsrl::detail {

/// The spreads before any data. Those that `options` state are the same ever after.
Spreads first_spreads(const SharedPotential& potential, const SharedArmsOptions& options);

/// The spreads that the potential's data speaks for. `fit` approximates its posterior.
Spreads learn_spreads(const SharedPotential& potential, const ScoreGaussian& fit,
                      const SharedArmsOptions& options);

/// Whether they differ by enough to be worth building a model anew.
bool spreads_differ(const SharedFeatures& features, const Spreads& learned);

}  // namespace lapsrl::detail
