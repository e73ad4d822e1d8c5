#include <algorithm>
#include <cmath>
#include <utility>

#include <lapsrl/samplers/chains/saved_ranges.hpp>
#include <lapsrl/samplers/measure/curvature.hpp>
#include <lapsrl/samplers/measure/descent.hpp>
#include <lapsrl/samplers/measure/landscape.hpp>

namespace lapsrl::detail {
namespace {

// Budgets, as multiples of the option `searches`: the descents of one search, the modes kept, and
// the points screened. On a line, enough points leave no gap. In more dimensions no number does.
constexpr Index descents_per_search = 4;
constexpr Index searches_per_distant_pair = 4;
constexpr Index modes_per_search = 6;
constexpr Index lookouts_per_search = 16;
constexpr Index lookouts_if_few_dimensions = 64;
constexpr Index few_dimensions = 3;
/// An observation surprises if its energy is this far above the mean of about `remembered` earlier
/// ones. Under Gaussian noise, that is four deviations.
constexpr double surprising_energy = 8;
constexpr Index remembered = 20;
/// A forgotten observation frees energy, which hides a surprise. So the search is made again once
/// one part in this many is forgotten, and not only when the data has grown by half.
constexpr Index forgotten_part = 8;
/// A search is incomplete if modes that it may have missed hold this share of the mass.
constexpr double missing_share = 0.1;
/// A mode under this share moves no probability by more than the usual tolerance does.
constexpr double weighty_share = 1e-3;
/// Lighter ones stay until their log mass is this far down, and more for each dimension: data may
/// revive them, and they show where a coordinate can go.
constexpr double forgotten_depth = 40;
constexpr double forgotten_depth_per_dimension = 4;

}  // namespace

bool Landscape::update(const Target& target, Rng& rng) {
  const Potential& potential = target.potential();
  const bool known = !modes_.empty() && modes_[0].location().size() == potential.dimension();
  if (known && potential.revision() == revision_) return false;
  if (known) {
    track(target, rng);
  } else {
    *this = Landscape(kind_, searches_);
  }
  if (modes_.empty()) settle(target, finite_start(target, rng), prior_frame(potential, rng), rng);

  ++changes_;
  irregular_ = target.traits().may_have_other_modes() && searches_ > 0;
  if (irregular_ && (is_surprised(target.size()) || is_search_stale(target))) {
    search(target, rng);
    weigh();
    screen(target, rng);
  }
  weigh();
  revision_ = potential.revision();
  return true;
}

bool Landscape::measures_densely(const Target& target) const {
  return target.potential().dimension() <= dense_dimension_limit || kind_ == Preconditioning::dense;
}

// A share of the data must have changed, so the cost per observation is bounded. Doubling the
// changes covers a potential whose revision does not count its observations.
bool Landscape::is_search_stale(const Target& target) const {
  if (2 * target.size() >= 3 * searched_size_ || changes_ >= 2 * searched_changes_) return true;
  if (target.traits().append_only) return false;
  const auto revisions = static_cast<Index>(target.potential().revision() - searched_revision_);
  const Index forgotten = revisions / 2 - (target.size() - searched_size_) / 2;
  return forgotten > 0 && forgotten >= searched_size_ / forgotten_part;
}

bool Landscape::is_surprised(Index size) {
  const double lowest = std::ranges::min_element(modes_, {}, &Mode::energy)->energy();
  const auto added =
      static_cast<double>(std::max<Index>(size - std::exchange(last_size_, size), 1));
  const double rise = lowest - std::exchange(last_energy_, lowest);
  if (changes_ == 1) return false;
  // Energies carry arbitrary constants, so the rise is judged against the usual one.
  const double excess = rise - added * usual_rise_;
  usual_rise_ += excess / added / static_cast<double>(std::min<Index>(changes_ - 1, remembered));
  return excess > surprising_energy * std::sqrt(added);
}

void Landscape::track(const Target& target, Rng& rng) {
  std::vector<Mode> moved;
  for (auto mode = modes_.begin(); mode != modes_.end();) {
    if (mode->track(target)) {
      ++mode;
    } else {
      moved.push_back(std::move(*mode));
      mode = modes_.erase(mode);
    }
  }
  for (const Mode& mode : moved) {
    ChainState start = target.at(mode.location());
    if (start.energy < infinity) settle(target, std::move(start), mode.frame(), rng);
  }
}

Index Landscape::settle(const Target& target, ChainState start, Preconditioner frame, Rng& rng) {
  const bool dense = measures_densely(target);
  const bool at_rest = descend(target, start, frame, dense, rng, [&](const ChainState& state) {
    return std::ranges::any_of(modes_, [&](const Mode& mode) { return mode.is_at(state); });
  });
  // A point on a slope is no mode, and is kept only if nothing better is known.
  if (!at_rest && !modes_.empty() && start.energy > modes_[0].energy()) return 0;
  for (Index k = 0; k < std::ssize(modes_); ++k) {
    if (modes_[k].contains(target, start)) return k;
  }
  const auto kind = kind_.value_or(dense ? Preconditioning::dense : Preconditioning::diagonal);
  Mode mode(target, std::move(start), std::move(frame), kind, rng);
  if (!mode.resolved() && !modes_.empty() && modes_[0].resolved()) return 0;
  modes_.push_back(std::move(mode));
  ++generation_;
  return std::ssize(modes_) - 1;
}

void Landscape::search(const Target& target, Rng& rng) {
  if (!starts_) starts_.emplace(target.potential(), rng);
  starts_->prepare(target, measures_densely(target), rng);
  std::vector<Index> finds(modes_.size());
  Index fruitless = 0;
  const auto descend_from = [&](Vector x) {
    ChainState start = target.at(std::move(x));
    if (start.energy == infinity) return;
    const Index found = settle(target, std::move(start), modes_[0].frame(), rng);
    if (found == std::ssize(finds)) fruitless = 0;
    finds.resize(modes_.size());
    ++finds[found];
  };
  for (Index k = 0; k < descents_per_search * searches_ && fruitless < searches_; ++k) {
    ++fruitless;
    descend_from(starts_->at(k, target.potential(), modes_, rng));
  }
  const bool was_cut_short = fruitless < searches_ / 2;
  Vector unused(modes_[0].location().size());
  const bool has_prior = !target.potential().starting_point(rng, unused);
  for (Index k = 0; k < searches_ && !has_prior; k += searches_per_distant_pair) {
    for (Vector& start : distant_starts(target, modes_[0], rng)) descend_from(std::move(start));
  }

  // As in Good and Turing's estimate, modes that were found only once stand for those never found.
  const double heaviest = std::ranges::max_element(modes_, {}, &Mode::log_mass)->log_mass();
  double all = 0;
  double rare = 0;
  for (std::size_t k = 0; k < modes_.size(); ++k) {
    const double mass = std::exp(modes_[k].log_mass() - heaviest);
    all += mass;
    if (finds[k] <= 1 && mass < 1) rare += mass;
  }
  incomplete_ = was_cut_short && rare > missing_share * all;
  searched_size_ = target.size();
  searched_revision_ = target.potential().revision();
  searched_changes_ = changes_;
}

// Descents rarely end in a narrow basin, and are too dear to try by the hundred. But one gradient
// shows when a point lies below the mode that should explain it, or slopes away from it.
void Landscape::screen(const Target& target, Rng& rng) {
  ChainState state;
  const bool few = target.potential().dimension() <= few_dimensions;
  const Index points = (few ? lookouts_if_few_dimensions : lookouts_per_search) * searches_;
  for (Index k = 0, descents = 0; k < points && descents < searches_; ++k) {
    state.x = random_lookout(target.potential(), modes_, rng);
    target.evaluate(state);
    if (state.energy == infinity) continue;
    const Mode& mode = nearest(state.x, modes_.size());
    if (state.energy >= mode.energy() && state.gradient.dot(state.x - mode.location()) >= 0)
      continue;
    settle(target, state, mode.frame(), rng);
    ++descents;
  }
}

double Landscape::explore(const Target& target, const Vector& x, Rng& rng) {
  const Index known = std::ssize(modes_);
  if (settle(target, target.at(x), nearest(x, modes_.size()).frame(), rng) < known) return 0;
  const double log_mass = modes_.back().log_mass();
  weigh();
  return shares_[0] * std::exp(log_mass - modes_[0].log_mass());
}

void Landscape::weigh() {
  shares_.assign(1, 1);
  if (modes_.size() == 1) return;
  // An insertion sort, as the modes are few and mostly in order. Under Clang, std::stable_sort of
  // libstdc++ 12 draws a deprecation warning.
  for (auto mode = modes_.begin(); mode != modes_.end(); ++mode) {
    std::rotate(std::ranges::upper_bound(modes_.begin(), mode, mode->log_mass(),
                                         std::ranges::greater(), &Mode::log_mass),
                mode, mode + 1);
  }
  const double lightest =
      modes_[0].log_mass() - forgotten_depth -
      forgotten_depth_per_dimension * static_cast<double>(modes_[0].location().size());
  while (std::ssize(modes_) > 1 + modes_per_search * searches_ ||
         modes_.back().log_mass() < lightest) {
    modes_.pop_back();
  }
  shares_.clear();
  double total = 0;
  for (const Mode& mode : modes_) {
    total += shares_.emplace_back(std::exp(mode.log_mass() - modes_[0].log_mass()));
  }
  for (double& share : shares_) share /= total;
}

std::size_t Landscape::weighty() const {
  // The heaviest counts even among thousands.
  return 1 + std::count_if(shares_.begin() + 1, shares_.end(),
                           [](double share) { return share > weighty_share; });
}

const Mode& Landscape::nearest(const Vector& x, std::size_t count) const {
  if (count == 1) return modes_[0];
  Vector offset;
  Vector z;
  const Mode* best = modes_.data();
  double least = infinity;
  for (const Mode& mode : std::span(modes_).first(count)) {
    const double energy = mode.energy() + 0.5 * mode.squared_distance(x, offset, z);
    if (energy < least) best = &mode;
    least = std::min(least, energy);
  }
  return *best;
}

void Landscape::persist(Archive& archive, Index dimension) {
  archive("modes", modes_, dimension);
  if (modes_.empty()) return;
  archive("starts", starts_, dimension);
  archive("revision", revision_);
  archive("changes", changes_, 1);
  archive("searched changes", searched_changes_);
  archive("searched revision", searched_revision_);
  archive("searched size", searched_size_);
  archive("last size", last_size_);
  archive("last energy", last_energy_, saved::energies);
  archive("usual rise", usual_rise_, saved::energies);
  archive("generation", generation_);
  archive("incomplete", incomplete_);
  archive("irregular", irregular_);
  if (archive.loading()) weigh();
}

}  // namespace lapsrl::detail
