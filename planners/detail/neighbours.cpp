#include <cmath>

#include <nanoflann.hpp>

#include <lapsrl/core/detail/rounding.hpp>
#include <lapsrl/planners/detail/neighbours.hpp>

namespace lapsrl::detail {

struct Neighbours::Tree {
  /// Points as nanoflann reads them.
  struct PointColumns {
    std::size_t kdtree_get_point_count() const { return values.cols(); }
    float kdtree_get_pt(Index point, Index coordinate) const { return values(coordinate, point); }
    bool kdtree_get_bbox(auto& /*box*/) const { return false; }

    Eigen::MatrixXf values;
  };

  explicit Tree(Eigen::MatrixXf values)
      : columns{std::move(values)}, index(static_cast<int>(columns.values.rows()), columns) {}

  PointColumns columns;
  nanoflann::KDTreeSingleIndexAdaptor<nanoflann::L2_Simple_Adaptor<float, PointColumns>,
                                      PointColumns, -1, std::uint32_t>
      index;
};

Neighbours::Neighbours(const Matrix& points)
    : center_(points.colwise().mean()), inverse_spread_(points.cols()), query_(points.cols()) {
  Eigen::MatrixXf scaled(points.cols(), points.rows());
  for (Index j = 0; j < points.cols(); ++j) {
    const Vector offsets = points.col(j).array() - center_[j];
    inverse_spread_[j] = is_constant(points.col(j))
                             ? 0
                             : std::sqrt(static_cast<double>(offsets.size())) / offsets.blueNorm();
    scaled.row(j) = (inverse_spread_[j] * offsets).cast<float>();
  }
  tree_ = std::make_shared<const Tree>(std::move(scaled));
}

Neighbours::Blend Neighbours::near(const Point& point) const {
  constexpr double far = 1e6;  // Squared distances stay well within a float.
  for (Index j = 0; j < query_.size(); ++j) {
    query_[j] =
        static_cast<float>(std::clamp((point[j] - center_[j]) * inverse_spread_[j], -far, far));
  }
  Blend blend;
  std::array<float, count> squares{};
  const std::size_t found =
      tree_->index.knnSearch(query_.data(), count, blend.points.data(), squares.data());
  float total = 0;
  for (std::size_t k = 0; k < found; ++k) total += blend.weights[k] = 1 / (squares[k] + 1e-10F);
  for (float& weight : blend.weights) weight /= total;
  blend.reach = std::sqrt(squares[found - 1]);
  return blend;
}

Vector Neighbours::lengths(const Matrix& differences) const {
  return (differences * inverse_spread_.asDiagonal()).rowwise().norm();
}

}  // namespace lapsrl::detail
