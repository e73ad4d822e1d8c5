#include <bit>
#include <vector>

#include <lapsrl/core/archive.hpp>
#include <lapsrl/models/transition_log.hpp>

namespace lapsrl::detail {
namespace {

/// Bit for bit, so that -0 is not 0.
bool is_at(const Point& point, auto values) {
  for (Index i = 0; i < point.size(); ++i, ++values) {
    if (std::bit_cast<std::uint64_t>(point[i]) != std::bit_cast<std::uint64_t>(*values))
      return false;
  }
  return true;
}

}  // namespace

Index TransitionLog::length(unsigned flags) const {
  const Index observations = (flags & (continues | stays)) == 0 ? 2 : 1;
  return observations * observation_size_ + (packed_ ? 0 : action_size_) + 1;
}

unsigned TransitionLog::repetition(const Observation& observation, const Observation& next) const {
  if (is_at(observation, next.vector().data())) return stays;
  if (heads_.empty()) return 0;
  const Index from_end = (heads_.back() & stays) != 0 ? length(stays) : observation_size_;
  return is_at(observation, values_.end() - from_end) ? continues : 0;
}

bool TransitionLog::starts_with(const Observation& observation, const Action& action,
                                double reward) const {
  if (heads_.empty() || !is_at(observation, values_.begin())) return false;
  const auto rest = values_.begin() + observation_size_;
  return packed_ ? action.index() == heads_.front() >> flag_bits && reward == rest[0]
                 : is_at(action, rest) && reward == rest[action_size_];
}

void TransitionLog::pop_front() {
  const std::uint32_t head = heads_.front();
  heads_.pop_front();
  auto first = values_.begin();
  auto last = first + length(head);
  // The oldest transition always has its own observation, so one that it continues from is kept.
  if (!heads_.empty() && (heads_.front() & continues) != 0) {
    heads_.front() &= ~continues;
    if ((head & stays) != 0) {
      first += observation_size_;
    } else {
      last -= observation_size_;
    }
  }
  values_.erase(first, last);
}

TransitionLog::Packed TransitionLog::pack() const {
  Packed packed;
  auto& [flags, values] = packed;
  values.reserve(values_.size() + heads_.size());
  auto next = values_.begin();
  for (const std::uint32_t head : heads_) {
    flags.push_back(static_cast<char>(head % (1U << flag_bits)));
    const auto after_observation = next + ((head & continues) != 0 ? 0 : observation_size_);
    values.insert(values.end(), next, after_observation);
    if (packed_) values.push_back(head >> flag_bits);
    next += length(head);
    values.insert(values.end(), after_observation, next);
  }
  return packed;
}

void TransitionLog::save(Archive& archive) const {
  Packed packed = pack();
  archive("flags", packed.flags);
  archive("values", packed.values);
}

void TransitionLog::replay(Archive& archive, const Visitor& visit) const {
  Packed packed;
  auto& [all_flags, values] = packed;
  archive("flags", all_flags);
  archive("values", values);
  Index total = 0;
  for (const unsigned char flags : all_flags) {
    const bool known = flags < (stays | continues) && (total > 0 || (flags & continues) == 0);
    archive.require(known, "a transition has impossible flags");
    total += length(flags) + (packed_ ? 1 : 0);
  }
  archive.require(total == std::ssize(values), "the flags do not fit the values");
  unpack(packed, visit);
}

void TransitionLog::unpack(const Packed& packed, const Visitor& visit) const {
  const double* next = packed.values.data();
  const auto take = [&](Index size) {
    next += size;
    return Point(Eigen::Map<const Vector>(next - size, size));
  };
  Step step;
  for (const unsigned char flags : packed.flags) {
    const Observation observation =
        (flags & continues) != 0 ? step.observation : take(observation_size_);
    const Action action = take(action_size_);
    const double reward = *next++;
    step = {(flags & stays) != 0 ? observation : take(observation_size_), reward,
            (flags & terminated) != 0, (flags & truncated) != 0, (flags & diverged) != 0};
    visit(observation, action, step);
  }
}

}  // namespace lapsrl::detail
