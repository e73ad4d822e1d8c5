#include <algorithm>
#include <array>
#include <cmath>
#include <numbers>

#include <fmt/format.h>

#include <lapsrl/core/math.hpp>
#include <lapsrl/experiment/output/csv_writer.hpp>
#include <lapsrl/experiment/output/display.hpp>
#include <lapsrl/experiment/sample/output.hpp>

namespace lapsrl {
namespace {

constexpr Index most_panels = 24;
constexpr Index most_chains = 8;

constexpr std::array summary_columns = {"parameter", "mean", "std",      "q05",     "median",
                                        "q95",       "rhat", "ess_bulk", "ess_tail"};

std::array<std::optional<double>, 8> summary_values(const ParameterDraws& parameter) {
  const auto& [rhat, bulk, tail] = parameter.diagnostics;
  return {parameter.mean,
          parameter.std,
          pooled_quantile(parameter.draws, 0.05),
          pooled_quantile(parameter.draws, 0.5),
          pooled_quantile(parameter.draws, 0.95),
          rhat,
          bulk,
          tail};
}

/// `series_of(parameter, chain)` gives the points of each curve.
Figure by_chain(const SamplingResult& result, const Axis& x, const Axis& y, auto series_of) {
  Figure figure;
  const Index panels = std::min(std::ssize(result.parameters), most_panels);
  for (const ParameterDraws& parameter : std::span(result.parameters).first(panels)) {
    Panel& panel = figure.panels.emplace_back(Panel{.title = parameter.name, .x = x, .y = y});
    for (Index chain = 0; chain < std::min(parameter.draws.cols(), most_chains); ++chain) {
      panel.series.push_back(series_of(parameter, chain));
      panel.series.back().name = fmt::format("chain {}", chain);
    }
  }
  const Index chains = panels > 0 ? result.parameters[0].draws.cols() : 0;
  if (panels < std::ssize(result.parameters) || chains > most_chains) {
    figure.note = fmt::format("The first {} of {} parameters and {} of {} chains.", panels,
                              result.parameters.size(), std::min(chains, most_chains), chains);
  }
  return figure;
}

/// A kernel's width from the spacing of nearby order statistics. A rule based on the overall
/// spread would smear narrow modes that lie far apart.
double bandwidth(const Matrix& draws) {
  constexpr int slices = 20;
  std::array<double, slices - 2> widths{};
  for (int k = 1; k + 1 < slices; ++k) {
    widths[k - 1] =
        pooled_quantile(draws, (k + 1.0) / slices) - pooled_quantile(draws, 1.0 * k / slices);
  }
  std::ranges::sort(widths);
  // On a Gaussian the median slice is 0.155 deviations wide, which makes this Silverman's rule.
  return widths[widths.size() / 2] / 0.155 * std::pow(static_cast<double>(draws.rows()), -0.2);
}

/// The density of one chain's draws: a histogram of fine bins, smoothed by a Gaussian kernel.
Series density(const Vector& draws, double low, double high, double width) {
  constexpr Index bins = 300;
  const double bin = (high - low) / bins;
  if (!(bin > 0)) return {};
  std::array<double, bins> counts{};
  for (const double value : draws) {
    if (value >= low && value < high)
      ++counts[std::min(static_cast<Index>((value - low) / bin), bins - 1)];
  }
  const double spread = std::max(width / bin, 1.0);
  const double mass =
      static_cast<double>(draws.size()) * bin * spread * std::sqrt(2 * std::numbers::pi);
  Series series;
  for (Index i = 0; i < bins; ++i) {
    double sum = 0;
    for (Index j = 0; j < bins; ++j) {
      sum += counts[j] * std::exp(-0.5 * square(static_cast<double>(i - j) / spread));
    }
    series.x.push_back(low + (static_cast<double>(i) + 0.5) * bin);
    series.y.push_back(sum / mass);
  }
  return series;
}

}  // namespace

std::string draws_csv(const SamplingResult& result) {
  CsvWriter csv;
  csv.cell("chain").cell("draw");
  for (const ParameterDraws& parameter : result.parameters) csv.cell(parameter.name);
  csv.row();
  const Matrix& first = result.parameters.at(0).draws;
  for (Index chain = 0; chain < first.cols(); ++chain) {
    for (Index k = 0; k < first.rows(); ++k) {
      csv.cell(chain).cell(k);
      for (const ParameterDraws& parameter : result.parameters) csv.cell(parameter.draws(k, chain));
      csv.row();
    }
  }
  return csv.text();
}

std::string summary_csv(const SamplingResult& result) {
  CsvWriter csv;
  csv.cells(summary_columns).row();
  for (const ParameterDraws& parameter : result.parameters) {
    csv.cell(parameter.name).cells(summary_values(parameter)).row();
  }
  return csv.text();
}

TextTable summary_table(const SamplingResult& result) {
  TextTable table{.header = {summary_columns.begin(), summary_columns.end()}};
  for (const ParameterDraws& parameter : result.parameters) {
    // Enough digits to show the spread of a value that is far from 0.
    const double ratio = parameter.std > 0 ? std::abs(parameter.mean) / *parameter.std : 1;
    const int digits = static_cast<int>(std::clamp(std::log10(ratio + 1) + 3, 4.0, 15.0));
    std::vector<std::string>& row = table.rows.emplace_back(1, parameter.name);
    for (const std::optional<double>& value : summary_values(parameter)) {
      const std::string_view column = summary_columns[row.size()];
      row.push_back(!value             ? "-"
                    : column == "rhat" ? fmt::format("{:.3f}", *value)
                    : column.starts_with("ess")
                        ? fmt::format("{:.0f}", *value)
                        : format_rounded(*value, column == "std" ? 3 : digits));
    }
  }
  return table;
}

Figure trace_figure(const SamplingResult& result) {
  return by_chain(result, {"Draw"}, {"Value"}, [](const ParameterDraws& parameter, Index chain) {
    Series series;
    for (Index k = 0; k < parameter.draws.rows(); ++k) {
      series.x.push_back(static_cast<double>(k));
      series.y.push_back(parameter.draws(k, chain));
    }
    return series;
  });
}

Figure density_figure(const SamplingResult& result) {
  double low = 0;
  double high = 0;
  double width = 0;
  return by_chain(result, {"Value"}, {"Density"},
                  [&](const ParameterDraws& parameter, Index chain) {
                    if (chain == 0) {
                      width = bandwidth(parameter.draws);
                      low = pooled_quantile(parameter.draws, 0.002) - 3 * width;
                      high = pooled_quantile(parameter.draws, 0.998) + 3 * width;
                    }
                    return density(parameter.draws.col(chain), low, high, width);
                  });
}

}  // namespace lapsrl
