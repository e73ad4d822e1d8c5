#include <algorithm>
#include <array>
#include <limits>
#include <map>
#include <utility>

#include <fmt/format.h>

#include <lapsrl/core/text/numbers.hpp>
#include <lapsrl/core/text/phrases.hpp>
#include <lapsrl/experiment/report/figures.hpp>
#include <lapsrl/experiment/report/tables.hpp>

namespace lapsrl {
namespace {

constexpr Index max_panels = 24;

void add_point(Series& series, double x, const Estimate& y) {
  constexpr double none = std::numeric_limits<double>::quiet_NaN();
  series.x.push_back(x);
  series.y.push_back(y.value);
  series.low.push_back(y.interval ? y.interval->low : none);
  series.high.push_back(y.interval ? y.interval->high : none);
}

/// Such as "400 runs", or "3 to 5 runs" if the agents differ.
std::string count_runs(const Results& results) {
  const auto [fewest, most] = std::ranges::minmax_element(results.agents, {}, &AgentResults::runs);
  if (most == results.agents.end()) return "0 runs";
  const std::string from = fewest->runs < most->runs ? fmt::format("{} to ", fewest->runs) : "";
  return fmt::format("{}{} run{}", from, most->runs, most->runs == 1 ? "" : "s");
}

/// What is averaged, over how many runs, and what `marks` show.
std::string averaging_note(const Results& results, std::string_view marks) {
  const auto has_intervals = [](const AgentResults& agent) { return agent.runs > 1; };
  if (std::ranges::none_of(results.agents, has_intervals)) {
    return fmt::format("{}, so there are no intervals.", count_runs(results));
  }
  return fmt::format("Means of {}; {} are 95% intervals.", count_runs(results), marks);
}

std::string score_note(const Results& results, std::string_view marks) {
  return fmt::format("{} {}", averaging_note(results, marks),
                     score_definition(results.design.measure));
}

/// A panel for each point, with the series that `series_of` makes of each agent there.
Figure figure_by_point(const Results& results, const Axis& x, const Axis& y, std::string note,
                       auto series_of) {
  const Design& design = results.design;
  const Index points = std::ssize(design.points);
  if (points > max_panels) note += fmt::format(" The first {} of {} points.", max_panels, points);
  Figure figure{.note = std::move(note)};
  for (Index point = 0; point < std::min(points, max_panels); ++point) {
    figure.panels.push_back(
        {points > 1 || design.title.empty() ? design.point_label(point) : design.title, x, y});
  }
  for (const AgentResults& agent : results.agents) {
    if (agent.point >= max_panels) break;
    Series& series = figure.panels[agent.point].series.emplace_back(series_of(agent));
    series.name = agent.name;
  }
  return figure;
}

Figure curve_figure(const Results& results, std::vector<Estimate> AgentResults::* curve,
                    const Axis& y, std::string note) {
  const auto series_of = [&](const AgentResults& agent) {
    Series series;
    const auto episodes = std::span(results.episodes).last((agent.*curve).size());
    for (const Estimate& value : agent.*curve) {
      add_point(series, episodes[series.x.size()], value);
    }
    return series;
  };
  return figure_by_point(results, {"Episode", y.logarithmic}, y, std::move(note), series_of);
}

Figure regret_figure(const Results& results) {
  return curve_figure(results, &AgentResults::score_curve, {score_name(results.design.measure)},
                      score_note(results, "bands"));
}

Figure late_regret_figure(const Results& results) {
  const Design& design = results.design;
  if (design.plot_after == 0) return {};
  const Axis y{fmt::format("{} after episode {}", score_name(design.measure), design.plot_after)};
  return curve_figure(results, &AgentResults::late_score_curve, y, score_note(results, "bands"));
}

Figure log_log_figure(const Results& results) {
  if (!results.design.measure.has_regret()) return {};
  return curve_figure(results, &AgentResults::score_curve,
                      {score_name(results.design.measure), true},
                      score_note(results, "bands") + " A slope under 1 is sublinear.");
}

/// Thousands of noisy returns would hide each other, so long curves are averaged over windows.
/// Those get no band, as the intervals of a window's episodes do not give one for their mean.
Figure returns_figure(const Results& results) {
  constexpr Index most_points = 200;
  const Axis y{"Return per episode"};
  const std::vector<Index>& episodes = results.episodes;
  if (episodes.back() <= most_points) {
    return curve_figure(results, &AgentResults::return_curve, y, averaging_note(results, "bands"));
  }
  const Index window = (episodes.back() + most_points / 2 - 1) / (most_points / 2);
  const auto series_of = [&](const AgentResults& agent) {
    Series series;
    RunningMean episode;
    RunningMean value;
    for (std::size_t i = 0; i < agent.return_curve.size(); ++i) {
      episode.add(static_cast<double>(episodes[i]));
      value.add(agent.return_curve[i].value);
      const bool is_last = i + 1 == episodes.size();
      if (!is_last && (episodes[i] - 1) / window == (episodes[i + 1] - 1) / window) continue;
      series.x.push_back(std::exchange(episode, {}).mean());
      series.y.push_back(std::exchange(value, {}).mean());
    }
    return series;
  };
  return figure_by_point(
      results, {"Episode"}, y,
      fmt::format("Means over the runs, and over the recorded episodes in windows of {}.", window),
      series_of);
}

/// Each point has a panel of training, and beside it one of the frozen policies.
Figure policy_figure(const Results& results) {
  const auto& scoring = results.design.options.score_policy;
  if (!scoring) return {};
  const std::vector<Index> episodes = scored_episodes(results.design.options);
  const auto series_of = [&](const AgentResults& agent) {
    Series series{.mark = Mark::joined_points};
    for (const Estimate& value : agent.policy_curve)
      add_point(series, static_cast<double>(episodes[series.x.size()]), value);
    return series;
  };
  const Figure training = returns_figure(results);
  const Figure frozen =
      figure_by_point(results, {"Episode"}, {"Return of the frozen policy"}, "", series_of);
  Figure figure{.note = fmt::format("{} A policy is scored on {} episodes of its own.",
                                    averaging_note(results, "bands and bars"), scoring->episodes)};
  for (std::size_t k = 0; k < frozen.panels.size(); ++k)
    figure.panels.insert(figure.panels.end(), {training.panels[k], frozen.panels[k]});
  return figure;
}

/// Where some runs find a reward and others never do, the mean is like none of them.
Figure runs_figure(const Results& results) {
  Figure figure{.note = "A line for each of an agent's first 20 runs."};
  if (results.episodes.size() > 100) figure.note += " Returns are means over windows of episodes.";
  for (const AgentResults& agent : results.agents) {
    if (agent.run_returns.size() < 2 || std::ssize(figure.panels) == max_panels) continue;
    Panel& panel = figure.panels.emplace_back(
        Panel{results.design.label(agent), {"Episode"}, {"Return per episode"}});
    for (const std::vector<double>& returns : agent.run_returns) {
      panel.series.push_back({.x = agent.run_episodes, .y = returns});
    }
  }
  return figure;
}

Figure cost_figure(const Results& results, Index SamplerReport::* cost, const std::string& label) {
  const auto pays = [&](const AgentResults& agent) { return agent.sampler.*cost > 0; };
  if (std::ranges::none_of(results.agents, pays)) return {};
  const auto series_of = [&](const AgentResults& agent) {
    Series series{.mark = pays(agent) ? Mark::points : Mark::level};
    if (agent.score) add_point(series, *agent.per_run(agent.sampler.*cost), agent.score->mean);
    return series;
  };
  return figure_by_point(
      results, {label, true}, {score_name(results.design.measure)},
      score_note(results, "bars and bands") + " An agent that needs no gradients is a level line.",
      series_of);
}

Figure gradient_cost_figure(const Results& results) {
  return cost_figure(results, &SamplerReport::gradient_evals, "Gradient calls per run");
}

Figure observation_cost_figure(const Results& results) {
  const auto is_the_same = [](const AgentResults& agent) {
    return agent.sampler.observation_gradients == agent.sampler.gradient_evals;
  };
  if (std::ranges::all_of(results.agents, is_the_same)) return {};
  return cost_figure(results, &SamplerReport::observation_gradients,
                     "Single observations' gradients per run");
}

/// The axis of one swept key, and where each point lies on it.
std::pair<Axis, std::vector<double>> swept_axis(const Design& design, std::size_t key) {
  Axis axis{design.swept_keys[key]};
  std::vector<double> places;
  for (const auto& values : design.points) {
    if (const auto number = parse_number(values[key])) places.push_back(*number);
  }
  if (places.size() == design.points.size()) {
    const auto [low, high] = std::ranges::minmax(places);
    axis.logarithmic = low > 0 && high >= 15 * low;
    return {axis, places};
  }
  places.clear();
  for (const auto& values : design.points) {
    places.push_back(std::ranges::find(axis.categories, values[key]) - axis.categories.begin());
    if (places.back() == std::ssize(axis.categories)) axis.categories.push_back(values[key]);
  }
  return {axis, places};
}

/// The final score against the first swept key, with a panel for each setting of the others.
Figure sweep_figure(const Results& results) {
  const Design& design = results.design;
  if (design.swept_keys.empty()) return {};
  const auto [axis, places] = swept_axis(design, 0);
  Design others = design;
  others.swept_keys.erase(others.swept_keys.begin());
  for (auto& values : others.points) values.erase(values.begin());

  Figure figure{.note = fmt::format("After {} episodes. {}", design.options.episodes,
                                    score_note(results, "bars"))};
  const auto series_for = [&, &x = axis](const Entrant& entrant) -> Series& {
    const std::string title = others.point_label(entrant.point);
    auto panel = std::ranges::find(figure.panels, title, &Panel::title);
    if (panel == figure.panels.end()) {
      panel = figure.panels.insert(panel, {title, x, {score_name(design.measure)}});
    }
    const auto found = std::ranges::find(panel->series, entrant.name, &Series::name);
    if (found != panel->series.end()) return *found;
    return panel->series.emplace_back(Series{
        .name = entrant.name, .mark = x.categories.empty() ? Mark::joined_points : Mark::points});
  };
  std::vector<const AgentResults*> by_place;
  for (const AgentResults& agent : results.agents) {
    series_for(agent);  // Panels and colours keep the config's order.
    if (agent.score) by_place.push_back(&agent);
  }
  const auto place_of = [&at = places](const AgentResults* agent) { return at[agent->point]; };
  std::ranges::sort(by_place, {}, place_of);
  for (const AgentResults* agent : by_place) {
    add_point(series_for(*agent), place_of(agent), agent->score->mean);
  }
  return figure;
}

struct FigureKind {
  const char* name;
  const char* heading;
  Figure (*make)(const Results&);  ///< Gives no panels if it does not apply.
};

constexpr std::array<FigureKind, 9> figure_kinds = {{
    {"sweep", "Sweep", sweep_figure},
    {"regret", "Learning curves", regret_figure},
    {"regret_late", "Learning curves without the first episodes", late_regret_figure},
    {"regret_loglog", "Growth of regret", log_log_figure},
    {"returns", "Returns", returns_figure},
    {"policy", "Returns with and without exploring", policy_figure},
    {"runs", "Each run's returns", runs_figure},
    {"cost", "Cost in gradient calls", gradient_cost_figure},
    {"cost_observations", "Cost in single observations' gradients", observation_cost_figure},
}};

}  // namespace

Figure study_figure(std::span<const Results> experiments) {
  Figure study{.note = "Means over the runs; bands are 95% intervals."};
  std::map<std::string, std::vector<std::string>> titles_by_definition;
  for (const Results& results : experiments) {
    const Design& design = results.design;
    Figure figure = design.plot_after > 0 ? late_regret_figure(results) : regret_figure(results);
    for (Panel& panel : figure.panels) {
      if (design.points.size() > 1) panel.title = fmt::format("{}: {}", design.title, panel.title);
      panel.title += fmt::format(" ({})", count_runs(results));
      study.panels.push_back(std::move(panel));
    }
    // Each panel's axis says whether it is Bayesian.
    titles_by_definition[score_definition({design.measure.regret_kind})].push_back(design.title);
  }
  for (const auto& [definition, titles] : titles_by_definition) {
    const std::string whose = titles_by_definition.size() > 1 ? join(titles) + ": " : "";
    study.note += fmt::format(" {}{}", whose, definition);
  }
  return study;
}

std::vector<NamedFigure> report_figures(const Results& results) {
  std::vector<NamedFigure> figures;
  for (const FigureKind& kind : figure_kinds) {
    Figure figure = kind.make(results);
    if (!figure.panels.empty()) figures.push_back({kind.name, kind.heading, std::move(figure)});
  }
  return figures;
}

std::vector<std::string> detail::report_figure_names() {
  std::vector<std::string> names(figure_kinds.size());
  std::ranges::transform(figure_kinds, names.begin(), &FigureKind::name);
  return names;
}

}  // namespace lapsrl
