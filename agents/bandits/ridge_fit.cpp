#include <utility>

#include <lapsrl/agents/bandits/ridge_fit.hpp>
#include <lapsrl/core/archive.hpp>
#include <lapsrl/core/numerics/dense.hpp>

namespace lapsrl::detail {

void RidgeFit::Moments::clear(Index features) {
  count = 0;
  mean_reward = 0;
  mean.setZero(features);
  cross.setZero(features);
  scatter.setZero(features, features);
}

// Welford's update, which also runs backwards.
void RidgeFit::Moments::update(const Features& features, double reward, Index sign) {
  if (count + sign == 0) return clear(mean.size());
  const auto before = static_cast<double>(count);
  count += sign;
  const auto divisor = static_cast<double>(sign * count);
  const double surprise = reward - mean_reward;
  mean_reward += surprise / divisor;
  if (mean.size() == 0) return;
  const Vector offset = features - mean;
  const Vector weighted = before / divisor * offset;
  mean += offset / divisor;
  cross += surprise * weighted;
  scatter.noalias() += weighted * offset.transpose();
}

void RidgeFit::Moments::persist(Archive& archive, Index features) {
  archive("count", count);
  archive("mean_reward", mean_reward);
  archive("mean", mean, features);
  archive("cross", cross, features);
  archive("scatter", scatter, features, features);
}

RidgeFit::RidgeFit(Vector ridge)
    : ridge_(std::move(ridge)), older_peak_(Vector::Zero(ridge_.size())), weights_(older_peak_) {
  older_.clear(ridge_.size());
  newer_.clear(ridge_.size());
}

void RidgeFit::add(const Features& features, double reward) {
  newer_.update(features, reward, 1);
  stale_ = true;
}

bool RidgeFit::remove_oldest(const Features& features, double reward) {
  const bool ages = older_.count == 0;
  if (ages) {
    std::swap(older_, newer_);
    older_peak_ = older_.scatter.diagonal();
  }
  older_.update(features, reward, -1);
  if (older_.count == 0) older_peak_.setZero();
  stale_ = true;
  return ages;
}

void RidgeFit::revise(const Features& features, double change, bool is_older) {
  Moments& sums = is_older ? older_ : newer_;
  if (sums.count == 0) return;
  sums.mean_reward += change / static_cast<double>(sums.count);
  sums.cross += change * (features - sums.mean);
  stale_ = true;
}

void RidgeFit::solve() {
  inverse_count_ = 1 / static_cast<double>(count());
  const double share = static_cast<double>(older_.count) / static_cast<double>(count());
  const double reward_gap = older_.mean_reward - newer_.mean_reward;
  mean_reward_ = newer_.mean_reward + share * reward_gap;
  stale_ = weights_.size() > 0;
  if (!stale_) return;

  const Vector gap = older_.mean - newer_.mean;
  const Vector weighted = share * static_cast<double>(newer_.count) * gap;
  center_ = newer_.mean + share * gap;
  // Among collinear features, rounding can outweigh the ridge and make the matrix indefinite. The
  // diagonal grows by the size of those errors, which changes nothing that the sums can tell.
  for (double rounding = 1e-14; rounding < 10; rounding *= 100) {
    root_ = older_.scatter + newer_.scatter;
    root_.noalias() += weighted * gap.transpose();
    root_.diagonal() += ridge_ + rounding * (root_.diagonal() + older_peak_);
    if (!factor_cholesky(root_)) continue;
    weights_ = older_.cross + newer_.cross + reward_gap * weighted;
    solve_cholesky(root_, weights_);
    stale_ = false;
    return;
  }
  throw NumericalError("a ridge regression was told to forget what it had not observed");
}

RidgeFit::Prediction RidgeFit::extrapolate(const Prediction& at_center, const Features& features) {
  offset_ = features - center_;
  const double mean = at_center.mean + weights_.dot(offset_);
  solve_lower(root_, offset_);
  return {mean, at_center.variance + offset_.squaredNorm()};
}

void RidgeFit::persist(Archive& archive) {
  const Index features = weights_.size();
  archive("older", older_, features);
  archive("newer", newer_, features);
  archive("older_peak", older_peak_, features);
  if (!archive.loading()) return;
  if (older_.count == 0) older_.clear(features);
  stale_ = true;
}

}  // namespace lapsrl::detail
