#include <cmath>
#include <utility>

#include <lapsrl/core/archive.hpp>
#include <lapsrl/core/log_sobolev.hpp>
#include <lapsrl/core/math.hpp>
#include <lapsrl/models/gaussian_arms.hpp>

namespace lapsrl {
namespace {

bool states_noise(const GaussianArmsOptions& options) { return options.noise || options.noise_std; }

double noise_scale(const GaussianArmsOptions& options) {
  return options.noise ? (*options.noise)->scale() : *options.noise_std;
}

GaussianArmsOptions resolve(const EnvSpec& spec, GaussianArmsOptions options) {
  spec.require_plain_bandit("gaussian_arms");
  if (options.noise && options.noise_std) {
    throw OptionError("noise", "replaces noise_std; give only one of them");
  }
  if (!options.noise && !options.noise_std) {
    const MixtureComponent* gaussian = spec.noise ? spec.noise->gaussian() : nullptr;
    if (spec.noise && (gaussian == nullptr || gaussian->mean != 0)) {
      options.noise = spec.noise;
    } else {
      options.noise_std = spec.noise_scale();
    }
  }
  if (options.noise && (*options.noise)->support() != Support::real) {
    throw OptionError("noise", "must be a distribution on the whole line");
  }
  if (!options.prior) options.prior = spec.prior;
  return options;
}

/// `rewards` stand in for the options that are empty.
GaussianArm empty_arm(const GaussianArmsOptions& options,
                      const RewardScales& rewards = RewardScales(), Index arm = 0) {
  const double width = states_noise(options)
                           ? std::max(3 * rewards.extent().width(), 10 * noise_scale(options))
                           : 3 * rewards.width();
  return {
      options.prior.value_or(
          Gaussian({.mean = rewards.center(), .std = std::min(width, largest_option)})),
      options.noise.value_or(Gaussian({.std = options.noise_std.value_or(rewards.noise(arm))}))};
}

}  // namespace

GaussianArm::GaussianArm(const Distribution& prior, Distribution noise)
    : IidPriorPotential(1, prior), noise_(std::move(noise)) {
  const MixtureComponent* gaussian = noise_.gaussian();
  traits_ = {
      .log_concave = support() == Support::real && prior->log_concave() && noise_->log_concave(),
      .quadratic = gaussian != nullptr && prior.gaussian() != nullptr,
      .sufficient_statistics = gaussian != nullptr,
      .append_only = true};
  if (gaussian == nullptr) return;
  noise_precision_ = 1 / square(gaussian->std);
  noise_mean_ = gaussian->mean;
  prior_components_ = prior->gaussian_components();
  posterior_.assign(prior_components_.begin(), prior_components_.end());
}

[[gnu::flatten]] void GaussianArm::add(double reward) {
  rewards_.push_back(reward);
  if (!traits_.sufficient_statistics) return;
  average_ += (reward - noise_mean_ - average_) / static_cast<double>(size());
  update_exact_posterior();
}

void GaussianArm::remove_oldest() {
  const double deviation = rewards_[0][0] - noise_mean_ - average_;
  rewards_.pop_front();
  traits_.append_only = false;
  if (!traits_.sufficient_statistics) return;
  if (size() == 0) {
    average_ = 0;
    std::ranges::copy(prior_components_, posterior_.begin());
    return;
  }
  // An outlier would leave its rounding error behind.
  if (square(deviation) * noise_precision_ > 1e8) {
    average_ = Eigen::Map<const Vector>(rewards_.data(), size()).mean() - noise_mean_;
  } else {
    average_ -= deviation / static_cast<double>(size());
  }
  update_exact_posterior();
}

void GaussianArm::revise(Index row, double reward) {
  const double change = reward - rewards_[row][0];
  rewards_.writable(row)[0] = reward;
  if (!traits_.sufficient_statistics) return;
  average_ += change / static_cast<double>(size());
  update_exact_posterior();
}

void GaussianArm::persist(Archive& archive) {
  rewards_.persist(archive);
  if (rewards_.dropped() == 0) return;
  if (archive.loading()) traits_.append_only = false;
  if (!traits_.sufficient_statistics || size() == 0) return;
  archive.cache("average", cache_key(noise_mean_),
                [&](Archive& cache) { cache("value", average_); });
  if (archive.loading()) update_exact_posterior();
}

void GaussianArm::update_exact_posterior() {
  const std::span<const MixtureComponent> prior = prior_components_;
  if (prior.size() == 1) {
    // The usual case. The next draw waits for this, so no division or root waits for another.
    const double data_precision = static_cast<double>(size()) * noise_precision_;
    const double precision = prior_precision() + data_precision;
    const double variance = 1 / precision;
    posterior_[0].mean = prior[0].mean + data_precision * variance * (average_ - prior[0].mean);
    posterior_[0].std = std::sqrt(precision) * variance;
    return;
  }
  const double error_variance = 1 / (static_cast<double>(size()) * noise_precision_);
  double log_total = -infinity;
  for (std::size_t k = 0; k < prior.size(); ++k) {
    const auto& [weight, mean, deviation] = prior[k];
    const double spread = square(deviation) + error_variance;
    const double gain = square(deviation) / spread;
    posterior_[k] = {1, mean + gain * (average_ - mean), std::sqrt(gain * error_variance)};
    // Held as a logarithm until the weights are scaled.
    posterior_[k].weight =
        std::log(weight / std::sqrt(spread)) - square(average_ - mean) / (2 * spread);
    log_total = log_add_exp(log_total, posterior_[k].weight);
  }
  for (MixtureComponent& component : posterior_) {
    component.weight = std::max(std::exp(component.weight - log_total), positive.low);
  }
}

double GaussianArm::likelihood_energy(const Vector& x, const Batch& batch, Vector& gradient) const {
  const double mean = lapsrl::constrain(support(), x[0]);
  Energy total;
  if (batch.is_all() && traits_.sufficient_statistics) {
    total.slope = static_cast<double>(size()) * noise_precision_ * (mean - average_);
    // The rewards' scatter is a constant, and a large one would swamp differences of energy.
    total.value = 0.5 * total.slope * (mean - average_);
  } else {
    for (const Index i : batch) {
      const Energy energy = noise_->energy(rewards_[i][0] - mean);
      total.value += energy.value;
      total.slope -= energy.slope;
    }
  }
  gradient[0] += total.slope * constrain_slope(support(), x[0]);
  return total.value;
}

bool GaussianArm::curvature(const Vector& /*x*/, Matrix& hessian) const {
  if (!traits_.quadratic) return false;
  hessian(0, 0) = prior_precision() + static_cast<double>(size()) * noise_precision_;
  return true;
}

Regularity GaussianArm::regularity() const {
  if (support() != Support::real) return {};
  Regularity known = {prior_distribution()->smoothness(), noise_->smoothness()};
  if (traits_.quadratic) {
    known.log_sobolev = log_sobolev::bakry_emery(1 / square(posterior_[0].std));
  } else if (!posterior_.empty()) {
    known.log_sobolev = log_sobolev::mixture(posterior_);
  }
  return known;
}

GaussianArms::GaussianArms(const EnvSpec& spec, const Options& options)
    : ArmsModel("gaussian_arms", spec, empty_arm(resolve(spec, validated(options)))),
      options_(resolve(spec, options)) {
  learn_scales({.rewards = !options_.prior, .noise = !states_noise(options_)});
}

void GaussianArms::start_over() {
  replace_arms([&](Index i) { return empty_arm(options_, scales().rewards(), i); });
}

std::optional<Belief> GaussianArms::exact_belief(const Observation& /*context*/, Index i) const {
  const std::span<const MixtureComponent> posterior = block(i).exact_posterior();
  if (posterior.size() != 1) return {};
  return Belief::normal(posterior[0].mean, square(posterior[0].std));
}

void GaussianArms::draw_exact(Rng& rng, Vector& parameters) const {
  if (!has_exact_posterior()) return Model::draw_exact(rng, parameters);
  rng.fill_normal(parameters);
  const auto shape = [&](auto choose) {
    const GaussianArm* arm = &block(0);
    for (double& value : std::span(parameters.data(), blocks())) {
      const MixtureComponent& chosen = choose((arm++)->exact_posterior());
      value = chosen.mean + chosen.std * value;
    }
  };
  using Components = std::span<const MixtureComponent>;
  if (block(0).exact_posterior().size() == 1) {
    return shape([](Components posterior) -> const auto& { return posterior[0]; });
  }
  shape([&](Components posterior) -> const auto& {
    const MixtureComponent* chosen = posterior.data();
    for (double rest = rng.uniform(); chosen != &posterior.back() && rest >= chosen->weight;) {
      rest -= (chosen++)->weight;
    }
    return *chosen;
  });
}

RewardReach GaussianArms::reward_reach(const Observation& /*context*/) const {
  if (!options_.prior) return {};
  RewardReach reach = RewardReach::of(**options_.prior);
  // One pull overrules a prior that is wider than the noise, so a lone high arm is found.
  if (states_noise(options_) && (*options_.prior)->scale() > 2 * noise_scale(options_))
    reach.high = infinity;
  return reach;
}

void GaussianArms::point_estimate(Vector& parameters) const {
  if (!has_exact_posterior()) return Model::point_estimate(parameters);
  parameters.setZero();
  for (Index i = 0; i < blocks(); ++i) {
    for (const MixtureComponent& component : block(i).exact_posterior()) {
      parameters[i] += component.weight * component.mean;
    }
  }
}

}  // namespace lapsrl
