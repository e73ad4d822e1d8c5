#pragma once

#include <vector>

#include <lapsrl/models/bandits/bandit_model.hpp>

namespace lapsrl::detail {

/// The deviation of the prior of each group of weights of SharedFeatures.
struct Spreads {
  /// By group, as SharedFeatures numbers them. An own group's is that of arms that `by_arm` lacks.
  Vector by_group{};
  /// A row for each own group, and a column for each of the first arms.
  Matrix by_arm{};
};

/// Turns a context and an arm into features of weights that all arms share. Each feature is
/// multiplied by the deviation of its weight's prior, so that all weights have the prior N(0, 1).
///
/// The context and the arm each have parts: their numbers together, and then each text. It makes no
/// difference whether a text comes as a code or one-hot. The weights come in groups: the intercept,
/// each part, each product of a context's part with an arm's, and last an arm's own intercept and
/// its own weights on each part of the context. A common text has neither products nor own weights.
///
/// The head has the first weights of the intercept, the numbers and the products of numbers.
class SharedFeatures {
 public:
  static constexpr Index longest_head = 256;
  /// A prime. Later weights wrap round and are shared with earlier ones, as in feature hashing.
  static constexpr Index longest_tail = 4'194'301;
  /// Where the numbers would have more products than this, the later ones of a side are added to
  /// the first before they are multiplied.
  static constexpr Index most_number_products = 4096;

  SharedFeatures(const EnvSpec& spec, bool interactions);

  Index head() const { return std::min(dense_, longest_head); }
  /// The number of weights.
  Index size(Index arms) const;

  bool has_arm_features() const { return arm_.width > 0; }

  Index groups() const { return first_own_group_ + 1 + context_.parts(); }
  Index first_own_group() const { return first_own_group_; }
  /// The shared group whose weights are used whenever those of this own group are.
  Index shared_twin(Index own_group) const { return own_group - first_own_group_; }
  /// Whether each row has the same weights of this shared group, as it does of numbers.
  bool is_dense(Index group) const;

  const Spreads& spreads() const { return spreads_; }
  void set_spreads(Spreads spreads) { spreads_ = std::move(spreads); }
  double spread(Index group, Index arm) const {
    const bool is_own = group >= first_own_group_ && arm < spreads_.by_arm.cols();
    return is_own ? spreads_.by_arm(group - first_own_group_, arm) : spreads_.by_group[group];
  }

  /// Overwrites `score`. `context` has the arm's features last.
  void lay_out(const double* context, Index arm, ArmScore& score) const;
  /// Makes that the score of another arm without features, in the context of the last call.
  void lay_out_own(Index arm, ArmScore& score) const;
  /// A weight that a row uses, counted from the first of the head.
  struct Use {
    Index weight = 0;
    Index group = 0;
  };
  /// Overwrites `uses` with those of lay_out().
  void list_uses(const double* context, Index arm, std::vector<Use>& uses) const;

 private:
  struct Text {
    Index entry = 0;
    Index one_hot = 0;  ///< How many entries it has, or 0 for a code.
    bool is_common = false;
    Index start = 0;  ///< Among the features of its side.
  };
  struct Feature {
    Index number = 0;  ///< On its side: the numbers, and then each category of each text.
    Index part = 0;
    double value = 0;
  };
  /// The context's own columns, or the arm's.
  struct Side {
    std::vector<Index> numbers{};
    std::vector<Text> texts{};
    Index width = 0;
    Index factors = 0;  ///< How many numbers enter products.
    /// Where its groups begin, and the weights of its numbers and of its texts.
    Index first_group = 0;
    Index first_number = 0;
    Index first_text = 0;
    /// The features of the last context that were not 0, and the same as they enter products.
    mutable std::vector<Feature> present{};
    mutable std::vector<Feature> folded{};

    Index parts() const { return 1 + std::ssize(texts); }
    bool is_common(Index part) const { return part > 0 && texts[part - 1].is_common; }
    void read(const double* context) const;
    const std::vector<Feature>& fold() const;
  };

  /// Each calls `visit(weight, group, feature)`: the first for the shared weights, and the second,
  /// after it, for an arm's own. Weights are not yet wrapped, and features not yet multiplied by
  /// their spread.
  void for_each_shared(const double* context, auto visit) const;
  void for_each_own(Index arm, auto visit) const;
  Index wrapped(Index weight) const;

  Side context_;
  Side arm_;
  bool interactions_;
  double dilution_;  ///< Keeps a sum over the context's columns as large as one of them.
  Spreads spreads_;
  Index first_product_group_ = 0;
  Index first_own_group_ = 0;
  // The weights, in their order.
  Index number_products_ = 0;
  Index dense_ = 0;
  Index text_products_ = 0;
  Index own_ = 0;
};

}  // namespace lapsrl::detail
