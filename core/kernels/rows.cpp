#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "lapsrl/core/kernels/rows.cpp"
#include <hwy/foreach_target.h>

#include <algorithm>
#include <cmath>

#include <hwy/cache_control.h>
#include <hwy/contrib/math/math-inl.h>

#include <lapsrl/core/kernels/rows.hpp>
#include <lapsrl/core/kernels/vector_loop.hpp>

HWY_BEFORE_NAMESPACE();
namespace lapsrl::detail::HWY_NAMESPACE {
namespace {

/// Rows are read twice, for their margins and for the gradient, in chunks that stay in the cache.
constexpr Index chunk = 64;

/// A row of at least one vector is whole vectors and then a last one, which may overlap them. So
/// no length needs a scalar loop, and nothing outside a row is read.
template <class Tag>
class RowShape {
 public:
  using Lanes = hn::Vec<Tag>;

  HWY_INLINE explicit RowShape(Index features)
      : last_(features - lanes), whole_((features - 1) / lanes * lanes) {}

  /// The product of each of `count` rows with the weights. `before(k)` is called ahead of the rows
  /// from k on, for each vector of them.
  HWY_INLINE void dot(const double* const* rows, Index count, const double* weights,
                      double* margins, auto before) const {
    Lanes sums[lanes];
    Index k = 0;
    for (; k + lanes <= count; k += lanes) {
      before(k);
      multiply<lanes>(rows + k, weights, sums);
      hn::StoreU(sums_of(tag, sums), tag, margins + k);
    }
    for (; k < count; ++k) {
      multiply<1>(rows + k, weights, sums);
      margins[k] = sum_of(tag, sums[0]);
    }
  }

  /// Adds the rows, each times its slope, to `gradient`.
  HWY_INLINE void combine(const double* const* rows, const double* slopes, Index count,
                          double* gradient) const {
    Index j = 0;
    for (; j + 4 * lanes <= last_ + lanes; j += 4 * lanes) {
      combine_at<4>(rows, slopes, count, j, false, gradient);
    }
    if (j + 2 * lanes <= last_ + lanes) {
      combine_at<2>(rows, slopes, count, j, false, gradient);
      j += 2 * lanes;
    }
    if (j < whole_) combine_at<1>(rows, slopes, count, j, false, gradient);
    if (j <= whole_) combine_at<1>(rows, slopes, count, last_, true, gradient);
  }

 private:
  static constexpr Tag tag{};
  static constexpr Index lanes = lanes_of<Tag>;

  HWY_INLINE Lanes without_overlap(Lanes last) const {
    return hn::IfThenZeroElse(hn::FirstN(tag, whole_ - last_), last);
  }

  template <int height>
  HWY_INLINE void multiply(const double* const* rows, const double* weights, Lanes* sums) const {
    const Lanes tail = without_overlap(hn::LoadU(tag, weights + last_));
    for (int k = 0; k < height; ++k) sums[k] = hn::Mul(tail, hn::LoadU(tag, rows[k] + last_));
    for (Index j = 0; j < whole_; j += lanes) {
      const Lanes part = hn::LoadU(tag, weights + j);
      for (int k = 0; k < height; ++k) {
        sums[k] = hn::MulAdd(part, hn::LoadU(tag, rows[k] + j), sums[k]);
      }
    }
  }

  /// Several rows go at once, in sums of their own, so that no addition waits for another.
  template <int width>
  HWY_INLINE void combine_at(const double* const* rows, const double* slopes, Index count,
                             Index column, bool is_last, double* gradient) const {
    constexpr int height = width == 4 ? 2 : 4;
    Lanes sums[height][width];
    for (int i = 0; i < height; ++i) {
      for (int j = 0; j < width; ++j) sums[i][j] = hn::Zero(tag);
    }
    const auto add = [&](int i, Index k) HWY_ATTR {
      const Lanes slope = hn::Set(tag, slopes[k]);
      for (int j = 0; j < width; ++j) {
        sums[i][j] = hn::MulAdd(slope, hn::LoadU(tag, rows[k] + column + j * lanes), sums[i][j]);
      }
    };
    Index k = 0;
    for (; k + height <= count; k += height) {
      for (int i = 0; i < height; ++i) add(i, k + i);
    }
    for (; k < count; ++k) add(0, k);
    for (int j = 0; j < width; ++j) {
      Lanes total = sums[0][j];
      for (int i = 1; i < height; ++i) total = hn::Add(total, sums[i][j]);
      if (is_last) total = without_overlap(total);
      double* out = gradient + column + j * lanes;
      hn::StoreU(hn::Add(hn::LoadU(tag, out), total), tag, out);
    }
  }

  Index last_;
  Index whole_;
};

/// Turns a chunk's margins into the derivatives of their terms, and returns the terms' sum.
using Loss = double (*)(const double* const* rows, Index count, Index features, double* margins);

/// The processor cannot foresee where the rows of a random batch begin.
HWY_INLINE void prefetch(const RowBatch& batch, Index first, Index count) {
  const Index length = std::min<Index>(batch.stride, 40);
  for (Index k = first; k < std::min(first + count, batch.count); ++k) {
    const double* row = batch.table + batch.stride * batch.indices[k];
    for (Index j = 0; j < length; j += 8) hwy::Prefetch(row + j);
  }
}

template <class Tag>
double sum_over_rows(const RowBatch& batch, Loss loss, const double* weights, double* gradient) {
  const auto [table, stride, features, indices, total] = batch;
  if constexpr (lanes_of<Tag> > 1) {
    if (features < lanes_of<Tag>) {
      return sum_over_rows<hn::CappedTag<double, lanes_of<Tag> / 2>>(batch, loss, weights,
                                                                     gradient);
    }
  }
  const RowShape<Tag> shape(features);
  const double* rows[chunk];
  alignas(64) double margins[chunk];
  double energy = 0;
  constexpr Index ahead = 12;
  if (indices != nullptr) prefetch(batch, 0, ahead);
  for (Index first = 0; first < total; first += chunk) {
    const Index count = std::min(chunk, total - first);
    for (Index k = 0; k < count; ++k) {
      rows[k] = table + stride * (indices != nullptr ? indices[first + k] : first + k);
    }
    shape.dot(rows, count, weights, margins, [&](Index k) HWY_ATTR {
      if (indices != nullptr) prefetch(batch, first + k + ahead, lanes_of<Tag>);
    });
    energy += loss(rows, count, features, margins);
    shape.combine(rows, margins, count, gradient);
  }
  return energy;
}

/// A term is max(-m, 0) + log(1 + exp(-|m|)). The factors in the logarithm are at most 2, so one
/// logarithm serves the chunk. Their product is held less 1, which keeps the precision of a small
/// sum.
double logistic_loss(const double* const* /*rows*/, Index count, Index /*features*/,
                     double* margins) {
  const Doubles tag;
  constexpr Index lanes = lanes_of<Doubles>;
  constexpr double certain = 700;  // Past this margin, exp(-m) would soon be subnormal and slow.
  const auto one = hn::Set(tag, 1);
  for (Index k = count; k % lanes != 0; ++k) margins[k] = certain;
  alignas(64) double tails[chunk];
  for (Index k = 0; k < count; k += lanes) {
    const auto size = hn::Abs(hn::Load(tag, margins + k));
    const auto limit = hn::Set(tag, certain);
    const auto tail = hn::Exp(tag, hn::Neg(hn::Min(size, limit)));
    hn::Store(hn::IfThenZeroElse(hn::Ge(size, limit), tail), tag, tails + k);
  }
  auto excess = hn::Zero(tag);
  auto linear = hn::Zero(tag);
  for (Index k = 0; k < count; k += lanes) {
    const auto margin = hn::Load(tag, margins + k);
    const auto tail = hn::Load(tag, tails + k);
    const auto factor = hn::Add(one, tail);
    const auto is_right = hn::Gt(margin, hn::Zero(tag));
    excess = hn::MulAdd(excess, factor, tail);
    linear = hn::Sub(linear, hn::IfThenZeroElse(is_right, margin));  // Passes a NaN on.
    hn::Store(hn::Neg(hn::Div(hn::IfThenElse(is_right, tail, one), factor)), tag, margins + k);
  }
  hn::Store(excess, tag, tails);
  double all = 0;
  for (Index i = 0; i < lanes; ++i) all = all * (1 + tails[i]) + tails[i];
  return sum_of(tag, linear) + std::log1p(all);
}

template <class Tag>
void margins_of(const RowBatch& batch, const double* weights, double* margins) {
  if constexpr (lanes_of<Tag> > 1) {
    if (batch.features < lanes_of<Tag>)
      return margins_of<hn::CappedTag<double, lanes_of<Tag> / 2>>(batch, weights, margins);
  }
  const RowShape<Tag> shape(batch.features);
  const double* rows[chunk];
  for (Index first = 0; first < batch.count; first += chunk) {
    const Index count = std::min(chunk, batch.count - first);
    for (Index k = 0; k < count; ++k) rows[k] = batch.table + batch.stride * (first + k);
    shape.dot(rows, count, weights, margins + first, [](Index /*k*/) {});
  }
}

double squared_loss(const double* const* rows, Index count, Index features, double* margins) {
  for (Index k = 0; k < count; ++k) margins[k] -= rows[k][features];
  LaneSum squares;
  vector_loop(Doubles(), count, [&](auto tag, Index k) HWY_ATTR {
    const auto residual = hn::LoadU(tag, margins + k);
    squares.add(tag, hn::Mul(residual, residual));
  });
  return squares.total() / 2;
}

}  // namespace

double logistic_energy(const RowBatch& rows, const double* weights, double* gradient) {
  return sum_over_rows<Doubles>(rows, logistic_loss, weights, gradient);
}

double squared_energy(const RowBatch& rows, const double* weights, double* gradient) {
  return sum_over_rows<Doubles>(rows, squared_loss, weights, gradient);
}

void row_margins(const RowBatch& rows, const double* weights, double* margins) {
  margins_of<Doubles>(rows, weights, margins);
}

double residual_energy(const MarginEllipse& ellipse, double cosine, double sine) {
  alignas(64) double margins[chunk];
  LaneSum sites;
  double energy = 0;
  for (Index first = 0; first < ellipse.count; first += chunk) {
    const Index count = std::min(chunk, ellipse.count - first);
    vector_loop(Doubles(), count, [&](auto tag, Index k) HWY_ATTR {
      const auto at = [&](const double* values)
                          HWY_ATTR { return hn::LoadU(tag, values + first + k); };
      const auto margin =
          hn::MulAdd(hn::Set(tag, cosine), at(ellipse.here),
                     hn::MulAdd(hn::Set(tag, sine), at(ellipse.across), at(ellipse.center)));
      hn::StoreU(margin, tag, margins + k);
      const auto half = hn::Mul(hn::Set(tag, 0.5), margin);
      sites.add(tag,
                hn::Mul(margin, hn::NegMulAdd(at(ellipse.precisions), half, at(ellipse.shifts))));
    });
    energy += logistic_loss(nullptr, count, 0, margins);
  }
  return energy + sites.total();
}

double ridge_energy(double precision, const double* x, Index count, double* gradient,
                    bool overwrite) {
  LaneSum squares;
  vector_loop(Doubles(), count, [&](auto tag, Index i) HWY_ATTR {
    const auto value = hn::LoadU(tag, x + i);
    squares.add(tag, hn::Mul(value, value));
    const auto before = overwrite ? hn::Zero(tag) : hn::LoadU(tag, gradient + i);
    hn::StoreU(hn::MulAdd(hn::Set(tag, precision), value, before), tag, gradient + i);
  });
  return precision * squares.total() / 2;
}

}  // namespace lapsrl::detail::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace lapsrl::detail {

HWY_EXPORT(logistic_energy);
HWY_EXPORT(squared_energy);
HWY_EXPORT(row_margins);
HWY_EXPORT(residual_energy);
HWY_EXPORT(ridge_energy);

double logistic_energy(const RowBatch& rows, const double* weights, double* gradient) {
  return HWY_DYNAMIC_DISPATCH(logistic_energy)(rows, weights, gradient);
}

double squared_energy(const RowBatch& rows, const double* weights, double* gradient) {
  return HWY_DYNAMIC_DISPATCH(squared_energy)(rows, weights, gradient);
}

void row_margins(const RowBatch& rows, const double* weights, double* margins) {
  HWY_DYNAMIC_DISPATCH(row_margins)(rows, weights, margins);
}

double residual_energy(const MarginEllipse& ellipse, double cosine, double sine) {
  return HWY_DYNAMIC_DISPATCH(residual_energy)(ellipse, cosine, sine);
}

double ridge_energy(double precision, const double* x, Index count, double* gradient,
                    bool overwrite) {
  return HWY_DYNAMIC_DISPATCH(ridge_energy)(precision, x, count, gradient, overwrite);
}

}  // namespace lapsrl::detail
#endif
