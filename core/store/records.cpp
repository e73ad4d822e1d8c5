#include <random>

#include <lapsrl/core/store/records.hpp>

namespace lapsrl::detail {

std::uint64_t draw_first_id() {
  constexpr std::uint64_t largest_exact = std::uint64_t{1} << 53;
  // More decisions than one agent makes. Ids under it are left to files that counted from 1.
  constexpr std::uint64_t longest_count = std::uint64_t{1} << 44;
  std::random_device entropy;
  return std::uniform_int_distribution(longest_count, largest_exact - longest_count)(entropy);
}

}  // namespace lapsrl::detail
