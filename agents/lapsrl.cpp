#include <algorithm>
#include <cmath>
#include <utility>

#include <lapsrl/agents/lapsrl.hpp>
#include <lapsrl/core/archive.hpp>

namespace lapsrl {

double Tolerance::at(Index episode) const {
  const auto number = static_cast<double>(episode);
  return std::max(floor, scale / (power == 1 ? number : std::pow(number, power)));
}

LaPsrl::LaPsrl(Owned<Model> model, Owned<Planner> planner, Owned<Sampler> sampler,
               const Options& options)
    : PlanningAgent(std::move(model), std::move(planner), validated(options).warmup_episodes,
                    options.seed, options.best_of),
      options_(options),
      sampler_(std::move(sampler), options.init) {
  options_.warmup_episodes = warmup_episodes();
  follow_all();
}

void LaPsrl::choose(Vector& parameters) {
  const double tolerance = options_.tolerance.at(period());
  const SamplerReport report = sampler_.draw(model(), tolerance, rng(), parameters);
  report_ += report;
  if (options_.observer) options_.observer({episode(), parameters, tolerance, report});
}

void LaPsrl::data_changed(const Action& action) {
  if (bandit() == nullptr || !sampler_.follows()) return;
  if (std::exchange(generation_, model().generation()) != model().generation()) return follow_all();
  sampler_.follow(model(), bandit()->block_of(action.index()));
}

void LaPsrl::follow_all() {
  generation_ = model().generation();
  for (Index i = 0; bandit() != nullptr && i < model().blocks(); ++i) {
    if (model().block(i).revision() > 0) sampler_.follow(model(), i);
  }
}

void LaPsrl::catch_up() {
  // A chain reads all the data in about this many draws, until it has measured enough to subsample.
  constexpr int settling_draws = 16;
  if (bandit() == nullptr || may_refuse()) return;  // A refusal belongs to a decision.
  const bool is_followed = sampler_.follow(model(), 0) != nullptr;
  if (is_followed && sampler_.gaussian_spread()) return;
  const double tolerance = options_.tolerance.at(period() + 1);
  for (int k = 0; k < settling_draws; ++k)
    report_ += sampler_.draw(model(), tolerance, rng(), drawn_);
}

bool LaPsrl::draws_by_arm() {
  return bandit() != nullptr && !options_.observer && !sampler_.sampler().joins_blocks();
}

void LaPsrl::draw_values(const Observation& context, const Offer& offer, Vector& values) {
  if (!draws_by_arm()) return PlanningAgent::draw_values(context, offer, values);
  const bool is_shared = bandit()->shares_weights();
  if (sampler_.gaussian_spread() &&
      scores_.draw(*bandit(), sampler_, context, offer, rng(), values)) {
    report_.draws += is_shared ? 1 : offer.size();
  } else if (is_shared) {
    PlanningAgent::draw_values(context, offer, values);
  } else {
    draw_contenders(context, offer, values);
  }
}

void LaPsrl::draw_contenders(const Observation& context, const Offer& offer, Vector& values) {
  const Index size = model().blocks() * model().block(0).constrained_size();
  if (drawn_.size() < size) drawn_.resize(2 * size);  // With room, as arms may come one by one.
  const double tolerance = options_.tolerance.at(period()) / static_cast<double>(offer.size());
  const auto draw = [&](Index k, const Observation& seen) {
    report_ += sampler_.draw(model(), offer.arms[k], tolerance, rng(), drawn_);
    return values[k] = bandit()->arm_value(drawn_, seen, offer.arms[k]);
  };
  const std::span<const Belief> known = scores_.beliefs(*bandit(), sampler_, context, offer, rng());
  if (known.empty()) return offer.for_each(context, draw);
  // The safest arm sets a value to beat.
  const Index safest = std::ranges::max_element(known, {}, &Belief::low) - known.begin();
  Observation own = context;
  offer.show(safest, own);
  double best = draw(safest, own);
  offer.for_each(context, [&](Index k, const Observation& seen) {
    if (k == safest) return;
    values[k] = -infinity;
    if (known[k].high() > best) best = std::max(best, draw(k, seen));
  });
}

std::span<const Belief> LaPsrl::beliefs(const Observation& context, const Offer& offer) {
  if (!draws_by_arm() || !sampler_.follows()) return {};
  const std::span<const Belief> known = scores_.beliefs(*bandit(), sampler_, context, offer, rng());
  const bool is_posterior = sampler_.gaussian_spread().value_or(1) == 1;
  return known.empty() && is_posterior ? exact_beliefs(context, offer) : known;
}

void LaPsrl::check_episode(Index episode) const {
  sampler_.check(model(), options_.tolerance.at(episode));
}

std::vector<Advice> LaPsrl::advise(const Circumstances& circumstances) const {
  std::vector<Advice> advice = PlanningAgent::advise(circumstances);
  if (!sampler_.sampler().uses_tolerance() && options_.tolerance != Tolerance()) {
    advice.push_back({"tolerance", "has no effect under a fixed schedule or an ensemble"});
  }
  return advice;
}

void LaPsrl::persist(Archive& archive) {
  persist_loop(archive, "lapsrl");
  archive("report", report_);
  if (!model().has_taken_over()) archive("sampler", sampler_, model());
  if (archive.loading()) follow_all();
}

}  // namespace lapsrl
