#pragma once

#include <string>

#include <doctest/doctest.h>
#include <hwy/targets.h>

namespace lapsrl::testing {

/// Runs `check` with the kernels of each instruction set that this processor has.
template <class Check>
void on_every_target(Check check) {
  struct Restore {
    ~Restore() { hwy::SetSupportedTargetsForTest(0); }
  } const restore;
  for (const auto target : hwy::SupportedAndGeneratedTargets()) {
    hwy::SetSupportedTargetsForTest(target);
    INFO("on ", std::string(hwy::TargetName(target)));
    check();
  }
}

}  // namespace lapsrl::testing
