#include <thread>

#include <fmt/format.h>
#include <sys/stat.h>

#include <lapsrl/core/dataset.hpp>
#include <lapsrl/core/random.hpp>
#include <lapsrl/core/text/numbers.hpp>

#include "tests/support/checks.hpp"
#include "tests/support/files.hpp"

using namespace lapsrl;
using Names = std::vector<std::string>;

namespace {

Dataset read(std::string_view bytes, DataOptions options = {}) {
  const testing::ScratchFolder folder;
  options.path = folder.write("data.csv", bytes);
  if (options.target.empty()) options.target = "y";
  return read_dataset(options);
}

}  // namespace

TEST_CASE("a file reads the same however it was saved") {
  const Names files = {
      "a,city,y\n1.5,Zürich,1\n-2000,Oslo,0\n",
      "a;city;y\n1,5;Zürich;1\n-2000;Oslo;0",
      "a\tcity\ty\n1,5\tZürich\t1\n-2e3\tOslo\t0\n",
      "a|city|y\n+1.5|Zürich|1.0\n\u22122000|Oslo|0.0\n",
      "a,\tcity,\ty\n1.5,\tZürich,\t1\n-2000,\tOslo,\t0\n",
      "\"a\",\"city\",\"y\"\n\"1,5\", \"Zürich\" ,\"1\"\n\"-2000\",\"Oslo\",\"0\"\n",
      "\uFEFFa,city,y\r\n1.5,Zürich,1\r\n-2000,Oslo,0\r\n",
      "a,city,y\r1.5,Zürich,1\r-2000,Oslo,0\r",
      testing::utf16(u"\uFEFFa;city;y\n1,5;Zürich;1\n-2000;Oslo;0\n", true),
      testing::utf16(u"\uFEFFa\tcity\ty\r\n1.5\tZürich\t1\r\n-2000\tOslo\t0\r\n"),
      "\n a , city , Y \n\n 1.5\u00A0, Zürich , 1 \n  \n,,\n-2000,Oslo,0\n,,\n\n",
      "a,city,y,\n1.5,Zürich,1,\n-2000,Oslo,0,\n",
      "\"Best\" towns, 2020\n\na,city,y\n1.5,Zürich,1\n-2000,Oslo,0\n",
      "Towns;;\nSaved;today;\na;city;y\n1,5;Zürich;1\n-2000;Oslo;0\n",
      "sep=;\na;city;y\n1.5;Zürich;1\n-2000;Oslo;0\n",
      ",a,city,y\n0,1.5,Zürich,1\n1,-2000,Oslo,0\n",
      "y,a,city\n1,1.5,Zürich\n0,-2000,Oslo\n",
  };
  for (const std::string& file : files) {
    CAPTURE(file);
    const Dataset data = read(file);
    REQUIRE(data.feature_names() == Names{"a", "city=Oslo", "city=Zürich"});
    CHECK((data.features() == Matrix{{1.5, 0, 1}, {-2000, 1, 0}}));
    CHECK((data.numeric_target() == Vector{{1.0, 0.0}}));
  }
}

TEST_CASE("quotes keep delimiters, quotes and line ends in a cell") {
  const Dataset data = read("\"a,\"\"b\"\"\",y\n\"x\ny\",1\n5\" nail,2\n");
  CHECK(data.feature_names() == Names{"a,\"b\"=5\" nail", "a,\"b\"=x\ny"});
  CHECK_FAILS(read("a,y\n1,2\n\"3,4\n5,6\n"), "row 3, column 1: a quote opens here");
}

TEST_CASE("an ambiguous decimal mark is refused until it is set") {
  const DataOptions point{.csv = {.decimal = DecimalMark::point}};
  const DataOptions comma{.csv = {.decimal = DecimalMark::comma}};
  CHECK_FAILS(read("a;y\n1,234;1\n"), "row 2, column 'a': the mark in '1,234' may");
  CHECK_FAILS(read("a;y\n1.234;1\n"), "the mark in '1.234' may");
  CHECK_FAILS(read("a;y\n1.234;1,5\n"), "has '1.234', but row 2, column 'y' has '1,5'");
  CHECK_FAILS(read("a;y\n1.234,5;1\n"), "is a number only with `decimal: comma`");
  CHECK_FAILS(read("a;y\n1.5;1\n", comma), "is a number only with `decimal: point`");
  CHECK(read("a,y\n1.234,1\n").features()(0, 0) == 1.234);
  CHECK(read("a;y\n1,234;0,125\n").features()(0, 0) == 1.234);
  CHECK(read("a;y\n1,234;1\n", point).features()(0, 0) == 1234);
  CHECK(read("a;y\n1,234;1\n", comma).features()(0, 0) == 1.234);
  CHECK(read("a;y\n-1.234.567,5;1\n", comma).features()(0, 0) == -1234567.5);
  CHECK(read("a;y\n1\u00A0234,5;1\n", comma).features()(0, 0) == 1234.5);
}

TEST_CASE("a number reads as the nearest double") {
  Rng rng(1);
  std::string file = "a,y\n";
  std::vector<double> expected;
  for (int i = 0; i < 5000; ++i) {
    const std::string text =
        fmt::format("{:.{}f}", rng.normal() * std::pow(10, rng.index(12)), rng.index(16));
    file += text + ",0\n";
    expected.push_back(parse_number(text).value());
  }
  CHECK(parse_table(file, "file").columns[0].values == expected);
}

TEST_CASE("categories that look alike draw a warning") {
  for (const char* other :
       {"Z\u00DCRICH", "Z\u00FCrich.", "Zu\u0308rich", "\uFF3A\u00FC\uFF52ich"}) {
    CHECK_CONTAINS(read(fmt::format("a,y\nZ\u00FCrich,1\n{},2\n", other)).warnings().at(0),
                   "look alike");
  }
  CHECK(read("a,y\nZ\u00FCrich,1\nZug,2\n").warnings().empty());
}

TEST_CASE("a stray word among numbers is an error, not a category") {
  for (const std::string word : {"oops", "inf", "1e999", "0x10", "--1", "1.2.3", "(3)", "-"}) {
    CHECK_FAILS(read("a,y\n1,1\n\n" + word + ",2\n3,3\n"),
                "data.csv: row 4, column 'a': '" + word + "' is not a number");
  }
  CHECK_FAILS(read("a,y\n1,1\n2,x\nx,3\n"), "row 3, column 'y'");
  CHECK_FAILS(read("a,y\n5%,1\n7%,2\n"), "'5%' is not a number");
  CHECK_FAILS(read("a,y\n1e200,1\n"), "over the limit of 1e+100");
  CHECK(read("a,y\n01,1\n2,2\n3+,3\n", {.csv = {.categorical = {"a"}}}).feature_names() ==
        Names{"a=01", "a=2", "a=3+"});
  CHECK(read("a,y\n18-25,1\n26-40,2\n").feature_names() == Names{"a=18-25", "a=26-40"});
}

TEST_CASE("a missing value is named in reading order, or its row is dropped") {
  const std::string file = "a,b,y\n1,p,1\n2,q,NA\n,r,3\n4,s,4\n5,,5\n";
  CHECK_FAILS(read(file), "row 3, column 'y': the value is missing");
  const Dataset data = read(file, {.missing = Missing::drop});
  REQUIRE(data.feature_names() == Names{"a", "b=p", "b=s"});
  CHECK((data.features() == Matrix{{1, 1, 0}, {4, 0, 1}}));
  CHECK_CONTAINS(data.warnings().at(0), "dropped 3 of 5 rows");
  CHECK_FAILS(read("a,y\n,1\n,2\n", {.missing = Missing::drop}), "most often in column 'a'");
  CHECK_FAILS(read("a,y\n-999,1\n", {.csv = {.missing_values = {"-999"}}}), "missing");
  CHECK(read("a,y\nNA,1\nEU,2\n", {.csv = {.missing_values = {}}}).features().cols() == 2);
  CHECK(read("a,b,y\n,1,1\n", {.csv = {.ignore = {"a"}}}).feature_names() == Names{"b"});
}

TEST_CASE("a faulty header or row is named") {
  CHECK(read("x,X,y\n1,2,3\n").feature_names() == Names{"x", "X"});
  CHECK(read("Y,y\n1,2\n").numeric_target()[0] == 2);
  CHECK_FAILS(read("x,x,y\n1,2,3\n"), "columns 1 and 2 are both named 'x'");
  CHECK_FAILS(read("a,a=b,y\nb,2,3\n"), "two features would be named 'a=b'");
  CHECK_FAILS(read("a,label\n1,2\n", {.target = "lable"}), "Did you mean 'label'?");
  CHECK_FAILS(read(" \n"), "the file is empty");
  CHECK_FAILS(read("a,y\n"), "no rows below the header");
  CHECK_FAILS(read("1,2\n3,4\n"), "row 1 holds numbers");
  CHECK(read("1,2\n3,4\n", {.target = "2", .csv = {.header_row = 1}}).rows() == 1);
  CHECK_FAILS(read("a,y\n1,2\n", {.csv = {.header_row = 9}}), "`header_row` is 9");
  CHECK_FAILS(read("a,y\n\n", {.csv = {.header_row = 2}}), "`header_row` is 2, an empty row");
  CHECK_FAILS(read("a,b,y\n1,2,3\n4,5\n"), "row 3 ends after column 2");
  CHECK_FAILS(read("a,y\n1,2\n3,4,5\n6,7\n"), "row 3, column 3: '5' has no name");
  CHECK_FAILS(read("a,,y\n1,2,3\n4,5,6\n"), "row 2, column 2: '2' has no name");
  CHECK_FAILS(read("a;y\n1;2\n", {.csv = {.delimiter = Delimiter::comma}}), "no column is named");
  CHECK_FAILS(read_dataset({.path = "absent.csv", .target = "y"}), "absent.csv: No such file");
}

TEST_CASE("labels have an order that does not depend on the rows") {
  CHECK(read("y\nyes\nno\nyes\n").binary_target().codes == std::vector<Index>{1, 0, 1});
  CHECK(read("y\n10\n9\n10.0\n").binary_target().names == Names{"9", "10"});
  CHECK(read("y\nspam\n0\n0\n0\nspam\n").binary_target().names == Names{"0", "spam"});
  CHECK(read("y\nc\na\nb\n").class_target().codes == std::vector<Index>{2, 0, 1});
  CHECK_FAILS(read("y\nno\nno\n").binary_target(), "only one class, 'no'");
  CHECK_FAILS(read("y\nno\nyes\nYes\n").binary_target(),
              "row 4, column 'y': 'Yes' is class number 3, after 'no' and 'yes'");
  CHECK_FAILS(read("y\nno\nyes\n").numeric_target(), "must be numbers");
}

TEST_CASE("an encoding applies to new rows") {
  const FeatureEncoding encoding = read("a,b,y\n1,p,1\n2,q,2\n3,7,3\n").encoding();
  CHECK((encoding.encode_rows(parse_table("b,c,a\nq,,5\n", "new")) == Matrix{{5, 0, 0, 1}}));
  CHECK((encoding.encode_rows(parse_table("a,b\n5,7\n", "new")) == Matrix{{5, 1, 0, 0}}));
  CHECK_FAILS(encoding.encode_rows(parse_table("a,b\n5,r\n", "new")),
              "'r' is not a known category");
  CHECK_FAILS(encoding.encode_rows(parse_table("a,b\nx,p\n", "new")), "'x' is not a number");
  CHECK_FAILS(encoding.encode_rows(parse_table("a,b\n,p\n", "new")), "row 2, column 'a'");
}

TEST_CASE("an identifier column draws a warning, and past the limit an error") {
  std::string file = "id,y\n";
  for (Index i = 0; i < limits::categories; ++i) file += "p" + std::to_string(i) + ",1\n";
  CHECK_CONTAINS(read(file).warnings().at(0), "1000 different values in 1000 rows");
  file += "q,1\nr,1\np7,1\n";
  CHECK_FAILS(read(file), "over the limit of 1000 categories");
  CHECK(parse_table(file, "file").columns[0].text(limits::categories + 2) == "p7");
  CHECK_FAILS(read(fmt::format("{:,>{}}", "y", limits::table_columns + 1)), "over the limit");
}

TEST_CASE("a pipe is read as a file is, and one that nobody writes to is an error") {
  const testing::ScratchFolder folder;
  const auto pipe = folder.path() / "pipe";
  REQUIRE_EQ(::mkfifo(pipe.c_str(), 0600), 0);
  CHECK_FAILS(read_table(pipe), "nothing was written to this pipe");

  std::string text = "a,y\n";
  for (int row = 0; row < 50'000; ++row) text += "1,2\n";  // More than a pipe holds.
  std::thread writer([&] { folder.write("pipe", text); });
  CHECK_EQ(read_table(pipe).rows(), 50'000);
  writer.join();
}
