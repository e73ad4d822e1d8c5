#pragma once

#include <vector>

#include <lapsrl/core/point.hpp>

namespace lapsrl {
class Archive;
}

namespace lapsrl::detail {

/// Learns questions of yes or no about a point, from examples as they come. Each has a decision
/// tree (Breiman et al., 1984), which needs no units, and finds a threshold on one entry among
/// many. Examples that the trees already explain are mostly dropped.
class LearnedRules {
 public:
  /// Until there is an example, every answer is no.
  LearnedRules(Index entries, Index rules);

  void add(const Point& point, const std::vector<bool>& answers);
  /// `point` is anything with a subscript.
  bool holds(Index rule, const auto& point) const {
    const Node* node = &nodes_[rule];
    while (node->below > 0) node = &nodes_[node->below + (point[node->entry] > node->threshold)];
    return node->answer;
  }

  void persist(Archive& archive);

 private:
  struct Node {
    bool answer = false;
    Index entry = 0;
    double threshold = 0;
    Index below = 0;  ///< The first of its two children, or 0 in a leaf.
  };

  Index size() const { return std::ssize(answers_) / rules_; }
  double value(Index example, Index entry) const { return points_[example * entries_ + entry]; }
  Index answer(Index example, Index rule) const { return answers_[example * rules_ + rule]; }
  void fit();
  void grow(Index place, Index rule, std::vector<Index> examples, Index depth);

  Index entries_;
  Index rules_;
  std::vector<double> points_;
  std::vector<Index> answers_;
  Index added_ = 0;
  Index fitted_ = 0;  ///< The trees are those of the first so many examples.
  bool has_erred_ = false;
  std::vector<Node> nodes_;  ///< The roots come first.
};

}  // namespace lapsrl::detail
