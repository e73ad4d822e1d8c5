#include <algorithm>
#include <cmath>
#include <functional>
#include <numeric>

#include <lapsrl/agents/offline/log_pass.hpp>
#include <lapsrl/core/math.hpp>
#include <lapsrl/core/random.hpp>
#include <lapsrl/core/text/phrases.hpp>

namespace lapsrl::detail {
namespace {

/// Whether the action changes far less often than both its propensities and the arms' shares imply.
/// The first spares a policy that learns, whose long runs have high propensities, and the second a
/// log whose propensities are wrong.
bool is_sorted_by_action(const DecisionLog& log) {
  std::vector<double> counts(log.problem.arms.size());
  double changes = 0;
  double by_propensities = 0;
  for (Index row = 1; row < log.rows(); ++row) {
    ++counts[log.actions[row]];
    if (log.actions[row] != log.actions[row - 1]) {
      ++changes;
    } else {
      // A repeat of probability p stands for (1 - p) / p changes. The cap keeps luck out.
      by_propensities += std::min(1 / log.propensity(row) - 1, 1.0);
    }
  }
  const auto pairs = static_cast<double>(log.rows() - 1);
  double by_shares = 0;
  for (const double count : counts) by_shares += count * (1 - count / pairs);
  // With two even arms, which is the worst case, chance gives this lead in one log of 40,000.
  constexpr double lead = 20;
  return 2 * changes + lead < std::min(by_propensities, by_shares);
}

/// Whether the ranks of successive values are closely correlated, by von Neumann's ratio.
bool has_correlated_ranks(const std::vector<double>& values) {
  // A trend or a season stays well under this correlation.
  constexpr double correlation = 0.75;
  // The scatter, over the square of the count, of 30 distinct values or of 10 rare ones. Fewer may
  // be in order by chance, or be the first mistakes of a policy that learns.
  constexpr double least_scatter = 10;
  std::vector<double> sorted = values;
  std::ranges::sort(sorted);
  double scatter = 0;
  double steps = 0;
  double previous = 0;
  for (Index row = 0; row < std::ssize(values); ++row) {
    const auto ties = std::ranges::equal_range(sorted, values[row]);
    // The values below it less those above, which is its rank about the middle.
    const auto rank =
        static_cast<double>((ties.begin() - sorted.begin()) - (sorted.end() - ties.end()));
    scatter += square(rank);
    if (row > 0) steps += square(rank - previous);
    previous = rank;
  }
  return scatter > least_scatter * square(static_cast<double>(values.size())) &&
         steps < 2 * (1 - correlation) * scatter;
}

/// Those of a policy that learns rise too, but only until it explores. Those of a uniform one fall
/// as arms are added.
bool is_sorted_by_propensity(const DecisionLog& log) {
  const std::vector<double>& values = log.propensities;
  const auto is_uniform = [](double propensity) {
    constexpr double rounding = 0.01;
    return std::abs(propensity * std::round(1 / propensity) - 1) < rounding;
  };
  // A policy that is expected to choose another arm this often is all but sure to do so.
  constexpr double enough_exploring = 20;
  const double exploring =
      static_cast<double>(values.size()) - std::reduce(values.begin(), values.end());
  return exploring > enough_exploring &&
         (std::ranges::is_sorted(values) || std::ranges::is_sorted(values, std::greater())) &&
         !std::ranges::all_of(values, is_uniform) && has_correlated_ranks(values);
}

}  // namespace

RowOrder playing_order(const DecisionLog& log, std::uint64_t seed) {
  std::vector<std::string> keys;
  if (is_sorted_by_action(log)) keys.emplace_back("action");
  if (has_correlated_ranks(log.rewards)) keys.emplace_back("reward");
  if (keys.empty() && is_sorted_by_propensity(log)) keys.emplace_back("propensity");
  RowOrder order{.rows = std::vector<Index>(log.rows()), .sorted_by = join(keys, " and ")};
  std::iota(order.rows.begin(), order.rows.end(), 0);
  if (keys.empty()) return order;
  Rng rng(derive_seed(seed, 0, "order"));
  for (Index last = log.rows() - 1; last > 0; --last)
    std::swap(order.rows[last], order.rows[rng.index(last + 1)]);
  return order;
}

}  // namespace lapsrl::detail
