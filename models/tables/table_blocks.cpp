#include <algorithm>
#include <cmath>

#include <lapsrl/models/tables/table_blocks.hpp>

namespace lapsrl::detail {

double TableBlocks::Seed::prior_energy(const Vector& x, Vector& gradient) const {
  gradient += x;
  return x.squaredNorm() / 2;
}

TableBlocks::TableBlocks(Index pairs, const NormalGamma& reward_prior)
    : reward_prior_(reward_prior), rows_(pairs, -1) {}

const Potential& TableBlocks::operator[](Index i) const {
  if (i == 0) return seed_;
  const auto [row, outcome] = places_[i - 1];
  if (outcome < 0) return tried_[row].reward;
  return tried_[row].outcomes[outcome].weight;
}

TriedPair& TableBlocks::add(Index pair, Index next) {
  Index& row = rows_[pair];
  if (row < 0) {
    row = std::ssize(tried_);
    tried_.push_back({NormalGammaPotential(reward_prior_), dimension_});
    places_.push_back({row, -1});
    dimension_ += 2;
  }
  TriedPair& own = tried_[row];
  ++own.tries;
  const auto known = std::ranges::find(own.outcomes, next, &TriedPair::Outcome::next);
  if (known != own.outcomes.end()) {
    known->weight.add();
  } else {
    places_.push_back({row, std::ssize(own.outcomes)});
    own.outcomes.push_back({next, dimension_++});
  }
  return own;
}

void TableBlocks::clear_recent() {
  for (TriedPair& pair : tried_) pair.recent_tries = 0;
}

void TableBlocks::draw(Rng& rng, Vector& parameters) const {
  parameters.resize(dimension_);
  parameters[0] = rng.normal();
  for (const TriedPair& pair : tried_) {
    const NormalGamma::Draw reward = pair.reward.exact_posterior().draw(rng);
    parameters.segment<2>(pair.offset) << reward.mean, -2 * std::log(reward.std);
    for (const TriedPair::Outcome& outcome : pair.outcomes)
      parameters[outcome.offset] = rng.log_gamma(outcome.weight.shape());
  }
}

void TableBlocks::estimate(Vector& parameters) const {
  parameters.setZero(dimension_);
  for (const TriedPair& pair : tried_) {
    const NormalGamma& reward = pair.reward.exact_posterior();
    parameters.segment<2>(pair.offset) << reward.mean, std::log(reward.shape / reward.rate);
    for (const TriedPair::Outcome& outcome : pair.outcomes)
      parameters[outcome.offset] = std::log(outcome.weight.shape());
  }
}

}  // namespace lapsrl::detail
