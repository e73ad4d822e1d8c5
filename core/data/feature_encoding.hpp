#pragma once

#include <array>
#include <initializer_list>
#include <memory>
#include <string>
#include <tuple>
#include <vector>

#include <lapsrl/core/data/record.hpp>
#include <lapsrl/core/data/table.hpp>
#include <lapsrl/core/linalg.hpp>

namespace lapsrl {

class Archive;

/// What becomes of a category that an encoding does not list: an error, or 0 in all its features.
enum class UnknownCategory { error, zeros };
constexpr auto choices(UnknownCategory /*tag*/) { return std::array{"error", "zeros"}; }

/// How named values become features. A number x becomes (x - center) / scale, and a text becomes
/// one 0/1 feature for each of its categories. A Dataset learns one from a file, or write it:
///
///   FeatureEncoding encoding{{.name = "age", .center = 40, .scale = 12},
///                            {.name = "country", .categories = {"se", "no"}}};
///   Vector features = encoding.encode({{"age", 31}, {"country", "se"}});  // -0.75, 1, 0
///
/// A copy is cheap.
class FeatureEncoding {
 public:
  struct Source {
    std::string name{};
    std::vector<std::string> categories{};  ///< In the order of their features. Empty for numbers.
    double center = 0;
    double scale = 1;
    /// Whether its categories make one feature, a code: the category's number from 1, or 0 for
    /// none. The model shared_arms reads codes, at a cost that does not grow with their number.
    bool sparse = false;
    /// In place of `categories`: any text is hashed to one of this many codes.
    Index buckets = 0;
    /// Whether standardize() found that a few wild values had set the centre and the scale. Default
    /// priors then learn their own.
    bool is_set_by_outliers = false;
    /// Whether a context may lack it, or give NaN or an empty text. A text is then of no category.
    /// A number is then 0, and a second feature is 1, so that the gap has an effect of its own.
    bool optional = false;

    bool is_text() const { return !categories.empty() || buckets > 0; }
    /// How many codes it has, or 0 if its features are numbers.
    Index codes() const { return sparse && buckets == 0 ? std::ssize(categories) : buckets; }
    /// How many features it makes.
    Index width() const {
      if (!is_text()) return optional ? 2 : 1;
      return codes() > 0 ? 1 : std::ssize(categories);
    }
    /// Whether they give the same features.
    friend bool operator==(const Source& a, const Source& b) {
      return std::tie(a.name, a.categories, a.center, a.scale, a.sparse, a.buckets, a.optional) ==
             std::tie(b.name, b.categories, b.center, b.scale, b.sparse, b.buckets, b.optional);
    }
  };

  /// With no source, and so no feature.
  FeatureEncoding() : FeatureEncoding(std::vector<Source>()) {}
  FeatureEncoding(std::initializer_list<Source> sources) : FeatureEncoding(std::vector(sources)) {}
  /// Throws InputError for an empty or repeated name or category, a scale that is not positive, or
  /// a centre or scale given to a text.
  explicit FeatureEncoding(std::vector<Source> sources,
                           UnknownCategory unknown = UnknownCategory::error);

  const std::vector<Source>& sources() const;
  /// The number of features.
  Index size() const;
  /// A source's name, or "name=category", for each feature.
  std::vector<std::string> feature_names() const;

  /// This encoding, with each source of over `count` categories made sparse.
  FeatureEncoding sparse_over(Index count) const;

  UnknownCategory unknown_category() const { return unknown_; }
  void set_unknown_category(UnknownCategory unknown) { unknown_ = unknown; }

  /// The features of one context. Its fields may come in any order, and others are passed over. A
  /// text may spell a number, and a number stands for the category that spells it. Throws
  /// InputError for a source that is there twice, or absent and not optional, or a value that
  /// does not fit it.
  Vector encode(const Record& context) const;

  /// The same for each row of a table. An error names the row.
  Matrix encode_rows(const Table& table) const;
  /// As encode_rows(), but removes each column from the table once it is encoded, so that the data
  /// is never in memory twice.
  Matrix take_rows(Table& table) const;

  /// Gives the numbers among `features`, which this encoding made, mean 0 and variance 1, and sets
  /// the centres and scales that do the same to later contexts. A constant, or one but for
  /// rounding, is only centred.
  void standardize(Matrix& features);

  void persist(Archive& archive);

  friend bool operator==(const FeatureEncoding& a, const FeatureEncoding& b) {
    return a.sources() == b.sources() && a.unknown_ == b.unknown_;
  }

 private:
  class Layout;

  std::shared_ptr<const Layout> layout_;
  UnknownCategory unknown_;
};

}  // namespace lapsrl
