#include <fmt/format.h>

#include <lapsrl/core/finite_mdp.hpp>
#include <lapsrl/experiment/detail/prior_doubts.hpp>
#include <lapsrl/models/reward_reach.hpp>

namespace lapsrl::detail {

std::optional<KnownRewards> known_rewards(const GroundTruth& truth, const EnvSpec& spec,
                                          const Observation& start) {
  Vector means;
  if (const auto* mdp = dynamic_cast<const FiniteMdp*>(&truth.world()); mdp && !spec.reward_prior) {
    means = mdp->rewards;
  }
  if (const auto* arms = dynamic_cast<const ArmValues*>(&truth.world());
      arms && !truth.drawn_from_prior()) {
    means = arms->values(start);
  }
  if (means.size() < 2) return {};
  return KnownRewards{start, means.maxCoeff(), means.cwiseAbs().maxCoeff()};
}

std::optional<KnownRewards> known_rewards(const DecisionLog& log) {
  const std::optional<double>& mean = log.problem.reward_mean;
  if (!mean) return {};
  Observation context;
  if (log.contexts.cols() > 0) context = Vector(log.contexts.colwise().mean().transpose());
  return KnownRewards{context, *mean, infinity};
}

std::string doubt_prior(const Model& model, const KnownRewards& rewards) {
  const auto* prior = dynamic_cast<const StatesRewardReach*>(&model);
  if (prior == nullptr) return {};
  const RewardReach reach = prior->reward_reach(rewards.context);
  const char* problem = rewards.best > reach.high
                            ? "all but rules out the best rewards, which may never be found"
                        : rewards.best < reach.low
                            ? "is far above all rewards, so poor choices are tried for very long"
                        : rewards.largest > 0 && rewards.largest < reach.finest
                            ? "is far wider than the rewards, so they take very long to tell apart"
                            : nullptr;
  return problem != nullptr ? fmt::format("its prior {}. {}", problem, reach.remedy) : "";
}

}  // namespace lapsrl::detail
