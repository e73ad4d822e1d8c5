#pragma once

#include <functional>

#include <lapsrl/samplers/optimize/optimizer.hpp>

namespace lapsrl::detail {

using Minimize = std::function<Optimum(const Objective&, const Domain&, const Search&)>;

/// Runs `minimize` in coordinates in which the domain is about as wide along every axis as along
/// its widest, as one step size must serve them all. The search and the result are in the user's.
Optimum on_even_axes(const Minimize& minimize, const Objective& objective, const Domain& domain,
                     const Search& search);

}  // namespace lapsrl::detail
