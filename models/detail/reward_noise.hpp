#pragma once

#include <lapsrl/core/env_spec.hpp>

namespace lapsrl::detail {

/// The default of a bandit model's option `noise_std`. Throws OptionError if there is none.
inline double published_noise_std(const EnvSpec& spec) {
  if (const std::optional<double> scale = spec.noise_scale()) return *scale;
  throw OptionError("noise_std", "is required, as the bandit does not state its noise");
}

}  // namespace lapsrl::detail
