#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "lapsrl/core/kernels/rows.cpp"
#include <hwy/foreach_target.h>

#include <algorithm>

#include <hwy/cache_control.h>

#include <lapsrl/core/kernels/logistic_loss.hpp>
#include <lapsrl/core/kernels/rows.hpp>
#include <lapsrl/core/kernels/vector_loop.hpp>

HWY_BEFORE_NAMESPACE();
namespace lapsrl::detail::HWY_NAMESPACE {
namespace {

/// Rows are taken in chunks that stay in the cache, so that they can be read twice.
constexpr Index row_chunk = LogisticLoss::most_margins;

/// The addresses of some consecutive rows of a batch.
class Chunk {
 public:
  HWY_INLINE Chunk(const RowBatch& batch, Index first)
      : count_(std::min(row_chunk, batch.count - first)) {
    rows_[0] = batch.table;  // GCC does not see that a chunk is never empty.
    if (batch.indices == nullptr) {
      const double* row = batch.table + batch.stride * first;
      for (Index k = 0; k < count_; ++k, row += batch.stride) rows_[k] = row;
      return;
    }
    scattered_ = std::min(row_chunk + ahead, batch.count - first);
    last_ = batch.stride - 1;
    for (Index k = 0; k < scattered_; ++k)
      rows_[k] = batch.table + batch.stride * batch.indices[first + k];
    if (first == 0) prefetch(-ahead, ahead);
  }

  HWY_INLINE Index count() const { return count_; }
  HWY_INLINE const double* const* rows() const { return rows_; }

  /// Call before reading `count` rows from `first` on. The processor cannot foresee where the rows
  /// of a random batch begin, so this asks for later ones. It follows a long row by itself.
  HWY_INLINE void prefetch(Index first, Index count) const {
    constexpr Index line = 8;
    constexpr Index most = 5 * line;
    for (Index k = first + ahead; k < std::min(first + ahead + count, scattered_); ++k) {
      for (Index j = 0; j < most; j += line) hwy::Prefetch(rows_[k] + std::min(j, last_));
    }
  }

 private:
  static constexpr Index ahead = 12;

  Index count_;
  Index scattered_ = 0;  ///< How many of `rows_` are to be prefetched.
  Index last_ = 0;       ///< Of a row's values.
  const double* rows_[row_chunk + ahead];
};

/// A row of at least one vector is whole vectors and then a last one, which may overlap them. So
/// no length needs a scalar loop, and nothing outside a row is read.
template <class Tag>
class RowShape {
 public:
  using Lanes = hn::Vec<Tag>;

  HWY_INLINE explicit RowShape(Index features)
      : last_(features - lanes), whole_((features - 1) / lanes * lanes) {}

  /// The product of each row with the weights.
  HWY_INLINE void dot(const Chunk& chunk, const double* weights, double* margins) const {
    const double* const* rows = chunk.rows();
    const Index count = chunk.count();
    Lanes sums[lanes];
    Index k = 0;
    for (; k + lanes <= count; k += lanes) {
      chunk.prefetch(k, lanes);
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

  /// Returns the sum of the squared residuals, and adds the rows times their residuals to
  /// `gradient`. In one pass, all of this work hides the wait for later rows.
  HWY_INLINE double least_squares(const Chunk& chunk, const double* weights,
                                  double* gradient) const {
    Lanes tail = hn::Zero(tag);
    Lanes squares = hn::Zero(tag);
    Index k = 0;
    for (; k + lanes <= chunk.count(); k += lanes) {
      chunk.prefetch(k, lanes);
      add_residuals<lanes>(chunk.rows() + k, weights, gradient, tail, squares);
    }
    for (; k < chunk.count(); ++k)
      add_residuals<1>(chunk.rows() + k, weights, gradient, tail, squares);
    hn::StoreU(hn::Add(hn::LoadU(tag, gradient + last_), without_overlap(tail)), tag,
               gradient + last_);
    return hn::GetLane(squares);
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

  /// The gradient's last vector is summed in `tail`, as a load that overlaps a store must wait.
  template <int height>
  HWY_INLINE void add_residuals(const double* const* rows, const double* weights, double* gradient,
                                Lanes& tail, Lanes& squares) const {
    Lanes residuals[lanes];
    alignas(64) double margins[lanes];
    multiply<height>(rows, weights, residuals);
    hn::Store(height == lanes ? sums_of(tag, residuals) : hn::SumOfLanes(tag, residuals[0]), tag,
              margins);
    for (int k = 0; k < height; ++k) {
      residuals[k] = hn::Set(tag, margins[k] - rows[k][last_ + lanes]);
      squares = hn::MulAdd(residuals[k], residuals[k], squares);
    }
    const auto added = [&](Lanes sum, Index j) HWY_ATTR {
      for (int k = 0; k < height; ++k)
        sum = hn::MulAdd(residuals[k], hn::LoadU(tag, rows[k] + j), sum);
      return sum;
    };
    tail = added(tail, last_);
    for (Index j = 0; j < whole_; j += lanes)
      hn::StoreU(added(hn::LoadU(tag, gradient + j), j), tag, gradient + j);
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

/// Calls `body(shape, chunk, first)` for each chunk, with the widest vectors that fit in a row.
template <class Tag = Doubles, class Body>
HWY_INLINE void for_each_chunk(const RowBatch& batch, const Body& body) {
  if constexpr (lanes_of<Tag> > 1) {
    if (batch.features < lanes_of<Tag>) return for_each_chunk<hn::Half<Tag>>(batch, body);
  }
  const RowShape<Tag> shape(batch.features);
  for (Index first = 0; first < batch.count; first += row_chunk)
    body(shape, Chunk(batch, first), first);
}

HWY_NOINLINE double logistic_sum(const RowBatch& rows, const double* weights, double* gradient) {
  alignas(64) double margins[row_chunk];
  LogisticLoss loss;
  for_each_chunk(rows, [&](const auto& shape, const Chunk& chunk, Index /*first*/) HWY_ATTR {
    shape.dot(chunk, weights, margins);
    loss.add(margins, chunk.count());
    shape.combine(chunk.rows(), margins, chunk.count(), gradient);
  });
  return loss.total();
}

}  // namespace

double logistic_energy(const RowBatch& rows, const double* weights, double* gradient) {
  // A row's last vector would straddle two cache lines, which is slow. Where rows are
  // short enough for that to matter, their padding is read instead, with weights of 0.
  constexpr Index longest = 128;
  constexpr Index lanes = lanes_of<Doubles>;
  RowBatch padded = rows;
  padded.features = (rows.features + lanes - 1) / lanes * lanes;
  if (padded.features == rows.features || padded.features > std::min(rows.stride, longest))
    return logistic_sum(rows, weights, gradient);
  alignas(64) double padded_weights[longest];
  alignas(64) double sums[longest];
  std::fill(std::copy_n(weights, rows.features, padded_weights), padded_weights + padded.features,
            0);
  std::fill_n(sums, padded.features, 0);
  const double energy = logistic_sum(padded, padded_weights, sums);
  for (Index j = 0; j < rows.features; ++j) gradient[j] += sums[j];
  return energy;
}

double squared_energy(const RowBatch& rows, const double* weights, double* gradient) {
  double squares = 0;
  for_each_chunk(rows, [&](const auto& shape, const Chunk& chunk, Index /*first*/)
                           HWY_ATTR { squares += shape.least_squares(chunk, weights, gradient); });
  return squares / 2;
}

void row_margins(const RowBatch& rows, const double* weights, double* margins) {
  for_each_chunk(rows, [&](const auto& shape, const Chunk& chunk, Index first)
                           HWY_ATTR { shape.dot(chunk, weights, margins + first); });
}

double residual_energy(const MarginEllipse& ellipse, double cosine, double sine) {
  alignas(64) double margins[row_chunk];
  LaneSum sites;
  LogisticLoss loss;
  for (Index first = 0; first < ellipse.count; first += row_chunk) {
    const Index count = std::min(row_chunk, ellipse.count - first);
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
    loss.add(margins, count);
  }
  return loss.total() + sites.total();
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
