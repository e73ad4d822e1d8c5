#pragma once

#include <string>
#include <string_view>

namespace lapsrl::detail {

/// UTF-8 `text` as LaTeX that every engine compiles with no package. A character that pdfTeX has no
/// glyph for stays itself under XeTeX and LuaTeX, and otherwise shows as its code, such as
/// [U+65E5].
std::string escape_latex(std::string_view text);

}  // namespace lapsrl::detail
