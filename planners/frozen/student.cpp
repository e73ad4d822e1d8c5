#include <algorithm>

#include <lapsrl/core/math.hpp>
#include <lapsrl/core/numerics/quantiles.hpp>
#include <lapsrl/planners/frozen/student.hpp>

namespace lapsrl::detail {
namespace {

constexpr Training student_training{.units = 64, .learning_rate = 3e-3, .averaging = 0.02};

template <class Rows>
void append_rows(Rows& rows, const Rows& more) {
  rows.conservativeResize(rows.rows() + more.rows(), more.cols());
  rows.bottomRows(more.rows()) = more;
}

/// They follow the stakes, but only so far that a few states cannot drown the others.
Eigen::ArrayXf weights_of(const Vector& stakes) {
  const double usual = std::max(middle_of(std::span(stakes.data(), stakes.size())),
                                std::max(stakes.mean() / 10, positive.low));
  return (stakes.array() / usual).sqrt().min(4).max(0.05).cast<float>();
}

}  // namespace

Examples Examples::of_values(Matrix observations, const Matrix& values) {
  // In a state's stakes. Soft targets also teach the order of the lesser actions, for masks.
  constexpr double temperature = 0.1;
  Examples examples{std::move(observations), values, Vector(values.rows())};
  for (Index i = 0; i < values.rows(); ++i) {
    const Eigen::ArrayXd losses = values.row(i).maxCoeff() - values.row(i).array();
    const auto is_finite = losses.isFinite();
    const auto rivals = static_cast<double>(std::max<Index>(is_finite.count() - 1, 1));
    const double stakes = examples.stakes[i] = is_finite.select(losses, 0).sum() / rivals;
    Eigen::ArrayXd odds =
        is_finite.select((-losses / std::max(temperature * stakes, positive.low)).exp(), 0);
    if (!is_finite.any()) odds.setOnes();
    examples.targets.row(i) = odds / odds.sum();
  }
  return examples;
}

void Examples::append(const Examples& more) {
  append_rows(observations, more.observations);
  append_rows(targets, more.targets);
  append_rows(stakes, more.stakes);
}

Student::Student(const Freezing& task, const Space& box, Rng& rng)
    : spec_(task.spec),
      units_(spec_.observation_space.dimension()),
      trained_(spec_.observation_space.dimension(), std::max(box.count(), box.dimension()),
               student_training) {
  Experience experience(spec_);
  experience.take_in(task.transitions, {});
  Transitions sample;
  experience.sample(1024, 0, rng, sample);
  units_.follow(sample, sample.rewards, experience, 0);
  trained_.draw(0.1F, rng);
  if (box.is_discrete()) return;
  middle_ = (box.low() + box.high()) / 2;
  reach_ = (box.high() - box.low()) / 2;
}

// Both losses are cross-entropies, whose gradient by the outputs is the plain error.
void Student::imitate(const Examples& examples, Index steps, Rng& rng) {
  constexpr Index batch_size = 128;
  Eigen::MatrixXf seen;
  units_.see(examples.observations, seen);
  const bool is_discrete = middle_.size() == 0;
  Eigen::ArrayXXf targets = examples.targets.cast<float>();
  for (Index j = 0; j < middle_.size(); ++j) {
    const double factor = reach_[j] > 0 ? 1 / reach_[j] : 0;
    targets.col(j) = ((examples.targets.col(j).array() - middle_[j]) * factor).cast<float>();
  }
  const Eigen::ArrayXf weights = weights_of(examples.stakes) / batch_size;

  NetworkPass pass(trained_.network());
  std::vector<Index> rows(batch_size);
  for (Index step = 0; step < steps; ++step) {
    for (Index& row : rows) row = rng.index(seen.rows());
    pass.inputs(batch_size) = seen(rows, Eigen::indexing::all);
    trained_.network().forward(pass);
    Eigen::ArrayXXf given = pass.outputs();
    if (is_discrete) {
      given = (given.colwise() - given.rowwise().maxCoeff()).max(-30).exp().eval();
      given.colwise() /= given.rowwise().sum().eval();
    } else {
      given = given.tanh();
    }
    pass.output_gradient() =
        (given - targets(rows, Eigen::indexing::all)).colwise() * weights(rows);
    trained_.backward(pass, false);
    trained_.step();
  }
}

Policy Student::policy() const {
  return {spec_,
          Policy::Layers{trained_.average(), units_.states(), Units::sight, middle_, reach_}};
}

}  // namespace lapsrl::detail
