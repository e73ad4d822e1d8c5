#include <limits>
#include <map>

#include <lapsrl/experiment/folder/shard.hpp>
#include <lapsrl/experiment/output/csv_writer.hpp>
#include <lapsrl/experiment/output/display.hpp>
#include <lapsrl/experiment/output/output_folder.hpp>
#include <lapsrl/experiment/output/text_table.hpp>
#include <lapsrl/experiment/parallel.hpp>
#include <lapsrl/experiment/plot/figure.hpp>
#include <lapsrl/experiment/threads/parallel_for.hpp>

#include "tests/support/checks.hpp"
#include "tests/support/files.hpp"

namespace lapsrl::testing {
namespace {

TEST_CASE("text stays text in every format") {
  CHECK_EQ(CsvWriter().row("=1+1", "'a", "a,\"b\"", "-1", 0.1, std::nan("")).text(),
           "'=1+1,''a,\"a,\"\"b\"\"\",-1,0.1,\n");
  CHECK_EQ(escape_xml("<b>&\"é\x01\xFF"), "&lt;b&gt;&amp;&quot;é\uFFFD\uFFFD");
  const TextTable table{{"name", "n"}, {{"a_|<", "10"}, {"日本", "2"}}};
  CHECK_EQ(table.text(), "name   n\na_|<  10\n日本   2\n");
  CHECK_CONTAINS(table.markdown(), "| a\\_\\|&lt; | 10 |");
  CHECK_CONTAINS(table.latex(), "a\\_\\textbar{}\\textless{} & 10 \\\\");
  CHECK_EQ(shorten("abcdefghij", 5), "ab…ij");
}

TEST_CASE("an output folder replaces only its own files, and only when told to") {
  const ScratchFolder folder;
  const auto notes = folder.write("notes.txt", "mine");
  const auto old = folder.write("b.csv", "old");
  CHECK_FAILS(OutputFolder(folder.path(), {}), "--overwrite");
  CHECK_FAILS(OutputFolder(folder.path(), {true, {"notes.txt"}, {notes}}), "replace the input");
  OutputFolder(folder.path(), {true, {"a.csv", "b.csv"}}).write("a.csv", "new");
  CHECK_EQ(read_bytes(notes), "mine");
  CHECK_EQ(read_bytes(folder.path() / "a.csv"), "new");
  CHECK_FALSE(exists(old));
}

TEST_CASE("a plot of any range has ticks and finite coordinates") {
  constexpr double most = std::numeric_limits<double>::max();
  const std::vector<std::vector<double>> ranges = {
      {0, 0},          {-5, -5},       {-most, most},     {most, most},   {5e-324, 1e-320},
      {1e-300, 1e300}, {-3e-9, -1e-9}, {1e9, 1e9 + 0.01}, {1, 1 + 1e-15}, {std::nan(""), 2}};
  for (const bool logarithmic : {false, true}) {
    for (const auto& values : ranges) {
      CAPTURE(values[1]);
      const Axis axis{.logarithmic = logarithmic};
      const std::string svg = render_svg({{{"", axis, axis, {{"a", values, values}}}}});
      CHECK_EQ(svg.find("nan"), svg.npos);
      CHECK_EQ(svg.find("inf"), svg.npos);
      CHECK_NE(svg.find("\"end\""), svg.rfind("\"end\""));  // At least two labels on the y axis.
    }
  }
  CHECK_FAILS(render_svg({{{.series = {{"a", {1}, {1, 2}}}}}}), "unequal length");
}

TEST_CASE("a long series makes a small plot") {
  Series series;
  for (int i = 0; i < 200'000; ++i) {
    series.x.push_back(i);
    series.y.push_back(std::sin(i));
  }
  CHECK_LT(render_svg({{{.series = {series}}}}).size(), 40'000);
}

TEST_CASE("a parallel loop throws the error of its lowest index, and stops when told") {
  const auto fail_from_3 = [](Index i) {
    if (i >= 3) throw Error(std::to_string(i));
  };
  CHECK_EQ(error_of([&] { detail::parallel_for(100, {4}, fail_from_3); }), "3");
  std::atomic<bool> stop = false;
  CHECK_THROWS_AS(detail::parallel_for(100, {2, &stop}, [&](Index) { stop = true; }), Interrupted);
}

TEST_CASE("a shard is read from a launcher's variables") {
  const auto detect = [](const std::map<std::string, const char*>& variables) {
    return parse_shard("auto", [&](const char* name) {
      return variables.contains(name) ? variables.at(name) : nullptr;
    });
  };
  CHECK(detect({{"SLURM_PROCID", "1"}, {"SLURM_NTASKS", "4"}}) == Shard{1, 4});
  CHECK(detect({{"SLURM_PROCID", "0"}, {"SLURM_NTASKS", "4"}, {"ENVIRONMENT", "BATCH"}}) ==
        Shard{});
  CHECK(detect({{"SLURM_ARRAY_TASK_ID", "3"},
                {"SLURM_ARRAY_TASK_MIN", "1"},
                {"SLURM_ARRAY_TASK_COUNT", "3"},
                {"PMI_RANK", "1"},
                {"PMI_SIZE", "2"}}) == Shard{5, 6});
  CHECK_FAILS(detect({{"SLURM_ARRAY_TASK_ID", "7"},
                      {"SLURM_ARRAY_TASK_MAX", "7"},
                      {"SLURM_ARRAY_TASK_COUNT", "2"}}),
              "one range");
  CHECK_FAILS(detect({}), "no variables");
  for (const char* text : {"1", "-1/2", "1/2x", ""}) CHECK_FAILS(parse_shard(text), "I/N");
}

}  // namespace
}  // namespace lapsrl::testing
