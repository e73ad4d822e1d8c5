#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "lapsrl/nn/kernels/training.cpp"
#include <hwy/foreach_target.h>

#include <algorithm>

#include <lapsrl/core/kernels/vector_loop.hpp>
#include <lapsrl/nn/kernels/training.hpp>

HWY_BEFORE_NAMESPACE();
namespace lapsrl::detail::HWY_NAMESPACE {
namespace {

constexpr Floats floats;
constexpr Index lanes = lanes_of<Floats>;

/// Added to a variance, so that equal sums stay finite. It is PyTorch's.
constexpr float least_variance = 1e-5F;
/// A mean whose gradients are 0 decays into the subnormal numbers, which are slow to compute with.
/// Below this it is set to 0. The root is still far under any epsilon.
constexpr float negligible_mean = 1e-30F;

HWY_INLINE auto load(const float* values) { return hn::LoadU(floats, values); }
HWY_INLINE void store(hn::Vec<Floats> values, float* out) { hn::StoreU(values, floats, out); }

/// Calls `body(at, i)` for the vector of examples from `i` on, at each unit. With the examples
/// innermost, an addition to their sums need not wait for the one before.
template <class Body>
HWY_INLINE void for_each_vector(const UnitRows rows, Body body) {
  for (Index unit = 0; unit < rows.units; ++unit) {
    for (Index i = 0; i < rows.examples; i += lanes) body(unit * rows.pitch + i, i);
  }
}

template <class Real>
HWY_INLINE void add_multiple(Real factor, const float* values, Index count, Real* sums) {
  vector_loop(Reals<Real>(), count, [=](auto tag, Index i) HWY_ATTR {
    const auto before = hn::LoadU(tag, sums + i);
    hn::StoreU(hn::MulAdd(hn::Set(tag, factor), load_widened(tag, values + i), before), tag,
               sums + i);
  });
}

template <class Real>
HWY_INLINE void add_sparse_sums(const Nonzeros batch, const float* slopes, Index inputs,
                                Index units, Real scale, Real* gradient) {
  for (Index row = 0; row < batch.rows; ++row, slopes += units) {
    add_multiple<Real>(1, slopes, units, gradient + inputs * units);
    for (Index k = batch.starts[row]; k < batch.starts[row + 1]; ++k)
      add_multiple(scale * batch.values[k], slopes, units, gradient + batch.indices[k] * units);
  }
}

}  // namespace

void normalize(const UnitRows& sums, float* room) {
  const auto share = hn::Set(floats, 1 / static_cast<float>(sums.units));
  float* values = sums.values;
  float* means = room;
  float* factors = values + sums.units * sums.pitch;
  std::fill_n(means, sums.pitch, 0.0F);
  std::fill_n(factors, sums.pitch, 0.0F);
  for_each_vector(sums, [=](Index at, Index i) HWY_ATTR {
    store(hn::MulAdd(share, load(values + at), load(means + i)), means + i);
  });
  for_each_vector(sums, [=](Index at, Index i) HWY_ATTR {
    const auto centered = hn::Sub(load(values + at), load(means + i));
    store(hn::MulAdd(centered, centered, load(factors + i)), factors + i);
  });
  for (Index i = 0; i < sums.examples; i += lanes) {
    const auto variance = hn::MulAdd(share, load(factors + i), hn::Set(floats, least_variance));
    store(hn::Div(hn::Set(floats, 1), hn::Sqrt(variance)), factors + i);
  }
  for_each_vector(sums, [=](Index at, Index i) HWY_ATTR {
    store(hn::Mul(hn::Sub(load(values + at), load(means + i)), load(factors + i)), values + at);
  });
}

// For normalised values z and slopes d: d <- factor (d - mean(d) - z mean(d z)).
void normalize_backward(const UnitRows& slopes, const float* normalized, float* room) {
  const auto share = hn::Set(floats, 1 / static_cast<float>(slopes.units));
  float* values = slopes.values;
  float* means = room;
  float* mean_products = room + slopes.pitch;
  const float* factors = normalized + slopes.units * slopes.pitch;
  std::fill_n(room, 2 * slopes.pitch, 0.0F);
  for_each_vector(slopes, [=](Index at, Index i) HWY_ATTR {
    const auto part = hn::Mul(share, load(values + at));
    store(hn::Add(part, load(means + i)), means + i);
    store(hn::MulAdd(part, load(normalized + at), load(mean_products + i)), mean_products + i);
  });
  for_each_vector(slopes, [=](Index at, Index i) HWY_ATTR {
    const auto centered = hn::Sub(load(values + at), load(means + i));
    const auto slope = hn::NegMulAdd(load(normalized + at), load(mean_products + i), centered);
    store(hn::Mul(slope, load(factors + i)), values + at);
  });
}

void sparse_multiply(const Nonzeros& batch, const float* weights, Index inputs, Index units,
                     float* sums) {
  for (Index row = 0; row < batch.rows; ++row, sums += units) {
    std::copy_n(weights + inputs * units, units, sums);
    for (Index k = batch.starts[row]; k < batch.starts[row + 1]; ++k)
      add_multiple(batch.values[k], weights + batch.indices[k] * units, units, sums);
  }
}

void add_sparse_floats(const Nonzeros& batch, const float* slopes, Index inputs, Index units,
                       float scale, float* gradient) {
  add_sparse_sums(batch, slopes, inputs, units, scale, gradient);
}

void add_sparse_doubles(const Nonzeros& batch, const float* slopes, Index inputs, Index units,
                        double scale, double* gradient) {
  add_sparse_sums(batch, slopes, inputs, units, scale, gradient);
}

double squared_norm(const float* values, Index count) {
  LaneSum sum;
  vector_loop(Doubles(), count, [&](auto tag, Index i) HWY_ATTR {
    const auto value = load_widened(tag, values + i);
    sum.add(tag, hn::Mul(value, value));
  });
  return sum.total();
}

void adam_step(const AdamStep& step) {
  vector_loop(floats, step.count, [s = step](auto tag, Index i) HWY_ATTR {
    const auto moved = [&](float* means, auto goal, float rate) HWY_ATTR {
      auto mean = hn::LoadU(tag, means + i);
      mean = hn::MulAdd(hn::Set(tag, rate), hn::Sub(goal, mean), mean);
      mean = hn::IfThenZeroElse(hn::Lt(hn::Abs(mean), hn::Set(tag, negligible_mean)), mean);
      hn::StoreU(mean, tag, means + i);
      return mean;
    };
    const auto gradient = hn::Mul(hn::Set(tag, s.clipping), hn::LoadU(tag, s.gradient + i));
    const auto mean = moved(s.means, gradient, s.mean_rate);
    const auto root = hn::Sqrt(moved(s.mean_squares, hn::Mul(gradient, gradient), s.square_rate));
    const auto direction = hn::Div(mean, hn::Add(root, hn::Set(tag, s.epsilon)));
    const auto weight = hn::LoadU(tag, s.weights + i);
    const auto change =
        hn::MulAdd(hn::Set(tag, s.decay), weight, hn::Mul(hn::Set(tag, s.step_size), direction));
    hn::StoreU(hn::Sub(weight, change), tag, s.weights + i);
    hn::StoreU(hn::Zero(tag), tag, s.gradient + i);
  });
}

}  // namespace lapsrl::detail::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace lapsrl::detail {

HWY_EXPORT(normalize);
HWY_EXPORT(normalize_backward);
HWY_EXPORT(sparse_multiply);
HWY_EXPORT(add_sparse_floats);
HWY_EXPORT(add_sparse_doubles);
HWY_EXPORT(squared_norm);
HWY_EXPORT(adam_step);

void normalize(const UnitRows& sums, float* room) { HWY_DYNAMIC_DISPATCH(normalize)(sums, room); }

void normalize_backward(const UnitRows& slopes, const float* normalized, float* room) {
  HWY_DYNAMIC_DISPATCH(normalize_backward)(slopes, normalized, room);
}

void sparse_multiply(const Nonzeros& batch, const float* weights, Index inputs, Index units,
                     float* sums) {
  HWY_DYNAMIC_DISPATCH(sparse_multiply)(batch, weights, inputs, units, sums);
}

void add_sparse_gradient(const Nonzeros& batch, const float* slopes, Index inputs, Index units,
                         float scale, float* gradient) {
  HWY_DYNAMIC_DISPATCH(add_sparse_floats)(batch, slopes, inputs, units, scale, gradient);
}

void add_sparse_gradient(const Nonzeros& batch, const float* slopes, Index inputs, Index units,
                         double scale, double* gradient) {
  HWY_DYNAMIC_DISPATCH(add_sparse_doubles)(batch, slopes, inputs, units, scale, gradient);
}

double squared_norm(const float* values, Index count) {
  return HWY_DYNAMIC_DISPATCH(squared_norm)(values, count);
}

void adam_step(const AdamStep& step) { HWY_DYNAMIC_DISPATCH(adam_step)(step); }

}  // namespace lapsrl::detail
#endif
