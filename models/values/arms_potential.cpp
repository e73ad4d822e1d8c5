#include <algorithm>
#include <cmath>
#include <numbers>
#include <utility>
#include <vector>

#include <lapsrl/core/archive.hpp>
#include <lapsrl/core/estimate.hpp>
#include <lapsrl/core/math.hpp>
#include <lapsrl/core/numerics/evenly_spread.hpp>
#include <lapsrl/models/values/arms_potential.hpp>

namespace lapsrl {
namespace {

double tamed_feature(double feature) {
  constexpr double knee = 4;
  const double excess = std::abs(feature) - knee;
  return excess > 0 ? std::copysign(knee + std::log1p(excess), feature) : feature;
}

}  // namespace

// While the arm alone explains the rewards, a network learns that contexts do not matter, and would
// soon give up on arms that pay in only some of them.
double ArmsPotential::imagined_error(std::span<const Choice> choices) const {
  std::vector<RunningMean> of_arms(shape().outputs);
  for (const Choice& choice : choices) of_arms[choice.action].add(choice.target);
  double variance = 0;
  for (const RunningMean& arm : of_arms) variance += arm.squares();
  variance /= static_cast<double>(choices.size());
  constexpr double width = 2;  // Of the rewards, where their scale is learned.
  const double unexplained = std::sqrt(variance) / (width * units_.scale);
  return width * 0.15 / std::clamp(unexplained, 0.05, 0.15);
}

ArmsPotential::ArmsPotential(const NetworkShape& shape, double prior_std, ArmUnits units)
    : ChoicePotential(shape, prior_std),
      units_(units),
      noise_(Vector::Constant(shape.outputs, units.noise_std)),
      rows_(shape.inputs + 2) {}

void ArmsPotential::add(const Observation& context, Index arm, double reward) {
  rows_.push_back() << context.vector().unaryExpr(&tamed_feature), static_cast<double>(arm), reward;
}

void ArmsPotential::evaluate(const Network& network, const Observation& context, NetworkPass& pass,
                             Vector& values) const {
  pass.inputs(1) = context.vector().unaryExpr(&tamed_feature).transpose().cast<float>();
  network.forward(pass);
  values = units_.center + units_.scale * pass.outputs().transpose().cast<double>().array();
}

// As in a Gibbs sampler, the next draw is made under the noise that the last one shows. Absolute
// errors keep the few contexts at a jump from counting for much. One imagined error keeps an arm
// whose few rewards were alike from seeming certain.
void ArmsPotential::learn_noise(const Network& drawn, NetworkPass& pass, double least) {
  if (size() == 0 || std::exchange(learned_at_, rows_.changes()) == rows_.changes()) return;
  const std::vector<Index> places = detail::loosely_spread(size(), 4 * chunk);
  std::vector<Choice> choices(places.size());
  read(Batch(places), 0, pass, choices);
  drawn.forward(pass);
  Eigen::ArrayXd errors = Eigen::ArrayXd::Zero(noise_.size());
  Eigen::ArrayXd counts = errors;
  for (Index k = 0; k < std::ssize(choices); ++k) {
    const auto& [arm, target, center, scale, noise] = choices[k];
    errors[arm] += std::abs(pass.outputs()(k, arm) - (target - center) / scale);
    ++counts[arm];
  }
  const double sampled = counts.sum();
  errors = (errors + errors.sum() / sampled) / (counts + 1);
  counts *= static_cast<double>(size()) / sampled;
  const double imagined = imagined_error(choices);
  noise_ =
      (std::sqrt(std::numbers::pi / 2) * errors).max(imagined * (counts + 1).rsqrt()).max(least);
}

void ArmsPotential::persist(Archive& archive, const std::string& key) {
  rows_.persist(archive);
  archive.cache("noise", key, [&](Archive& cache) {
    cache("deviations", noise_, noise_.size());
    cache.require((noise_.array() >= 1e-9).all(), "the noise is impossible");
    cache("learned at", learned_at_);
  });
}

// An online chain is nearer to exact, but needs a likelihood that stays as it is, and costs more.
PotentialTraits ArmsPotential::traits() const {
  if (units_.noise != ArmNoise::stated) return {.rugged = true, .paced = true};
  return {.rugged = true, .append_only = rows_.dropped() == 0, .online = true};
}

void ArmsPotential::read(const Batch& batch, Index first, NetworkPass& pass,
                         std::span<Choice> choices) const {
  FloatBatch inputs = pass.inputs(std::ssize(choices));
  for (Index k = 0; k < inputs.rows(); ++k) {
    const auto row = rows_[batch[first + k]];
    inputs.row(k) = row.head(inputs.cols()).cast<float>();
    const auto arm = static_cast<Index>(row[inputs.cols()]);
    choices[k] = {arm, row[inputs.cols() + 1], units_.center, units_.scale};
    if (units_.noise != ArmNoise::bernoulli) choices[k].noise = noise_[arm];
  }
}

}  // namespace lapsrl
