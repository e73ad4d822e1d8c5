#include <algorithm>
#include <fstream>
#include <string>

#include <lapsrl/experiment/threads/cpu_quota.hpp>

namespace lapsrl::detail {
namespace {

/// That of one group. "max" in version 2, and -1 in version 1, mean none.
std::optional<Index> quota_of(const std::filesystem::path& group) {
  Index quota = 0;
  Index period = 0;
  if (!(std::ifstream(group / "cpu.max") >> quota >> period)) {
    std::ifstream(group / "cpu.cfs_quota_us") >> quota;
    std::ifstream(group / "cpu.cfs_period_us") >> period;
  }
  if (quota <= 0 || period <= 0) return {};
  return (quota + period - 1) / period;
}

}  // namespace

std::optional<Index> cpu_quota(const std::filesystem::path& root) {
  std::optional<Index> least;
  std::ifstream groups(root / "proc/self/cgroup");
  // A line is NUMBER:CONTROLLERS:PATH. Version 2 names no controllers.
  for (std::string number, controllers, path; std::getline(groups, number, ':') &&
                                              std::getline(groups, controllers, ':') &&
                                              std::getline(groups, path);) {
    if (!controllers.empty() && ("," + controllers + ",").find(",cpu,") == std::string::npos)
      continue;
    const auto mount = root / "sys/fs/cgroup" / (controllers.empty() ? "" : "cpu");
    // Any group above may set the limit, and a container sees its own as the top.
    for (auto group = std::filesystem::path(path).relative_path();; group = group.parent_path()) {
      if (const auto quota = quota_of(mount / group))
        least = std::min(*quota, least.value_or(*quota));
      if (group.empty()) break;
    }
  }
  return least;
}

}  // namespace lapsrl::detail
