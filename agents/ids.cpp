#include <algorithm>
#include <numeric>
#include <utility>
#include <vector>

#include <fmt/format.h>

#include <lapsrl/agents/bandits/arm_sampler.hpp>
#include <lapsrl/agents/ids.hpp>
#include <lapsrl/core/math.hpp>

namespace lapsrl {

detail::RegretAndInformation detail::assess_arms(const Matrix& values) {
  const Index arms = values.cols();
  const auto draws = static_cast<double>(values.rows());
  std::vector<Index> best(values.rows());
  Vector highest(values.rows());
  Vector wins = Vector::Zero(arms);
  for (Index k = 0; k < values.rows(); ++k) {
    highest[k] = values.row(k).maxCoeff(&best[k]);
    ++wins[best[k]];
  }
  RegretAndInformation found{Vector(arms), Vector::Zero(arms)};
  Vector shifts = Vector::Zero(arms);  // E[theta_a | A*] - E[theta_a], for each A*.
  for (Index arm = 0; arm < arms; ++arm) {
    found.regret[arm] = (highest - values.col(arm)).mean();
    const double mean = values.col(arm).mean();
    for (Index k = 0; k < values.rows(); ++k) shifts[best[k]] += values(k, arm) - mean;
    for (const Index winner : best) {
      if (shifts[winner] != 0)
        found.information[arm] += square(std::exchange(shifts[winner], 0)) / (wins[winner] * draws);
    }
  }
  if (!(found.regret + found.information).allFinite())
    throw NumericalError("the value of an action is not finite");
  return found;
}

Vector detail::least_ratio_mixture(const RegretAndInformation& arms) {
  const Vector& regret = arms.regret;
  const Vector& information = arms.information;
  std::vector<Index> order(regret.size());
  std::iota(order.begin(), order.end(), 0);
  std::ranges::sort(order, {}, [&](Index a) { return std::pair(regret[a], -information[a]); });

  Vector mixture = Vector::Unit(regret.size(), order[0]);
  if (regret[order[0]] == 0) return mixture;

  // Only an arm that teaches more than all cheaper ones can have a share.
  std::vector<Index> cheaper{order[0]};
  double least = infinity;
  for (const Index b : order) {
    if (information[b] <= information[cheaper.back()]) continue;
    for (const Index a : cheaper) {
      const double cost = regret[b] - regret[a];
      const double gain = information[b] - information[a];
      // The ratio is convex in b's share, and here its derivative is 0.
      const double share = std::clamp(regret[a] / cost - 2 * information[a] / gain, 0.0, 1.0);
      const double ratio = square(regret[a] + share * cost) / (information[a] + share * gain);
      if (ratio < least) {
        least = ratio;
        mixture.setZero();
        mixture[a] = 1 - share;
        mixture[b] = share;
      }
    }
    cheaper.push_back(b);
  }
  return mixture;
}

namespace {

/// Draws an arm from that mixture, and gives it the only value above 0.
class DirectedArmSampler final : public detail::ArmSampler {
 public:
  DirectedArmSampler(Model& model, Index draws) : ArmSampler(model), draws_(draws) {}

 private:
  void draw(const detail::Round& round, Vector& values) override {
    table_.resize(draws_, values.size());
    const std::span<const Belief> known = exact_beliefs(round);
    for (Index arm = 0; arm < std::ssize(known); ++arm)
      known[arm].fill(round.rng, std::span(&table_(0, arm), draws_));
    for (Index k = 0; known.empty() && k < draws_; ++k) {
      ArmSampler::draw(round, values);
      table_.row(k) = values;
    }
    const Vector mixture = detail::least_ratio_mixture(detail::assess_arms(table_));
    values.setUnit(round.rng.categorical(std::span(mixture.data(), mixture.size())));
  }

  Index draws_;
  Matrix table_;
};

}  // namespace

Ids::Ids(Owned<Model> model, Owned<Planner> planner, const Options& options)
    : PlanningAgent(std::move(model), std::move(planner), /*warmup_episodes=*/0, options.seed) {
  const Index draws = validated(options).draws;
  const EnvSpec& spec = this->model().spec();
  spec.require_bandit("ids");
  if (!this->model().has_exact_posterior()) {
    throw OptionError("model", fmt::format("{} has no exact posterior with this prior and noise, "
                                           "so ids cannot use it",
                                           this->model().name()));
  }
  if (static_cast<double>(draws * spec.action_space.count()) > limits::table_entries)
    throw OptionError("draws",
                      fmt::format("times the arms must be at most {}", limits::table_entries));
  sample_arms_by<DirectedArmSampler>(draws);
  if (!chooses_by_values()) throw OptionError("planner", "must choose among arms, as greedy does");
}

Action Ids::act_within(const Observation& observation, const Mask& mask) {
  const EnvSpec& spec = model().spec();
  if (spec.arm_features > 0) throw InputError("these arms have features, so call choose_among()");
  check_mask(mask, spec.action_space);
  const Offer offer = Offer::within(mask, spec.action_space.count());
  offer.check(spec, observation);
  return offer.arms[draw_arm(observation, offer, {}).position];
}

}  // namespace lapsrl
