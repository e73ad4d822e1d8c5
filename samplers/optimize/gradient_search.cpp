#include <algorithm>
#include <cmath>

#include <lapsrl/samplers/optimize/search_chain.hpp>
#include <lapsrl/samplers/options/scoped_options.hpp>

namespace lapsrl {
namespace {

constexpr detail::Rules all_rules = ~0U;

using namespace detail;

/// One search: it measures the domain and the gradient, and sets the chain's steps from them.
///
/// Every derived setting follows from one length, the `stride` h = sqrt(2 eta / xi) that noise
/// moves a coordinate in a step, and one rule: the gradient, of measured size G, moves the chain
/// half as far as the noise does, eta G = h sqrt(d) / 2. That is an eighth of the default D, so few
/// steps are rejected for length, and a minibatch's own noise adds at most a quarter to the
/// temperature.
class Scheduler {
 public:
  Scheduler(UpdateRule rule, const GradientSearchOptions& options, const Objective& objective,
            const Domain& domain, const Search& search)
      : rule_(rule),
        options_(options),
        objective_(objective),
        dimension_(objective.dimension()),
        chain_(rule, options, objective, domain, search) {
    Rng rng(derive_seed(search.seed, 0, "probes"));
    double squares = 0;
    for (int i = 0; i < 32; i += 2) {
      probes_.insert(probes_.end(), {domain.draw(rng), domain.draw(rng)});
      squares += (probes_[i] - probes_[i + 1]).squaredNorm();
    }
    width_ = std::sqrt(squares / (probes_.size() * dimension_));
    if (!(width_ > 0 && width_ < infinity)) {
      throw InputError("the domain is empty or unbounded: its draws have no finite spread");
    }
  }

  Optimum plain() && {
    const double smoothing = options_.smoothing.value_or(0.3 * width_);
    // Noise alone would cross the domain about once. A given temperature or step size may need
    // longer strides, which are then held to where the boundary rejects few of them.
    const bool is_free = !options_.step_size && !options_.inverse_temperature;
    const double longest = width_ / std::sqrt(dimension_) / 4;
    const double stride = is_free ? std::min(longest, width_ / std::sqrt(options_.steps)) : longest;
    chain_.advance(options_.steps, settings(stride, probe(smoothing), smoothing));
    chain_.current();
    return std::move(chain_).finish(chain_.best());
  }

  /// Wide smoothing finds the broad minimum with the least noise. Slow cooling can settle in the
  /// widest basin and not the deepest, so quick descents from fresh points look for others. Then
  /// ever narrower smoothing refines the answer.
  Optimum annealed() && {
    const Index quenches = std::min<Index>(8, options_.steps / 1000);
    const Index refinements = std::min<Index>(6, options_.steps / 300);
    const Index unit = options_.steps / (8 + quenches + 3 * refinements);

    gradient_size_ = probe(options_.smoothing.value_or(width_));
    cool(options_.steps - (quenches + 3 * refinements) * unit, width_, 0.3 * width_, 0.01);
    for (Index k = 0; k < quenches && !chain_.stopped(); ++k) {
      const double smoothing = width_ / (k % 2 == 0 ? 3 : 9);
      gradient_size_ = probe(options_.smoothing.value_or(smoothing));
      chain_.restart_from(probes_[k]);
      cool(unit, smoothing, 0.1 * width_, 0.05);
    }
    for (Index k = 1; k <= refinements && !chain_.stopped(); ++k) {
      const double smoothing = width_ / std::pow(3, k);
      chain_.restart_from(answer_->x);
      cool(3 * unit, smoothing, 0.3 * smoothing, 0.01);
    }
    return std::move(chain_).finish(*answer_);
  }

 private:
  /// The size of the gradient over the domain. On a flat objective any size will do.
  double probe(double smoothing) {
    const double size = chain_.gradient_size(probes_, smoothing);
    return size > 0 ? size : 1;
  }

  /// `damping` shortens a derived step without changing the temperature.
  StepSettings settings(double stride, double gradient_size, double smoothing,
                        double damping = 1) const {
    const double step_over_temperature =
        dimension_ / (2 * square(gradient_size));  // eta xi, by the rule.
    StepSettings step{.perturbation = options_.perturbation.value_or(gradient_size),
                      .smoothing = smoothing};
    if (options_.inverse_temperature) {
      step.temperature = 1 / *options_.inverse_temperature;
    } else if (options_.step_size) {
      step.temperature = std::min(*options_.step_size / step_over_temperature,
                                  square(stride) / (2 * *options_.step_size));
    } else {
      step.temperature = stride / std::sqrt(2 * step_over_temperature);
    }
    step.step_size =
        options_.step_size.value_or(damping * std::min(step_over_temperature * step.temperature,
                                                       square(stride) / (2 * step.temperature)));
    if (is_thermal(rule_)) {
      step.max_move = options_.max_move.value_or(
          4 * std::sqrt(2 * step.step_size * dimension_ * step.temperature));
    }
    return step;
  }

  /// One stage: the stride falls geometrically by the factor `fall`, and the gradient is measured
  /// again after each stretch. Its last point, and then its best, may become the answer.
  void cool(Index steps, double smoothing, double first_stride, double fall) {
    const Index stretches = std::clamp<Index>(steps / 40, 1, 200);
    double damping = 1;
    for (Index k = 0; k < stretches && !chain_.stopped(); ++k) {
      const double stride = first_stride * std::pow(fall, (k + 0.5) / stretches);
      const auto [size, rejection_rate] = chain_.advance(
          (steps + k) / stretches,
          settings(stride, gradient_size_, options_.smoothing.value_or(smoothing), damping));
      // A flat stretch says little about the slopes around it.
      if (size > 0) gradient_size_ = std::max({size, gradient_size_ / 2, 1 / largest_option});
      damping = std::clamp(damping * (rejection_rate > 0.3 ? 0.5 : 1.4), 1e-4, 1.0);
    }
    for (const Candidate* candidate : {&chain_.current(), &chain_.best()}) {
      if (!answer_ || beats(*candidate, *answer_)) answer_ = *candidate;
    }
  }

  /// Whether `challenger` is lower by more than fitting d coordinates to noise would make it. Noise
  /// helps some observations and harms others, so the harm done measures it. Where there is none,
  /// as for a plain function or separable data, any gain counts.
  bool beats(const Candidate& challenger, const Candidate& answer) const {
    const double gain = (answer.value - challenger.value) * objective_.size();
    // A search that stops at its target is for getting there, not for generalising.
    if (gain <= 0 || *options_.significance == 0 || chain_.stopped()) return gain > 0;
    double harm = 0;
    for (const Index i : Batch::all(objective_.size())) {
      const double change = objective_.loss(challenger.x, i) - objective_.loss(answer.x, i);
      harm += square(std::max(0.0, change));
    }
    return gain > *options_.significance * std::sqrt(dimension_ * harm);
  }

  UpdateRule rule_;
  const GradientSearchOptions& options_;
  const Objective& objective_;
  double dimension_;
  SearchChain chain_;
  std::vector<Vector> probes_;  // Uniform draws from the domain.
  double width_ = 0;            // The deviation of one of their coordinates.
  double gradient_size_ = 0;
  std::optional<Candidate> answer_;
};

}  // namespace

bool GradientSearch::applies(std::string_view option, UpdateRule rule) {
  Options defaults;
  return std::ranges::none_of(
      detail::scoped_options(defaults, all_rules), [&](const auto& declared) {
        return declared.name == option && (declared.scope & detail::rules(rule)) == 0;
      });
}

GradientSearch::GradientSearch(UpdateRule rule, const Options& options)
    : rule_(rule), options_(validated(options)) {
  for (const auto& option : detail::scoped_options(options_, all_rules)) {
    if (option.given && (option.scope & detail::rules(rule)) == 0) {
      throw OptionError(std::string(option.name), "has no effect on this optimiser");
    }
  }
  const bool by_hand = options.step_size || options.inverse_temperature;
  options_.schedule =
      options.schedule.value_or(by_hand ? SearchSchedule::plain : SearchSchedule::annealed);
  if (options_.schedule == SearchSchedule::annealed) {
    options_.significance = options.significance.value_or(1.5);
  } else if (options.significance) {
    throw OptionError("significance",
                      "needs `schedule: annealed`; a plain search returns its best");
  }
}

Optimum GradientSearch::run(const Objective& objective, const Domain& domain,
                            const Search& search) const {
  const auto minimize = [this](const Objective& function, const Domain& set, const Search& own) {
    Scheduler scheduler(rule_, options_, function, set, own);
    return options_.schedule == SearchSchedule::plain ? std::move(scheduler).plain()
                                                      : std::move(scheduler).annealed();
  };
  const bool states_length =
      options_.step_size || options_.max_move || options_.perturbation || options_.smoothing;
  return states_length ? minimize(objective, domain, search)
                       : on_even_axes(minimize, objective, domain, search);
}

}  // namespace lapsrl
