// This file's guard is Highway's toggle; see vector_loop.hpp.

#if defined(LAPSRL_LOGISTIC_LOSS) == defined(HWY_TARGET_TOGGLE)
#ifdef LAPSRL_LOGISTIC_LOSS
#undef LAPSRL_LOGISTIC_LOSS
#else
#define LAPSRL_LOGISTIC_LOSS
#endif

#include <cmath>
#include <numbers>

#include <lapsrl/core/kernels/vector_loop.hpp>

HWY_BEFORE_NAMESPACE();
namespace lapsrl::detail::HWY_NAMESPACE {

/// A sum of terms log(1 + exp(-m)), or max(-m, 0) - log(1 - s) with s = sigmoid(-|m|). Each factor
/// 1 - s is at least a half, so one logarithm serves hundreds of rows.
class LogisticLoss {
 public:
  static constexpr Index most_margins = 64;

  HWY_INLINE LogisticLoss()
      : linear_(hn::Zero(tag)), product_(hn::Set(tag, 1)), shortfall_(hn::Zero(tag)) {}

  /// Adds the terms of these margins, and overwrites each with its term's derivative. They are
  /// aligned, with room for `most_margins`.
  HWY_NOINLINE void add(double* margins, Index count) {
    if (factors_ + count > most_factors) take_logarithm();
    factors_ += count;
    for (Index k = count; k % lanes != 0; ++k) margins[k] = certain;
    // In one loop, the chain of dependent operations is too long to overlap its turns.
    alignas(64) double rests[most_margins];
    alignas(64) double chances[most_margins];
    for (Index k = 0; k < count; k += lanes)
      reduce(hn::Load(tag, margins + k), rests + k, chances + k);
    for (Index k = 0; k < count; k += lanes)
      hn::Store(chance(hn::Load(tag, rests + k), hn::Load(tag, chances + k)), tag, chances + k);
    Lanes linear = linear_;
    Lanes product = product_;
    Lanes shortfall = shortfall_;
    for (Index k = 0; k < count; k += lanes) {
      const Lanes margin = hn::Load(tag, margins + k);
      const Lanes s = hn::Load(tag, chances + k);
      const auto is_right = hn::Gt(margin, hn::Zero(tag));
      linear = hn::Sub(linear, hn::IfThenZeroElse(is_right, margin));  // Passes a NaN on.
      shortfall = hn::MulAdd(s, product, shortfall);
      product = hn::NegMulAdd(s, product, product);
      hn::Store(hn::IfThenElse(is_right, hn::Neg(s), hn::Sub(s, hn::Set(tag, 1))), tag,
                margins + k);
    }
    linear_ = linear;
    product_ = product;
    shortfall_ = shortfall;
  }

  HWY_INLINE double total() {
    take_logarithm();
    return sum_of(tag, linear_) + logarithms_;
  }

 private:
  using Lanes = hn::Vec<Doubles>;
  static constexpr Doubles tag{};
  static constexpr Index lanes = lanes_of<Doubles>;
  /// Past this margin, s would soon be subnormal and slow, so it counts as 0.
  static constexpr double certain = 700;
  /// Their product cannot underflow.
  static constexpr Index most_factors = 1000;

  /// Writes exp(-|margin|) as power exp(rest), with a power of 2 and a rest within log(2) / 2.
  HWY_INLINE static void reduce(Lanes margin, double* rest, double* power) {
    // Adding this rounds to a whole number, and leaves the power's exponent field in the low bits.
    const Lanes rounder = hn::Set(tag, 0x1.8p52 + 1023);
    const Lanes limit = hn::Set(tag, certain);
    const Lanes size = hn::Min(hn::Abs(margin), limit);
    const Lanes shifted = hn::NegMulAdd(size, hn::Set(tag, std::numbers::log2e), rounder);
    const Lanes k = hn::Sub(shifted, rounder);
    // The first part of log(2) is short enough for an exact product.
    const Lanes rough = hn::NegMulSub(k, hn::Set(tag, 0x1.62e42feep-1), size);
    hn::Store(hn::NegMulAdd(k, hn::Set(tag, 0x1.a39ef35793c76p-33), rough), tag, rest);
    const auto bits = hn::ShiftLeft<52>(hn::BitCast(hn::RebindToUnsigned<Doubles>(), shifted));
    hn::Store(hn::IfThenZeroElse(hn::Ge(size, limit), hn::BitCast(tag, bits)), tag, power);
  }

  /// t / (1 + t), for t = power exp(rest). Pade's [6/6] form of exp is exact to rounding there, and
  /// needs no second division.
  HWY_INLINE static Lanes chance(Lanes rest, Lanes power) {
    const Lanes y = hn::Mul(rest, rest);
    const Lanes even = polynomial(tag, y, 665280, 75600, 840, 1);
    const Lanes odd = polynomial(tag, y, 332640, 10080, 42);
    const Lanes above = hn::Mul(power, hn::MulAdd(rest, odd, even));
    return hn::Div(above, hn::Add(above, hn::NegMulAdd(rest, odd, even)));
  }

  HWY_NOINLINE void take_logarithm() {
    alignas(64) double products[lanes];
    alignas(64) double shortfalls[lanes];
    hn::Store(product_, tag, products);
    hn::Store(shortfall_, tag, shortfalls);
    double product = 1;
    double shortfall = 0;
    for (Index i = 0; i < lanes; ++i) {
      shortfall += shortfalls[i] * product;
      product *= products[i];
    }
    logarithms_ -= shortfall < 0.5 ? std::log1p(-shortfall) : std::log(product);
    product_ = hn::Set(tag, 1);
    shortfall_ = hn::Zero(tag);
    factors_ = 0;
  }

  Lanes linear_;
  Lanes product_;
  Lanes shortfall_;  ///< 1 less the product, which keeps the precision of a small sum.
  Index factors_ = 0;
  double logarithms_ = 0;
};

}  // namespace lapsrl::detail::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#endif
