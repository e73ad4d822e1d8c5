#include <algorithm>

#include <lapsrl/agents/bandits/langevin_arm_sampler.hpp>

namespace lapsrl::detail {

LangevinArmSampler::LangevinArmSampler(Model& model, PosteriorSampler& sampler,
                                       const LaPsrlOptions& options)
    : ArmSampler(model),
      sampler_(sampler),
      tolerance_(options.tolerance),
      draws_by_arm_(bandit() != nullptr && !options.observer && !sampler.sampler().joins_blocks()) {
  update_all();
}

void LangevinArmSampler::update(const Action& action) {
  if (bandit() == nullptr || !sampler_.is_incremental()) return;
  if (generation_ != bandit()->generation()) return update_all();
  sampler_.update(*bandit(), bandit()->block_of(action.index()));
}

void LangevinArmSampler::update_all() {
  if (bandit() == nullptr) return;
  generation_ = bandit()->generation();
  for (Index i = 0; i < bandit()->blocks(); ++i) {
    if (bandit()->block(i).revision() > 0) sampler_.update(*bandit(), i);
  }
}

void LangevinArmSampler::catch_up(Index period, Rng& rng, SamplerReport& report) {
  // A chain reads all the data in about this many draws, until it has measured enough to subsample.
  constexpr int settling_draws = 16;
  if (bandit() == nullptr || sampler_.sampler().may_refuse())
    return;  // That is a decision's to do.
  const bool has_gaussian = sampler_.update(*bandit(), 0) != nullptr;
  if (has_gaussian && sampler_.gaussian_spread()) return;
  for (int k = 0; k < settling_draws; ++k)
    report += sampler_.draw(*bandit(), tolerance_.at(period), rng, drawn_);
}

void LangevinArmSampler::draw(const Round& round, Vector& values) {
  if (!draws_by_arm_) return ArmSampler::draw(round, values);
  const bool is_shared = bandit()->shares_weights();
  if (sampler_.gaussian_spread() && scores_.draw(*bandit(), sampler_, round, values)) {
    round.report.draws += is_shared ? 1 : round.offer.size();
  } else if (is_shared) {
    ArmSampler::draw(round, values);
  } else {
    draw_contenders(round, values);
  }
}

void LangevinArmSampler::draw_contenders(const Round& round, Vector& values) {
  BanditModel& model = *bandit();
  const Offer& offer = round.offer;
  const Index size = model.blocks() * model.block(0).constrained_size();
  if (drawn_.size() < size) drawn_.resize(2 * size);  // With room, as arms may come one by one.
  const double tolerance = tolerance_.at(round.period) / static_cast<double>(offer.size());
  const auto draw_arm = [&](Index k, const Observation& seen) {
    round.report += sampler_.draw(model, offer.arms[k], tolerance, round.rng, drawn_);
    return values[k] = model.arm_value(drawn_, seen, offer.arms[k]);
  };
  const std::span<const Belief> known = scores_.beliefs(model, sampler_, round);
  if (known.empty()) return offer.for_each(round.context, draw_arm);
  // The safest arm sets a value to beat.
  const Index safest = std::ranges::max_element(known, {}, &Belief::low) - known.begin();
  Observation own = round.context;
  offer.show(safest, own);
  double best = draw_arm(safest, own);
  offer.for_each(round.context, [&](Index k, const Observation& seen) {
    if (k == safest) return;
    values[k] = -infinity;
    if (known[k].high() > best) best = std::max(best, draw_arm(k, seen));
  });
}

std::span<const Belief> LangevinArmSampler::beliefs(const Round& round) {
  if (!draws_by_arm_ || !sampler_.is_incremental()) return {};
  const std::span<const Belief> known = scores_.beliefs(*bandit(), sampler_, round);
  const bool is_posterior = sampler_.gaussian_spread().value_or(1) == 1;
  return known.empty() && is_posterior ? exact_beliefs(round) : known;
}

}  // namespace lapsrl::detail
