#include <algorithm>
#include <array>
#include <cmath>

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <lapsrl/core/archive.hpp>
#include <lapsrl/core/numerics/deviation.hpp>
#include <lapsrl/core/numerics/evenly_spread.hpp>
#include <lapsrl/models/values/bellman_potential.hpp>

namespace lapsrl {

BellmanPotential::BellmanPotential(const TransitionStore& transitions,
                                   const BellmanOptions& options)
    : ChoicePotential(options.shape, options.prior_std, options.normals),
      options_(options),
      transitions_(&transitions),
      rewards_(0, options.horizon),
      scalings_{{Scaling::uniform(shape().inputs, 1), Scaling::uniform(shape().outputs, 1)}},
      units_(scalings_.back().inputs) {}

PotentialTraits BellmanPotential::traits() const {
  constexpr Index budget = 130'000;  // Of weights times steps, for each observation.
  return {.rugged = true,
          .paced = true,
          .steps_per_observation = std::clamp<Index>(budget / weight_count(), 1, 4)};
}

void BellmanPotential::announce(double reward) {
  const bool is_due = rewards_.add(reward);
  const bool has_grown = 4 * size() > 5 * measured_size_;
  if (!is_due && !has_grown) return;
  if (rewards_.renew() || has_grown) measure_scalings();
}

BellmanPotential::Stretch BellmanPotential::stretch(Index first, Index most_steps) const {
  Stretch found;
  for (Index i = first;; ++i) {
    const TransitionView step = (*transitions_)[i];
    found.reward += found.discount * rewards_.winsorized(step.reward);
    found.discount *= step.terminated || step.diverged ? 0 : options_.discount;
    found.end = (found.discount > 0 ? step.next_observation : step.observation).data();
    if (i + 1 == first + most_steps || !transitions_->has_successor(i)) return found;
  }
}

void BellmanPotential::measure_scalings() {
  const std::vector<Index> places = detail::loosely_spread(size(), 256);
  Eigen::ArrayXd returns = Eigen::ArrayXd::Zero(std::max<Index>(std::ssize(places), 1));
  for (Index k = 0; k < std::ssize(places); ++k) returns[k] = stretch(places[k], 200).reward;
  const double spread = detail::deviation_of(returns);
  Scaling values = Scaling::uniform(shape().outputs, std::max(spread, rewards_.width() / 2));
  values.center.fill(returns.mean());
  scalings_.push_back({detail::measure_observations(*transitions_, size()), std::move(values)});
  units_ = detail::ObservationUnits(scalings_.back().inputs);
  measured_size_ = size();
}

void BellmanPotential::translate(Index from, Vector& x) const {
  scalings_.back().translate(scalings_.at(from), shape(), 10, x.head(weight_count()));
}

Vector BellmanPotential::accepted_parameters() const {
  Vector x = accepted_;
  if (x.size() > 0) translate(accepted_parametrization_, x);
  return x;
}

void BellmanPotential::make_function() {
  function_.emplace(shape(), scalings_[accepted_parametrization_], accepted_.head(weight_count()));
}

void BellmanPotential::accept(const Vector& x) {
  const std::vector<Index> places = detail::loosely_spread(size(), chunk);
  std::vector<Choice> choices(places.size());
  find_targets(Batch(places), 0, choices);
  accepted_ = x;
  accepted_parametrization_ = parametrization();
  accepted_size_ = size();
  ++accepts_;
  make_function();
  if (!places.empty()) learn_noise(Batch(places), choices);
}

void BellmanPotential::learn_noise(const Batch& batch, std::span<const Choice> choices) {
  std::vector<const double*> starts;
  for (const Index i : batch) starts.push_back((*transitions_)[i].observation.data());
  const Matrix& values = function_->values(starts);
  double variance = 0;
  for (Index k = 0; k < values.cols(); ++k)
    variance += square(values(choices[k].action, k) - choices[k].target);
  variance /= static_cast<double>(values.cols());
  const double before = std::min(noise_, scalings_.back().outputs.scale[0]);
  noise_ = std::sqrt(std::lerp(square(before), variance, 0.2));
}

void BellmanPotential::find_targets(const Batch& batch, Index first,
                                    std::span<Choice> choices) const {
  const Index count = std::ssize(choices);
  std::array<const double*, chunk> ends{};
  std::array<double, chunk> discounts{};
  for (Index k = 0; k < count; ++k) {
    const Stretch steps = stretch(batch[first + k], options_.return_steps);
    choices[k] = {(*transitions_)[batch[first + k]].action_index, steps.reward};
    ends[k] = steps.end;
    discounts[k] = steps.discount;
  }
  if (!function_) return;
  const auto places = std::span(ends).first(count);
  const Vector later = detail::best_values(function_->values(places), allowed(places));
  for (Index k = 0; k < count; ++k) choices[k].target += discounts[k] * later[k];
}

Masks BellmanPotential::allowed(std::span<const double* const> observations) const {
  if (masks_ == nullptr || masks_->empty()) return {};
  Matrix rows(observations.size(), shape().inputs);
  for (Index k = 0; k < rows.rows(); ++k) rows.row(k) = Vector::Map(observations[k], rows.cols());
  return masks_->at_each(rows);
}

void BellmanPotential::read(const Batch& batch, Index first, NetworkPass& pass,
                            std::span<Choice> choices) const {
  find_targets(batch, first, choices);
  const Scaling& values = scalings_.back().outputs;
  const double noise = std::clamp(noise_ / values.scale[0], 0.05, 1.0);
  std::array<const double*, chunk> starts{};
  for (Index k = 0; k < std::ssize(choices); ++k) {
    starts[k] = (*transitions_)[batch[first + k]].observation.data();
    choices[k].center = values.center[0];
    choices[k].scale = values.scale[0];
    choices[k].noise = noise;
  }
  detail::set_observations(units_, std::span(starts).first(choices.size()), buffer_, pass);
}

void BellmanPotential::persist(Archive& archive) {
  archive("scalings", scalings_, detail::RowLayout{shape().inputs, shape().outputs});
  archive.require(!scalings_.empty() && scalings_.back().outputs.scale[0] > 0,
                  "values have no scale");
  units_ = detail::ObservationUnits(scalings_.back().inputs);
  // A network of another shape is learned again from the transitions.
  const std::string name = fmt::format("network of [{}] units", fmt::join(shape().hidden, ", "));
  if (archive.loading() ? !archive.has(name) : !function_) return;
  archive.section(name, [&](Archive& own) {
    own("parameters", accepted_, dimension());
    own("parametrisation", accepted_parametrization_, 0, parametrization());
    own("size", accepted_size_, 0, size());
    own("draws", accepts_);
    own("noise", noise_, non_negative);
  });
  if (archive.loading()) make_function();
}

}  // namespace lapsrl
