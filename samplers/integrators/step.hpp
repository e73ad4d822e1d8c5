#pragma once

#include <lapsrl/core/kernels/noise.hpp>
#include <lapsrl/samplers/preconditioner.hpp>

namespace lapsrl::detail {

/// The update that LangevinUpdate describes, under any preconditioner. Its vectors are filled in
/// here, but for the velocity. `move` is scratch space. Returns |S' g|^2.
double take_step(LangevinUpdate update, Vector& x, const Vector& gradient,
                 const Preconditioner& preconditioner, Vector& move, Rng& rng);

}  // namespace lapsrl::detail
