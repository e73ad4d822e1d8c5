#pragma once

#include <algorithm>
#include <array>
#include <ctime>

namespace lapsrl::bench {

/// Units of work per second of processor time, where each call of `run` does `work` of them: the
/// fastest of five calls, after one to warm up, as other load can only slow a call down.
/// peers/stopwatch.py does the same.
template <class Run>
double rate_of(double work, Run run) {
  run();
  std::array<double, 5> seconds{};
  for (double& taken : seconds) {
    const std::clock_t start = std::clock();
    run();
    taken = static_cast<double>(std::clock() - start) / CLOCKS_PER_SEC;
  }
  return work / std::ranges::min(seconds);
}

}  // namespace lapsrl::bench
