#include <algorithm>
#include <cmath>
#include <map>
#include <set>

#include <fmt/format.h>

#include <lapsrl/core/archive.hpp>
#include <lapsrl/core/data/feature_encoding.hpp>
#include <lapsrl/core/data/name_index.hpp>
#include <lapsrl/core/numerics/rounding.hpp>
#include <lapsrl/core/text/numbers.hpp>
#include <lapsrl/core/text/phrases.hpp>

namespace lapsrl {
namespace {

using detail::NameIndex;
using Source = FeatureEncoding::Source;

constexpr Index most_buckets = Index{1} << 24;

void check_source(const Source& source) {
  if (source.name.empty()) throw InputError("a source of features has no name");
  const auto refusal = [&](std::string_view problem) {
    return InputError(fmt::format("the source {} {}", quote(source.name), problem));
  };
  if (!(std::abs(source.center) <= largest_option)) throw refusal("needs a finite centre");
  if (!(source.scale >= positive.low && source.scale <= positive.high)) {
    throw refusal("needs a positive scale");
  }
  if (source.buckets < 0 || source.buckets > most_buckets)
    throw refusal(fmt::format("can have from 0 to {} buckets", most_buckets));
  if (source.buckets > 0 && !source.categories.empty())
    throw refusal("has both categories and buckets");
  if (source.sparse && !source.is_text()) throw refusal("is sparse, but has no categories");
  if (source.is_text() && (source.center != 0 || source.scale != 1)) {
    throw refusal("has categories, on which a centre or a scale has no effect");
  }
  std::set<std::string_view> seen;
  for (const std::string& category : source.categories) {
    if (category.empty()) throw refusal("has an empty category");
    if (!seen.insert(category).second) throw refusal(fmt::format("has {} twice", quote(category)));
  }
}

void check_distinct(std::vector<std::string> names, std::string_view what) {
  std::ranges::sort(names);
  if (const auto twin = std::ranges::adjacent_find(names); twin != names.end()) {
    throw InputError(
        fmt::format("two {} would be named {}. Rename one of their columns", what, quote(*twin)));
  }
}

std::vector<std::string> names_of(const auto& entries) {
  std::vector<std::string> names;
  names.reserve(entries.size());
  for (const auto& entry : entries) names.push_back(entry.name);
  return names;
}

/// What Table::find() gives for each source, without a search through all columns for each.
std::vector<Index> columns_of(const std::vector<Source>& sources, const Table& table) {
  std::map<std::string_view, Index> places;
  for (Index j = 0; j < std::ssize(table.columns); ++j) places.emplace(table.columns[j].name, j);
  std::vector<Index> columns;
  columns.reserve(sources.size());
  for (const Source& source : sources) {
    const auto exact = places.find(source.name);
    columns.push_back(exact != places.end() ? exact->second : table.find(source.name));
  }
  return columns;
}

/// Whether the log10(n) largest of n centred values make nearly all of their variance, which
/// shrinks the others over tenfold.
bool is_spread_of_few(const Eigen::ArrayXd& values) {
  Eigen::ArrayXd sorted = values;
  const auto few = static_cast<Index>(std::log10(static_cast<double>(values.size())));
  std::nth_element(sorted.begin(), sorted.begin() + few, sorted.end(),
                   [](double a, double b) { return std::abs(a) > std::abs(b); });
  const auto others = sorted.tail(values.size() - few);
  return 100 * (others - others.mean()).square().sum() < values.square().sum();
}

/// The one feature of a source that a value sets. The others are 0.
struct Entry {
  Index feature = 0;
  double value = 0;
};

}  // namespace

/// The sources, with what it takes to find a value's feature quickly.
class FeatureEncoding::Layout {
 public:
  explicit Layout(std::vector<Source> given) : sources(std::move(given)), names(names_of(sources)) {
    for (const Source& source : sources) {
      check_source(source);
      categories_.emplace_back(source.categories);
      starts.push_back(starts.back() + source.width());
    }
  }

  /// These two throw InputError, which the caller places.
  Entry entry(Index j, double number, UnknownCategory unknown) const {
    const Source& source = sources[j];
    if (source.optional && std::isnan(number)) return gap(j);
    if (!std::isfinite(number)) throw InputError("the value is NaN or infinite");
    if (std::abs(number) > largest_option) {
      throw InputError(fmt::format("{} is over the limit of {}", number, largest_option));
    }
    if (source.buckets > 0) return entry(j, format_number(number), unknown);
    if (source.categories.empty()) return {starts[j], (number - source.center) / source.scale};
    const Index found = categories_[j].find(number);
    if (found >= 0) return category(j, found);
    if (found == NameIndex::ambiguous) {
      throw InputError(
          fmt::format("several categories spell {}. Give it as text, or in a file "
                      "list the column under `categorical`",
                      number));
    }
    // A bool in a Record is a number, where a file has a word.
    for (const auto& [no, yes] :
         {std::pair("false", "true"), {"False", "True"}, {"FALSE", "TRUE"}}) {
      const Index word = number == 0 || number == 1
                             ? categories_[j].find(std::string_view(number == 1 ? yes : no))
                             : -1;
      if (word >= 0) return category(j, word);
    }
    // A number among words is a mistake, not a new category.
    return unlisted(j, format_number(number),
                    categories_[j].has_numbers() ? unknown : UnknownCategory::error);
  }
  Entry entry(Index j, const std::string& text, UnknownCategory unknown) const {
    if (sources[j].optional && text.empty()) return gap(j);
    if (const auto buckets = static_cast<std::uint64_t>(sources[j].buckets); buckets > 0) {
      // Saved agents depend on this hash.
      return category(j, static_cast<Index>(derive_seed(0, 0, text) % buckets));
    }
    if (sources[j].categories.empty()) {
      const std::optional<double> number = parse_number(text);
      if (!number) throw InputError(quote(text) + " is not a number");
      return entry(j, *number, unknown);
    }
    const Index found = categories_[j].find(text);
    return found >= 0 ? category(j, found) : unlisted(j, text, unknown);
  }

  /// Of an optional source that is missing.
  Entry gap(Index j) const {
    return sources[j].is_text() ? Entry{starts[j], 0} : Entry{starts[j] + 1, 1};
  }

  Matrix allocate(const Table& table) const {
    const Index width = starts.back();
    if (width > limits::table_columns || width * table.rows() > limits::table_cells) {
      throw InputError(fmt::format(
          "{}: with one feature for each category, {} rows of {} features are over the limit of {} "
          "features or {} cells. List text columns that are not needed under `ignore`",
          table.source, table.rows(), width, limits::table_columns, limits::table_cells));
    }
    return Matrix(table.rows(), width);
  }

  /// Writes the features that source `j` makes of `column`, one of the table's.
  void encode(Index j, const Table& table, const Column& column, UnknownCategory unknown,
              Matrix& features) const {
    const Source& source = sources[j];
    const Eigen::Map<const Eigen::ArrayXd> cells(column.values.data(), table.rows());
    if (!source.is_text() && !source.optional && !column.is_text() &&
        (cells.abs() <= largest_option).all()) {
      features.col(starts[j]) = (cells - source.center) / source.scale;  // Most columns, at once.
      return;
    }
    features.middleCols(starts[j], source.width()).setZero();
    Index row = 0;
    try {
      for (; row < table.rows(); ++row) {
        if (column.is_missing(row) && !source.optional) throw InputError("the value is missing");
        const double cell = cells[row];
        const auto [feature, value] =
            column.is_text() && !column.is_missing(row)
                ? entry(j, column.categories[static_cast<std::size_t>(cell)], unknown)
                : entry(j, cell, unknown);
        features(row, feature) = value;
      }
    } catch (const InputError& error) {
      throw InputError(fmt::format("{}: {}", table.place(row, column.name), error.what()));
    }
  }

  std::vector<Source> sources;
  NameIndex names;
  std::vector<Index> starts = {0};  ///< The first feature of each source, and then their number.

 private:
  Entry category(Index j, Index number) const {
    return sources[j].codes() > 0 ? Entry{starts[j], static_cast<double>(number + 1)}
                                  : Entry{starts[j] + number, 1};
  }

  Entry unlisted(Index j, std::string_view text, UnknownCategory unknown) const {
    if (unknown == UnknownCategory::zeros) return {starts[j], 0};
    throw InputError(fmt::format("{} is not a known category. {}", quote(text),
                                 suggest(text, sources[j].categories)));
  }

  std::vector<NameIndex> categories_;
};

FeatureEncoding::FeatureEncoding(std::vector<Source> sources, UnknownCategory unknown)
    : layout_(std::make_shared<const Layout>(std::move(sources))), unknown_(unknown) {
  check_distinct(names_of(layout_->sources), "sources of features");
  check_distinct(feature_names(), "features");
}

const std::vector<Source>& FeatureEncoding::sources() const { return layout_->sources; }

Index FeatureEncoding::size() const { return layout_->starts.back(); }

std::vector<std::string> FeatureEncoding::feature_names() const {
  std::vector<std::string> names;
  for (const Source& source : sources()) {
    if (source.categories.empty() || source.sparse) {
      names.push_back(source.name);
      if (source.width() == 2) names.push_back(source.name + " is missing");
      continue;
    }
    for (const std::string& text : source.categories) {
      names.push_back(fmt::format("{}={}", source.name, text));
    }
  }
  return names;
}

FeatureEncoding FeatureEncoding::sparse_over(Index count) const {
  const auto is_wide = [&](const Source& source) {
    return source.is_text() && source.width() > count;
  };
  if (std::ranges::none_of(sources(), is_wide)) return *this;
  std::vector<Source> changed = sources();
  for (Source& source : changed) source.sparse = source.sparse || is_wide(source);
  return FeatureEncoding(std::move(changed), unknown_);
}

Vector FeatureEncoding::encode(const Record& context) const {
  const std::vector<Source>& all = sources();
  Vector features = Vector::Zero(size());
  std::vector<bool> given(all.size());
  Index j = -1;
  for (const Record::Field& field : context.fields()) {
    // Fields mostly come in the order of the sources, which needs no search.
    const bool is_next = j + 1 < std::ssize(all) && all[j + 1].name == field.name;
    const Index found = is_next ? j + 1 : layout_->names.find(field.name);
    if (found == NameIndex::absent) continue;
    j = found;
    if (given[j]) throw InputError(fmt::format("the context has {} twice", quote(field.name)));
    given[j] = true;
    const double* number = std::get_if<double>(&field.value);
    if (number != nullptr && !all[j].is_text() && std::abs(*number) <= largest_option) {
      features[layout_->starts[j]] = (*number - all[j].center) / all[j].scale;  // Most fields.
      continue;
    }
    try {
      const auto [feature, value] = std::visit(
          [&](const auto& held) { return layout_->entry(j, held, unknown_); }, field.value);
      features[feature] = value;
    } catch (const InputError& error) {
      throw InputError(fmt::format("the context's {}: {}", quote(field.name), error.what()));
    }
  }
  for (auto absent = std::find(given.begin(), given.end(), false); absent != given.end();
       ++absent) {
    if (*absent || !all[absent - given.begin()].optional) continue;
    const auto [feature, value] = layout_->gap(absent - given.begin());
    features[feature] = value;
    *absent = true;
  }
  const auto lacking = std::find(given.begin(), given.end(), false);
  if (lacking == given.end()) return features;

  std::string problem =
      fmt::format("the context lacks {}", quote(all[lacking - given.begin()].name));
  std::vector<std::string> needed;
  for (std::size_t k = 0; k < all.size(); ++k) {
    if (!given[k]) needed.push_back(all[k].name);
  }
  for (const Record::Field& field : context.fields()) {
    if (layout_->names.find(field.name) != NameIndex::absent) continue;
    const std::string advice = suggest(field.name, needed);
    if (!advice.starts_with("Did you mean")) continue;
    throw InputError(fmt::format("{}, and has {}. {}", problem, quote(field.name), advice));
  }
  throw InputError(problem);
}

Matrix FeatureEncoding::encode_rows(const Table& table) const {
  Matrix features = layout_->allocate(table);
  const std::vector<Index> columns = columns_of(sources(), table);
  for (Index j = 0; j < std::ssize(columns); ++j) {
    layout_->encode(j, table, table.columns[columns[j]], unknown_, features);
  }
  return features;
}

Matrix FeatureEncoding::take_rows(Table& table) const {
  Matrix features = layout_->allocate(table);
  const std::vector<Index> columns = columns_of(sources(), table);
  std::vector<bool> taken(table.columns.size());
  for (Index j = 0; j < std::ssize(columns); ++j) {
    if (taken[columns[j]]) {
      throw InputError(fmt::format("{}: two sources name the column {}", table.source,
                                   quote(sources()[j].name)));
    }
    taken[columns[j]] = true;
    const Column column = std::move(table.columns[columns[j]]);
    layout_->encode(j, table, column, unknown_, features);
  }
  std::vector<Column> rest;
  for (std::size_t j = 0; j < taken.size(); ++j) {
    if (!taken[j]) rest.push_back(std::move(table.columns[j]));
  }
  table.columns = std::move(rest);
  return features;
}

void FeatureEncoding::standardize(Matrix& features) {
  if (features.cols() != size() || features.rows() == 0 || !features.allFinite()) {
    throw InputError(fmt::format("standardizing needs rows of {} finite features", size()));
  }
  std::vector<Source> changed = sources();
  for (std::size_t j = 0; j < changed.size(); ++j) {
    Source& source = changed[j];
    if (source.is_text() || source.optional) continue;
    auto column = features.col(layout_->starts[j]).array();
    // A constant's spread is rounding, which a scale would blow up.
    const bool constant = detail::is_constant(features.col(layout_->starts[j]));
    const double center = constant ? column[0] : column.mean();
    const double spread = constant ? 0 : std::sqrt((column - center).square().mean());
    const double scale = spread * source.scale >= positive.low ? spread : 1;
    column = (column - center) / scale;
    source.center += center * source.scale;
    source.scale *= scale;
    source.is_set_by_outliers = is_spread_of_few(column);
  }
  layout_ = std::make_shared<const Layout>(std::move(changed));
}

void FeatureEncoding::persist(Archive& archive) {
  std::vector<Source> all = archive.loading() ? std::vector<Source>() : sources();
  archive.list("sources", std::ssize(all), [&](Archive& items, std::string_view name, Index j) {
    Source& source = archive.loading() ? all.emplace_back() : all[j];
    items.section(name, [&](Archive& item) {
      item("name", source.name);
      item("categories", source.categories);
      item("centre", source.center);
      item("scale", source.scale);
      if (item.has("sparse")) item("sparse", source.sparse);
      if (item.has("buckets")) item("buckets", source.buckets);
      if (item.has("set by outliers")) item("set by outliers", source.is_set_by_outliers);
      if (item.has("optional")) item("optional", source.optional);
    });
  });
  bool zeros = unknown_ == UnknownCategory::zeros;
  archive("unknown_as_zeros", zeros);
  if (!archive.loading()) return;
  *this = FeatureEncoding(std::move(all), zeros ? UnknownCategory::zeros : UnknownCategory::error);
}

}  // namespace lapsrl
