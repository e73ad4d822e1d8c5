#pragma once

#include <optional>
#include <vector>

#include <lapsrl/core/data/feature_encoding.hpp>

namespace lapsrl::detail {

/// Turns the features of one encoding into those that another would have made of the same context.
/// Sources and categories are matched by name.
class FeatureMap {
 public:
  /// Throws InputError unless each source of `to` is optional, or in `from` and of the same kind.
  FeatureMap(FeatureEncoding from, FeatureEncoding to);

  /// Entries after the encoding's own, such as an arm's, are kept. Throws InputError for features
  /// that `from` cannot have made, and for a gap or a category that `to` does not allow.
  Vector operator()(const Eigen::Ref<const Vector>& features) const;
  bool is_identity() const { return is_identity_; }

 private:
  using Source = FeatureEncoding::Source;

  /// Where a source of `to` comes from.
  struct Origin {
    const Source* source = nullptr;  ///< Null if it is not in `from`.
    Index start = 0;
    /// For each code of the origin, that of the same category, or 0. Empty if they are the same.
    std::vector<Index> codes{};
  };

  /// The number of a text's category from 1, or 0 for none.
  Index code_of(const Source& own, const Origin& origin,
                const Eigen::Ref<const Vector>& features) const;

  FeatureEncoding from_;
  FeatureEncoding to_;
  bool is_identity_;
  std::vector<Origin> origins_;
};

}  // namespace lapsrl::detail
