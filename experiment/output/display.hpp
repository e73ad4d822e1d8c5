#pragma once

// Text and numbers for people to read.

#include <string>
#include <string_view>

#include <lapsrl/core/index.hpp>

namespace lapsrl {

/// `value` to about `digits` significant digits: 37.25, 123456, 0.001234, 1.235e+09.
std::string format_rounded(double value, int digits = 4);

/// The columns that UTF-8 `text` takes on a terminal: two for an East Asian character or an emoji.
Index display_width(std::string_view text);

/// `text`, with its middle replaced by an ellipsis if it is wider than `width` columns.
std::string shorten(std::string_view text, Index width);

/// `text` as the content or a quoted attribute of XML or HTML. What XML cannot hold (most control
/// characters, and bytes that are not UTF-8) becomes U+FFFD.
std::string escape_xml(std::string_view text);

/// UTF-8 `text` as LaTeX that every engine compiles with no package. A character that pdfTeX has no
/// glyph for stays itself under XeTeX and LuaTeX, and otherwise shows as its code, such as
/// [U+65E5].
std::string escape_latex(std::string_view text);

}  // namespace lapsrl
