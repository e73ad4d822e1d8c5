#pragma once

#include <functional>
#include <memory>

#include <lapsrl/agents/planning_agent.hpp>
#include <lapsrl/samplers/langevin.hpp>
#include <lapsrl/samplers/posterior_sampler.hpp>

namespace lapsrl {

/// The KL divergence allowed to the draw of episode l: max(floor, scale / l^power).
/// With power 1 and no floor, LaPSRL keeps the order of PSRL's regret.
struct Tolerance {
  double scale = 1;
  double power = 1;
  double floor = 0;

  double at(Index episode) const;
  friend bool operator==(const Tolerance&, const Tolerance&) = default;

  void fields(auto& field) {
    field("scale", scale, positive, "The tolerance of the first episode.");
    field("power", power, Range{0, 4}, "How fast it falls. 0 keeps it constant.");
    field("floor", floor, non_negative, "Where it stops falling.");
  }
};

/// What an observer is told of each posterior draw.
struct DrawEvent {
  Index episode;  ///< From 1.
  const Vector& parameters;
  double tolerance;
  const SamplerReport& report;
};

struct LaPsrlOptions {
  Init init = Init::chained;
  Tolerance tolerance{};
  std::optional<Index> warmup_episodes{};
  std::uint64_t seed = 0;  ///< In an experiment, the runner derives it.
  std::function<void(const DrawEvent&)> observer{};
  Index best_of = 1;

  void fields(auto& field) {
    field("init", init, "Start each draw from the prior, or from the last draw.");
    field("tolerance", tolerance,
          "KL divergence allowed in episode l: max(floor, scale / l^power).");
    detail::warmup_field(field, warmup_episodes);
    detail::best_of_field(field, best_of);
  }
};

/// Langevin PSRL: each episode is planned on a draw from a Langevin sampler, to a tolerance that
/// falls with the episode. It needs only the model's potentials, never an exact posterior.
class LaPsrl : public PlanningAgent, public MayRefuse {
 public:
  using Options = LaPsrlOptions;

  /// Throws OptionError if the planner does not fit the model.
  LaPsrl(Owned<Model> model, Owned<Planner> planner, Owned<Sampler> sampler = AutoSampler(),
         const Options& options = {});
  LaPsrl(Owned<Model> model, Owned<Planner> planner, const Options& options)
      : LaPsrl(std::move(model), std::move(planner), AutoSampler(), options) {}
  const Options& options() const { return options_; }

  bool may_refuse() const override { return sampler_->sampler().may_refuse(); }
  void check_episode(Index episode) const override;
  std::vector<Advice> advise(std::optional<Index> episodes) const override;
  void persist(Archive& archive) override;

 private:
  void choose(Vector& parameters) override;

  Options options_;
  std::unique_ptr<PosteriorSampler> sampler_;  ///< It stays in place when the agent is moved.
};

}  // namespace lapsrl
