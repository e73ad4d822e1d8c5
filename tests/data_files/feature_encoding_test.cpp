#include <lapsrl/core/archive.hpp>
#include <lapsrl/core/data/bandit_problem.hpp>

#include "tests/support/checks.hpp"

using namespace lapsrl;

namespace {

FeatureEncoding visitors() {
  return {{.name = "age", .center = 40, .scale = 12}, {"country", {"se", "no"}}};
}

}  // namespace

TEST_CASE("a context is encoded by names, in any order and from any kind of value") {
  const FeatureEncoding encoding = visitors();
  CHECK(encoding.feature_names() == std::vector<std::string>{"age", "country=se", "country=no"});
  const Vector expected{{-0.75, 1, 0}};
  CHECK(encoding.encode({{"age", 31}, {"country", "se"}}) == expected);
  CHECK(encoding.encode({{"country", std::string("se")}, {"id", 7U}, {"age", 31.0F}}) == expected);
  CHECK(encoding.encode({{std::string("age"), "31"}, {"country", std::string_view("se")}}) ==
        expected);
  CHECK(encoding.encode(Record().add("age", std::size_t{31}).add("country", "se")) == expected);
  CHECK(encoding.encode({{"age", 0}, {"country", "no"}}) == Vector{{-40.0 / 12, 0, 1}});
  CHECK(FeatureEncoding{{"member"}}.encode({{"member", true}}) == Vector{{1.0}});
  CHECK(FeatureEncoding{{"c", {"a", "b"}}}.encode({{"c", "b"}}) == Vector{{0.0, 1}});
  CHECK(FeatureEncoding().encode({}).size() == 0);
}

TEST_CASE("a bad context is an error that names the column and the nearest spelling") {
  const FeatureEncoding encoding = visitors();
  CHECK_FAILS(encoding.encode({{"age", 31}}), "the context lacks 'country'");
  CHECK_FAILS(encoding.encode({{"id", 1}, {"age", 31}, {"contry", "se"}}),
              "has 'contry'. Did you mean 'country'?");
  CHECK_FAILS(encoding.encode({{"age", 31}, {"country", "see"}}),
              "'country': 'see' is not a known category. Did you mean 'se'?");
  CHECK_FAILS(encoding.encode({{"age", "old"}, {"country", "se"}}), "'age': 'old' is not a number");
  CHECK_FAILS(encoding.encode({{"age", NAN}, {"country", "se"}}), "'age': the value is NaN");
  CHECK_FAILS(encoding.encode({{"age", 1e200}, {"country", "se"}}), "over the limit");
  CHECK_FAILS(encoding.encode({{"age", 1}, {"country", "se"}, {"age", 2}}), "has 'age' twice");
}

TEST_CASE("an unknown category can be all zeros") {
  FeatureEncoding encoding = visitors();
  encoding.set_unknown_category(UnknownCategory::zeros);
  CHECK(encoding.encode({{"age", 52}, {"country", "fi"}}) == Vector{{1.0, 0, 0}});
  CHECK(encoding.encode_rows(parse_table("country,age\nfi,52\nno,40\n", "new")) ==
        Matrix{{1, 0, 0}, {0, 0, 1}});
  CHECK_FAILS(encoding.encode({{"age", 52}, {"country", 3}}), "'3' is not a known category");
}

TEST_CASE("a number stands for the one category that spells it") {
  const FeatureEncoding encoding{{"zone", {"01", "100000", "2", "2.0"}}};
  CHECK(encoding.encode({{"zone", 1}}) == Vector{{1.0, 0, 0, 0}});
  CHECK(encoding.encode_rows(parse_table("zone\n01\n100000\n", "new")) ==
        Matrix{{1, 0, 0, 0}, {0, 1, 0, 0}});
  CHECK(encoding.encode({{"zone", "2.0"}}) == Vector{{0.0, 0, 0, 1}});
  CHECK_FAILS(encoding.encode({{"zone", 2}}), "several categories spell 2");
}

TEST_CASE("a hand-written encoding is checked") {
  CHECK_FAILS((FeatureEncoding{{"c", {"a", "b", "a"}}}), "the source 'c' has 'a' twice");
  CHECK_FAILS((FeatureEncoding{{"c", {"a", ""}}}), "an empty category");
  CHECK_FAILS((FeatureEncoding{{"x"}, {"x", {"a", "b"}}}), "would be named 'x'");
  CHECK_FAILS((FeatureEncoding{{"c=a"}, {"c", {"a", "b"}}}), "would be named 'c=a'");
  CHECK_FAILS((FeatureEncoding{{.name = ""}}), "has no name");
  CHECK_FAILS((FeatureEncoding{{.name = "x", .scale = 0}}), "a positive scale");
  CHECK_FAILS((FeatureEncoding{{.name = "x", .center = NAN}}), "a finite centre");
  CHECK_FAILS((FeatureEncoding{{.name = "c", .categories = {"a"}, .scale = 2}}), "no effect");
}

TEST_CASE("standardizing keeps categories, zeroes a constant, and carries over to new contexts") {
  Dataset data(parse_table("x,same,c,y\n1,0.1,a,0\n2,0.1,b,0\n6,0.1,a,1\n", "file"), "y");
  data.standardize();
  const double spread = std::sqrt(14.0 / 3);
  const Matrix expected{{-2 / spread, 0, 1, 0}, {-1 / spread, 0, 0, 1}, {3 / spread, 0, 1, 0}};
  CHECK(data.features() == expected);
  const Record last{{"x", 6}, {"same", 0.1}, {"c", "a"}};
  CHECK(data.encoding().encode(last) == expected.row(2).transpose());
  CHECK_NEAR(data.encoding().encode({{"x", 3}, {"same", 1.1}, {"c", "a"}})[1], 1, 1e-15);
  data.standardize();
  CHECK(data.encoding().encode(last).isApprox(expected.row(2).transpose()));
}

TEST_CASE("a problem is restored with its encoding, and checked as if written by hand") {
  BanditProblem problem{.arms = {"mail", "caf\xC3\xA9"}, .encoding = visitors(), .noise_std = 0.1};
  problem.encoding.set_unknown_category(UnknownCategory::zeros);
  const auto restore = [](const Archive::Body& save) {
    BanditProblem loaded{.arms = {"old"}, .encoding = {{"old"}}, .binary_rewards = true};
    Archive::from_bytes(Archive::to_bytes("a problem", save), "a problem",
                        [&](Archive& archive) { loaded.persist(archive); });
    return loaded;
  };
  const BanditProblem restored = restore([&](Archive& archive) { problem.persist(archive); });
  CHECK(restored == problem);
  CHECK(restored.encoding.encode({{"age", 52}, {"country", "no"}}) == Vector{{1.0, 0, 1}});

  problem.arms = {"twin", "twin"};
  const auto save_unchecked = [&](Archive& archive) {
    archive("arms", problem.arms);
    archive("encoding", problem.encoding);
    archive("binary_rewards", problem.binary_rewards);
  };
  CHECK_FAILS(restore(save_unchecked), "has 'twin' twice");
}

TEST_CASE("a bool stands for the category that a file spells true or false") {
  const FeatureEncoding encoding{{.name = "member", .categories = {"FALSE", "TRUE"}}};
  CHECK(encoding.encode({{"member", true}}) == Vector{{0, 1}});
  CHECK(encoding.encode({{"member", false}}) == Vector{{1, 0}});
  CHECK_FAILS(encoding.encode({{"member", 2}}), "not a known category");
}
