#include <cmath>

#include <lapsrl/core/archive.hpp>
#include <lapsrl/core/math.hpp>

#include "tests/support/checks.hpp"
#include "tests/support/files.hpp"
#include "tests/support/forgery.hpp"

using namespace lapsrl;
using namespace lapsrl::testing;
namespace fs = std::filesystem;

namespace {

struct Part {
  Vector values;
  void persist(Archive& archive, Index size) { archive("values", values, size); }
};

struct Everything {
  bool flag = false;
  Index count = 0;
  std::uint64_t bits = 0;
  double real = 0;
  std::string text;
  Rng rng{0};
  Matrix matrix;
  Point point;
  std::vector<Index> indices;
  std::vector<std::string> words;
  std::vector<Part> parts;
  std::optional<double> present;
  std::optional<double> absent = 1;

  void operator()(Archive& archive) {
    archive("flag", flag);
    archive("count", count, -5);
    archive("bits", bits);
    archive("real", real, Range{-infinity, 0});
    archive("text", text);
    archive("rng", rng);
    archive("matrix", matrix);
    archive("point", point);
    archive("indices", indices);
    archive("words", words);
    archive("parts", parts, Index{2});
    archive("present", present);
    archive("absent", absent);
  }
};

void seven(Archive& archive) {
  Index value = 7;
  archive("n", value);
}

void read(std::string_view bytes, const Archive::Body& body = seven) {
  Archive::from_bytes(bytes, "test", body);
}

}  // namespace

TEST_CASE("every type of value comes back as it was") {
  Everything saved{.flag = true,
                   .count = -5,
                   .bits = ~std::uint64_t{0},
                   .real = -infinity,
                   .text = std::string("a\0\xff", 3),
                   .rng = Rng(9),
                   .matrix = Matrix{{1, 2, 3}, {4, 5e-324, -0.0}},
                   .point = {0.5, 2.0},
                   .indices = {3, 0},
                   .words = std::vector<std::string>(12, "x"),
                   .parts = {{Vector{{1.0, 2.0}}}},
                   .present = 0.1,
                   .absent = {}};
  saved.words[10].clear();
  saved.rng.normal();
  const std::string bytes = Archive::to_bytes("test", std::ref(saved));
  Everything loaded;
  read(bytes, std::ref(loaded));
  CHECK(Archive::to_bytes("test", std::ref(loaded)) == bytes);
  CHECK(loaded.rng == saved.rng);
  CHECK(loaded.matrix == saved.matrix);
  CHECK(std::signbit(loaded.matrix(1, 2)));
  CHECK(loaded.words == saved.words);
  CHECK(loaded.text == saved.text);
  CHECK(loaded.count == -5);
  CHECK(loaded.present == 0.1);
  CHECK(!loaded.absent);
}

TEST_CASE("the bytes are those that the format describes") {
  using namespace std::string_literals;
  const std::string expected =
      "\x89LAPSRL\n\1\0\0\0\0\0\0\0\x47\0\0\0\0\0\0\0"
      "\6object\3\4\0\0\0\0\0\0\0test"
      "\1n\1\x08\0\0\0\0\0\0\0\7\0\0\0\0\0\0\0"
      "checksum"s;
  CHECK(Archive::to_bytes("test", seven) == resealed(expected));
}

TEST_CASE("values are found by name, and must have their type, shape and range") {
  const std::string bytes = Archive::to_bytes("test", [](Archive& archive) {
    Part part{Vector::Ones(3)};
    archive("part", part, 3);
    seven(archive);
  });
  Index count = 0;
  double real = 0;
  Part part;
  read(bytes, [&](Archive& archive) {
    CHECK(!archive.has("newer"));
    archive("n", count);
  });
  CHECK(count == 7);
  CHECK_FAILS(read(bytes, [&](Archive& a) { a("m", count); }), "m: the value is missing");
  CHECK_FAILS(read(bytes, [&](Archive& a) { a("n", real); }), "n: the value has the wrong type");
  CHECK_FAILS(read(bytes, [&](Archive& a) { a("n", count, 0, 6); }), "n: 7 is not from 0 to 6");
  CHECK_FAILS(read(bytes, [&](Archive& a) { a("part", part, 2); }),
              "part.values: there are 3 by 1 numbers, and not 2 by 1");
  CHECK_FAILS(Archive::from_bytes(bytes, "other", seven), "saved object is test, but this one is");
}

TEST_CASE("what could not be loaded is not saved, and a cache is left out instead") {
  double bad = std::nan("");
  const auto spoil = [&](Archive& archive) { archive("x", bad); };
  CHECK_FAILS(Archive::to_bytes("test", spoil), "x: nan is not from");
  CHECK_FAILS(Archive::to_bytes("test", [](Archive& a) { seven(a), seven(a); }), "used twice");
  CHECK(Archive::to_bytes("test", [&](Archive& archive) {
          CHECK(!archive.cache("c", "", spoil));
          seven(archive);
        }) == Archive::to_bytes("test", seven));
}

TEST_CASE("a cache is loaded only under its key") {
  const auto key = [](std::optional<double> value) { return cache_key("name", value, 3); };
  const std::string bytes =
      Archive::to_bytes("test", [&](Archive& archive) { archive.cache("c", key(0.0), seven); });
  read(bytes, [&](Archive& archive) {
    const auto never = [](Archive& /*cache*/) { FAIL("a stale cache was read"); };
    CHECK(archive.cache("c", key(0.0), seven));
    CHECK(!archive.cache("c", key({}), never));
    CHECK(!archive.cache("c", key(1.0), never));
    CHECK(!archive.cache("d", key(0.0), never));
  });
}

TEST_CASE("every truncation and every flipped bit is refused, with the reason") {
  const std::string bytes = Archive::to_bytes("test", seven);
  CHECK_FAILS(read(""), "is empty");
  for (std::size_t size = 1; size < bytes.size(); ++size) {
    CHECK_FAILS(read(bytes.substr(0, size)), "is truncated");
  }
  CHECK_FAILS(read(bytes + "\n"), "was altered");
  for (std::size_t bit = 0; bit < 8 * bytes.size(); ++bit) {
    std::string altered = bytes;
    const std::size_t at = bit / 8;
    altered[at] = static_cast<char>(altered[at] ^ (1 << (bit % 8)));
    const bool longer = detail::word_at(&altered[16]) > bytes.size();
    CHECK_FAILS(read(altered), at < 8   ? "not a file that lapsrl saved"
                               : longer ? "truncated"
                                        : "was altered");
  }
  std::string newer = bytes;
  newer[8] = 2;
  CHECK_FAILS(read(resealed(newer)), "the file needs a newer lapsrl: its format is version 2");
}

TEST_CASE("a file is replaced whole or not at all, and errors name it") {
  const ScratchFolder folder;
  const fs::path path = folder.write("old.agent", "x,y\n1,2\n");
  const auto load = [](const fs::path& from) { Archive::load(from, "test", seven); };
  CHECK_FAILS(load(path), "old.agent: it is not a file that lapsrl saved");
  CHECK_FAILS(load(folder.path()), "it is a folder");
  CHECK_FAILS(load(folder.path() / "none"), "none: No such file");
  CHECK_FAILS(load(folder.write("empty", "")), "the file is empty");

  CHECK_FAILS(Archive::save(path, "test", [](Archive& a) { a.require(false, "no"); }),
              "old.agent: no");
  CHECK(read_bytes(path) == "x,y\n1,2\n");
  fs::create_directory(folder.path() / "inner");
  CHECK_FAILS(Archive::save(folder.path() / "inner", "test", seven), "inner: Is a directory");
  CHECK_FAILS(Archive::save(folder.path() / "no" / "a", "test", seven), "no/a: No such file");

  constexpr auto secret = fs::perms::owner_read | fs::perms::owner_write;
  fs::permissions(path, secret);
  Archive::save(path, "test", seven);
  load(path);
  CHECK(fs::status(path).permissions() == secret);
  CHECK(std::distance(fs::directory_iterator(folder.path()), {}) == 3);
}
