#include <algorithm>
#include <cmath>
#include <numbers>
#include <utility>

#include <lapsrl/core/archive.hpp>
#include <lapsrl/core/kernels/rows.hpp>
#include <lapsrl/samplers/approximate/slice_chain.hpp>

namespace lapsrl::detail {
namespace {

/// Sites that are not corrected for are part of the target, so they are kept fresh.
constexpr ScoreGaussian::Revisits site_revisits{.count = 4, .settled_variance = 0};
/// The most observations that are corrected for, in all and for each weight.
constexpr Index least_corrected = 256;
constexpr Index corrected_per_weight = 4;
/// Successive draws may be this correlated at any tolerance. Less shows in no choice's frequency.
constexpr double least_correlation = 0.1;
constexpr Index most_slice_steps = 50;
/// A draw whose budget leaves it more correlated than this is counted as over budget.
constexpr double stuck_correlation = 0.5;
/// The mean of the cosine is over about the inverse of this many steps.
constexpr double forgetting = 0.005;
/// A bracket that has shrunk this often is narrower than rounding.
constexpr int most_shrinks = 60;

}  // namespace

bool SliceChain::suits(const Potential& potential, const LangevinOptions& options) {
  const std::optional<ScoreModel> model = score_model_of(potential);
  return model && model->link == ScoreLink::logistic && model->head == potential.dimension() &&
         !options.preconditioner;
}

const ScoreGaussian& SliceChain::update(const Potential& potential,
                                        const LangevinOptions& options) {
  capacity_ = options.subsample == false
                  ? potential.size()
                  : std::max(least_corrected, corrected_per_weight * potential.dimension());
  gaussian_.update(potential, site_revisits, this);
  return gaussian_;
}

Index SliceChain::slot_of(Index number) const {
  const auto found = slots_.find(number);
  return found != slots_.end() ? found->second : count();
}

void SliceChain::fitted(Index number, const ScoreRow& row, Site site, double misfit) {
  ++changes_;
  Index slot = slot_of(number);
  if (slot == count()) {
    if (count() >= capacity_) {
      slot = std::ranges::min_element(misfits_) - misfits_.begin();
      if (misfits_[slot] >= misfit) return;
      slots_.erase(std::exchange(numbers_[slot], number));
    } else {
      numbers_.push_back(number);
      features_.resize(count() * row.head.size());
      for (auto* list : {&precisions_, &shifts_, &misfits_}) list->push_back(0);
    }
    slots_[number] = slot;
    std::ranges::copy(row.head, features_.begin() + slot * row.head.size());
  }
  precisions_[slot] = site.precision;
  shifts_[slot] = site.shift;
  misfits_[slot] = misfit;
}

void SliceChain::dropped(Index number) {
  ++changes_;
  const Index slot = slot_of(number);
  if (slot == count()) return;
  slots_[numbers_.back()] = slot;
  slots_.erase(number);
  const auto fill_from_back = [&](auto& list, Index width) {
    std::copy_backward(list.end() - width, list.end(), list.begin() + (slot + 1) * width);
    list.resize(list.size() - width);
  };
  fill_from_back(features_, gaussian_.head_mean().size());
  for (auto* list : {&precisions_, &shifts_, &misfits_}) fill_from_back(*list, 1);
  fill_from_back(numbers_, 1);
}

void SliceChain::cleared() {
  numbers_.clear();
  slots_.clear();
  for (auto* list : {&features_, &precisions_, &shifts_, &misfits_}) list->clear();
  z_.resize(0);
}

void SliceChain::fill_margins(const Vector& weights, Vector& margins, SamplerReport& report) const {
  ++report.gradient_evals;
  report.observation_gradients += count();
  margins.resize(count());
  row_margins({features_.data(), weights.size(), weights.size(), nullptr, count()}, weights.data(),
              margins.data());
}

void SliceChain::fill_displacement(const Vector& z, Vector& margins, SamplerReport& report) {
  offset_.setZero(z.size());
  gaussian_.displace(z, offset_);
  fill_margins(offset_, margins, report);
}

double SliceChain::energy_at(double cosine, double sine) const {
  return residual_energy(
      {center_.data(), here_.data(), across_.data(), precisions_.data(), shifts_.data(), count()},
      cosine, sine);
}

double SliceChain::step(Rng& rng, SamplerReport& report) {
  ++report.steps;
  direction_.resize(z_.size());
  rng.fill_normal(direction_);
  fill_displacement(direction_, across_, report);
  const double level = energy_ - std::log(rng.uniform());
  double angle = rng.uniform(0, 2 * std::numbers::pi);
  double low = angle - 2 * std::numbers::pi;
  double high = angle;
  for (int k = 0; k < most_shrinks; ++k, angle = rng.uniform(low, high)) {
    const double cosine = std::cos(angle);
    const double sine = std::sin(angle);
    if (const double energy = energy_at(cosine, sine); energy <= level) {
      energy_ = energy;
      z_ = cosine * z_ + sine * direction_;
      here_ = cosine * here_ + sine * across_;
      return cosine;
    }
    (angle < 0 ? low : high) = angle;
  }
  return 1;
}

void SliceChain::draw(const Langevin& sampler, const Target& target, double tolerance, Chain& chain,
                      Rng& rng) {
  const LangevinOptions& options = sampler.options();
  SamplerReport& report = target.report();
  const Vector& mean = update(target.potential(), options).head_mean();
  const bool is_new = z_.size() != mean.size();
  if (is_new) rng.fill_normal(z_ = mean);
  if (is_new || changes_ > 0 || here_.size() != count()) {
    fill_margins(mean, center_, report);
    fill_displacement(z_, here_, report);
    across_.setZero(count());
    energy_ = energy_at(1, 0);
  }
  changes_ = 0;

  // A correlation of c leaves a divergence of about c^2 / 2 along each axis. The number of steps
  // is set beforehand, as stopping by what they did would bias the draw.
  const double wanted = std::clamp(std::sqrt(2 * tolerance), least_correlation, stuck_correlation);
  const double per_step = std::clamp(correlation_, least_correlation / 2, 0.9999);
  const auto needed = static_cast<Index>(std::ceil(std::log(wanted) / std::log(per_step)));
  const Index steps = std::min(needed, options.max_steps.value_or(most_slice_steps));
  report.over_budget = std::pow(per_step, steps) > stuck_correlation ? 1 : 0;
  for (Index k = 0; k < steps; ++k) correlation_ += forgetting * (step(rng, report) - correlation_);
  gaussian_.displace(z_, chain.position = mean);
}

void SliceChain::persist(Archive& archive, const Langevin& /*sampler*/, Index /*dimension*/) {
  archive("gaussian", gaussian_);
  archive("numbers", numbers_);
  archive("features", features_);
  archive("precisions", precisions_);
  archive("shifts", shifts_);
  archive("misfits", misfits_);
  archive.require(std::ssize(features_) == count() * gaussian_.head_mean().size() &&
                      std::ssize(precisions_) == count() && std::ssize(shifts_) == count() &&
                      std::ssize(misfits_) == count(),
                  "the corrected observations differ in number");
  for (Index slot = 0; archive.loading() && slot < count(); ++slot) slots_[numbers_[slot]] = slot;
  archive.require(std::ssize(slots_) == count(), "an observation is corrected for twice");
  archive("z", z_);
  archive("correlation", correlation_, Range{-1, 1});
  archive("changes", changes_);
  archive("centre", center_);
  archive("here", here_, center_.size());
  archive("energy", energy_);
}

}  // namespace lapsrl::detail
