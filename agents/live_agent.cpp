#include <iterator>
#include <limits>
#include <utility>

#include <lapsrl/agents/live/live_state.hpp>
#include <lapsrl/agents/live_agent.hpp>
#include <lapsrl/core/limits.hpp>

namespace lapsrl {
namespace {

using detail::NamedReward;
using detail::Question;

LiveAgentOptions sparse_by_default(LiveAgentOptions options) {
  options.sparse = options.sparse.value_or(true);
  return options;
}

template <class T>
const T* or_null(const std::optional<T>& value) {
  return value ? &*value : nullptr;
}

std::vector<Question> questions_of(std::span<const Request> batch,
                                   const detail::LiveContexts& contexts) {
  std::vector<Question> questions;
  questions.reserve(batch.size());
  detail::for_each_in_batch(batch.size(), [&](std::size_t k) {
    const auto& [context, eligible, event] = batch[k];
    questions.push_back({contexts.of(context), or_null(eligible), or_null(event)});
  });
  return questions;
}

}  // namespace

LiveAgent::LiveAgent(BanditProblem problem, const Options& options)
    : LiveAgent(std::move(problem), default_recipe(), sparse_by_default(options)) {}
LiveAgent::LiveAgent(BanditProblem problem, const Factory& make, const Options& options)
    : LiveAgent(std::move(problem), Recipe{make, {}}, options) {}
LiveAgent::LiveAgent(BanditProblem problem, const Recipe& recipe, const Options& options)
    : LiveAgent(std::make_unique<State>(std::move(problem), recipe, options, limits::one_hot)) {}
LiveAgent::LiveAgent(std::unique_ptr<State> state) : state_(std::move(state)) {}

LiveAgent::LiveAgent(LiveAgent&& other) noexcept = default;
LiveAgent& LiveAgent::operator=(LiveAgent&& other) noexcept = default;
LiveAgent::~LiveAgent() = default;

Decision LiveAgent::decide(const Record& context, const DecideOptions& options) {
  return state_->decide({state_->contexts.of(context)}, options);
}

Decision LiveAgent::decide_encoded(const Vector& features, const DecideOptions& options) {
  return state_->decide({state_->contexts.of(features)}, options);
}

Decision LiveAgent::decide_among(const std::vector<Candidate>& eligible, const Record& context,
                                 const DecideOptions& options) {
  return state_->decide({state_->contexts.of(context), &eligible}, options);
}

std::vector<Decision> LiveAgent::rank(const Record& context, Index slots,
                                      const DecideOptions& options) {
  Question question{state_->contexts.of(context), nullptr, or_null(options.event)};
  return std::move(state_->rank({&question, 1}, slots, options).front());
}

std::vector<Decision> LiveAgent::rank_among(const std::vector<Candidate>& eligible,
                                            const Record& context, Index slots,
                                            const DecideOptions& options) {
  Question question{state_->contexts.of(context), &eligible, or_null(options.event)};
  return std::move(state_->rank({&question, 1}, slots, options).front());
}

std::vector<std::vector<Decision>> LiveAgent::rank_batch(std::span<const Request> batch,
                                                         Index slots,
                                                         const DecideOptions& options) {
  if (options.event)
    throw OptionError("event", "is one for a whole batch; give each request its own");
  std::vector<Question> questions = questions_of(batch, state_->contexts);
  return state_->rank(questions, slots, options);
}

std::vector<Decision> LiveAgent::decide_batch(std::span<const Request> batch,
                                              const DecideOptions& options) {
  std::vector<Decision> decisions;
  decisions.reserve(batch.size());
  for (auto& slate : rank_batch(batch, 1, options)) decisions.push_back(std::move(slate.front()));
  return decisions;
}

std::vector<ArmBelief> LiveAgent::beliefs(const Record& context) const {
  return std::move(beliefs_batch(std::vector<Request>{{context}}).front());
}

std::vector<ArmBelief> LiveAgent::beliefs_among(const std::vector<Candidate>& eligible,
                                                const Record& context) const {
  return std::move(beliefs_batch(std::vector<Request>{{context, eligible}}).front());
}

std::vector<std::vector<ArmBelief>> LiveAgent::beliefs_batch(std::span<const Request> batch) const {
  const std::vector<Question> questions = questions_of(batch, state_->contexts);
  std::vector<std::vector<ArmBelief>> answers(batch.size());
  const auto held = state_->enter();
  detail::for_each_in_batch(batch.size(), [&](std::size_t k) {
    const Offer& offer = state_->learner.arms().offer(questions[k].eligible);
    answers[k] = state_->beliefs.read(questions[k].context, offer);
  });
  return answers;
}

void LiveAgent::learn(DecisionId id, double reward) {
  const NamedReward named{{id}, reward};
  state_->learn({&named, 1});
}

void LiveAgent::learn(std::string_view event, double reward, std::optional<Index> slot) {
  const NamedReward named{{.event = event, .slot = slot}, reward};
  state_->learn({&named, 1});
}

void LiveAgent::learn(std::span<const Feedback> batch) {
  std::vector<NamedReward> named;
  named.reserve(batch.size());
  for (const auto [id, reward] : batch) named.push_back({{id}, reward});
  state_->learn(named);
}

void LiveAgent::learn_events(std::span<const EventFeedback> batch) {
  std::vector<NamedReward> named;
  named.reserve(batch.size());
  for (const auto& [event, reward, slot] : batch)
    named.push_back({{.event = event, .slot = slot}, reward});
  state_->learn(named);
}

void LiveAgent::discard(DecisionId id) {
  const auto held = state_->enter();
  state_->rewarder.discard({id});
}

void LiveAgent::discard(std::string_view event, std::optional<Index> slot) {
  const auto held = state_->enter();
  state_->rewarder.discard({.event = event, .slot = slot});
}

std::vector<DecisionId> LiveAgent::pending() const {
  const auto held = state_->enter();
  return state_->ledger->pending(std::numeric_limits<Index>::max());
}

void LiveAgent::skip_ids_to(DecisionId id) {
  const auto held = state_->enter();
  state_->ledger->skip_ids_to(id);
}

void LiveAgent::reseed(std::uint64_t seed) {
  const auto held = state_->enter();
  state_->learner.reseed(seed);
}

Index LiveAgent::add_arm(const std::string& name, const Record& description) {
  const auto held = state_->enter();
  const detail::LiveArms& arms = state_->learner.arms();
  state_->ledger->change_arm([&] { return arms.addition(name, description); });
  return arms.find(name);
}

void LiveAgent::retire_arm(std::string_view name) {
  const auto held = state_->enter();
  state_->ledger->change_arm([&] { return state_->learner.arms().retirement(name); });
}

std::vector<std::string> LiveAgent::active_arms() const {
  const auto held = state_->enter();
  std::vector<std::string> names;
  for (const Index arm : state_->learner.arms().active())
    names.push_back(state_->learner.problem().arms[arm]);
  return names;
}

BanditProblem LiveAgent::problem() const {
  const auto held = state_->enter();
  BanditProblem shown = state_->learner.problem();
  shown.encoding = state_->contexts.shown();
  return shown;
}

Index LiveAgent::learned() const {
  const auto held = state_->enter();
  return state_->learner.learned();
}

SamplerReport LiveAgent::sampler_report() const {
  const auto held = state_->enter();
  return state_->learner.agent().sampler_report();
}

PosteriorDraws LiveAgent::posterior(Index draws) const {
  const auto held = state_->enter();
  return state_->beliefs.posterior(draws);
}

}  // namespace lapsrl
