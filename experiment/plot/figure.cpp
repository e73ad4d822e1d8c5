#include <algorithm>
#include <cmath>
#include <sstream>

#include <fmt/format.h>

#include <lapsrl/experiment/output/display.hpp>
#include <lapsrl/experiment/plot/figure.hpp>
#include <lapsrl/experiment/plot/marks.hpp>

namespace lapsrl {
namespace {

using namespace detail;

/// A generous mean for the 12-pixel font, whose true widths only the viewer knows.
constexpr double letter_width = 6.8;
constexpr double line_height = 17;
constexpr double border = 12;

double width_of(std::string_view text) { return letter_width * display_width(text); }

/// Text of at most `room` pixels. If it has to be shortened, hovering shows the whole.
std::string draw_text(std::string_view text, double x, double y, double room,
                      std::string_view attributes = R"( text-anchor="middle")") {
  if (text.empty()) return {};
  const std::string shown = shorten(text, std::max<Index>(3, std::lround(room / letter_width)));
  return fmt::format(R"(<text x="{:.1f}" y="{:.1f}"{}>{}{}</text>)", x, y, attributes,
                     escape_xml(shown),
                     shown == text ? "" : fmt::format("<title>{}</title>", escape_xml(text)));
}

/// The first series of each name, in order. Its place in this list is its style.
class Legend {
 public:
  explicit Legend(const Figure& figure) {
    for (const Panel& panel : figure.panels) {
      for (const Series& series : panel.series) {
        if (style(series) == std::ssize(entries_)) entries_.push_back(&series);
      }
    }
  }

  Index style(const Series& series) const {
    return std::ranges::find(entries_, series.name, &Series::name) - entries_.begin();
  }

  /// Draws centred rows from `y`, and moves it below them.
  std::string draw(double width, double& y) const {
    std::vector<const Series*> named = entries_;
    std::erase_if(named, [](const Series* series) { return series->name.empty(); });
    constexpr double before = sample_width + 6;
    constexpr double after = 14;
    const auto entry_width = [&](const Series* series) {
      return std::min(before + width_of(series->name) + after, width - 2 * border);
    };
    double total = 0;
    double widest = 1;
    for (const Series* series : named) {
      total += entry_width(series);
      widest = std::max(widest, entry_width(series));
    }
    const bool one_row = total <= width - 2 * border;
    const Index columns = one_row ? std::ssize(named) : Index((width - 2 * border) / widest);
    std::string svg;
    double x = 0;
    for (Index i = 0; i < std::ssize(named); ++i) {
      if (i % columns == 0) {
        x = (width + after - (one_row ? total : widest * columns)) / 2;
        y += line_height;
      }
      const Series& series = *named[i];
      svg += fmt::format("<g class=\"legend\" data-style=\"{}\">{}{}</g>\n", style(series),
                         draw_sample(series.mark, style(series), x, y - 8),
                         draw_text(series.name, x + before, y - 4, widest - before - after, ""));
      x += one_row ? entry_width(&series) : widest;
    }
    return svg;
  }

 private:
  std::vector<const Series*> entries_;
};

Frame fit_frame(const Panel& panel, const std::vector<Series>& shown, double width, double height) {
  Extent x{panel.x.logarithmic && panel.x.categories.empty()};
  Extent y{panel.y.logarithmic && panel.y.categories.empty()};
  bool has_points = false;
  for (const Series& series : shown) {
    has_points = has_points || series.mark == Mark::points || series.mark == Mark::joined_points;
    for (const double value : series.x) x.add(value);
    for (const double value : series.y) y.add(value);
    for (const double value : series.high) y.add(value);
    for (std::size_t i = 0; i < series.low.size(); ++i) {
      // An interval that nears zero would stretch a logarithmic axis without end.
      y.add(y.logarithmic ? std::max(series.low[i], series.y[i] / 3) : series.low[i]);
    }
  }
  Frame frame{.x = {panel.x, x, has_points ? 0.08 : 0, 5}, .y = {panel.y, y, 0.04, 6}};
  double labels = 0;
  for (const Tick& tick : frame.y.ticks()) labels = std::max(labels, width_of(tick.label));
  frame.left = std::clamp(labels + 36, 58.0, width / 2);
  frame.right = width - 24;
  frame.top = panel.title.empty() ? border : 30;
  frame.bottom = height - 44;
  return frame;
}

std::string draw_axes(const Panel& panel, const Frame& frame) {
  std::string grid;
  std::string rules =
      fmt::format("M{:.1f} {}V{}H{}", frame.left, frame.top, frame.bottom, frame.right);
  std::string labels;
  const double width = frame.right - frame.left;
  const double room = width / std::max<double>(1, panel.x.categories.size());
  double free_from = -infinity;
  for (const auto& [value, label] : frame.x.ticks()) {
    const double x = frame.x_at(value);
    rules += fmt::format("M{:.1f} {}v{}", x, frame.bottom, label.empty() ? 2 : 4);
    const double half = std::min(width_of(label), std::max(room - 6, 3 * letter_width)) / 2;
    if (label.empty() || x - half < free_from || x + half > frame.right + 24) continue;
    free_from = x + half + 4;
    grid += fmt::format("M{:.1f} {}V{}", x, frame.top, frame.bottom);
    labels += draw_text(label, x, frame.bottom + 17, 2 * half);
  }
  for (const auto& [value, label] : frame.y.ticks()) {
    const double y = frame.y_at(value);
    rules += fmt::format("M{:.1f} {:.1f}h-{}", frame.left, y, label.empty() ? 2 : 4);
    if (!label.empty()) grid += fmt::format("M{:.1f} {:.1f}H{}", frame.left, y, frame.right);
    labels += draw_text(label, frame.left - 7, y + 4, frame.left - 36, R"( text-anchor="end")");
  }
  const double center = frame.left + width / 2;
  labels +=
      draw_text(panel.title, center, 20, width, R"( text-anchor="middle" font-weight="bold")");
  labels += draw_text(panel.x.label, center, frame.bottom + 35, width + 40);
  labels += draw_text(panel.y.label, -(frame.top + frame.bottom) / 2, 20, frame.bottom + 20,
                      R"svg( text-anchor="middle" transform="rotate(-90)")svg");
  return fmt::format(R"(<path d="{}" stroke="#e6e6e6"/><path d="{}" fill="none" stroke="#333"/>{})",
                     grid, rules, labels);
}

std::string draw_panel(const Panel& panel, const Legend& legend, double width, double height,
                       bool with_values) {
  std::vector<Series> shown;
  shown.reserve(panel.series.size());
  for (const Series& series : panel.series) shown.push_back(showable(series, panel));
  const Frame frame = fit_frame(panel, shown, width, height);
  std::string svg = draw_axes(panel, frame) + '\n';
  if (std::ranges::all_of(shown, [](const Series& series) { return series.y.empty(); })) {
    svg += draw_text(panel.y.logarithmic ? "No positive values" : "No values",
                     (frame.left + frame.right) / 2, frame.top + 30, width);
  }
  for (const Series& series : shown) svg += draw_band(series, frame, legend.style(series));
  for (const Series& series : shown) {
    svg += draw_marks(series, frame, legend.style(series), with_values);
  }
  return svg;
}

/// Draws wrapped lines from `y`, and moves it below them.
std::string draw_note(const std::string& note, double width, double& y) {
  constexpr double smaller = 10.0 / 12;
  const double room = (width - 2 * border) / smaller;
  std::vector<std::string> lines;
  std::istringstream words(note);
  for (std::string word; words >> word;) {
    if (lines.empty() || width_of(lines.back()) + width_of(word) + letter_width > room) {
      lines.push_back(word);
    } else {
      lines.back().append(" ").append(word);
    }
  }
  std::string svg;
  for (const std::string& line : lines) {
    y += 14;
    svg +=
        draw_text(line, width / 2, y, room, R"( text-anchor="middle" font-size="10" fill="#555")");
  }
  return svg;
}

}  // namespace

std::string render_svg(const Figure& figure) {
  const Index count = std::max<Index>(1, std::ssize(figure.panels));
  const Index square = count <= 3 ? count : std::min<Index>(4, std::ceil(std::sqrt(count)));
  const Index columns = figure.columns > 0 ? std::min(figure.columns, count) : square;
  const double panel_width = columns == 1 ? 520 : columns == 2 ? 420 : 340;
  const double panel_height = columns == 1 ? 340 : columns == 2 ? 300 : 270;
  const double width = panel_width * columns;

  const Legend legend(figure);
  std::string body;
  double y = 0;
  for (Index i = 0; i < std::ssize(figure.panels); ++i) {
    const Panel& panel = figure.panels[i];
    if (i % columns == 0) y += panel_height;
    body += fmt::format(
        "<g class=\"panel\" data-x=\"{}\" transform=\"translate({} {})\">\n{}</g>\n",
        escape_xml(panel.x.categories.empty() ? panel.x.label : ""), panel_width * (i % columns),
        y - panel_height, draw_panel(panel, legend, panel_width, panel_height, figure.with_values));
  }
  body += legend.draw(width, y);
  body += draw_note(figure.note, width, y);
  return fmt::format(
      R"(<svg xmlns="http://www.w3.org/2000/svg" width="{0}" height="{1}" viewBox="0 0 {0} {1}" )"
      R"(font-family="Helvetica, Arial, sans-serif" font-size="12" fill="#111">)"
      "\n<rect width=\"{0}\" height=\"{1}\" fill=\"#fff\"/>\n{2}</svg>\n",
      width, y + 8, body);
}

}  // namespace lapsrl
