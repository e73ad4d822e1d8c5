#include <algorithm>
#include <cmath>
#include <numbers>
#include <utility>

#include <lapsrl/core/archive.hpp>
#include <lapsrl/core/math.hpp>
#include <lapsrl/models/values/arms_potential.hpp>
#include <lapsrl/models/values/observation_units.hpp>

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
  Eigen::ArrayXd means = Eigen::ArrayXd::Zero(noise_.size());
  Eigen::ArrayXd counts = means;
  double squares = 0;
  for (const Choice& choice : choices) {
    const double shift = choice.target - means[choice.action];
    means[choice.action] += shift / ++counts[choice.action];
    squares += shift * (choice.target - means[choice.action]);
  }
  constexpr double width = 2;  // Of the rewards, where their scale is learned.
  const double unexplained = std::sqrt(squares / counts.sum()) / (width * units_.scale);
  return width * 0.15 / std::clamp(unexplained, 0.05, 0.15);
}

ArmsPotential::ArmsPotential(const NetworkShape& shape, double prior_std, ArmUnits units)
    : ChoicePotential(shape, prior_std),
      units_(units),
      noise_(Vector::Constant(shape.outputs, units.noise)),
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
  const std::vector<Index> places = detail::scattered(size(), 4 * chunk);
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
    cache.require(units_.noise > 0 ? (noise_.array() >= 1e-9).all() : noise_.isZero(0),
                  "the noise is impossible");
    cache("learned at", learned_at_);
  });
}

// An online chain is nearer to exact, but needs a likelihood that stays as it is, and costs more.
PotentialTraits ArmsPotential::traits() const {
  if (!units_.is_noise_stated) return {.rugged = true, .paced = true};
  return {.rugged = true, .append_only = rows_.dropped() == 0, .online = true};
}

void ArmsPotential::read(const Batch& batch, Index first, NetworkPass& pass,
                         std::span<Choice> choices) const {
  FloatBatch inputs = pass.inputs(std::ssize(choices));
  for (Index k = 0; k < inputs.rows(); ++k) {
    const auto row = rows_[batch[first + k]];
    inputs.row(k) = row.head(inputs.cols()).cast<float>();
    const auto arm = static_cast<Index>(row[inputs.cols()]);
    choices[k] = {arm, row[inputs.cols() + 1], units_.center, units_.scale, noise_[arm]};
  }
}

}  // namespace lapsrl
