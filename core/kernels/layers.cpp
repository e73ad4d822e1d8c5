#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "lapsrl/core/kernels/layers.cpp"
#include <hwy/foreach_target.h>

#include <lapsrl/core/kernels/layers.hpp>
#include <lapsrl/core/kernels/vector_loop.hpp>

HWY_BEFORE_NAMESPACE();
namespace lapsrl::detail::HWY_NAMESPACE {
namespace {

using Lanes = hn::Vec<Floats>;
constexpr Floats floats;
constexpr Index lanes = lanes_of<Floats>;

/// A tile's sums stay in registers: 6 by 2 of 16, or 6 by 4 where there are 32.
constexpr int widest_tile = HWY_ARCH_ARM_A64 || lanes == 16 ? 4 : 2;

/// The rational function of degree 7 over 6 with the least greatest error from -7 to 7.
HWY_INLINE Lanes tanh(Lanes value) {
  const Lanes x = hn::Max(hn::Set(floats, -7), hn::Min(hn::Set(floats, 7), value));
  const Lanes y = hn::Mul(x, x);
  const Lanes above = polynomial(floats, y, 6947.49464F, 856.049864F, 15.9283508F, 0.0277465218F);
  Lanes below = hn::Add(y, hn::Set(floats, 146.938699F));
  below = hn::MulAdd(below, y, hn::Set(floats, 3171.83479F));
  below = hn::MulAdd(below, y, hn::Set(floats, 6947.49464F));
  return hn::Div(hn::Mul(x, above), below);
}

/// `at` is the place of `sum` in the product.
template <Finish finish>
HWY_INLINE Lanes finished(Lanes sum, const Product& p, Index at) {
  const Lanes one = hn::Set(floats, 1);
  if constexpr (finish == Finish::tanh) return tanh(sum);
  if constexpr (finish == Finish::smooth_relu) {
    return hn::Mul(hn::Set(floats, 0.5F), hn::Add(sum, hn::Sqrt(hn::MulAdd(sum, sum, one))));
  }
  if constexpr (finish == Finish::tanh_slope) {
    const Lanes y = hn::LoadU(floats, p.activations + at);
    return hn::Mul(sum, hn::NegMulAdd(y, y, one));
  }
  if constexpr (finish == Finish::smooth_relu_slope) {
    const Lanes y = hn::LoadU(floats, p.activations + at);
    return hn::Mul(sum, hn::Div(hn::Mul(y, y), hn::MulAdd(y, y, hn::Set(floats, 0.25F))));
  }
  return sum;
}

template <Finish finish, int height, int width>
HWY_INLINE void multiply_tile(const Product& p, Index row, Index column) {
  Lanes sums[height][width];
  for (int i = 0; i < height; ++i) {
    for (int j = 0; j < width; ++j) sums[i][j] = hn::Zero(floats);
  }
  const float* left = p.left + row * p.row_stride;
  const float* right = p.right + column;

  for (Index k = p.depth; k > 0; --k, left += p.depth_stride, right += p.pitch) {
    Lanes terms[width];
    for (int j = 0; j < width; ++j) terms[j] = hn::LoadU(floats, right + j * lanes);
    for (int i = 0; i < height; ++i) {
      const Lanes factor = hn::Set(floats, left[i * p.row_stride]);
      for (int j = 0; j < width; ++j) sums[i][j] = hn::MulAdd(factor, terms[j], sums[i][j]);
    }
  }
  // Unrolled, so that the sums are finished in their registers.
  HWY_UNROLL(6)
  for (int i = 0; i < height; ++i) {
    HWY_UNROLL(4)
    for (int j = 0; j < width; ++j) {
      const Index at = (row + i) * p.pitch + column + j * lanes;
      hn::StoreU(finished<finish>(sums[i][j], p, at), floats, p.out + at);
    }
  }
}

/// The strip of `right` stays in the first-level cache for all tiles.
template <Finish finish, int width>
HWY_NOINLINE void multiply_strip(const Product& product, Index column) {
  const Product p = product;  // A local copy cannot be changed by the stores.
  Index row = 0;
  for (; row + 6 <= p.rows; row += 6) multiply_tile<finish, 6, width>(p, row, column);
  for (; row + 4 <= p.rows; row += 4) multiply_tile<finish, 4, width>(p, row, column);
  for (; row + 2 <= p.rows; row += 2) multiply_tile<finish, 2, width>(p, row, column);
  if (row < p.rows) multiply_tile<finish, 1, width>(p, row, column);
}

template <Finish finish, int width = widest_tile>
HWY_INLINE void multiply_from(const Product& p, Index column) {
  for (; column + (width - 1) * lanes < p.columns; column += width * lanes) {
    multiply_strip<finish, width>(p, column);
  }
  if constexpr (width > 1) multiply_from<finish, width / 2>(p, column);
}

#if HWY_TARGET == HWY_SCALAR
constexpr Index block = 1;

HWY_INLINE void transpose_block(const float* in, Index /*pitch*/, float* out, Index /*out_pitch*/) {
  *out = *in;
}
#else
constexpr Index block = 4;

HWY_INLINE void transpose_block(const float* in, Index pitch, float* out, Index out_pitch) {
  const hn::FixedTag<float, 4> four;
  const auto a = hn::LoadU(four, in);
  const auto b = hn::LoadU(four, in + pitch);
  const auto c = hn::LoadU(four, in + 2 * pitch);
  const auto d = hn::LoadU(four, in + 3 * pitch);
  const auto ac_low = hn::InterleaveLower(four, a, c);
  const auto bd_low = hn::InterleaveLower(four, b, d);
  const auto ac_high = hn::InterleaveUpper(four, a, c);
  const auto bd_high = hn::InterleaveUpper(four, b, d);
  hn::StoreU(hn::InterleaveLower(four, ac_low, bd_low), four, out);
  hn::StoreU(hn::InterleaveUpper(four, ac_low, bd_low), four, out + out_pitch);
  hn::StoreU(hn::InterleaveLower(four, ac_high, bd_high), four, out + 2 * out_pitch);
  hn::StoreU(hn::InterleaveUpper(four, ac_high, bd_high), four, out + 3 * out_pitch);
}
#endif

}  // namespace

void multiply(const Product& product) {
  switch (product.finish) {
    case Finish::none:
      return multiply_from<Finish::none>(product, 0);
    case Finish::tanh:
      return multiply_from<Finish::tanh>(product, 0);
    case Finish::smooth_relu:
      return multiply_from<Finish::smooth_relu>(product, 0);
    case Finish::tanh_slope:
      return multiply_from<Finish::tanh_slope>(product, 0);
    case Finish::smooth_relu_slope:
      return multiply_from<Finish::smooth_relu_slope>(product, 0);
  }
}

void transpose(const FloatRows& source, float* out, Index out_pitch) {
  const auto [in, rows, columns, pitch] = source;
  const Index whole_rows = rows - rows % block;
  const Index whole_columns = columns - columns % block;
  for (Index j = 0; j < whole_columns; j += block) {
    for (Index i = 0; i < whole_rows; i += block) {
      transpose_block(in + i * pitch + j, pitch, out + j * out_pitch + i, out_pitch);
    }
  }
  for (Index i = 0; i < rows; ++i) {
    for (Index j = i < whole_rows ? whole_columns : 0; j < columns; ++j) {
      out[j * out_pitch + i] = in[i * pitch + j];
    }
  }
}

void narrow(const double* values, Index count, double factor, float* out) {
  vector_loop(Doubles(), count, [=](auto tag, Index i) HWY_ATTR {
    const hn::Rebind<float, decltype(tag)> half;
    const auto scaled = hn::Mul(hn::Set(tag, factor), hn::LoadU(tag, values + i));
    hn::StoreU(hn::DemoteTo(half, scaled), half, out + i);
  });
}

void add_layer_gradient(const FloatRows& weight_sums, double scale, const FloatRows& slopes,
                        double* gradient) {
  const Index inputs = weight_sums.columns;
  const Index whole = slopes.columns - slopes.columns % lanes;
  for (Index unit = 0; unit < weight_sums.rows; ++unit, gradient += inputs + 1) {
    const float* sums = weight_sums.values + unit * weight_sums.pitch;
    vector_loop(Doubles(), inputs, [=](auto tag, Index i) HWY_ATTR {
      const auto before = hn::LoadU(tag, gradient + i);
      hn::StoreU(hn::MulAdd(hn::Set(tag, scale), load_widened(tag, sums + i), before), tag,
                 gradient + i);
    });
    const float* row = slopes.values + unit * slopes.pitch;
    Lanes partial = hn::Zero(floats);
    for (Index k = 0; k < whole; k += lanes) partial = hn::Add(partial, hn::LoadU(floats, row + k));
    float bias = sum_of(floats, partial);
    for (Index k = whole; k < slopes.columns; ++k) bias += row[k];
    gradient[inputs] += bias;
  }
}

}  // namespace lapsrl::detail::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace lapsrl::detail {

HWY_EXPORT(multiply);
HWY_EXPORT(transpose);
HWY_EXPORT(narrow);
HWY_EXPORT(add_layer_gradient);

void multiply(const Product& product) { HWY_DYNAMIC_DISPATCH(multiply)(product); }

void transpose(const FloatRows& source, float* out, Index out_pitch) {
  HWY_DYNAMIC_DISPATCH(transpose)(source, out, out_pitch);
}

void narrow(const double* values, Index count, double factor, float* out) {
  HWY_DYNAMIC_DISPATCH(narrow)(values, count, factor, out);
}

void add_layer_gradient(const FloatRows& weight_sums, double scale, const FloatRows& slopes,
                        double* gradient) {
  HWY_DYNAMIC_DISPATCH(add_layer_gradient)(weight_sums, scale, slopes, gradient);
}

}  // namespace lapsrl::detail
#endif
