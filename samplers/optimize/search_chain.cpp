#include <lapsrl/samplers/integrators.hpp>
#include <lapsrl/samplers/optimize/finite.hpp>
#include <lapsrl/samplers/optimize/search_chain.hpp>

namespace lapsrl::detail {
namespace {

Index divide_up(Index a, Index b) { return (a + b - 1) / b; }

/// The observations to draw for each gradient, or 0 to read them all.
Index draws_per_gradient(UpdateRule rule, std::optional<Index> given, Index size,
                         GradientSource source) {
  if (rule == UpdateRule::langevin) return 0;
  if (given) return *given;
  const Index batch = std::clamp<Index>(size / 25, 32, 2048);
  // Sampled smoothing gains from meeting one observation twice, as each time has its own noise.
  return batch >= size && source != GradientSource::sampled_smoothing ? 0 : batch;
}

/// How large noisy gradients are.
struct GradientTally {
  double count = 0;
  double lengths = 0;
  double squares = 0;

  void add(double length) {
    ++count;
    lengths += length;
    squares += square(length);
  }

  /// Their root mean square. But where most are 0, the rest carry all the information and must
  /// not be rejected as too long, so it is at least a third of their length.
  double size() const {
    return lengths > 0 ? std::max(std::sqrt(squares / count), squares / lengths / 3) : 0;
  }
};

/// The best source that the objective has and the options allow. It tries the objective at `x`.
GradientSource choose_source(const Objective& objective, const Vector& x,
                             const GradientSearchOptions& options) {
  if (options.estimator == SmoothingEstimator::sampled) return GradientSource::sampled_smoothing;
  const std::array<Index, 1> first = {0};
  Vector sum = Vector::Zero(x.size());
  if (!options.smoothing && objective.gradient(x, Batch(first), sum)) return GradientSource::exact;
  return objective.smoothed_gradient(x, Batch(first), options.smoothing.value_or(1), sum)
             ? GradientSource::closed_form_smoothing
             : GradientSource::sampled_smoothing;
}

}  // namespace

SearchChain::SearchChain(UpdateRule rule, const GradientSearchOptions& options,
                         const Objective& objective, const Domain& domain, const Search& search)
    : rule_(rule),
      objective_(objective),
      domain_(domain),
      search_(search),
      rng_(derive_seed(search.seed, 0, "steps")),
      source_(choose_source(objective, *search.start, options)),
      indices_(draws_per_gradient(rule, options.batch_size, objective.size(), source_)),
      evaluate_every_(options.evaluate_every.value_or(
          indices_.empty() ? 1 : divide_up(objective.size(), 2 * std::ssize(indices_)))),
      trace_every_(evaluate_every_ * divide_up(options.steps, 200 * evaluate_every_)),
      current_{.x = *search.start},
      gradient_(objective.dimension()) {
  record();
}

double SearchChain::estimate_gradient(const Vector& x, double smoothing) {
  const Index size = objective_.size();
  for (Index& index : indices_) index = rng_.index(size);
  const Batch batch = indices_.empty() ? Batch::all(size) : Batch(indices_);
  gradient_.setZero();
  switch (source_) {
    case GradientSource::exact:
      objective_.gradient(x, batch, gradient_);
      break;
    case GradientSource::closed_form_smoothing:
      objective_.smoothed_gradient(x, batch, smoothing, gradient_);
      break;
    case GradientSource::sampled_smoothing:
      sample_smoothed_gradient(objective_, x, batch, smoothing, rng_, gradient_);
      break;
  }
  gradient_ /= batch.size();
  result_.observation_gradients += batch.size();
  return require_finite(gradient_.norm(), "the gradient", x);
}

SearchChain::Outcome SearchChain::step(const StepSettings& settings) {
  proposal_ = current_.x;
  if (is_thermal(rule_)) {
    overdamped_step(proposal_, gradient_, settings.step_size, settings.temperature, rng_);
  } else {
    if (rule_ == UpdateRule::perturbed_sgd) {
      gradient_ += settings.perturbation * draw_direction(gradient_.size(), rng_);
    }
    proposal_ -= settings.step_size * gradient_;
    if (!domain_.contains(proposal_)) domain_.project(proposal_);
  }

  if (!((proposal_ - current_.x).norm() <= settings.max_move)) return Outcome::too_long;
  if (!domain_.contains(proposal_)) return Outcome::left_domain;
  current_.x.swap(proposal_);
  evaluated_ = tested_ = false;
  return Outcome::moved;
}

void SearchChain::record() {
  const Index step = result_.steps;
  if (search_.observer) search_.observer(step, current_.x);
  const bool hits = search_.target && !result_.hitting_time && !std::exchange(tested_, true) &&
                    search_.target(current_.x);
  if (hits) result_.hitting_time = step;
  if (hits || step % evaluate_every_ == 0) current();
  if (step % trace_every_ == 0 || stopped()) result_.trace.push_back({step, current_.value});
}

SearchChain::Stretch SearchChain::advance(Index steps, const StepSettings& settings) {
  result_.step_size = settings.step_size;
  if (is_thermal(rule_)) result_.inverse_temperature = 1 / settings.temperature;
  if (source_ != GradientSource::exact) result_.smoothing = settings.smoothing;
  GradientTally tally;
  double lost_lengths = 0;
  const Index first_step = result_.steps;
  const Index earlier_rejections = result_.rejections();
  for (Index k = 0; k < steps && !stopped(); ++k) {
    const double length = estimate_gradient(current_.x, settings.smoothing);
    tally.add(length);
    const Outcome outcome = step(settings);
    if (outcome == Outcome::left_domain) ++result_.left_domain;
    if (outcome == Outcome::too_long) {
      ++result_.too_long;
      lost_lengths += length;
    }
    ++result_.steps;
    record();
  }
  if (lost_lengths > 0)
    discarded_steps_ += lost_lengths / tally.lengths * (result_.steps - first_step);
  return {tally.size(), static_cast<double>(result_.rejections() - earlier_rejections) / steps};
}

double SearchChain::gradient_size(const std::vector<Vector>& points, double smoothing) {
  // Small batches need several rounds to meet enough of the gradients that are not 0.
  const Index rounds = indices_.empty() ? 1 : divide_up(32, std::ssize(indices_));
  GradientTally tally;
  for (Index round = 0; round < rounds; ++round) {
    for (const Vector& x : points) tally.add(estimate_gradient(x, smoothing));
  }
  return tally.size();
}

const Candidate& SearchChain::current() {
  if (!evaluated_) {
    current_.value = require_finite(objective_.value(current_.x), "the loss", current_.x);
    ++result_.evaluations;
    evaluated_ = true;
    if (current_.value < best_.value) best_ = current_;
  }
  return current_;
}

void SearchChain::restart_from(const Vector& x) {
  current_.x = x;
  evaluated_ = tested_ = false;
  best_.value = infinity;
}

Optimum SearchChain::finish(const Candidate& answer) && {
  result_.x = answer.x;
  result_.value = answer.value;
  if (result_.steps > 0) result_.discarded_gradient = discarded_steps_ / result_.steps;
  return std::move(result_);
}

}  // namespace lapsrl::detail
