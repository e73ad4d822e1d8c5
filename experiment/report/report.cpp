#include <lapsrl/experiment/report/figures.hpp>
#include <lapsrl/experiment/report/report.hpp>
#include <lapsrl/experiment/report/tables.hpp>

namespace lapsrl {

std::map<std::string, std::string> report_files(const Results& results) {
  std::map<std::string, std::string> files = {{"summary.csv", summary_csv(results)},
                                              {"curves.csv", curves_csv(results)},
                                              {"comparisons.csv", comparisons_csv(results)},
                                              {"report.html", report_html(results)}};
  const auto add_table = [&](const std::string& name, const TextTable& table) {
    files[name + ".md"] = table.markdown();
    files[name + ".tex"] = table.latex();
  };
  add_table("summary", summary_table(results));
  if (!results.comparisons.empty()) add_table("comparisons", comparison_table(results));
  if (results.design.options.score_policy) files["policy.csv"] = policy_csv(results);
  if (results.has_failures()) files["failures.csv"] = failures_csv(results);
  for (const NamedFigure& named : report_figures(results)) {
    files[named.name + ".svg"] = render_svg(named.figure);
  }
  return files;
}

std::vector<std::string> detail::report_file_names() {
  std::vector<std::string> names = {
      "summary.csv", "curves.csv",     "comparisons.csv", "failures.csv", "summary.md",
      "summary.tex", "comparisons.md", "comparisons.tex", "report.html",  "policy.csv"};
  for (const std::string& figure : detail::report_figure_names()) names.push_back(figure + ".svg");
  return names;
}

}  // namespace lapsrl
