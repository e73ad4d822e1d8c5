#pragma once

// What the top of a CSV file tells of its form.

#include <string_view>

#include <lapsrl/core/data/csv/rows.hpp>

namespace lapsrl::detail {

/// The delimiter that cuts the most rows at the top of `text` into the same number of cells.
char detect_delimiter(std::string_view text);

/// The number of the first row that has a name over each column of the data. Rows above are titles.
Index detect_header_row(std::string_view text, char delimiter);

/// Whether the rows after the header, at which `rows` stands, begin with a label that the header
/// has no cell for, as R's write.table() leaves them. All then have one cell more, and the labels
/// are distinct words or whole numbers.
bool has_headless_labels(CsvRows rows);

}  // namespace lapsrl::detail
