#include <algorithm>

#include <lapsrl/core/archive.hpp>
#include <lapsrl/core/sparse_mdp.hpp>

namespace lapsrl {

SparseMdp::SparseMdp(const FiniteMdp& dense) : SparseMdp(dense.states(), dense.actions()) {
  rewards = dense.rewards;
  terminal = dense.terminal;
  for (const auto chances : dense.transitions.colwise()) {
    for (Index next = 0; next < chances.size(); ++next) {
      if (chances[next] > 0) outcomes_.push_back({next, chances[next]});
    }
    starts_.push_back(outcome_count());
  }
}

SparseMdp SparseMdp::shunning_untried(const std::vector<bool>& tried) const {
  double least = 0;
  for (Index p = 0; p < std::ssize(tried); ++p)
    least = tried[p] ? std::min(least, rewards[p]) : least;
  const double largest = rewards.cwiseAbs().maxCoeff();
  SparseMdp copy(states(), actions_);
  copy.terminal = terminal;
  for (Index p = 0; p < rewards.size(); ++p) {
    const Index state = p / actions_;
    const auto is_known = [&](Index one) { return one >= std::ssize(tried) || tried[one]; };
    // It becomes a worse copy of the first that is known.
    Index source = is_known(p) ? p : pair(state, 0);
    while (source < pair(state + 1, 0) && !is_known(source)) ++source;
    const bool has_source = source < pair(state + 1, 0);
    const Outcome stay{state, 1};
    copy.append(has_source ? outcomes(source) : std::span(&stay, 1));
    copy.rewards[p] = has_source ? rewards[source] : least;
    if (has_source && source != p) copy.rewards[p] -= largest > 0 ? largest : 1;
  }
  return copy;
}

void SparseMdp::clear() {
  starts_.resize(1);
  outcomes_.clear();
}

void SparseMdp::append(std::span<const Outcome> outcomes) {
  outcomes_.insert(outcomes_.end(), outcomes.begin(), outcomes.end());
  starts_.push_back(outcome_count());
}

FiniteMdp SparseMdp::dense() const {
  FiniteMdp mdp(states(), actions_);
  mdp.rewards = rewards;
  mdp.terminal = terminal;
  for (Index pair = 0; pair < rewards.size(); ++pair) {
    for (const auto [next, chance] : outcomes(pair)) mdp.transitions(next, pair) += chance;
  }
  return mdp;
}

void SparseMdp::persist(Archive& archive) {
  std::vector<Index> ends(terminal.begin(), terminal.end());
  std::vector<Index> nexts;
  std::vector<double> chances;
  for (const auto [next, chance] : outcomes_) {
    nexts.push_back(next);
    chances.push_back(chance);
  }
  archive("rewards", rewards, rewards.size());
  archive("terminal", ends, 0, 1);
  archive("next states", nexts, 0, states() - 1);
  archive("chances", chances);
  archive("starts", starts_, 0, std::ssize(nexts));
  archive.require(ends.size() == terminal.size() && chances.size() == nexts.size() &&
                      std::ssize(starts_) == rewards.size() + 1 && std::ranges::is_sorted(starts_),
                  "the tables do not fit together");
  terminal.assign(ends.begin(), ends.end());
  outcomes_.resize(nexts.size());
  for (std::size_t k = 0; k < nexts.size(); ++k) outcomes_[k] = {nexts[k], chances[k]};
}

}  // namespace lapsrl
