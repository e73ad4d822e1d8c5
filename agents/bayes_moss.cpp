#include <cmath>
#include <utility>

#include <fmt/format.h>

#include <lapsrl/agents/bandits/propensity.hpp>
#include <lapsrl/agents/bayes_moss.hpp>
#include <lapsrl/core/archive.hpp>
#include <lapsrl/core/math.hpp>
#include <lapsrl/planners/frozen/freezing.hpp>
#include <lapsrl/planners/greedy.hpp>

namespace lapsrl {
namespace {

OptionError unfit(const Model& model) {
  return {"model",
          fmt::format("bayes_moss needs normal or Beta posteriors of the arms, which this {} "
                      "has not. The agent lapsrl takes any model",
                      model.name())};
}

BanditModel* as_bandit(Model& model) {
  model.spec().require_bandit("bayes_moss");
  auto* const bandit = dynamic_cast<BanditModel*>(&model);
  return bandit != nullptr ? bandit : throw unfit(model);
}

}  // namespace

BayesMoss::BayesMoss(Owned<Model> model, const Options& options)
    : options_(validated(options)),
      model_(std::move(model)),
      bandit_(as_bandit(*model_)),
      rng_(derive_seed(options.seed, 0, "agent")),
      unvaried_(*bandit_) {
  bandit_->keep_gaussians();
  const Observation origin = Vector::Zero(bandit_->spec().observation_space.dimension());
  if (beliefs_.of(*bandit_, bandit_->gaussians(), origin, Offer::all(1)).empty())
    throw unfit(*bandit_);
}

void BayesMoss::find_indices(const Observation& context, const Offer& offer) {
  offer.check(bandit_->spec(), context);
  const std::span<const Belief> arms = beliefs_.of(*bandit_, bandit_->gaussians(), context, offer);
  double precision = 0;
  for (const Belief& arm : arms) precision += 1 / square(arm.deviation());
  const double weight = options_.exploration / static_cast<double>(offer.size());
  indices_.clear();
  for (const Belief& arm : arms) {
    const double variance = square(arm.deviation());
    const double rivals = std::max(precision * variance - 1, 0.0);
    const double bound = arm.above(std::sqrt(2 * std::log(1 + weight * rivals)));
    indices_.push_back(Belief::normal(bound, square(options_.noise) * variance));
  }
  trial_share_ = unvaried_.share(offer, bandit_->transitions().size(), trials_);
}

ArmChoice BayesMoss::choose_among(const Observation& context, const Offer& offer,
                                  std::optional<Index> draws) {
  if (draws == 0) return detail::choose_by_chances(probabilities(context, offer), rng_);
  find_indices(context, offer);
  scratch_.resize(offer.size());
  return detail::choose_repeatedly(draws, [&] {
    if (trial_share_ > 0 && rng_.uniform() < trial_share_)
      return trials_[rng_.index(std::ssize(trials_))];
    for (Index k = 0; k < offer.size(); ++k) scratch_[k] = indices_[k].draw(rng_);
    return random_argmax(scratch_, rng_);
  });
}

Vector BayesMoss::probabilities(const Observation& context, const Offer& offer) {
  find_indices(context, offer);
  Vector chances;
  fill_chances_of_best(indices_, chances);
  chances *= 1 - trial_share_;
  for (const Index k : trials_) chances[k] += trial_share_ / static_cast<double>(trials_.size());
  return chances;
}

Action BayesMoss::act_within(const Observation& observation, const Mask& mask) {
  const EnvSpec& spec = bandit_->spec();
  if (spec.arm_features > 0) throw InputError("these arms have features, so call choose_among()");
  check_mask(mask, spec.action_space);
  const Offer offer = Offer::within(mask, spec.action_space.count());
  return offer.arms[choose_among(observation, offer, {}).position];
}

void BayesMoss::observe(const Observation& observation, const Action& action, const Step& step) {
  if (observation.size() > 0)
    bandit_->spec().observation_space.check_magnitude(observation, "the observation");
  bandit_->observe(observation, action, step);
  unvaried_.add(action.index(), step.reward);
}

void BayesMoss::revise(Index position, double reward) {
  bandit_->revise(position, reward);
  unvaried_.add(bandit_->transitions()[position].action_index, reward);
}

void BayesMoss::catch_up() {
  for (Index i = 0; i < bandit_->blocks(); ++i) bandit_->gaussians().of(*bandit_, i);
}

Policy BayesMoss::policy() {
  detail::require_data(bandit_->transitions().size() > 0);
  Vector estimate(bandit_->dimension());
  bandit_->point_estimate(estimate);
  Rng rng = rng_.branch(0);
  return Greedy().freeze(
      {bandit_->world(estimate), bandit_->spec(), bandit_->transitions(), bandit_->masks()}, rng);
}

PosteriorDraws BayesMoss::posterior(Index draws) const {
  Rng rng = rng_.branch(1);
  return draw_posterior(*bandit_, draws, rng);
}

void BayesMoss::persist(Archive& archive) {
  std::string saved_by;
  if (archive.loading()) archive("agent", saved_by);
  if (saved_by != "lapsrl") archive.same("agent", "bayes_moss");
  archive("model", *model_);
  archive("rng", rng_);
  unvaried_.persist(archive, *model_);
}

}  // namespace lapsrl
