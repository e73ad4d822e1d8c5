#pragma once

#include <array>
#include <filesystem>
#include <set>
#include <string>
#include <vector>

#include <lapsrl/core/data/feature_encoding.hpp>
#include <lapsrl/core/data/table.hpp>
#include <lapsrl/core/linalg.hpp>

namespace lapsrl {

namespace limits {
/// Of a text feature that is not sparse, or classes of a target.
inline constexpr Index categories = 1000;
}  // namespace limits

enum class Missing { error, drop };
constexpr auto choices(Missing /*tag*/) { return std::array{"error", "drop"}; }

struct DataOptions {
  std::filesystem::path path{};
  std::string target{};
  Missing missing = Missing::error;
  CsvOptions csv{};  ///< In YAML, its fields stand beside the others.

  void fields(auto& field) {
    field("path", path, "A CSV file with a header. Required.");
    field("target", target, "The column to predict; the rest are features. Required.");
    field("missing", missing, "Whether a missing value is an error or drops its row.");
    csv.fields(field);
  }
};

/// The text columns that become codes, beside those past limits::categories. Without it, none does.
using SparseColumns = std::optional<std::vector<std::string>>;

namespace detail {

/// Drops each row of `table` that has a missing value, with a warning, or throws InputError for the
/// first such value in reading order. The `needed` columns are those that cannot be ignored.
void settle_missing(Table& table, Missing missing, const std::set<std::string>& needed);

/// The encoding of every column of `table`, with numbers left as they are. Adds a warning for a
/// column that looks like an identifier. Throws InputError past limits::categories, unless
/// `sparse`.
FeatureEncoding learn_encoding(Table& table, const SparseColumns& sparse = {});

void sparse_field(auto& field, std::vector<std::string>& sparse) {
  field("sparse", sparse,
        "Text columns to store as integer codes instead of one-hot. Only `shared_arms` reads "
        "these. Columns with over 1,000 categories are always stored this way.");
}

}  // namespace detail

/// A target as classes.
struct Labels {
  /// Numbers in ascending order, or texts in the order of their bytes.
  std::vector<std::string> names{};
  /// A position in `names` for each row.
  std::vector<Index> codes{};
};

/// Features and a target, with nothing missing, in the file's own units until standardize().
class Dataset {
 public:
  /// Throws InputError if `target` is not a column, a value is missing and may not be dropped, no
  /// row is left, or a limit is passed.
  Dataset(Table table, std::string_view target, Missing missing = Missing::error,
          const SparseColumns& sparse = {});

  Index rows() const { return features_.rows(); }
  /// One row for each observation. It has no columns if the file has only the target.
  const Matrix& features() const& { return features_; }
  /// Hands the matrix over without a copy. Read the target first.
  Matrix features() && { return std::move(features_); }
  const std::vector<std::string>& feature_names() const { return feature_names_; }
  const FeatureEncoding& encoding() const { return encoding_; }

  /// Gives each numeric feature mean 0 and variance 1, here and in the encoding.
  void standardize() { encoding_.standardize(features_); }

  const std::string& target_name() const { return target_.columns.front().name; }
  /// Throws InputError if the target is text.
  Vector numeric_target() const;
  /// Codes 0 and 1. Throws InputError unless the target takes exactly two values.
  Labels binary_target() const;
  /// Throws InputError unless the target takes from 2 to limits::categories values.
  Labels class_target() const;

  /// For the user to see: rows that were dropped, a title that was skipped, and the like.
  const std::vector<std::string>& warnings() const { return target_.warnings; }

 private:
  Labels labels(Index most, std::string_view need) const;

  Matrix features_;
  std::vector<std::string> feature_names_;
  FeatureEncoding encoding_;
  Table target_;  // What remains of the table: its one column is the target.
};

/// Throws InputError, which names the file and, for a cell, its row and column.
Dataset read_dataset(const DataOptions& options, const SparseColumns& sparse = {});

}  // namespace lapsrl
