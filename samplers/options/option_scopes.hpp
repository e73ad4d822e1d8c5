#pragma once

// Holds a sampler's options to the scopes that LangevinOptions::fields declares.

#include <string_view>

#include <lapsrl/samplers/langevin.hpp>

namespace lapsrl::detail {

struct SamplerKind {
  Integrator integrator;
  Estimator estimator;
  bool automatic = false;
};

/// Whether an option can have an effect on this kind of sampler, given suitable other options.
bool can_apply(std::string_view option, SamplerKind kind);

/// `options` with the defaults that have an effect filled in. Throws OptionError for one that is
/// given and would have none, or that is at odds with another.
LangevinOptions resolve_options(LangevinOptions options, SamplerKind kind);

}  // namespace lapsrl::detail
