#include <algorithm>
#include <cstring>

#include <lapsrl/core/archive.hpp>
#include <lapsrl/models/transition_log.hpp>

namespace lapsrl {
namespace {

/// Bit for bit, so that -0 is not 0.
bool is_at(const Point& point, const double* values) {
  return std::memcmp(point.vector().data(), values, point.size() * sizeof(double)) == 0;
}

}  // namespace

Index TransitionLog::length(unsigned flags) const {
  return ((flags & (continues | stays)) == 0 ? 2 : 1) * observation_size_ + action_size_ + 1;
}

unsigned TransitionLog::repetition(const Observation& observation, const Observation& next) const {
  if (is_at(observation, next.vector().data())) return stays;
  if (size() == 0) return 0;
  const Index from_end = (flags_.back() & stays) != 0 ? length(stays) : observation_size_;
  return is_at(observation, values_.data() + values_.size() - from_end) ? continues : 0;
}

bool TransitionLog::starts_with(const Observation& observation, const Action& action,
                                double reward) const {
  const double* first = values_.data() + first_value_;
  return size() > 0 && is_at(observation, first) && is_at(action, first + observation_size_) &&
         reward == first[observation_size_ + action_size_];
}

void TransitionLog::pop_front() {
  const double* old = values_.data() + first_value_;
  const unsigned flags = flags_[first_flag_++];
  first_value_ += length(flags);
  // The oldest transition always has its own observation.
  if (size() > 0 && (flags_[first_flag_] & continues) != 0) {
    flags_[first_flag_] &= ~continues;
    first_value_ -= observation_size_;
    if ((flags & stays) != 0) {
      std::memmove(values_.data() + first_value_, old, observation_size_ * sizeof(double));
    }
  }
  if (first_flag_ < size()) return;
  flags_.erase(flags_.begin(), flags_.begin() + first_flag_);
  values_.erase(values_.begin(), values_.begin() + first_value_);
  first_flag_ = first_value_ = 0;
}

void TransitionLog::save(Archive& archive) const {
  std::string flags(flags_.begin() + first_flag_, flags_.end());
  std::vector<double> values(values_.begin() + first_value_, values_.end());
  archive("flags", flags);
  archive("values", values);
}

void TransitionLog::replay(Archive& archive, const Visitor& visit) const {
  std::string all_flags;
  std::vector<double> values;
  archive("flags", all_flags);
  archive("values", values);
  Index total = 0;
  for (const unsigned char flags : all_flags) {
    const bool known = flags < (stays | continues) && (total > 0 || (flags & continues) == 0);
    archive.require(known, "a transition has impossible flags");
    total += length(flags);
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
    const Action action = take(action_size_);
    const double reward = *next++;
    step = {(flags & stays) != 0 ? observation : take(observation_size_), reward,
            (flags & terminated) != 0, (flags & truncated) != 0, (flags & diverged) != 0};
    visit(observation, action, step);
  }
}

}  // namespace lapsrl
