#include <lapsrl/core/archive.hpp>
#include <lapsrl/core/math.hpp>
#include <lapsrl/models/bernoulli_arms.hpp>

namespace lapsrl {
namespace {

Distribution prior_for(const EnvSpec& spec, const BernoulliArmsOptions& options) {
  if (spec.is_plain_bandit() && spec.noise) {
    throw InputError("bernoulli_arms needs rewards of 0 or 1, but this environment adds noise");
  }
  return options.prior.value_or(spec.prior.value_or(Beta()));
}

}  // namespace

BernoulliArm::BernoulliArm(const Distribution& prior) : IidPriorPotential(1, prior) {
  if (support() != Support::unit_interval) {
    throw OptionError("prior", "must be a distribution on (0, 1), such as beta");
  }
}

void BernoulliArm::add(double reward) {
  check_reward(reward);
  outcomes_.push_back(reward);
  successes_ += reward;
}

void BernoulliArm::remove_oldest() {
  successes_ -= outcomes_[0][0];
  outcomes_.pop_front();
}

void BernoulliArm::revise(Index row, double reward) {
  successes_ += reward - outcomes_[row][0];
  outcomes_.writable(row)[0] = reward;
}

void BernoulliArm::persist(Archive& archive) { outcomes_.persist(archive); }

double BernoulliArm::likelihood_energy(const Vector& x, const Batch& batch,
                                       Vector& gradient) const {
  double wins = successes_;
  if (!batch.is_all()) {
    wins = 0;
    for (const Index i : batch) wins += outcomes_[i][0];
  }
  const Energy energy = detail::logit_energy(wins, static_cast<double>(batch.size()) - wins, x[0]);
  gradient[0] += energy.slope;
  return energy.value;
}

PotentialTraits BernoulliArm::traits() const {
  return {.log_concave = prior_distribution()->log_concave(), .sufficient_statistics = true};
}

Regularity BernoulliArm::regularity() const {
  return {.prior_smoothness = prior_distribution()->smoothness(), .observation_smoothness = 0.25};
}

BernoulliArms::BernoulliArms(const EnvSpec& spec, const Options& options)
    : ArmsModel("bernoulli_arms", spec, BernoulliArm(prior_for(spec, options))) {
  if (const auto* beta = dynamic_cast<const Beta*>(&*block(0).prior_distribution())) {
    beta_ = beta->options();
  }
}

void BernoulliArms::draw_exact(Rng& rng, Vector& parameters) const {
  if (!beta_) return Model::draw_exact(rng, parameters);
  for (Index i = 0; i < blocks(); ++i) {
    const double wins = rng.log_gamma(beta_->alpha + block(i).successes());
    parameters[i] = sigmoid(wins - rng.log_gamma(beta_->beta + block(i).failures()));
  }
}

void BernoulliArms::point_estimate(Vector& parameters) const {
  if (!beta_) return Model::point_estimate(parameters);
  for (Index i = 0; i < blocks(); ++i) {
    const double wins = beta_->alpha + block(i).successes();
    parameters[i] = wins / (wins + beta_->beta + block(i).failures());
  }
}

}  // namespace lapsrl
