// Files as other programs write them, and the advice for those that cannot be read.

#include <fmt/format.h>

#include <lapsrl/data/dataset.hpp>
#include <lapsrl/data/decision_log.hpp>

#include "tests/support/checks.hpp"
#include "tests/support/files.hpp"

using namespace lapsrl;
using namespace lapsrl::testing;

namespace {

Table table_of(std::string_view bytes, const CsvOptions& options = {}) {
  const ScratchFolder folder;
  return read_table(folder.write("data.csv", bytes), options);
}

std::vector<std::string> warnings_about(const std::string& text, const CsvOptions& options = {}) {
  return Dataset(table_of(text, options), "y").warnings();
}

}  // namespace

TEST_CASE("bytes that Windows-1252 lacks ask for an encoding, which then reads them") {
  const std::string japanese = "kind,y\n\x8D\x81,1\n\x8F\x81,2\n";
  CHECK_FAILS(table_of(japanese), "row 2 is neither UTF-8 nor Windows-1252");
  CHECK_FAILS(table_of(japanese), "`encoding`");
  CHECK(table_of(japanese, {.encoding = "SHIFT_JIS"}).columns[0].categories ==
        std::vector<std::string>{"潤", "香"});
  const Table mac = table_of("kind,y\rm\x8Fre,1\rm\x90re,2\r", {.encoding = "MACINTOSH"});
  CHECK(mac.columns[0].categories == std::vector<std::string>{"mère", "mêre"});
  CHECK(table_of(std::string("y\0\0\0\n\0\0\0"
                             "7\0\0\0",
                             12),
                 {.encoding = "UTF-32LE"})
            .columns[0]
            .values[0] == 7);

  CHECK_FAILS(table_of("y\n1\n\xE9\n", {.encoding = "UTF-8"}), "row 3 is not 'UTF-8'");
  for (const char* name : {"klingon", "", "UTF-8//IGNORE"}) {
    CHECK_FAILS(table_of("y\n1\n", {.encoding = name}), "is unknown");
  }
}

TEST_CASE("Latin-1 rows in a UTF-8 file are an error, and a file that is all Windows-1252 is not") {
  CHECK_FAILS(table_of("\xEF\xBB\xBFtown,y\nOslo,1\nMalm\xF6,2\nUme\xE5,3\n"),
              "row 3 is not UTF-8");
  CHECK_FAILS(table_of("town,y\nMalmö,1\nUmeå,2\nMalm\xF6,3\n"), "row 4 is not UTF-8");
  CHECK_FAILS(table_of("town,y\ncafé,1\ncaf\xE9,2\ncaf\xE9,3\n"), "row 3 is not UTF-8");
  // The first of these rows is also valid UTF-8, by chance.
  CHECK(table_of("name,y\nCAF\xC9\x92S,1\nMalm\xF6,2\nUme\xE5,3\n").columns[0].categories[0] ==
        "CAFÉ’S");
}

TEST_CASE("a header that is one cell short is read as R reads it") {
  const auto check = [](const Table& table) {
    REQUIRE(table.columns.size() == 2);
    CHECK(table.columns[table.find("x")].values == std::vector{0.5, 1.5});
    CHECK(table.columns[table.find("y")].values == std::vector{10.0, 20.0});
  };
  check(table_of("\"x\"\t\"y\"\n\"1\"\t0.5\t10\n\"2\"\t1.5\t20\n"));
  check(table_of("x,y\nMazda,0.5,10\nFiat,1.5,20\n"));
  check(table_of("x,y\n0.5,10,\n1.5,20,\n"));
  const std::string spaced = "\"x\" \"y\"\n\"1\" 0.5 10\n\"2\" 1.5 20\n";
  CHECK_FAILS(table_of(spaced).find("y"), "`delimiter: space`");
  check(table_of(spaced, {.delimiter = Delimiter::space}));
  CHECK(table_of("y,x\n1,0.5,\n2,3.5,1.25\n").columns.at(0).name == "y");
  // Decimal commas also add a cell.
  CHECK_FAILS(table_of("id,y\n1,0,182\n2,3,524\n"), "has no name above it");
  // Labels are distinct and not fractions, so these lack a name.
  CHECK_FAILS(table_of("x,y\n0.5,10,3\n1.5,20,4\n"), "has no name above it");
  CHECK_FAILS(table_of("x,y\n1,10,3\n1,20,4\n"), "has no name above it");
}

TEST_CASE("a missing value's error has the remedies that work, and no others") {
  const std::string text = "root,y\n?,1\nclub,2\n?,3\nbulb,4\n";
  for (const char* remedy : {"`ignore`", "`missing_values` without '?'", "`missing: drop`"}) {
    CHECK_FAILS(warnings_about(text), remedy);
  }
  CHECK(Dataset(table_of(text, {.missing_values = {}}), "y").rows() == 4);
  CHECK(Dataset(table_of(text, {.ignore = {"root"}}), "y").rows() == 4);

  const auto lacks = [](const std::string& file, const char* remedy) {
    const std::string message = error_of([&] { warnings_about(file); });
    return message.find("is missing") != std::string::npos &&
           message.find(remedy) == std::string::npos;
  };
  CHECK(lacks("root,y\n,1\nclub,2\n", "missing_values"));
  CHECK(lacks("x,y\n1,\n2,2\n", "ignore"));
  CHECK(lacks("x,z,y\n1,,1\n,2,2\n", "drop"));
}

TEST_CASE("only quantities are taken for numbers with a unit") {
  CHECK_CONTAINS(warnings_about("dose,y\n5 ml,1\n10 ml,2\n20 ml,3\n").at(0), "Remove the unit");
  CHECK(warnings_about("dose,y\n5 ml,1\n10 ml,2\n20 ml,3\n", {.categorical = {"dose"}}).empty());
  CHECK(warnings_about("position,y\n1,1\n2,2\n3,3\n", {.categorical = {"position"}}).empty());
  CHECK(warnings_about("user,y\n81ce123cbb5bd8ce,1\n2723d2eb8bba04e0,2\n05b76f5e97e51128,3\n")
            .empty());
  CHECK(warnings_about("place,y\n1st,1\n2nd,2\n3rd,3\n").empty());
}

TEST_CASE("a log's propensities are found under another name, and may be rounded") {
  const ScratchFolder folder;
  const auto log_of = [&](const std::string& column, const char* value) {
    return read_decision_log(
        {.path = folder.write("log.csv",
                              fmt::format("action,reward,{}\na,0,0.5\nb,1,{}\n", column, value))});
  };
  for (const char* name : {"action_prob", "Propensity Score", "p"}) {
    CHECK_CONTAINS(log_of(name, "0.5").warnings.at(0), fmt::format("'{}'", name));
    CHECK(log_of(name, "0.5").likely_propensity == name);
  }
  CHECK(log_of("problems", "12").warnings.empty());
  CHECK(log_of("propensity", "1.0000001").propensities.at(1) == 1);
  CHECK_FAILS(log_of("propensity", "1.01"), "at most 1");
}
