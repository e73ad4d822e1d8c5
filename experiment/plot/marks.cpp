#include <algorithm>
#include <array>
#include <cmath>
#include <set>

#include <fmt/format.h>

#include <lapsrl/core/error.hpp>
#include <lapsrl/core/text/phrases.hpp>
#include <lapsrl/experiment/output/display.hpp>
#include <lapsrl/experiment/plot/marks.hpp>

namespace lapsrl::detail {
namespace {

// Okabe and Ito's colours, without the yellow that is faint on white. The three counts have no
// common factor, so neighbours differ in every respect and 35 lines differ in at least one.
constexpr std::array colors = {"#0072B2", "#D55E00", "#009E73", "#CC79A7",
                               "#E69F00", "#56B4E9", "#000000"};
constexpr std::array dashes = {"none", "7 3", "2 2.5", "9 3 2 3", "4 5"};
constexpr std::array markers = {"m-3.5 0a3.5 3.5 0 1 0 7 0a3.5 3.5 0 1 0-7 0z", "m-3-3h6v6h-6z",
                                "m0-4.5l4 7.5h-8z", "m0-4.5l4.5 4.5l-4.5 4.5l-4.5-4.5z"};

const char* color(Index style) { return colors[style % colors.size()]; }

struct Pixel {
  double x;
  double y;
};

/// The first, lowest, highest and last point of each column of pixels: they draw the same line.
std::vector<Pixel> thinned(const std::vector<Pixel>& points) {
  std::vector<Pixel> kept;
  for (auto first = points.begin(); first != points.end();) {
    const auto end = std::find_if(first, points.end(),
                                  [&](Pixel p) { return std::floor(p.x) != std::floor(first->x); });
    const auto [low, high] = std::ranges::minmax_element(first, end, {}, &Pixel::y);
    for (const auto point : std::set{first, low, high, end - 1}) kept.push_back(*point);
    first = end;
  }
  return kept;
}

/// The pixels of `values` against the series' x, in the shape that its mark has.
std::vector<Pixel> trace(const Series& series, const std::vector<double>& values,
                         const Frame& frame) {
  std::vector<Pixel> points;
  for (std::size_t i = 0; i < values.size(); ++i) {
    const double y = frame.y_at(std::isnan(values[i]) ? series.y[i] : values[i]);
    if (series.mark == Mark::level) return {{frame.left, y}, {frame.right, y}};
    const double x = frame.x_at(series.x[i]);
    if (series.mark == Mark::steps && i > 0) points.push_back({x, points.back().y});
    points.push_back({x, y});
  }
  return thinned(points);
}

std::string path_data(const std::vector<Pixel>& points) {
  std::string data;
  for (const Pixel& p : points) {
    data += fmt::format("{}{:.1f} {:.1f}", data.empty() ? 'M' : 'L', p.x, p.y);
  }
  return data;
}

std::string draw_line(const std::vector<Pixel>& points, Index style) {
  return fmt::format(R"(<path d="{}" fill="none" stroke="{}" stroke-width="1.6" )"
                     R"(stroke-dasharray="{}" stroke-linejoin="round"/>)",
                     path_data(points), color(style), dashes[style % dashes.size()]);
}

std::string draw_marker(Pixel at, Index style) {
  return fmt::format(R"(<path d="M{:.0f} {:.0f}{}" fill="{}"/>)", at.x, at.y,
                     markers[style % markers.size()], color(style));
}

bool has_interval(const Series& series, std::size_t i) {
  return !series.low.empty() && !std::isnan(series.low[i]) && !std::isnan(series.high[i]);
}

/// A lone point of a line would be invisible, so it too is drawn as a point.
bool has_markers(const Series& series) {
  return series.mark == Mark::points || series.mark == Mark::joined_points ||
         (series.y.size() == 1 && series.mark != Mark::level);
}

/// "left,top,x,y,low,high;" for points at least two pixels apart, and for the last.
std::string list_values(const Series& series, const Frame& frame) {
  std::string list;
  double previous = -infinity;
  for (std::size_t i = 0; i < series.y.size(); ++i) {
    const bool level = series.mark == Mark::level;
    const double left = level ? frame.right : frame.x_at(series.x[i]);
    if (!has_markers(series) && left < previous + 2 && i + 1 < series.y.size()) continue;
    previous = left;
    list +=
        fmt::format("{:.1f},{:.1f},{},{}", left, frame.y_at(series.y[i]),
                    level ? "" : fmt::format("{:.10g}", series.x[i]), format_rounded(series.y[i]));
    if (has_interval(series, i)) {
      list += fmt::format(",{},{}", format_rounded(series.low[i]), format_rounded(series.high[i]));
    }
    list += ';';
  }
  return list;
}

}  // namespace

Series showable(const Series& series, const Panel& panel) {
  const std::size_t size = series.y.size();
  const bool level = series.mark == Mark::level;
  if ((level ? size > 1 : series.x.size() != size) || series.low.size() != series.high.size() ||
      (!series.low.empty() && series.low.size() != size)) {
    throw InputError(fmt::format("the series {} has values of unequal length", quote(series.name)));
  }
  const Extent x{panel.x.logarithmic};
  const Extent y{panel.y.logarithmic};
  Series kept{.name = series.name, .mark = series.mark};
  for (std::size_t i = 0; i < size; ++i) {
    if (!y.can_show(series.y[i]) || (!level && !x.can_show(series.x[i]))) continue;
    if (!level) kept.x.push_back(series.x[i]);
    kept.y.push_back(series.y[i]);
    if (series.low.empty()) continue;
    kept.low.push_back(series.low[i]);
    kept.high.push_back(series.high[i]);
  }
  return kept;
}

std::string draw_band(const Series& series, const Frame& frame, Index style) {
  const auto is_missing = [](double value) { return std::isnan(value); };
  if (has_markers(series) || std::ranges::all_of(series.low, is_missing)) return {};
  std::vector<Pixel> outline = trace(series, series.high, frame);
  const std::vector<Pixel> lower = trace(series, series.low, frame);
  outline.insert(outline.end(), lower.rbegin(), lower.rend());
  return fmt::format(
      R"(<path class="band" data-style="{}" d="{}z" fill="{}" fill-opacity="0.16"/>)", style,
      path_data(outline), color(style));
}

std::string draw_marks(const Series& series, const Frame& frame, Index style, bool with_values) {
  if (series.y.empty()) return {};
  std::string svg = fmt::format(R"(<g class="series" data-style="{}")", style);
  if (with_values) {
    svg += fmt::format(R"( data-name="{}" data-colour="{}" data-points="{}")",
                       escape_xml(series.name), color(style), list_values(series, frame));
  }
  svg += '>';
  if (series.mark != Mark::points) svg += draw_line(trace(series, series.y, frame), style);
  std::set<std::pair<long, long>> drawn;
  for (std::size_t i = 0; has_markers(series) && i < series.y.size(); ++i) {
    const Pixel at{frame.x_at(series.x[i]), frame.y_at(series.y[i])};
    if (!drawn.emplace(std::lround(at.x), std::lround(at.y)).second) continue;
    if (has_interval(series, i)) {
      svg += fmt::format(
          R"(<path d="M{0:.0f} {1:.1f}V{2:.1f}m-3 0h6M{0:.0f} {1:.1f}m-3 0h6" stroke="{3}"/>)",
          at.x, frame.y_at(series.low[i]), frame.y_at(series.high[i]), color(style));
    }
    svg += draw_marker(at, style);
  }
  return svg + "</g>\n";
}

std::string draw_sample(Mark mark, Index style, double x, double y) {
  std::string svg = mark == Mark::points ? "" : draw_line({{x, y}, {x + sample_width, y}}, style);
  if (mark == Mark::points || mark == Mark::joined_points) {
    svg += draw_marker({x + sample_width / 2, y}, style);
  }
  return svg;
}

}  // namespace lapsrl::detail
