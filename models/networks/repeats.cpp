#include <string_view>
#include <utility>

#include <lapsrl/models/networks/repeats.hpp>

namespace lapsrl::detail {

void Repeats::add(const Vector& row, Index inputs) {
  constexpr std::size_t most_inputs = 1 << 16;  // Among more, few recur.
  const auto targets = row.tail(row.size() - inputs);
  const std::size_t key = std::hash<std::string_view>()(
      {reinterpret_cast<const char*>(row.data()), inputs * sizeof(double)});
  const auto found = firsts_.find(key);
  if (found == firsts_.end()) {
    if (firsts_.size() < most_inputs)
      firsts_.emplace(key, First{std::ssize(group_of_row_), targets});
    return group_of_row_.push_back(-1);
  }
  First& first = found->second;
  if (group_of_row_[first.row] < 0) {
    group_of_row_[first.row] = std::ssize(groups_);
    groups_.push_back({1, std::move(first.targets), Vector::Zero(targets.size())});
  }
  Group& group = groups_[group_of_row_.emplace_back(Index{group_of_row_[first.row]})];
  const Vector shift = targets - group.means;
  group.means += shift / ++group.count;
  group.squares += shift.cwiseProduct(targets - group.means);
}

}  // namespace lapsrl::detail
