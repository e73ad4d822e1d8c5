#include <algorithm>
#include <utility>

#include <lapsrl/core/kernels/step_scales.hpp>
#include <lapsrl/samplers/chains/saved_ranges.hpp>
#include <lapsrl/samplers/networks/running_preconditioner.hpp>

namespace lapsrl::detail {

RunningPreconditioner::RunningPreconditioner(Vector widths, double memory, bool uniform)
    : widths_(std::move(widths)), memory_(memory), uniform_(uniform), squares_(widths_.size()) {
  current_.scales() = widths_;
}

void RunningPreconditioner::update(const Vector& gradient) {
  constexpr Index interval = 8;
  if (count_++ == 0) squares_.setZero();
  Vector& scales = current_.scales();
  follow_gradient({.gradient = gradient.data(),
                   .widths = widths_.data(),
                   .squares = squares_.data(),
                   .scales = scales.data(),
                   .count = widths_.size(),
                   .weight = 1 / std::min(static_cast<double>(count_), memory_),
                   .renews_all = count_ <= interval || count_ % interval == 0});
  if (uniform_) scales.fill(scales.minCoeff());
}

void RunningPreconditioner::persist(Archive& archive) {
  archive("widths", widths_, widths_.size());
  archive("squares", squares_, widths_.size());
  archive("scales", current_.scales(), widths_.size());
  archive("count", count_);
  archive.require(saved::all_positive(widths_) && saved::all_positive(current_.scales()) &&
                      (squares_.array() >= 0).all(),
                  "a scale is negative");
}

}  // namespace lapsrl::detail
