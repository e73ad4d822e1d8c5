#include <algorithm>
#include <cmath>

#include <lapsrl/core/archive.hpp>
#include <lapsrl/core/numerics/rounding.hpp>
#include <lapsrl/planners/learning/units.hpp>

namespace lapsrl::detail {

Units::Units(Index states)
    : means_(Vector::Zero(states + 2)), variances_(means_), states_(Scaling::uniform(states, 0)) {}

void Units::follow(const Transitions& sample, const Vector& rewards, const Experience& experience,
                   double discount) {
  const double rate = std::max(1 / static_cast<double>(++samples_), 1e-3);
  const auto move = [&](Index j, const auto& values) {
    const double mean = values.mean();
    const double shift = mean - means_[j];
    means_[j] += rate * shift;
    variances_[j] +=
        rate * ((values - mean).square().mean() + (1 - rate) * square(shift) - variances_[j]);
  };
  const Index states = sample.states.cols();
  for (Index j = 0; j < states; ++j) {
    move(j, sample.states.col(j).array());
    const ValueRange& range = experience.state_range(j);
    states_.center[j] = means_[j];
    // An entry that seldom moves must not then be out of sight.
    states_.scale[j] = is_constant(Vector{{range.low, range.high}})
                           ? 0
                           : std::max(std::sqrt(variances_[j]), range.width() / (2 * sight));
  }
  move(states, rewards.array());
  move(states + 1, sample.terminated.cast<double>());

  // Values vary as far as rewards do over some steps, and as far as ends cut them short.
  const double steps = std::min(20.0, 1 / (1 - discount));
  const double ending = discount * means_[states + 1];
  const double fading = 1 - discount + ending;
  value_center_ = means_[states] / fading;
  const double spread = std::max(std::sqrt(variances_[states]), experience.reward_width() / 100);
  value_scale_ = steps * spread + std::abs(value_center_) * std::sqrt(ending / fading);
  if (is_double_rounding(value_scale_, value_center_))
    value_scale_ = value_center_ != 0 ? std::abs(value_center_) : 1;
}

void Units::see(const Matrix& states, Eigen::MatrixXf& seen) const {
  seen.resize(states.rows(), states.cols());
  states_.apply(
      states, FloatBatch(seen.data(), seen.rows(), seen.cols(), Eigen::OuterStride<>(seen.rows())));
  seen = seen.cwiseMax(-sight).cwiseMin(sight);
}

void Units::persist(Archive& archive) {
  archive("samples", samples_);
  archive("means", means_, means_.size());
  archive("variances", variances_, variances_.size());
  archive("state centre", states_.center, states_.center.size());
  archive("state scale", states_.scale, states_.scale.size());
  archive.require((variances_.array() >= 0).all() && (states_.scale.array() >= 0).all(),
                  "a scale is negative");
  archive("value centre", value_center_);
  archive("value scale", value_scale_, positive);
}

}  // namespace lapsrl::detail
