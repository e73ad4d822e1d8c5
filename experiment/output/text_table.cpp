#include <algorithm>

#include <fmt/format.h>

#include <lapsrl/experiment/output/display.hpp>
#include <lapsrl/experiment/output/text_table.hpp>

namespace lapsrl {
namespace {

using Row = std::vector<std::string>;

std::string line(const Row& row, std::string_view separator, auto write_cell) {
  std::string text;
  for (std::size_t i = 0; i < row.size(); ++i) {
    if (i > 0) text += separator;
    text += write_cell(row[i], i);
  }
  return text;
}

/// Control characters would break the row, or command the terminal.
std::string one_line(std::string text) {
  std::ranges::replace_if(text, [](unsigned char c) { return c < 0x20 || c == 0x7F; }, ' ');
  return text;
}

std::string markdown_cell(const std::string& text, std::size_t /*column*/) {
  std::string cell;
  for (const char c : one_line(text)) {
    if (std::string_view("\\`*_[|~$").find(c) != std::string_view::npos) cell += '\\';
    cell += c == '<' ? "&lt;" : c == '&' ? "&amp;" : std::string(1, c);
  }
  return cell;
}

std::string latex_cell(const std::string& text, std::size_t column) {
  // After `\\` or a rule, either of these would be read as the start of an argument.
  const std::string cell =
      column == 0 && (text.starts_with('[') || text.starts_with('*')) ? "{}" : "";
  return cell + escape_latex(one_line(text));
}

}  // namespace

std::string TextTable::text() const {
  std::vector<Row> all = {header};
  all.insert(all.end(), rows.begin(), rows.end());
  std::vector<Index> widths(header.size());
  for (const Row& row : all) {
    for (std::size_t i = 0; i < row.size(); ++i) {
      widths.at(i) = std::max(widths.at(i), display_width(row[i]));
    }
  }
  std::string text;
  for (const Row& row : all) {
    text += line(row, "  ", [&](const std::string& cell, std::size_t i) {
      const std::string padding(widths[i] - display_width(cell), ' ');
      return i < name_columns ? one_line(cell) + padding : padding + one_line(cell);
    });
    text.erase(text.find_last_not_of(' ') + 1);
    text += '\n';
  }
  return text;
}

std::string TextTable::markdown() const {
  const auto rule = [&](auto&&, std::size_t i) { return i < name_columns ? ":--" : "--:"; };
  std::string text = fmt::format("| {} |\n| {} |\n", line(header, " | ", markdown_cell),
                                 line(header, " | ", rule));
  for (const Row& row : rows) text += fmt::format("| {} |\n", line(row, " | ", markdown_cell));
  return text;
}

std::string TextTable::latex() const {
  const auto align = [&](auto&&, std::size_t i) { return i < name_columns ? 'l' : 'r'; };
  std::string text = fmt::format("\\begin{{tabular}}{{{}}}\n\\toprule\n{} \\\\\n\\midrule\n",
                                 line(header, "", align), line(header, " & ", latex_cell));
  for (const Row& row : rows) text += fmt::format("{} \\\\\n", line(row, " & ", latex_cell));
  return text + "\\bottomrule\n\\end{tabular}\n";
}

std::string TextTable::html() const {
  const auto html_row = [&](const Row& row, std::string_view tag) {
    return line(row, "", [&](const std::string& cell, std::size_t i) {
      return fmt::format("<{0}{1}>{2}</{0}>", tag, i < name_columns ? " class=\"name\"" : "",
                         escape_xml(cell));
    });
  };
  std::string text = fmt::format("<table>\n<tr>{}</tr>\n", html_row(header, "th"));
  for (const Row& row : rows) text += fmt::format("<tr>{}</tr>\n", html_row(row, "td"));
  return text + "</table>\n";
}

}  // namespace lapsrl
