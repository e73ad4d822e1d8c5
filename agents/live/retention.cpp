#include <algorithm>
#include <cmath>

#include <lapsrl/agents/live/retention.hpp>
#include <lapsrl/core/archive.hpp>

namespace lapsrl::detail {
namespace {

/// The higher, the smoother the decay and the dearer a reward: this costs four forgettings.
constexpr double rejoining = 0.75;

Step outcome(const Observation& context, double reward) {
  return {.observation = context, .reward = reward, .truncated = true};
}

}  // namespace

Retention::Retention(const LiveAgentOptions& options, Agent& agent, LearnsLive& live,
                     Index features)
    : agent_(agent),
      live_(live),
      capacity_(options.discount ? std::llround(1 / (1 - *options.discount))
                                 : options.window.value_or(0)),
      discounts_(options.discount.has_value()),
      rng_(derive_seed(options.seed, 0, "discount")),
      remembered_(features + 2) {
  if (discounts_ && options.window)
    throw OptionError("discount", "replaces window; give only one of them");
  if (capacity_ > 0 && !live.can_forget()) {
    throw OptionError(discounts_ ? "discount" : "window",
                      "needs an agent and a model that can forget, and these cannot");
  }
}

void Retention::teach(const Observation& context, Index action, double reward) {
  agent_.observe(context, action, outcome(context, reward));
  if (capacity_ == 0) return;
  Eigen::Map<Vector> row = remembered_.push_back();
  row.head(context.size()) = context.vector();
  row.tail(2) << static_cast<double>(action), reward;
}

void Retention::learn(const Observation& context, Index action, double reward) {
  teach(context, action, reward);
  ++learned_;
  while (remembered_.size() > capacity_) {
    const Observation old = remembered_[0].head(context.size());
    const auto old_action = static_cast<Index>(remembered_[0][old.size()]);
    const double old_reward = remembered_[0][old.size() + 1];
    live_.forget(old, old_action, outcome(old, old_reward));
    remembered_.pop_front();
    if (discounts_ && rng_.uniform() < rejoining) teach(old, old_action, old_reward);
  }
}

void Retention::persist(Archive& archive, Index arms) {
  archive("learned", learned_);
  if (discounts_) archive("discount rng", rng_);
  Matrix rows =
      Eigen::Map<const Matrix>(remembered_.data(), remembered_.length(), remembered_.size());
  archive("remembered", rows, remembered_.length());
  if (!archive.loading()) return;
  archive.require(rows.cols() == std::min(learned_, capacity_),
                  "the window holds the wrong number of rewards");
  for (const auto row : rows.colwise()) {
    const double action = row[row.size() - 2];
    archive.require(
        action >= 0 && action < static_cast<double>(arms) && action == std::floor(action),
        "the window holds an unknown arm");
    remembered_.push_back() = row;
  }
}

}  // namespace lapsrl::detail
