#include <algorithm>
#include <mutex>
#include <random>
#include <utility>

#include <fmt/format.h>
#include <pthread.h>

#include <lapsrl/agents/live/pending_decisions.hpp>
#include <lapsrl/core/archive.hpp>

namespace lapsrl::detail {
namespace {

/// Doubles, and so JSON, hold every whole number up to this.
constexpr DecisionId largest_exact_id = DecisionId{1} << 53;
/// More decisions than one process makes. Ids under it are left to files that counted from 1.
constexpr DecisionId longest_count = DecisionId{1} << 44;

DecisionId draw_first_id() {
  std::random_device entropy;
  return std::uniform_int_distribution(longest_count, largest_exact_id - longest_count)(entropy);
}

/// A number that changes in the child of each fork. getpid() would cost each decision a system
/// call.
std::uint64_t count_forks() {
  static std::uint64_t forks = 0;
  static std::once_flag registered;
  std::call_once(registered, ::pthread_atfork, nullptr, nullptr, +[] { ++forks; });
  return forks;
}

}  // namespace

PendingDecisions::PendingDecisions() : next_(draw_first_id()), forks_(count_forks()) {}

DecisionId PendingDecisions::add(Choice choice) {
  if (const std::uint64_t forks = count_forks(); std::exchange(forks_, forks) != forks)
    next_ = draw_first_id();
  next_ = std::max(next_, least_);
  while (entries_.contains(next_)) ++next_;
  if (next_ + 1 == 0) throw InputError("there are no ids left");
  entries_.emplace_hint(entries_.end(), next_, Entry{std::move(choice), added_++});
  end_ = std::max(end_, next_ + 1);
  return next_++;
}

auto PendingDecisions::find(DecisionId id) const -> Entries::const_iterator {
  if (const auto found = entries_.find(id); found != entries_.end()) return found;
  throw InputError(
      fmt::format("the id {} is not pending: its reward has been learned already, it was "
                  "discarded, or it is unknown to this agent, as are the decisions of other "
                  "workers and those made after its file was saved",
                  id));
}

std::vector<DecisionId> PendingDecisions::ids() const {
  std::vector<std::pair<Index, DecisionId>> ranked;
  ranked.reserve(entries_.size());
  for (const auto& [id, entry] : entries_) ranked.emplace_back(entry.age_rank, id);
  std::ranges::sort(ranked);
  std::vector<DecisionId> ids;
  ids.reserve(ranked.size());
  for (const auto& [rank, id] : ranked) ids.push_back(id);
  return ids;
}

void PendingDecisions::skip_to(DecisionId id) { least_ = std::max(least_, id); }

void PendingDecisions::persist(Archive& archive, Index features, Index arms,
                               const std::function<void(const Observation&)>& check) {
  archive("next_id", end_);
  archive.require(end_ > 0, "the next id is 0");
  const std::vector<DecisionId> saved = ids();
  archive.list("pending", std::ssize(saved), [&](Archive& items, std::string_view name, Index i) {
    DecisionId id = archive.loading() ? 0 : saved[i];
    Choice choice = archive.loading() ? Choice() : at(id);
    items.section(name, [&](Archive& item) {
      item("id", id);
      item("context", choice.context, features);
      item("action", choice.action, 0, arms - 1);
    });
    if (!archive.loading()) return;
    check(choice.context);
    archive.require(id > 0 && id < end_ && entries_.emplace(id, Entry{choice, added_++}).second,
                    "a pending id is repeated or was never given");
  });
}

}  // namespace lapsrl::detail
