#pragma once

// The models that a user writes in Python.

#include "host.hpp"

namespace lapsrl::python {

/// Adds the type of a Likelihood. Both require the GIL.
void add_likelihood(Registry& registry, const std::string& type, nb::handle likelihood,
                    const std::shared_ptr<Host>& host);
/// Adds the type of a Simulator.
void add_simulator(Registry& registry, const std::string& type, nb::handle simulator,
                   const std::shared_ptr<Host>& host);

}  // namespace lapsrl::python
