#pragma once

#include <cstdint>
#include <vector>

#include <lapsrl/samplers/linear_scores.hpp>

namespace lapsrl::detail {

/// The moments of many weights, in memory that follows how many have left their prior.
class SparseMoments {
 public:
  /// Puts every weight back at this prior.
  void reset(Moments prior) {
    pages_.clear();
    moments_.assign(page, prior);
  }

  const Moments& operator[](Index weight) const {
    const auto number = static_cast<std::size_t>(weight) / page;
    return moments_[(number < pages_.size() ? pages_[number] : 0) * page + weight % page];
  }

  void set(Index weight, Moments moments) {
    const auto number = static_cast<std::size_t>(weight) / page;
    if (number >= pages_.size()) pages_.resize(number + 1);
    if (pages_[number] == 0) {
      pages_[number] = static_cast<std::uint32_t>(moments_.size() / page);
      moments_.resize(moments_.size() + page, Moments(moments_.front()));
    }
    moments_[pages_[number] * page + weight % page] = moments;
  }

  /// Calls `visit(weight, moments)` for each that is not at its prior, in ascending order.
  void for_each_moved(auto visit) const {
    const Moments prior = moments_.front();
    for (std::size_t number = 0; number < pages_.size(); ++number) {
      for (std::size_t k = 0; pages_[number] != 0 && k < page; ++k) {
        const Moments& own = moments_[pages_[number] * page + k];
        if (own.mean != prior.mean || own.variance != prior.variance)
          visit(static_cast<Index>(number * page + k), own);
      }
    }
  }

 private:
  static constexpr std::size_t page = 16;

  /// Where each page of weights is among `moments_`. The first page there has only the prior.
  std::vector<std::uint32_t> pages_;
  std::vector<Moments> moments_ = std::vector<Moments>(page);
};

}  // namespace lapsrl::detail
