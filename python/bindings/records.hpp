#pragma once

#include <lapsrl/core/data/record.hpp>

#include "values.hpp"

namespace lapsrl::python {

/// From anything with keys. None has no fields, and a field that is None or pandas' NA is left out.
Record record_of(nb::handle fields);

/// Each name, with its record: from a list of names, or a dictionary with a record for each.
std::vector<std::pair<std::string, Record>> described_arms(nb::handle arms);

}  // namespace lapsrl::python
