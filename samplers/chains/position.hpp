#pragma once

#include <cstdint>

#include <lapsrl/samplers/target.hpp>

namespace lapsrl::detail {

/// The chain's state, kept so that a chained draw on unchanged data need not evaluate it again.
class Position {
 public:
  const ChainState& state() const { return state_; }
  bool is_at(const Vector& x) const { return x.size() == state_.x.size() && x == state_.x; }

  [[gnu::flatten]] ChainState& at(const Target& target, const Vector& x) {
    const std::uint64_t revision = target.potential().revision();
    if (state_.energy == infinity || revision != revision_ || !is_at(x)) {
      state_.x = x;
      target.evaluate(state_);
      revision_ = revision;
    }
    return state_;
  }

  void persist(Archive& archive, Index dimension);

 private:
  ChainState state_;
  std::uint64_t revision_ = 0;
};

}  // namespace lapsrl::detail
