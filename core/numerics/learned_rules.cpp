#include <algorithm>
#include <numeric>

#include <lapsrl/core/archive.hpp>
#include <lapsrl/core/math.hpp>
#include <lapsrl/core/numerics/learned_rules.hpp>

namespace lapsrl::detail {

LearnedRules::LearnedRules(Index entries, Index rules)
    : entries_(entries), rules_(rules), nodes_(rules) {}

void LearnedRules::add(const Point& point, const std::vector<bool>& answers) {
  // These bound the cost of answers that follow no rule.
  const Index most_examples = std::clamp<Index>((1 << 20) / (entries_ + rules_), 256, 8192);
  const Index examples_between_fits = fitted_ / 16;

  bool is_wrong = false;
  for (Index rule = 0; rule < rules_; ++rule) is_wrong |= holds(rule, point) != answers[rule];
  has_erred_ = has_erred_ || is_wrong;
  const Index stride = 1 + ++added_ / 128;
  if (size() < most_examples && (is_wrong || added_ % stride == 0)) {
    points_.insert(points_.end(), point.vector().data(), point.vector().data() + entries_);
    answers_.insert(answers_.end(), answers.begin(), answers.end());
  }
  if (!has_erred_ || size() <= fitted_ + examples_between_fits) return;
  fitted_ = size();
  has_erred_ = false;
  fit();
}

void LearnedRules::fit() {
  nodes_.assign(rules_, {});
  std::vector<Index> examples(fitted_);
  std::iota(examples.begin(), examples.end(), 0);
  for (Index rule = 0; rule < rules_; ++rule) grow(rule, rule, examples, 0);
}

void LearnedRules::grow(Index place, Index rule, std::vector<Index> examples, Index depth) {
  constexpr Index deepest = 12;
  const auto count = static_cast<double>(examples.size());
  double yes = 0;
  for (const Index example : examples) yes += static_cast<double>(answer(example, rule));
  Node node{.answer = 2 * yes > count};
  double least_impurity = infinity;
  for (Index j = 0; yes > 0 && yes < count && depth < deepest && j < entries_; ++j) {
    std::ranges::sort(examples, {}, [&](Index example) { return value(example, j); });
    double yes_below = 0;
    for (Index k = 1; k < std::ssize(examples); ++k) {
      yes_below += static_cast<double>(answer(examples[k - 1], rule));
      const double low = value(examples[k - 1], j);
      const double high = value(examples[k], j);
      const auto below = static_cast<double>(k);
      // Gini's impurity of both sides, but for a constant.
      const double impurity =
          -square(yes_below) / below - square(yes - yes_below) / (count - below);
      if (low == high || impurity >= least_impurity) continue;
      least_impurity = impurity;
      node = {node.answer, j, std::midpoint(low, high), std::ssize(nodes_)};
    }
  }
  nodes_[place] = node;
  if (node.below == 0) return;
  nodes_.resize(nodes_.size() + 2);
  const auto above = std::ranges::partition(
      examples, [&](Index example) { return value(example, node.entry) <= node.threshold; });
  grow(node.below, rule, {examples.begin(), above.begin()}, depth + 1);
  grow(node.below + 1, rule, {above.begin(), above.end()}, depth + 1);
}

void LearnedRules::persist(Archive& archive) {
  archive("points", points_);
  archive("answers", answers_, 0, 1);
  archive.require(
      std::ssize(answers_) == size() * rules_ && std::ssize(points_) == size() * entries_,
      "the points do not fit their answers");
  archive("added", added_);
  archive("fitted", fitted_, 0, size());
  archive("has erred", has_erred_);
  if (archive.loading()) fit();
}

}  // namespace lapsrl::detail
