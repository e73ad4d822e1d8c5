#include <algorithm>

#include <lapsrl/core/archive.hpp>
#include <lapsrl/core/sparse_mdp.hpp>

namespace lapsrl {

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
