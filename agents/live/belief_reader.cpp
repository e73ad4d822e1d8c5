#include <algorithm>
#include <cmath>
#include <tuple>
#include <utility>

#include <lapsrl/agents/bandits/arm_sampler.hpp>
#include <lapsrl/agents/live/belief_reader.hpp>
#include <lapsrl/core/limits.hpp>
#include <lapsrl/core/math.hpp>
#include <lapsrl/planners/greedy.hpp>
#include <lapsrl/samplers/diagnostics.hpp>

namespace lapsrl::detail {
namespace {

/// A chance from this many draws has a standard error of at most 0.016.
constexpr Index belief_draws = 1000;

const HasPosterior& posterior_side_of(const Agent& agent) {
  const auto* modelled = dynamic_cast<const HasPosterior*>(&agent);
  if (modelled == nullptr) throw InputError("this kind of agent has no posterior");
  return *modelled;
}

/// The mean of sigmoid(s) for a normal s, by the trapezoidal rule.
double mean_chance(const Belief& log_odds) {
  constexpr double reach = 7;
  // The sigmoid bends over a width of about 1, and the density over one deviation.
  const double step = std::clamp(1 / log_odds.deviation(), 0.005, 0.5);
  double sum = 0;
  double weights = 0;
  for (auto k = std::lround(-reach / step); static_cast<double>(k) * step <= reach; ++k) {
    const double z = static_cast<double>(k) * step;
    const double weight = std::exp(-z * z / 2);
    sum += weight * sigmoid(log_odds.mean() + z * log_odds.deviation());
    weights += weight;
  }
  return sum / weights;
}

/// From a row of `values` for each draw.
void count_wins(const Matrix& values, std::vector<ArmBelief>& arms) {
  for (const auto draw : values.rowwise()) {
    const auto is_best = (draw.array() == draw.maxCoeff()).eval();
    const double share = 1 / static_cast<double>(is_best.count() * values.rows());
    for (Index k = 0; k < values.cols(); ++k) arms[k].chance_best += is_best[k] ? share : 0;
  }
}

}  // namespace

void BeliefReader::refresh() {
  if (std::exchange(life_, learner_.life()) != learner_.life()) gaussians_.clear();
  if (std::exchange(revision_, learner_.revision()) == learner_.revision() || !twin_) return;
  twin_.reset();
  draws_.resize(0, 0);
  gaussians_.clear();
}

const HasPosterior& BeliefReader::twin() {
  if (!twin_) {
    twin_.emplace(learner_.twin());
    gaussians_.clear();
  }
  return posterior_side_of(**twin_);
}

const HasPosterior& BeliefReader::subject() {
  refresh();
  const HasPosterior& own = posterior_side_of(learner_.agent());
  return learner_.is_behind() ? twin() : own;
}

PosteriorDraws BeliefReader::posterior(Index draws) { return subject().posterior(draws); }

std::vector<ArmBelief> BeliefReader::read(const Observation& context, const Offer& offer) {
  std::vector<ArmBelief> arms(offer.size());
  for (Index k = 0; k < offer.size(); ++k) arms[k].arm = learner_.problem().arms[offer.arms[k]];
  const Observation seen = learner_.problem().with_slot(context, 0);
  if (!read_marginals(seen, offer, arms)) read_draws(seen, offer, arms);
  return arms;
}

bool BeliefReader::read_marginals(const Observation& context, const Offer& offer,
                                  std::vector<ArmBelief>& arms) {
  const auto* model = dynamic_cast<const BanditModel*>(&subject().model());
  if (model == nullptr) return false;
  BlockGaussians& gaussians = model->keeps_gaussians() ? model->gaussians() : gaussians_;
  const std::span<const Belief> values = marginals_.of(*model, gaussians, context, offer);
  if (values.empty()) return false;
  for (Index k = 0; k < offer.size(); ++k) {
    const auto [low, high] = values[k].interval();
    std::tie(arms[k].mean, arms[k].low, arms[k].high) =
        model->has_log_odds() ? std::tuple(mean_chance(values[k]), sigmoid(low), sigmoid(high))
                              : std::tuple(values[k].mean(), low, high);
  }
  if (!model->shares_weights()) {
    Vector chances;
    fill_chances_of_best(values, chances);
    for (Index k = 0; k < offer.size(); ++k) arms[k].chance_best = chances[k];
    return true;
  }
  Rng rng(0);
  shared_.read(*model, *gaussians.of(*model, 0), context, offer, belief_draws, rng);
  for (Index k = 0; k < offer.size(); ++k) {
    const auto [mean, variance] = shared_.moments()[k];
    for (double& score : shared_.shifts().col(k))
      score += mean + std::sqrt(variance) * rng.normal();
  }
  count_wins(shared_.shifts(), arms);
  return true;
}

void BeliefReader::read_draws(const Observation& context, const Offer& offer,
                              std::vector<ArmBelief>& arms) {
  auto& model = const_cast<Model&>(twin().model());  // The twin is this reader's own.
  Rng rng(0);
  SamplerReport report;
  if (draws_.size() == 0) {
    const Index room = static_cast<Index>(limits::table_entries) / model.dimension();
    draws_ = draw_parameters(model, std::min(belief_draws, room), rng, report);
  }
  ArmSampler sampler(model);
  Greedy greedy;
  Matrix values(draws_.rows(), offer.size());
  Vector parameters;
  for (Index i = 0; i < draws_.rows(); ++i) {
    const auto give = [&]() -> const Vector& { return parameters = draws_.row(i); };
    sampler.choose({context, offer, 1, rng, report, give}, greedy, 1, {});
    values.row(i) = sampler.values();
  }
  if (!values.allFinite()) throw NumericalError("the value of an action is not finite");
  count_wins(values, arms);
  if (model.has_log_odds()) values = values.unaryExpr(&sigmoid);
  for (Index k = 0; k < offer.size(); ++k) {
    arms[k].mean = values.col(k).mean();
    arms[k].low = pooled_quantile(values.col(k), 0.025);
    arms[k].high = pooled_quantile(values.col(k), 0.975);
  }
}

}  // namespace lapsrl::detail
