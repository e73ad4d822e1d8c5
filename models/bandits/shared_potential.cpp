#include <utility>

#include <lapsrl/core/math.hpp>
#include <lapsrl/models/bandits/shared_potential.hpp>

namespace lapsrl::detail {

SharedPotential::SharedPotential(const EnvSpec& spec, bool interactions)
    : features_(spec, interactions),
      link_(spec.binary_rewards ? ScoreLink::logistic : ScoreLink::gaussian),
      arms_(spec.action_space.count()),
      rows_(spec.observation_space.dimension() + 2) {}

void SharedPotential::start_over(double gain, const Spreads& spreads) {
  features_.set_spreads(spreads);
  gain_ = gain;
  rows_ = Rows(rows_.length());
}

void SharedPotential::add(const Observation& context, Index arm, double target) {
  Eigen::Map<Vector> row = rows_.push_back();
  row.head(context.size()) = context.vector();
  row.tail(2) << static_cast<double>(arm), target;
}

Index SharedPotential::list_uses(Index i, std::vector<SharedFeatures::Use>& uses) const {
  const auto arm = static_cast<Index>(rows_[i][rows_.length() - 2]);
  features_.list_uses(rows_[i].data(), arm, uses);
  return arm;
}

double SharedPotential::score(const Vector& weights, const Observation& context, Index arm) const {
  features_.lay_out(context.vector().data(), arm, scratch_);
  return scratch_.row.score(weights);
}

bool SharedPotential::read_row(Index i, ScoreRow& row) const {
  if (i < 0 && !rows_.has_last_dropped()) return false;
  const auto stored = rows_[i];
  features_.lay_out(stored.data(), static_cast<Index>(stored[stored.size() - 2]), scratch_);
  std::swap(row, scratch_.row);
  row.target = stored[stored.size() - 1];
  const double factor = link_ == ScoreLink::gaussian ? gain_ : 2 * row.target - 1;
  row.head *= factor;
  for (ScoreRow::Entry& entry : row.tail) entry.value *= factor;
  return true;
}

double SharedPotential::prior_energy(const Vector& x, Vector& gradient) const {
  gradient += x;
  return x.squaredNorm() / 2;
}

double SharedPotential::likelihood_energy(const Vector& x, const Batch& batch,
                                          Vector& gradient) const {
  const bool is_logistic = link_ == ScoreLink::logistic;
  const Index head = features_.head();
  ScoreRow row;
  double energy = 0;
  for (const Index i : batch) {
    read_row(i, row);
    const double score = row.score(x);
    const double slope = is_logistic ? -sigmoid(-score) : score - row.target;
    energy += is_logistic ? softplus(-score) : square(slope) / 2;
    gradient.head(head) += slope * row.head;
    for (const auto [weight, value] : row.tail) gradient[head + weight] += slope * value;
  }
  return energy;
}

}  // namespace lapsrl::detail
