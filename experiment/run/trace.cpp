#include <utility>

#include <fmt/format.h>

#include <lapsrl/agents/planning_agent.hpp>
#include <lapsrl/experiment/run/trace.hpp>

namespace lapsrl::detail {
namespace {

void add_names(CsvWriter& csv, std::string_view stem, Index count) {
  for (Index i = 0; i < count; ++i) csv.cell(fmt::format("{}_{}", stem, i));
}

class TracedAgent final : public Agent {
 public:
  TracedAgent(Owned<Agent> agent, const EnvSpec& spec, RunTrace& trace)
      : agent_(std::move(agent)), trace_(&trace) {
    CsvWriter& csv = trace.steps.cell("episode").cell("step");
    add_names(csv, "observation", spec.observation_space.dimension());
    add_names(csv, "action", spec.action_space.dimension());
    add_names(csv, "next_observation", spec.observation_space.dimension());
    csv.row("reward", "terminated", "truncated");
  }

  void begin_episode() override {
    ++episode_;
    step_ = 0;
    agent_->begin_episode();
  }

  Action act(const Observation& observation) override { return act_within(observation, {}); }
  Action act_within(const Observation& observation, const Mask& mask) override {
    ++step_;
    Action action = mask.empty() ? agent_->act(observation) : agent_->act_within(observation, mask);
    note_draw();
    return action;
  }

  ArmChoice choose_among(const Observation& context, const Offer& offer,
                         std::optional<Index> draws) override {
    ++episode_;
    step_ = 1;
    return agent_->choose_among(context, offer, draws);
  }

  void observe(const Observation& observation, const Action& action, const Step& step) override {
    CsvWriter& csv = trace_->steps.cell(episode_).cell(step_);
    for (const Point* point : {&observation, &action, &step.observation})
      csv.cells(point->vector());
    csv.row(step.reward, Index{step.terminated}, Index{step.truncated});
    agent_->observe(observation, action, step);
    if (step.terminated || step.truncated) note_predictions();
  }

  SamplerReport sampler_report() const override { return agent_->sampler_report(); }
  PredictionReport prediction_report() const override { return agent_->prediction_report(); }

 private:
  void note_predictions() {
    const PredictionReport report = prediction_report() - earlier_predictions_;
    if (report.values == 0) return;
    CsvWriter& csv = trace_->predictions;
    if (earlier_predictions_.values == 0)
      csv.row("episode", "prediction_error", "prediction_coverage", "draw_difference");
    csv.row(episode_, report.error(), report.coverage(), report.difference());
    earlier_predictions_ = prediction_report();
  }

  void note_draw() {
    const auto* planning = dynamic_cast<const PlanningAgent*>(&*agent_);
    if (planning == nullptr || episode_ <= planning->warmup_episodes()) return;
    const Vector& parameters = planning->parameters();
    if (last_draw_.size() == parameters.size() && last_draw_ == parameters) return;
    CsvWriter& csv = trace_->draws;
    if (last_draw_.size() == 0) {
      add_names(csv.cell("episode").cell("step"), "parameter", parameters.size());
      csv.row();
    }
    csv.cell(episode_).cell(step_).cells(parameters).row();
    last_draw_ = parameters;
  }

  Owned<Agent> agent_;
  RunTrace* trace_;
  Index episode_ = 0;
  Index step_ = 0;
  Vector last_draw_;
  PredictionReport earlier_predictions_;
};

}  // namespace

AgentEntry traced(AgentEntry entry, RunTrace& trace) {
  if (entry.make) {
    entry.make = [make = entry.make, &trace](const EnvSpec& spec, std::uint64_t seed) {
      return TracedAgent(make(spec, seed), spec, trace);
    };
  } else {
    entry.make_oracle = [make = entry.make_oracle, &trace](
                            const EnvSpec& spec, const GroundTruth& truth, std::uint64_t seed) {
      return TracedAgent(make(spec, truth, seed), spec, trace);
    };
  }
  return entry;
}

}  // namespace lapsrl::detail
