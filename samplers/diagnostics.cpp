#include <algorithm>
#include <cmath>
#include <limits>
#include <numbers>
#include <numeric>
#include <vector>

#include <boost/sort/insert_sort/insert_sort.hpp>

#include <lapsrl/core/error.hpp>
#include <lapsrl/core/numerics/quantiles.hpp>
#include <lapsrl/samplers/diagnostics.hpp>

namespace lapsrl {
namespace {

/// Each chain's halves as two chains. An odd middle draw is left out.
Matrix split(const Matrix& draws) {
  const Index half = draws.rows() / 2;
  Matrix halves(half, 2 * draws.cols());
  halves << draws.topRows(half), draws.bottomRows(half);
  return halves;
}

/// The normal score of the places from `first` up to `end` among `count`, with Blom's offset.
double normal_score(Index first, Index end, Index count) {
  const double rank = static_cast<double>(first + 1 + end) / 2;
  const double level = (rank - 0.375) / (static_cast<double>(count) + 0.25);
  return -std::numbers::sqrt2 * detail::inverse_erfc(2 * level);
}

/// The score of each place. All parameters of a fit have the same, so the last are kept.
const Vector& untied_scores(Index count) {
  thread_local Vector scores;
  if (scores.size() != count) {
    scores.resize(count);
    for (Index i = 0, j = count - 1; i <= j; ++i, --j)
      scores[j] = -(scores[i] = normal_score(i, i + 1, count));
  }
  return scores;
}

/// The pooled draws in rising order, each with its place in the matrix.
class Ranking {
 public:
  /// Draws spread smoothly over their range, so dealing them into as many buckets nearly sorts
  /// them.
  explicit Ranking(const Matrix& draws) : rows_(draws.rows()), ranked_(draws.size()) {
    constexpr Index crowded = 16;
    const Index size = draws.size();
    const Eigen::ArrayXd heights = draws.reshaped().array() / 2 - draws.minCoeff() / 2;
    const double range = std::max(heights.maxCoeff(), std::numeric_limits<double>::min());
    const Eigen::ArrayX<Index> buckets = (heights / range * (size - 1)).cast<Index>();
    std::vector<Index> starts(size + 1);
    for (const Index bucket : buckets) ++starts[bucket];
    std::partial_sum(starts.begin(), starts.end(), starts.begin());
    for (Index i = 0; i < size; ++i) ranked_[--starts[buckets[i]]] = {draws(i), i};
    for (Index k = 0; k < size; ++k) {
      if (starts[k + 1] - starts[k] > crowded)
        std::sort(ranked_.begin() + starts[k], ranked_.begin() + starts[k + 1], is_less);
    }
    boost::sort::insert_sort(ranked_.begin(), ranked_.end(), is_less);
  }

  /// As pooled_quantile(), for a level under 1.
  double quantile(double level) const {
    const double position = level * static_cast<double>(ranked_.size() - 1);
    const auto below = ranked_.begin() + static_cast<Index>(position);
    return below->value + (position - std::floor(position)) * (below[1].value - below->value);
  }

  /// Replaces each draw by its distance from the median. Requires an even count.
  void fold() {
    const double median = quantile(0.5);
    for (Entry& entry : ranked_) entry.value = std::abs(entry.value - median);
    const auto middle = ranked_.begin() + std::ssize(ranked_) / 2;
    std::vector<Entry> merged(ranked_.size());
    std::merge(std::reverse_iterator(middle), ranked_.rend(), middle, ranked_.end(), merged.begin(),
               is_less);
    ranked_.swap(merged);
  }

  /// The draws' normal scores. Ties share their average rank.
  Matrix scores() const {
    const Index size = std::ssize(ranked_);
    const Vector& untied = untied_scores(size);
    Matrix scores(rows_, size / rows_);
    for (Index first = 0, end = 0; first < size; first = end) {
      while (end < size && ranked_[end].value == ranked_[first].value) ++end;
      const double shared = end == first + 1 ? untied[first] : normal_score(first, end, size);
      for (Index k = first; k < end; ++k) scores(ranked_[k].place) = shared;
    }
    return scores;
  }

 private:
  struct Entry {
    double value;
    Index place;
  };
  static constexpr auto is_less = [](const Entry& a, const Entry& b) { return a.value < b.value; };

  Index rows_;
  std::vector<Entry> ranked_;
};

/// The variances within the chains, and of the whole by the pooled estimate.
struct Variances {
  explicit Variances(const Matrix& draws) : centered(draws.rowwise() - draws.colwise().mean()) {
    const auto length = static_cast<double>(draws.rows());
    const auto chains = static_cast<double>(draws.cols());
    const Eigen::ArrayXd means = draws.colwise().mean();
    within = centered.squaredNorm() / (chains * (length - 1));
    pooled = within * (length - 1) / length;
    if (chains > 1) pooled += (means - means.mean()).square().sum() / (chains - 1);
  }

  Matrix centered;
  double within;
  double pooled;
};

std::optional<double> rhat(const Matrix& draws) {
  if (draws.colwise().maxCoeff() == draws.colwise().minCoeff()) return {};
  const Variances variances(draws);
  return std::sqrt(variances.pooled / variances.within);
}

std::optional<double> if_defined(double size) {
  return size > 0 ? std::optional(size) : std::nullopt;
}

}  // namespace

double effective_size(const Matrix& draws) {
  const Index length = draws.rows();
  if (length < 2 || draws.size() == 0 || draws.maxCoeff() == draws.minCoeff()) return 0;
  const Variances variances(draws);
  const auto total = static_cast<double>(draws.size());
  const auto correlation = [&](Index lag) {
    const Matrix& centered = variances.centered;
    const double covariance =
        centered.topRows(length - lag).cwiseProduct(centered.bottomRows(length - lag)).sum() /
        total;
    return 1 - (variances.within - covariance) / variances.pooled;
  };

  // Geyer's initial monotone sequence: sums of neighbouring correlations count while they are
  // positive, and are made to fall. The even term of the pair that ends it counts once.
  double time = -1;
  double even = 1;
  double pair = even + correlation(1);
  double least = pair;
  for (Index lag = 2; lag < length - 2 && pair > 0; lag += 2) {
    least = std::min(least, pair);
    time += 2 * least;
    even = correlation(lag);
    pair = even + correlation(lag + 1);
  }
  if (even > 0 || pair >= 0) time += even;
  return total / std::max(time, 1 / std::log10(total));
}

double pooled_quantile(const Matrix& draws, double level) {
  std::vector<double> values(draws.data(), draws.data() + draws.size());
  const double position = level * static_cast<double>(draws.size() - 1);
  const auto below = values.begin() + static_cast<Index>(position);
  std::nth_element(values.begin(), below, values.end());
  if (below + 1 == values.end()) return *below;
  return *below +
         (position - std::floor(position)) * (*std::min_element(below + 1, values.end()) - *below);
}

ChainDiagnostics diagnose(const Matrix& draws) {
  if (!draws.allFinite()) throw InputError("a draw to be diagnosed is NaN or infinite");
  if (draws.rows() < 4 || draws.cols() < 1) return {};
  const Matrix halves = split(draws);
  Ranking ranking(halves);
  const auto tail_size = [&](double level) {
    const bool has_all = halves.size() == draws.size();
    const double bound = has_all ? ranking.quantile(level) : pooled_quantile(draws, level);
    return effective_size((halves.array() <= bound).cast<double>());
  };
  const double least_tail_size = std::min(tail_size(0.05), tail_size(0.95));
  const Matrix scores = ranking.scores();
  ranking.fold();
  return {.rhat = std::max(rhat(scores), rhat(ranking.scores())),
          .ess_bulk = if_defined(effective_size(scores)),
          .ess_tail = if_defined(least_tail_size)};
}

}  // namespace lapsrl
