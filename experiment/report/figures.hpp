#pragma once

#include <span>
#include <string>
#include <vector>

#include <lapsrl/experiment/plot/figure.hpp>
#include <lapsrl/experiment/run/results.hpp>

namespace lapsrl {

/// The mean score against the episode, for several experiments side by side under their titles.
/// Each has a panel for each point of its sweep, up to 24. One with a Design::plot_after shows its
/// score since then.
Figure study_figure(std::span<const Results> experiments);

struct NamedFigure {
  std::string name{};  ///< Fit for a file, such as "regret_loglog".
  std::string heading{};
  Figure figure{};
};

/// The figures of a report that these results have something to show in.
std::vector<NamedFigure> report_figures(const Results& results);

namespace detail {

/// Every name that report_figures() can give.
std::vector<std::string> report_figure_names();

}  // namespace detail

}  // namespace lapsrl
