// Files as other programs write them, and the advice for those that cannot be read.

#include <fmt/format.h>

#include <lapsrl/core/dataset.hpp>
#include <lapsrl/core/decision_log.hpp>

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

TEST_CASE("text that is not UTF-8 asks for its encoding, which then reads it") {
  struct Sample {
    const char* encoding;
    const char* bytes;
    const char* text;
  };
  for (const auto& [encoding, bytes, text] :
       {Sample{"WINDOWS-1252", "Malm\xF6 \x80", "Malmö €"}, Sample{"SHIFT_JIS", "\x8D\x81", "香"},
        Sample{"ISO-8859-2",
               "\xA3\xF3"
               "d\xBC",
               "Łódź"},
        Sample{"GB18030", "\xB1\xB1\xBE\xA9", "北京"}}) {
    CAPTURE(encoding);
    const std::string file = fmt::format("town,y\r\nOslo,1\r\n{},2\r\n", bytes);
    CHECK_FAILS(table_of(file), "row 3 is not UTF-8");
    CHECK_FAILS(table_of(file), "`encoding`");
    CHECK(table_of(file, {.encoding = encoding}).columns[0].text(1) == text);
  }
  const Table mac = table_of("kind,y\rm\x8Fre,1\rm\x90re,2\r", {.encoding = "MACINTOSH"});
  CHECK(mac.columns[0].categories == std::vector<std::string>{"mère", "mêre"});
  CHECK(table_of(std::string("y\0\0\0\n\0\0\0"
                             "7\0\0\0",
                             12),
                 {.encoding = "UTF-32LE"})
            .columns[0]
            .values[0] == 7);

  CHECK_FAILS(table_of("y\n1\n\xE9\n", {.encoding = "UTF-8"}), "row 3 is not UTF-8");
  for (const char* name : {"klingon", "", "UTF-8//IGNORE"}) {
    CHECK_FAILS(table_of("y\n1\n", {.encoding = name}), "is unknown");
  }
}

TEST_CASE("a byte-order mark gives the encoding, and without one UTF-16 is not guessed") {
  using namespace std::string_view_literals;
  for (const std::string_view file :
       {"\xFF\xFE\0\0y\0\0\0\n\0\0\0\x37\0\0\0"sv, "\0\0\xFE\xFF\0\0\0y\0\0\0\n\0\0\0\x37"sv}) {
    CHECK(table_of(file).take("y").values == std::vector{7.0});
  }
  CHECK_FAILS(table_of("\uFEFFtown,y\nOslo,1\nMalm\xF6,2\n"), "row 3 is not UTF-8");
  CHECK_FAILS(table_of(utf16(u"y\n7\n")), "`encoding`");
  CHECK(table_of(utf16(u"y\n7\n"), {.encoding = "UTF-16LE"}).take("y").values == std::vector{7.0});
}

TEST_CASE("names that look alike are told apart by their cause and their code points") {
  struct Pair {
    std::string given;
    std::string known;
    const char* cause;
  };
  for (const auto& [given, known, cause] :
       {Pair{"Cafe\u0301", "Caf\u00E9",
             "character 4, the first has U+0065 U+0301 and the second U+00E9"},
        Pair{"\u00E9", "e\u0301", "Unicode normalisation"},
        Pair{"Vie\u0323\u0302t", "Vi\u1EC7t", "Unicode normalisation"},
        Pair{"\u1112\u1161\u11AB\u1100\u116E\u11A8", "\uD55C\uAD6D", "Unicode normalisation"},
        Pair{"\u30CF\u309A", "\u30D1", "Unicode normalisation"},
        Pair{"tea\u200B", "tea", "an invisible character"},
        Pair{"ice\u00A0tea", "ice tea", "white space"},
        Pair{"\uFF21\uFF22", "AB", "U+FF21 U+FF22"}}) {
    CAPTURE(known);
    const FeatureEncoding encoding{{.name = "x", .categories = {"other", "\uC11C\uC6B8", known}}};
    CHECK_FAILS(encoding.encode({{"x", given}}), fmt::format("Did you mean '{}'?", known));
    CHECK_FAILS(encoding.encode({{"x", given}}), cause);
    CHECK_FAILS(table_of(known + ",y\n1,2\n").find(given), cause);
    CHECK_CONTAINS(table_of(fmt::format("x,y\n{},1\n{},2\n", given, known)).warnings.at(0),
                   "two categories. They differ");
  }
  CHECK_FAILS(table_of("pay,y\n1,2\n").find("p\u0430y"), "U+0430 and the second U+0061");
  CHECK_FAILS(table_of("pay,y\n1,2\n").find("pey"), "Did you mean 'pay'? Valid");
}

TEST_CASE("integer ids past 2^53 stay apart, and times in nanoseconds stay numbers") {
  constexpr std::int64_t large = std::int64_t{1} << 60;
  std::string file = "user,time\n";
  for (std::int64_t row = 0; row < 30; ++row)
    file += fmt::format("{},{}\n", large + row % 3, large + row * 1'000'003);
  const Table table = table_of(file);
  REQUIRE(table.columns[0].categories.size() == 3);
  CHECK_FALSE(table.columns[1].is_text());

  const FeatureEncoding listed{{.name = "user", .categories = table.columns[0].categories}};
  CHECK((listed.encode({{"user", large + 1}}) == Vector{{0.0, 1.0, 0.0}}));
  const FeatureEncoding hashed{{.name = "user", .buckets = 100'000}};
  const auto bucket = [&](auto id) { return hashed.encode({{"user", id}})[0]; };
  CHECK(bucket(large + 1) == bucket("1152921504606846977"));
  CHECK(bucket(~std::uint64_t{0}) == bucket("18446744073709551615"));
  // Saved agents depend on a small integer hashing as its double does.
  for (const std::int64_t id : {std::int64_t{0}, std::int64_t{-7}, (std::int64_t{1} << 53) - 1})
    CHECK(bucket(id) == bucket(static_cast<double>(id)));
  CHECK(FeatureEncoding{{.name = "x"}}.encode({{"x", large}})[0] == 0x1p60);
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
