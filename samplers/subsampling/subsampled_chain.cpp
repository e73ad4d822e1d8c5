#include <algorithm>
#include <limits>
#include <utility>

#include <lapsrl/core/archive.hpp>
#include <lapsrl/samplers/abilities/reparametrized.hpp>
#include <lapsrl/samplers/chains/chain_memory.hpp>
#include <lapsrl/samplers/measure/curvature.hpp>
#include <lapsrl/samplers/subsampling/subsampled_chain.hpp>

namespace lapsrl::detail {
namespace {

constexpr Index least_size = 256;
/// For the strata of one gradient, and as many again to pay for expanding.
constexpr Index calls_per_batch = 16;
/// Most steps only forget the start, and a batch for this tolerance does for them.
constexpr double rough_tolerance = 1e-3;
/// The most of the data that a batch may read. Each batch is a new posterior to the chain, so where
/// the real one is unchanged, all the data would take under half as many steps.
constexpr double paying_share = 0.75;
constexpr double paying_share_if_unchanged = 0.3;
/// A logistic regression needs about this many observations for each parameter to meet that share.
/// With fewer, unchanged data is not worth expanding.
constexpr Index least_rows_if_unchanged = 50;

/// A potential with its likelihood replaced by the estimate from one batch.
class Estimated final : public Potential {
 public:
  Estimated(const Target& target, Expansion& expansion, std::uint64_t batch)
      : target_(target), expansion_(expansion), batch_(batch) {}

  Index dimension() const override { return target_.potential().dimension(); }
  Index size() const override { return target_.size(); }
  double prior_energy(const Vector& x, Vector& gradient) const override {
    return target_.potential().prior_energy(x, gradient);
  }
  /// An adjusted chain only ever asks for all the data.
  double likelihood_energy(const Vector& x, const Batch& /*batch*/,
                           Vector& gradient) const override {
    return expansion_.likelihood_energy(target_, x, gradient);
  }
  bool starting_point(Rng& rng, Vector& x) const override {
    draw_start(target_.potential(), rng, x);
    return true;
  }
  PotentialTraits traits() const override { return {.log_concave = target_.traits().log_concave}; }
  /// Counted down from the top, away from those of the potential itself.
  std::uint64_t revision() const override { return ~batch_; }

 private:
  const Target& target_;
  Expansion& expansion_;
  std::uint64_t batch_;
};

}  // namespace

void SubsampledChain::draw(const Langevin& /*sampler*/, const Target& target, double tolerance,
                           Chain& chain, Rng& rng) {
  Vector& x = chain.position;
  const PotentialTraits& traits = target.traits();
  const std::uint64_t revision = target.potential().revision();
  const bool is_unchanged = std::exchange(revision_, revision) == revision;
  has_declined_ = has_declined_ && is_unchanged;
  const bool suits = subsamples_ && !has_declined_ && traits.append_only &&
                     !traits.sufficient_statistics && x.size() <= dense_dimension_limit &&
                     target.size() >= least_size + calls_per_batch * traits.rows_per_call;
  const Index parametrization = parametrization_of(target.potential());
  if (std::exchange(parametrization_, parametrization) != parametrization || !suits) {
    expansion_.reset();
    collected_ = 0;
  }
  if (const auto* sibling = sibling_memory<SubsampledChain>(chain))
    chain_.share_warm_up(sibling->chain_, target, rng);
  if (expansion_ && draw_from_batch(target, is_unchanged, tolerance, x, rng)) return;
  chain_.draw(target, tolerance, x, rng);
  // An expansion makes a dozen calls for each observation.
  const bool may_pay = !is_unchanged || (traits.rows_per_call == 0 &&
                                         target.size() >= least_rows_if_unchanged * x.size());
  if (suits && may_pay && !expansion_ && !chain_.landscape().modes().empty()) collect(target, x);
}

bool SubsampledChain::draw_from_batch(const Target& target, bool is_unchanged, double tolerance,
                                      Vector& x, Rng& rng) {
  const auto fits = [&] {
    const std::vector<Mode>& modes = chain_.landscape().modes();
    if (modes.empty() || !expansion_->fits(target.size(), modes[0].location())) expansion_.reset();
    return expansion_.has_value();
  };
  // What is measured on a batch would keep its flaws for every later draw. So warm-ups run on all
  // the data, and so does a draw whose modes must be measured again.
  if (!fits() || chain_.is_outdated(target)) return false;
  expansion_->extend(target);
  // A batch gets half of a tolerance. The series and the change of frame cost about as much as an
  // observation for each coordinate.
  const double share = is_unchanged ? paying_share_if_unchanged : paying_share;
  const auto batch_pays = [&](double allowed) {
    const Index rows = expansion_->select(target, allowed / 2, rng) + 2 * x.size();
    return static_cast<double>(rows) < share * static_cast<double>(target.size());
  };
  const double first = std::max(tolerance, rough_tolerance);
  if (!batch_pays(first)) {
    has_declined_ = is_unchanged;
    return false;
  }

  SamplerReport report;
  const Estimated estimated(target, *expansion_, batches_++);
  const Target rough(estimated, report);
  for (Mode mode : chain_.landscape().modes()) {
    if (!mode.track(rough)) return false;
  }
  // With one mode, a distant start would only cost a pass over the data.
  if (target.traits().log_concave) expansion_->bring_near(x);
  chain_.draw(rough, first / 2, x, rng);
  const bool fitted = fits();  // The chain has now tracked the mode to the latest data.
  if (fitted && tolerance < first && batch_pays(tolerance)) {
    chain_.refine(Target(Estimated(target, *expansion_, batches_++), report), first, tolerance / 2,
                  x, rng);
  } else if (fitted && tolerance < first) {
    chain_.refine(target, first, tolerance, x, rng);
  }
  report.gradient_evals = report.observation_gradients = 0;  // `target` has counted the real ones.
  if (!fitted) report.over_budget = report.unmixed = 0;      // That draw is made again.
  target.report() += report;
  // These count draws, and each part of this one may have set them.
  for (Index* count : {&target.report().over_budget, &target.report().divergent_trajectories}) {
    *count = std::min<Index>(*count, 1);
  }
  return fitted;
}

void SubsampledChain::collect(const Target& target, const Vector& x) {
  if (collected_ == 0 || 2 * target.size() > 3 * collected_size_ || draws_.rows() != x.size()) {
    draws_.setZero(x.size(), Expansion::probing_draws);
    collected_ = 0;
    collected_size_ = target.size();
  }
  draws_.col(collected_++) = x;
  if (collected_ < Expansion::probing_draws) return;
  const Mode& mode = chain_.landscape().modes()[0];
  if (Expansion::resolves(mode)) expansion_.emplace(target, mode, draws_);
  collected_ = 0;
}

void SubsampledChain::persist(Archive& archive, const Langevin& /*sampler*/, Index dimension) {
  archive("chain", chain_, dimension);
  archive("expansion", expansion_, dimension);
  archive("collected", collected_, 0, Expansion::probing_draws - 1);
  if (collected_ > 0) archive("draws", draws_, dimension, Expansion::probing_draws);
  archive("collected size", collected_size_);
  archive("parametrisation", parametrization_, std::numeric_limits<Index>::min());
  archive("batches", batches_);
  archive("revision", revision_);
  archive("declined", has_declined_);
}

}  // namespace lapsrl::detail
