#pragma once

#include <optional>

#include <lapsrl/samplers/langevin_options.hpp>
#include <lapsrl/samplers/preconditioner.hpp>

namespace lapsrl::detail {

/// The metric under which the posterior is nearest to N(0, I) in Fisher divergence, as in nutpie
/// (Seyboldt, Carlson and Carpenter, 2026). Each column of `moves` is the difference of two draws,
/// and that of `changes` the difference of their gradients. Without a `kind`, it is diagonal with
/// corrections of low rank, or dense where that is not enough. `last` is what it improves on.
/// If `walled`, gradients miss part of the shape, so no scale goes far beyond the draws' spread.
Preconditioner fit_metric(Matrix moves, Matrix changes, const Preconditioner& last,
                          std::optional<Preconditioning> kind, bool walled = false);

}  // namespace lapsrl::detail
