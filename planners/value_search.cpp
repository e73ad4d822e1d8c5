#include <algorithm>
#include <cmath>

#include <fmt/format.h>

#include <lapsrl/core/archive.hpp>
#include <lapsrl/core/math.hpp>
#include <lapsrl/planners/detail/reachable_states.hpp>
#include <lapsrl/planners/detail/state_values.hpp>
#include <lapsrl/planners/greedy.hpp>
#include <lapsrl/planners/value_search.hpp>

namespace lapsrl {

/// A plan is a row, with the action of each of its segments in turn.
class ValueSearch::Search {
 public:
  Search(const ValueSearch& planner, Rng rng)
      : space_(planner.actions_),
        lattice_(detail::action_lattice(space_)),
        // Without a discount, a plan may put its goal off until no time is left for a slip.
        rollouts_(*planner.dynamics_, std::exp(-1 / static_cast<double>(planner.horizon_))),
        values_(rollouts_,
                detail::reachable_states(rollouts_, lattice_, planner.start_, planner.horizon_,
                                         planner.options_.states, rng),
                lattice_, planner.horizon_, rng),
        // Under noise, later actions answer to it. The values know that, and a fixed plan does not.
        segments_(values_.is_noisy() ? 1 : 3),
        segment_steps_(values_.is_noisy()
                           ? values_.hold()
                           : std::max<Index>(values_.hold(), planner.horizon_ > 50 ? 2 : 1)) {}

  /// `last` is the best plan of the step before, or empty.
  Matrix best_plan(const Point& state, Index steps_left, const Matrix& last, Rng& rng) {
    constexpr int refinements = 2;
    const detail::NoiseSamples noise(values_.is_noisy() ? 32 : 1, rollouts_.noise_dimension(), rng);
    const auto best_of = [&](const Matrix& plans) -> Matrix {
      return plans.row(random_argmax(scores(plans, state, steps_left, noise), rng));
    };
    Matrix best = best_of(lattice_plans(last, rng));
    for (int k = 0; k < refinements && !space_.is_discrete(); ++k)
      best = best_of(variations(best, rng));
    return best;
  }

 private:
  /// All plans of the lattice's actions, or where they are too many a sample that opens with each.
  Matrix lattice_plans(const Matrix& last, Rng& rng) const {
    const Index choices = lattice_.rows();
    const Index width = lattice_.cols();
    const auto all = std::llround(std::pow(choices, segments_));
    const Index count = std::min<Index>(all, std::max<Index>(64, choices));
    const bool continues = last.cols() == segments_ * width;
    Matrix plans(count + (continues ? 1 : 0), segments_ * width);
    for (Index i = 0; i < count; ++i) {
      for (Index k = 0, digits = i; k < segments_; ++k, digits /= choices) {
        plans.block(i, k * width, 1, width) =
            lattice_.row(count == all || k == 0 ? digits % choices : rng.index(choices));
      }
    }
    if (continues) plans.row(count) = last;
    return plans;
  }

  /// `plan`, and plans near it on scales from a hundredth of the actions' range to half of it.
  Matrix variations(const Matrix& plan, Rng& rng) const {
    Matrix plans = plan.replicate(values_.is_noisy() ? 6 : 16, 1);
    for (Index i = 1; i < plans.rows(); ++i) {
      const double scale = 0.5 * std::pow(0.02, rng.uniform());
      for (Index column = 0; column < plans.cols(); ++column) {
        const Index j = column % lattice_.cols();
        const double range = lattice_.col(j).maxCoeff() - lattice_.col(j).minCoeff();
        plans(i, column) = std::clamp(plans(i, column) + scale * range * rng.normal(),
                                      space_.low()[j], space_.high()[j]);
      }
    }
    return plans;
  }

  Vector scores(const Matrix& plans, const Point& state, Index steps_left,
                const detail::NoiseSamples& noise) {
    const Index samples = noise.weights.size();
    const Index steps = std::min(segments_ * segment_steps_, steps_left);
    Matrix rows(plans.rows() * samples, plans.cols());
    for (Index i = 0; i < rows.rows(); ++i) rows.row(i) = plans.row(i / samples);
    const Matrix normals =
        noise.normals.replicate(plans.rows(), 1) / std::sqrt(static_cast<double>(steps));
    rollouts_.start(state.vector().transpose().replicate(rows.rows(), 1));
    for (Index t = 0; t < steps; ++t)
      rollouts_.step(rows.middleCols(t / segment_steps_ * lattice_.cols(), lattice_.cols()),
                     normals);
    Vector totals = Vector::Zero(plans.rows());
    for (Index i = 0; i < rows.rows(); ++i) {
      const double weight = rollouts_.weights()[i];
      const double later =
          weight > 0 ? weight * values_.at(rollouts_.states(), i, steps_left - steps) : 0;
      totals[i / samples] += noise.weights[i % samples] * (rollouts_.returns()[i] + later);
    }
    return totals.array().isNaN().select(-infinity, totals);
  }

  Space space_;
  Matrix lattice_;
  detail::Rollouts rollouts_;
  detail::StateValues values_;
  Index segments_;
  Index segment_steps_;
};

bool ValueSearch::accepts(const World& world) const {
  return dynamic_cast<const Dynamics*>(&world) != nullptr;
}

void ValueSearch::check_spec(const EnvSpec& spec) const {
  constexpr Index most_pairs = 500'000;
  const Space& space = spec.action_space;
  const Index actions = space.is_discrete() ? space.count() : 1 + 2 * space.dimension();
  if (actions * options_.states <= most_pairs) return;
  throw OptionError("states",
                    fmt::format("times the {} actions must be at most {}", actions, most_pairs));
}

bool ValueSearch::plan(const World& world, const EnvSpec& spec) {
  check_spec(spec);
  dynamics_ = &static_cast<const Dynamics&>(world);
  actions_ = spec.action_space;
  horizon_ = spec.horizon;
  start_ = {};
  search_.reset();
  last_plan_.resize(0, 0);
  return true;
}

Action ValueSearch::act(const Observation& observation, Index time, Rng& rng) {
  const Point state = dynamics_->state_of(observation);
  if (start_.size() == 0) {
    start_ = state;
    seed_ = rng();
  }
  if (!search_) search_ = std::make_shared<Search>(*this, Rng(seed_));
  last_plan_ = search_->best_plan(state, std::max<Index>(horizon_ - time, 1), last_plan_, rng);
  return last_plan_.row(0).head(actions_.dimension()).transpose();
}

void ValueSearch::persist(Archive& archive, bool in_episode) {
  if (!in_episode) return;
  archive.cache("search", cache_key(options_), [&](Archive& cache) {
    cache("start", start_);
    cache("seed", seed_);
    cache("plan", last_plan_);
  });
}

}  // namespace lapsrl
