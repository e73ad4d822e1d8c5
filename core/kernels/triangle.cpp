#include <numeric>

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "lapsrl/core/kernels/triangle.cpp"
#include <hwy/foreach_target.h>

#include <lapsrl/core/kernels/triangle.hpp>
#include <lapsrl/core/kernels/vector_loop.hpp>

HWY_BEFORE_NAMESPACE();
namespace lapsrl::detail::HWY_NAMESPACE {
namespace {

constexpr Index panel = triangle_panel;
using Tag = hn::CappedTag<double, panel>;
constexpr Tag tag{};
constexpr Index lanes = lanes_of<Tag>;

}  // namespace

double dot(const double* a, const double* b, Index size) {
  if (size < lanes) return std::inner_product(a, a + size, b, 0.0);
  // The first vector counts only what is left over after whole ones.
  const Index rest = size % lanes;
  auto sums =
      hn::IfThenElseZero(hn::FirstN(tag, rest), hn::Mul(hn::LoadU(tag, a), hn::LoadU(tag, b)));
  for (Index i = rest; i < size; i += lanes)
    sums = hn::MulAdd(hn::LoadU(tag, a + i), hn::LoadU(tag, b + i), sums);
  return sum_of(tag, sums);
}

void add_triangle_times(const double* triangle, Index size, const double* z, double* y) {
  for (Index height = panel; height <= size;
       triangle += panel * height, height += panel, z += panel) {
    hn::Vec<Tag> factors[panel];
    for (Index c = 0; c < panel; ++c) factors[c] = hn::Set(tag, z[c]);
    for (Index i = 0; i < height; i += lanes) {
      auto sum = hn::LoadU(tag, y + i);
      for (Index c = 0; c < panel; ++c)
        sum = hn::MulAdd(factors[c], hn::LoadU(tag, triangle + c * height + i), sum);
      hn::StoreU(sum, tag, y + i);
    }
  }
}

double triangle_transpose_times(const double* triangle, Index size, const double* x, double* z) {
  auto squares = hn::Zero(tag);
  for (Index height = panel; height <= size;
       triangle += panel * height, height += panel, z += panel) {
    hn::Vec<Tag> sums[panel];
    for (auto& sum : sums) sum = hn::Zero(tag);
    for (Index i = 0; i < height; i += lanes) {
      const auto part = hn::LoadU(tag, x + i);
      for (Index c = 0; c < panel; ++c)
        sums[c] = hn::MulAdd(part, hn::LoadU(tag, triangle + c * height + i), sums[c]);
    }
    for (Index c = 0; c < panel; c += lanes) {
      const auto totals = sums_of(tag, sums + c);
      hn::StoreU(totals, tag, z + c);
      squares = hn::MulAdd(totals, totals, squares);
    }
  }
  return sum_of(tag, squares);
}

void narrow_triangle(double* triangle, Index size, const double* z, double precision,
                     double* gain) {
  double factor = 1;
  for (Index height = panel; height <= size;
       triangle += panel * height, height += panel, z += panel) {
    double before[panel];
    double after[panel];
    for (Index c = 0; c < panel; ++c) {
      before[c] = factor;
      after[c] = factor += precision * z[c] * z[c];
    }
    double kept[panel];
    double taken[panel];
    for (Index c = 0; c < panel; c += lanes) {
      const auto old = hn::LoadU(tag, before + c);
      const auto share = hn::Sqrt(hn::Div(old, hn::LoadU(tag, after + c)));
      const auto pull = hn::Div(hn::Mul(hn::Set(tag, precision), hn::LoadU(tag, z + c)), old);
      hn::StoreU(share, tag, kept + c);
      hn::StoreU(hn::Mul(share, pull), tag, taken + c);
      hn::StoreU(hn::Zero(tag), tag, gain + height - panel + c);
    }
    for (Index i = 0; i < height; i += lanes) {
      auto sum = hn::LoadU(tag, gain + i);
      for (Index c = 0; c < panel; ++c) {
        double* const place = triangle + c * height + i;
        const auto entry = hn::LoadU(tag, place);
        hn::StoreU(
            hn::NegMulAdd(hn::Set(tag, taken[c]), sum, hn::Mul(hn::Set(tag, kept[c]), entry)), tag,
            place);
        sum = hn::MulAdd(hn::Set(tag, z[c]), entry, sum);
      }
      hn::StoreU(sum, tag, gain + i);
    }
  }
}

}  // namespace lapsrl::detail::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace lapsrl::detail {

HWY_EXPORT(dot);
HWY_EXPORT(add_triangle_times);
HWY_EXPORT(triangle_transpose_times);
HWY_EXPORT(narrow_triangle);

double dot(const double* a, const double* b, Index size) {
  return HWY_DYNAMIC_DISPATCH(dot)(a, b, size);
}

void add_triangle_times(const double* triangle, Index size, const double* z, double* y) {
  HWY_DYNAMIC_DISPATCH(add_triangle_times)(triangle, size, z, y);
}

double triangle_transpose_times(const double* triangle, Index size, const double* x, double* z) {
  return HWY_DYNAMIC_DISPATCH(triangle_transpose_times)(triangle, size, x, z);
}

void narrow_triangle(double* triangle, Index size, const double* z, double precision,
                     double* gain) {
  HWY_DYNAMIC_DISPATCH(narrow_triangle)(triangle, size, z, precision, gain);
}

}  // namespace lapsrl::detail
#endif
