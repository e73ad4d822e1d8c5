#include <algorithm>
#include <vector>

#include <lapsrl/core/math.hpp>
#include <lapsrl/models/networks/survival_limits.hpp>

namespace lapsrl::detail {

std::optional<Space> find_survival_limits(const Matrix& reached, const Vector& rewards,
                                          const Vector& ends) {
  std::vector<Index> survived;
  std::vector<Index> unexplained;
  for (Index k = 0; k < ends.size(); ++k) (ends[k] > 0 ? unexplained : survived).push_back(k);
  if (survived.empty() || unexplained.empty() || rewards(survived).mean() <= 0) return {};
  // An end that pays more than any other step is a goal.
  if (rewards(unexplained).maxCoeff() > rewards(survived).maxCoeff()) return {};

  // With the coordinates negated as well, every limit is an upper one.
  const Index size = reached.rows();
  Matrix sides(2 * size, reached.cols());
  sides << reached, -reached;
  const Vector furthest = sides(Eigen::all, survived).rowwise().maxCoeff();
  Vector limits = Vector::Constant(2 * size, infinity);
  // The side that explains the most ends comes first, so that few limits explain them all.
  while (!unexplained.empty()) {
    const Eigen::ArrayXXd beyond = sides(Eigen::all, unexplained).colwise() - furthest;
    Index side = 0;
    if ((beyond > 0).rowwise().count().maxCoeff(&side) == 0) return {};
    const double gap = (beyond.row(side) > 0).select(beyond.row(side), infinity).minCoeff();
    limits[side] = furthest[side] + gap / 2;
    std::erase_if(unexplained, [&](Index k) { return sides(side, k) > furthest[side]; });
  }
  return Space::box(-limits.tail(size), limits.head(size));
}

}  // namespace lapsrl::detail
