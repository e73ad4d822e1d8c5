#pragma once

// One step of each discretisation of Langevin dynamics. In their equations, g is the gradient of U
// or an estimate of it (estimators.hpp), S is the preconditioner, w ~ N(0, I), and h is `step`.
//
// With 64 parameters or more under a diagonal S, an unadjusted step is one vector kernel, whose w
// has single precision. All else is in double precision.

#include <lapsrl/samplers/integrators/metropolis.hpp>
#include <lapsrl/samplers/integrators/overdamped.hpp>
#include <lapsrl/samplers/integrators/underdamped.hpp>
