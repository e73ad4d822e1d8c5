#pragma once

#include <vector>

#include <lapsrl/core/linalg.hpp>

namespace lapsrl {
class Archive;
}

namespace lapsrl::detail {

/// Observations of one length, side by side in memory, oldest first. Adding at the back and
/// dropping at the front both take constant time on average, and end the life of earlier views.
class Rows {
 public:
  /// Requires a positive length.
  explicit Rows(Index length) : length_(length), stride_(length) {}
  /// Long rows are padded with zeros to whole cache lines, as a load across two is slow.
  static Rows aligned(Index length) {
    Rows rows(length);
    if (length > 16) rows.stride_ = (length + 7) / 8 * 8;
    return rows;
  }

  Index length() const { return length_; }
  /// From one row to the next in data().
  Index stride() const { return stride_; }
  Index size() const { return size_; }
  /// The number of additions and removals so far, which suits Potential::revision().
  Index changes() const { return size_ + 2 * dropped_; }
  Index dropped() const { return dropped_; }

  const double* data() const { return values_.data() + first_; }
  Eigen::Map<const Vector> operator[](Index i) const { return {data() + i * stride_, length_}; }

  Eigen::Map<Vector> writable(Index i) { return {values_.data() + first_ + i * stride_, length_}; }

  /// Adds a row of one value.
  void push_back(double value) {
    values_.push_back(value);
    ++size_;
  }
  /// Adds a row of zeros, to be filled in.
  Eigen::Map<Vector> push_back() {
    values_.resize(values_.size() + stride_);
    ++size_;
    return {values_.data() + std::ssize(values_) - stride_, length_};
  }

  /// Requires a row. It can still be read as row -1.
  void pop_front() {
    if (2 * first_ >= std::ssize(values_)) {
      values_.erase(values_.begin(), values_.begin() + first_);
      first_ = 0;
    }
    --size_;
    ++dropped_;
    first_ += stride_;
  }

  /// Whether row -1 can be read. A load does not bring it back.
  bool has_last_dropped() const { return first_ > 0; }

  /// Caches the count of dropped rows. The rows themselves come back by a model's transitions.
  void persist(Archive& archive);

 private:
  Index length_;
  Index stride_;
  Index size_ = 0;
  Index dropped_ = 0;
  Index first_ = 0;
  /// From the start of a cache line, under the default alignment.
  std::vector<double, Eigen::aligned_allocator<double>> values_;
};

}  // namespace lapsrl::detail
