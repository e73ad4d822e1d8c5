#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "lapsrl/core/kernels/step_scales.cpp"
#include <hwy/foreach_target.h>

#include <lapsrl/core/kernels/step_scales.hpp>
#include <lapsrl/core/kernels/vector_loop.hpp>

HWY_BEFORE_NAMESPACE();
namespace lapsrl::detail::HWY_NAMESPACE {
namespace {

void follow_gradient(const StepScales& arrays) {
  vector_loop(Doubles(), arrays.count, [a = arrays](auto tag, Index i) HWY_ATTR {
    const auto one = hn::Set(tag, 1);
    const auto width = hn::LoadU(tag, a.widths + i);
    const auto slope = hn::Mul(hn::LoadU(tag, a.gradient + i), width);
    const auto before = hn::LoadU(tag, a.squares + i);
    const auto after = hn::MulAdd(hn::Set(tag, a.weight), hn::MulSub(slope, slope, before), before);
    hn::StoreU(after, tag, a.squares + i);
    const auto has_jumped = hn::Gt(after, hn::MulAdd(hn::Set(tag, 1.25), before, one));
    if (!a.renews_all && hn::AllFalse(tag, has_jumped)) return;
    const auto scale = hn::Div(width, hn::Sqrt(hn::Sqrt(hn::Add(after, one))));
    const auto kept = a.renews_all ? scale : hn::LoadU(tag, a.scales + i);
    hn::StoreU(hn::IfThenElse(has_jumped, scale, kept), tag, a.scales + i);
  });
}

}  // namespace
}  // namespace lapsrl::detail::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace lapsrl::detail {
namespace {
HWY_EXPORT(follow_gradient);
}

void follow_gradient(const StepScales& arrays) { HWY_DYNAMIC_DISPATCH(follow_gradient)(arrays); }

}  // namespace lapsrl::detail
#endif
