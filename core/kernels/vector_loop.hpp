// What the kernels of core and nn share. Highway includes each of those files, and with it this
// one, once for each instruction set, and chooses among the copies at run time. So one build
// serves every machine, and this file's guard is Highway's toggle.

#if defined(LAPSRL_VECTOR_LOOP) == defined(HWY_TARGET_TOGGLE)
#ifdef LAPSRL_VECTOR_LOOP
#undef LAPSRL_VECTOR_LOOP
#else
#define LAPSRL_VECTOR_LOOP
#endif

#include <hwy/highway.h>

#include <lapsrl/core/index.hpp>

HWY_BEFORE_NAMESPACE();
namespace lapsrl::detail::HWY_NAMESPACE {

namespace hn = hwy::HWY_NAMESPACE;

/// lapsrl_mark_kernels() in CMake turns off the instruction sets whose vectors have no fixed
/// length.
template <class Tag>
inline constexpr auto lanes_of = static_cast<Index>(hn::MaxLanes(Tag()));

template <class Real>
using Reals = hn::CappedTag<Real, 64 / sizeof(Real)>;
using Floats = Reals<float>;
using Doubles = Reals<double>;

/// Calls `body(tag, i)` for the whole vectors among `count` values, and then for each value left
/// over with a tag of one lane.
template <class Tag, class Body>
HWY_INLINE void vector_loop(Tag tag, Index count, Body body) {
  Index i = 0;
  for (; i + lanes_of<Tag> <= count; i += lanes_of<Tag>) body(tag, i);
  for (; i < count; ++i) body(hn::CappedTag<hn::TFromD<Tag>, 1>(), i);
}

template <class Tag>
HWY_INLINE auto sum_of(Tag tag, hn::Vec<Tag> values) {
  return hn::GetLane(hn::SumOfLanes(tag, values));
}

/// The sum of each of as many vectors as there are lanes, at a third of the cost of sum_of(). It
/// adds neighbouring lanes until `count` vectors fit in one.
template <class Tag, Index count = lanes_of<Tag>>
HWY_INLINE hn::Vec<Tag> sums_of(Tag tag, const hn::Vec<Tag>* vectors) {
  if constexpr (count == 1) {
    return *vectors;
  } else if constexpr (lanes_of<Tag> == 4 && sizeof(hn::TFromD<Tag>) == 8) {
    // AVX2 is slow to move single lanes between its halves, so this moves whole halves.
    const auto pairs = [&](int i) HWY_ATTR {
      return hn::Add(InterleaveLower(tag, vectors[i], vectors[i + 1]),
                     InterleaveUpper(tag, vectors[i], vectors[i + 1]));
    };
    return hn::Add(ConcatUpperLower(tag, pairs(2), pairs(0)),
                   ConcatLowerUpper(tag, pairs(2), pairs(0)));
  } else {
    const auto low = sums_of<Tag, count / 2>(tag, vectors);
    const auto high = sums_of<Tag, count / 2>(tag, vectors + count / 2);
    // Unqualified, as the scalar target has no such functions.
    return hn::Add(ConcatEven(tag, high, low), ConcatOdd(tag, high, low));
  }
}

/// A sum of the terms that the body of a vector_loop() over Doubles gives.
class LaneSum {
 public:
  template <class Tag>
  HWY_INLINE void add(Tag /*tag*/, hn::Vec<Tag> terms) {
    if constexpr (lanes_of<Tag> == 1) {
      rest_ += hn::GetLane(terms);
    } else {
      // Two sums take turns, so that each addition need not wait for the last.
      const auto sum = hn::Add(due_, terms);
      due_ = resting_;
      resting_ = sum;
    }
  }
  HWY_INLINE double total() const { return sum_of(Doubles(), hn::Add(due_, resting_)) + rest_; }

  HWY_INLINE LaneSum() : due_(hn::Zero(Doubles())), resting_(due_) {}

 private:
  hn::Vec<Doubles> due_;
  hn::Vec<Doubles> resting_;
  double rest_ = 0;
};

/// Loads as many floats as `tag` has lanes, in its precision.
template <class Tag>
HWY_INLINE auto load_widened(Tag tag, const float* values) {
  if constexpr (sizeof(hn::TFromD<Tag>) == sizeof(float)) {
    return hn::LoadU(tag, values);
  } else {
    return hn::PromoteTo(tag, hn::LoadU(hn::Rebind<float, Tag>(), values));
  }
}

/// The polynomial with these coefficients, the constant first.
template <class Tag, class... Higher>
HWY_INLINE hn::Vec<Tag> polynomial(Tag tag, hn::Vec<Tag> x, hn::TFromD<Tag> constant,
                                   Higher... higher) {
  if constexpr (sizeof...(higher) == 0) {
    return hn::Set(tag, constant);
  } else {
    return hn::MulAdd(polynomial(tag, x, higher...), x, hn::Set(tag, constant));
  }
}

}  // namespace lapsrl::detail::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#endif
