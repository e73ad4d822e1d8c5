#pragma once

#include <lapsrl/agents/planning_agent.hpp>

namespace lapsrl {

struct PsrlOptions {
  std::optional<Index> warmup_episodes{};
  std::uint64_t seed = 0;  ///< In an experiment, the runner derives it.
  Index best_of = 1;

  void fields(auto& field) {
    detail::warmup_field(field, warmup_episodes);
    detail::best_of_field(field, best_of);
  }
};

/// Posterior sampling (Osband, Russo and Van Roy, 2013): each episode is planned on one draw from
/// the exact posterior. On a bandit this is Thompson sampling.
class Psrl final : public PlanningAgent {
 public:
  using Options = PsrlOptions;
  static constexpr bool needs_exact_posterior = true;

  /// Throws OptionError if the model has no exact posterior or the planner does not fit it.
  Psrl(Owned<Model> model, Owned<Planner> planner, const Options& options = {});
  const Options& options() const { return options_; }

  void persist(Archive& archive) override { persist_loop(archive, "psrl"); }

 private:
  void choose(Vector& parameters) override { model().draw_exact(rng(), parameters); }

  Options options_;
};

}  // namespace lapsrl
