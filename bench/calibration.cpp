// Simulation-based calibration of every model under the default sampler, at length.

#include "tests/support/calibration.hpp"

#include <fmt/format.h>

int main() {
  constexpr int count = 4000;
  fmt::print("| Model | p-value of {} ranks |\n| --- | --- |\n", count);
  for (const auto& [name, trial] : lapsrl::testing::calibration_trials()) {
    fmt::print("| {} | {:.2g} |\n", name,
               lapsrl::testing::calibration_p_value(name, trial, count, 2));
  }
}
