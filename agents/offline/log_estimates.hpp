#pragma once

#include <lapsrl/agents/offline/log_pass.hpp>

namespace lapsrl::detail {

/// Every estimate and count of a pass, with no warnings yet. `binary` is whether rewards can only
/// be 0 or 1.
OfflineResult estimates_of(const Pass& pass, bool binary);

}  // namespace lapsrl::detail
