#include <algorithm>
#include <bit>
#include <string>
#include <string_view>

#include <fmt/format.h>
#include <hwy/cache_control.h>

#include <lapsrl/core/archive.hpp>
#include <lapsrl/core/limits.hpp>
#include <lapsrl/core/transition_store.hpp>

namespace lapsrl {
namespace {

/// Bit for bit, so that -0 is not 0.
bool is_at(const Eigen::Map<const Vector>& point, const double* values) {
  const auto bits = [](double value) { return std::bit_cast<std::uint64_t>(value); };
  const auto size = static_cast<std::size_t>(point.size());
  return point.data() == values ||
         std::ranges::equal(std::span(point.data(), size), std::span(values, size), {}, bits, bits);
}

void append_point(const Point& point, std::vector<double>& values) {
  const double* first = point.vector().data();
  if (point.size() == 1) return values.push_back(*first);  // It saves a table a call of memmove.
  values.insert(values.end(), first, first + point.size());
}

}  // namespace

TransitionStore::TransitionStore(const EnvSpec& spec)
    : observation_size_(spec.observation_space.dimension()),
      shares_observations_(observation_size_ >= 64),
      action_dimension_(spec.action_space.dimension()),
      is_discrete_(spec.action_space.is_discrete()),
      action_size_(is_discrete_ && spec.action_space.count() <= Index{1} << (32 - action_shift)
                       ? 0
                       : action_dimension_),
      is_continuing_(spec.continuing) {
  static_assert(2 * block_size <= 1U << (action_shift - place_shift));
  static_assert(limits::arms.high <= 1U << (32 - action_shift), "a bandit may gain arms");
}

void TransitionStore::add_block() {
  Block block;
  if (!blocks_.empty()) {
    Block& full = blocks_.back();
    full.values.shrink_to_fit();
    block.heads.reserve(block_size);
    block.values.reserve(full.values.size());
  }
  blocks_.push_back(std::move(block));
}

std::shared_ptr<const Vector> TransitionStore::share(const Observation& observation) {
  constexpr std::size_t most_known = 1 << 16;
  if (known_.size() == most_known) known_.clear();
  const auto values = observation.vector();
  const std::string_view bytes(reinterpret_cast<const char*>(values.data()),
                               values.size() * sizeof(double));
  std::weak_ptr<const Vector>& known = known_[std::hash<std::string_view>()(bytes)];
  std::shared_ptr<const Vector> held = known.lock();
  if (!held || !is_at(values, held->data())) known = held = std::make_shared<const Vector>(values);
  return held;
}

std::uint32_t TransitionStore::add_values(const Observation& observation, const Action& action,
                                          const Step& step) {
  auto& [heads, values, shared] = blocks_.back();
  if (shares_observations_) {
    shared.insert(shared.end(), {share(observation), share(step.observation)});
    if (action_size_ > 0) append_point(action, values);
    values.push_back(step.reward);
    return 0;
  }
  std::uint32_t place = 0;
  bool is_there = false;
  if (!heads.empty()) {
    const bool ends_in_next = (heads.back() & stays) == 0;
    is_there = ends_in_next && is_at(observation.vector(), &*(values.end() - observation_size_));
    place = place_of(heads.back()) + (ends_in_next ? 1 : 0) + (is_there ? 0 : 1);
  }
  if (!is_there) append_point(observation, values);
  if (action_size_ > 0) append_point(action, values);
  values.push_back(step.reward);
  const bool is_still = is_at(observation.vector(), step.observation.vector().data());
  if (!is_still) append_point(step.observation, values);
  return place << place_shift | (is_still ? stays : 0);
}

void TransitionStore::pop_front() {
  const TransitionView oldest = (*this)[0];
  ends_ -= oldest.terminated || oldest.truncated ? 1 : 0;
  --size_;
  if (++dropped_ % block_size != 0) return;
  const Index empty = dropped_ / block_size;
  blocks_[empty - 1] = {};
  // Waiting until half are empty keeps the mean time constant.
  if (2 * empty < std::ssize(blocks_)) return;
  blocks_.erase(blocks_.begin(), blocks_.begin() + empty);
  dropped_ = 0;
}

void TransitionStore::set_reward(Index i, double reward) {
  std::vector<double>& values = blocks_[(dropped_ + i) / block_size].values;
  values[(*this)[i].action.data() + action_size_ - values.data()] = reward;
}

bool TransitionStore::starts_with(const Observation& observation, const Action& action,
                                  double reward) const {
  if (size_ == 0) return false;
  const TransitionView oldest = (*this)[0];
  return is_at(oldest.observation, observation.vector().data()) && reward == oldest.reward &&
         (is_discrete_ ? action.index() == oldest.action_index
                       : is_at(oldest.action, action.vector().data()));
}

bool TransitionStore::has_successor(Index i) const {
  const TransitionView step = (*this)[i];
  const bool is_cut = step.terminated || step.diverged || (step.truncated && !is_continuing_);
  return !is_cut && i + 1 < size_ &&
         is_at(step.next_observation, (*this)[i + 1].observation.data());
}

void TransitionStore::gather(std::span<const Index> indices, Transitions& batch) const {
  for (const Index i : indices) {
    if (i < 0 || i >= size_)
      throw InputError(fmt::format("there is no transition {} among {}", i, size_));
    // The rows are scattered, and can all be on their way at once.
    const TransitionView transition = (*this)[i];
    hwy::Prefetch(transition.observation.data());
    hwy::Prefetch(transition.next_observation.data());
  }
  batch.states.resize(std::ssize(indices), observation_size_);
  batch.actions.resize(std::ssize(indices), action_dimension_);
  batch.prepare_outcomes();
  for (Index k = 0; k < std::ssize(indices); ++k) {
    const TransitionView transition = (*this)[indices[k]];
    batch.states.row(k) = transition.observation;
    if (is_discrete_) {
      batch.actions(k, 0) = static_cast<double>(transition.action_index);
    } else {
      batch.actions.row(k) = transition.action;
    }
    batch.next_states.row(k) = transition.next_observation;
    batch.rewards[k] = transition.reward;
    batch.terminated[k] = transition.terminated;
  }
}

void TransitionStore::for_each(const Visitor& visit) const {
  Step step;
  for (Index i = 0; i < size_; ++i) {
    const TransitionView held = (*this)[i];
    step = {held.next_observation, held.reward, held.terminated, held.truncated, held.diverged};
    visit(held.observation, is_discrete_ ? Action(held.action_index) : Action(held.action), step);
  }
}

void TransitionStore::save(Archive& archive) const {
  std::string all_flags;
  std::vector<double> values;
  values.reserve(size_ * (observation_size_ + action_dimension_ + 1) + observation_size_);
  Observation last;
  for_each([&](const Observation& observation, const Action& action, const Step& step) {
    const auto is_observation = [&](const Observation& other) {
      return other.size() > 0 && is_at(other.vector(), observation.vector().data());
    };
    const unsigned repetition = is_observation(step.observation) ? stays
                                : is_observation(last)           ? continues
                                                                 : 0;
    all_flags.push_back(static_cast<char>(flags_of(step) | repetition));
    if (repetition != continues) append_point(observation, values);
    append_point(action, values);
    values.push_back(step.reward);
    if (repetition != stays) append_point(step.observation, values);
    last = step.observation;
  });
  archive("flags", all_flags);
  archive("values", values);
}

void TransitionStore::replay(Archive& archive, const Visitor& visit) const {
  std::string all_flags;
  std::vector<double> values;
  archive("flags", all_flags);
  archive("values", values);
  Index total = 0;
  for (const unsigned char flags : all_flags) {
    const bool known = flags < (stays | continues) && (total > 0 || (flags & continues) == 0);
    archive.require(known, "a transition has impossible flags");
    const Index observations = (flags & (continues | stays)) == 0 ? 2 : 1;
    total += observations * observation_size_ + action_dimension_ + 1;
  }
  archive.require(total == std::ssize(values), "the flags do not fit the values");

  const double* next = values.data();
  const auto take = [&](Index size) {
    next += size;
    return Point(Eigen::Map<const Vector>(next - size, size));
  };
  Step step;
  for (const unsigned char flags : all_flags) {
    const Observation observation =
        (flags & continues) != 0 ? step.observation : take(observation_size_);
    const Action action = take(action_dimension_);
    const double reward = *next++;
    step = {(flags & stays) != 0 ? observation : take(observation_size_), reward,
            (flags & terminated) != 0, (flags & truncated) != 0, (flags & diverged) != 0};
    visit(observation, action, step);
  }
}

}  // namespace lapsrl
