#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "lapsrl/nn/kernels/layers.cpp"
#include <hwy/foreach_target.h>

#include <algorithm>

#include <lapsrl/core/kernels/vector_loop.hpp>
#include <lapsrl/nn/kernels/layers.hpp>

HWY_BEFORE_NAMESPACE();
namespace lapsrl::detail::HWY_NAMESPACE {
namespace {

using Lanes = hn::Vec<Floats>;
constexpr Floats floats;
constexpr Index lanes = lanes_of<Floats>;

/// A tile's sums stay in registers: 6 by 2 of 16, or 6 by 4 where there are 32.
constexpr int widest_tile = HWY_ARCH_ARM_A64 || lanes == 16 ? 4 : 2;

/// Dividing 512 bits takes as long as 22 multiply-adds. A step of Newton's method on the 14-bit
/// reciprocal is as exact, and takes six.
HWY_INLINE Lanes quotient(Lanes above, Lanes below) {
  if constexpr (lanes < 16) return hn::Div(above, below);
  const Lanes reciprocal = hn::ApproximateReciprocal(below);
  const Lanes rough = hn::Mul(above, reciprocal);
  return hn::MulAdd(hn::NegMulAdd(rough, below, above), reciprocal, rough);
}

/// The same holds for a root. Requires a value well above 0.
HWY_INLINE Lanes root(Lanes value) {
  if constexpr (lanes < 16) return hn::Sqrt(value);
  const Lanes reciprocal = hn::ApproximateReciprocalSqrt(value);
  const Lanes rough = hn::Mul(value, reciprocal);
  return hn::MulAdd(hn::NegMulAdd(rough, rough, value), hn::Mul(hn::Set(floats, 0.5F), reciprocal),
                    rough);
}

/// The rational function of degree 7 over 6 with the least greatest error from -7 to 7.
HWY_INLINE Lanes tanh(Lanes value) {
  const Lanes x = hn::Max(hn::Set(floats, -7), hn::Min(hn::Set(floats, 7), value));
  const Lanes y = hn::Mul(x, x);
  const Lanes above = polynomial(floats, y, 6947.49464F, 856.049864F, 15.9283508F, 0.0277465218F);
  Lanes below = hn::Add(y, hn::Set(floats, 146.938699F));
  below = hn::MulAdd(below, y, hn::Set(floats, 3171.83479F));
  below = hn::MulAdd(below, y, hn::Set(floats, 6947.49464F));
  return quotient(hn::Mul(x, above), below);
}

HWY_INLINE Lanes smooth_relu(Lanes x, SmoothRelu relu) {
  const Lanes twice = hn::Add(x, root(hn::MulAdd(x, x, hn::Set(floats, relu.rounding))));
  return hn::MulSub(hn::Set(floats, relu.gain / 2), twice, hn::Set(floats, relu.drop));
}

/// Where it gave `value`.
HWY_INLINE Lanes smooth_relu_slope(Lanes value, SmoothRelu relu) {
  const Lanes y = hn::Add(value, hn::Set(floats, relu.drop));
  const Lanes square = hn::Mul(y, y);
  return quotient(square, hn::MulAdd(square, hn::Set(floats, 1 / relu.gain),
                                     hn::Set(floats, relu.gain * relu.rounding / 4)));
}

/// `at` is the place of `sum` in the product.
template <Finish finish>
HWY_INLINE Lanes finished(Lanes sum, const Product& p, Index at) {
  if constexpr (finish == Finish::tanh) return tanh(sum);
  if constexpr (finish == Finish::smooth_relu) return smooth_relu(sum, p.relu);
  if constexpr (finish == Finish::tanh_slope) {
    const Lanes y = hn::LoadU(floats, p.activations + at);
    return hn::Mul(sum, hn::NegMulAdd(y, y, hn::Set(floats, 1)));
  }
  if constexpr (finish == Finish::smooth_relu_slope)
    return hn::Mul(sum, smooth_relu_slope(hn::LoadU(floats, p.activations + at), p.relu));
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

  HWY_UNROLL(4)
  for (Index k = p.depth; k > 0; --k, left += p.depth_stride, right += p.pitch) {
    Lanes terms[width];
    for (int j = 0; j < width; ++j) terms[j] = hn::LoadU(floats, right + j * lanes);
    for (int i = 0; i < height; ++i) {
      const Lanes factor = hn::Set(floats, left[i * p.row_stride]);
      for (int j = 0; j < width; ++j) sums[i][j] = hn::MulAdd(factor, terms[j], sums[i][j]);
    }
  }
  // Unrolled, so that the sums are finished in their registers.
  HWY_UNROLL(8)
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
  // Six sums are too few to fill the pipes.
  for (; width == 1 && row + 8 <= p.rows; row += 8) multiply_tile<finish, 8, 1>(p, row, column);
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

#if HWY_TARGET != HWY_SCALAR
/// Four floats from every fourth row, side by side.
template <class Tag>
HWY_INLINE hn::Vec<Tag> load_quads(Tag tag, const float* in, Index pitch) {
  if constexpr (lanes_of<Tag> == 4) {
    return hn::LoadU(tag, in);
  } else {
    const hn::Half<Tag> half;
    return hn::Combine(tag, load_quads(half, in + lanes_of<Tag> / 2 * pitch, pitch),
                       load_quads(half, in, pitch));
  }
}

/// Four columns of a vector's length. Loads do the moves between 128-bit blocks, which are dear.
template <class Tag>
HWY_INLINE void transpose_columns(Tag tag, const float* in, Index pitch, float* out,
                                  Index out_pitch) {
  const auto a = load_quads(tag, in, pitch);
  const auto b = load_quads(tag, in + pitch, pitch);
  const auto c = load_quads(tag, in + 2 * pitch, pitch);
  const auto d = load_quads(tag, in + 3 * pitch, pitch);
  const auto ac_low = hn::InterleaveLower(tag, a, c);
  const auto bd_low = hn::InterleaveLower(tag, b, d);
  const auto ac_high = hn::InterleaveUpper(tag, a, c);
  const auto bd_high = hn::InterleaveUpper(tag, b, d);
  hn::StoreU(hn::InterleaveLower(tag, ac_low, bd_low), tag, out);
  hn::StoreU(hn::InterleaveUpper(tag, ac_low, bd_low), tag, out + out_pitch);
  hn::StoreU(hn::InterleaveLower(tag, ac_high, bd_high), tag, out + 2 * out_pitch);
  hn::StoreU(hn::InterleaveUpper(tag, ac_high, bd_high), tag, out + 3 * out_pitch);
}
#endif

/// Takes the rows from `row` on, in strips of `height` and then in lower ones.
template <Index height>
HWY_INLINE void transpose_from(const FloatRows& source, Index row, float* out, Index out_pitch) {
  const auto [values, rows, columns, pitch] = source;
  for (; row + height <= rows; row += height) {
    const float* in = values + row * pitch;
    Index j = 0;
#if HWY_TARGET != HWY_SCALAR
    if constexpr (height >= 4) {
      for (; j + 4 <= columns; j += 4) {
        transpose_columns(hn::CappedTag<float, height>(), in + j, pitch, out + j * out_pitch + row,
                          out_pitch);
      }
    }
#endif
    for (; j < columns; ++j) {
      for (Index i = 0; i < height; ++i) out[j * out_pitch + row + i] = in[i * pitch + j];
    }
  }
  if constexpr (height > 1)
    transpose_from<(height > 4 ? height / 2 : 1)>(source, row, out, out_pitch);
}

/// Writes a vector of sums, those of the rows from `first` on. Past the last row, they repeat it.
HWY_INLINE void sum_rows(const FloatRows& source, Index first, float* out) {
  const Index last = (source.columns - 1) / lanes * lanes;
  const auto is_used = hn::FirstN(floats, source.columns - last);
  const auto row = [&](Index i) {
    return source.values + std::min(first + i, source.rows - 1) * source.pitch;
  };
  Lanes sums[lanes];
  for (Index i = 0; i < lanes; ++i)
    sums[i] = hn::IfThenElseZero(is_used, hn::LoadU(floats, row(i) + last));
  for (Index k = 0; k < last; k += lanes) {
    for (Index i = 0; i < lanes; ++i) sums[i] = hn::Add(sums[i], hn::LoadU(floats, row(i) + k));
  }
  hn::Store(sums_of(floats, sums), floats, out);
}

template <class Real>
HWY_INLINE void add_layer_sums(const FloatRows& weight_sums, Real scale, const FloatRows& slopes,
                               Real* gradient) {
  const auto [values, units, inputs, pitch] = weight_sums;
  alignas(64) float biases[lanes];
  for (Index unit = 0; unit < units; ++unit, gradient += inputs + 1) {
    if (unit % lanes == 0) sum_rows(slopes, unit, biases);
    const float* sums = values + unit * pitch;
    vector_loop(Reals<Real>(), inputs, [=](auto tag, Index i) HWY_ATTR {
      const auto before = hn::LoadU(tag, gradient + i);
      hn::StoreU(hn::MulAdd(hn::Set(tag, scale), load_widened(tag, sums + i), before), tag,
                 gradient + i);
    });
    gradient[inputs] += biases[unit % lanes];
  }
}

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
  transpose_from<lanes>(source, 0, out, out_pitch);
}

void activate(const FloatRows& sums, Finish activation, SmoothRelu relu, float* out) {
  const auto [values, rows, columns, pitch] = sums;
  for (Index first = 0; first < rows * pitch; first += pitch) {
    for (Index at = first; at < first + columns; at += lanes) {
      const Lanes sum = hn::LoadU(floats, values + at);
      hn::StoreU(activation == Finish::tanh ? tanh(sum) : smooth_relu(sum, relu), floats, out + at);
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

void add_layer_floats(const FloatRows& weight_sums, float scale, const FloatRows& slopes,
                      float* gradient) {
  add_layer_sums(weight_sums, scale, slopes, gradient);
}

void add_layer_doubles(const FloatRows& weight_sums, double scale, const FloatRows& slopes,
                       double* gradient) {
  add_layer_sums(weight_sums, scale, slopes, gradient);
}

}  // namespace lapsrl::detail::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace lapsrl::detail {

HWY_EXPORT(multiply);
HWY_EXPORT(transpose);
HWY_EXPORT(activate);
HWY_EXPORT(narrow);
HWY_EXPORT(add_layer_floats);
HWY_EXPORT(add_layer_doubles);

void multiply(const Product& product) { HWY_DYNAMIC_DISPATCH(multiply)(product); }

void transpose(const FloatRows& source, float* out, Index out_pitch) {
  HWY_DYNAMIC_DISPATCH(transpose)(source, out, out_pitch);
}

void activate(const FloatRows& sums, Finish activation, SmoothRelu relu, float* out) {
  HWY_DYNAMIC_DISPATCH(activate)(sums, activation, relu, out);
}

void narrow(const double* values, Index count, double factor, float* out) {
  HWY_DYNAMIC_DISPATCH(narrow)(values, count, factor, out);
}

void add_layer_gradient(const FloatRows& weight_sums, double scale, const FloatRows& slopes,
                        double* gradient) {
  HWY_DYNAMIC_DISPATCH(add_layer_doubles)(weight_sums, scale, slopes, gradient);
}

void add_layer_gradient(const FloatRows& weight_sums, float scale, const FloatRows& slopes,
                        float* gradient) {
  HWY_DYNAMIC_DISPATCH(add_layer_floats)(weight_sums, scale, slopes, gradient);
}

}  // namespace lapsrl::detail
#endif
