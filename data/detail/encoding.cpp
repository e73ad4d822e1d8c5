#include <algorithm>
#include <array>
#include <cerrno>
#include <cstdint>
#include <memory>
#include <type_traits>

#include <boost/locale/utf.hpp>
#include <fmt/format.h>
#include <iconv.h>

#include <lapsrl/core/detail/phrases.hpp>
#include <lapsrl/core/error.hpp>
#include <lapsrl/data/detail/encoding.hpp>

namespace lapsrl {
namespace {

constexpr std::string_view utf8_mark = "\xEF\xBB\xBF";

void unify_line_ends(std::string& text) {
  std::size_t kept = 0;
  for (std::size_t i = 0; i < text.size(); ++i) {
    if (text[i] == '\r' && text[i + 1] == '\n') continue;
    text[kept++] = text[i] == '\r' ? '\n' : text[i];
  }
  text.resize(kept);
}

/// `before` is the text up to the fault.
[[noreturn]] void refuse_line(std::string before, std::string_view problem,
                              const Decoding& decoding) {
  unify_line_ends(before);
  throw InputError(fmt::format("{} {} {}. {}", decoding.line, 1 + std::ranges::count(before, '\n'),
                               problem, decoding.remedy));
}

std::string to_utf8(std::string& bytes, const std::string& encoding, std::string_view problem,
                    const Decoding& decoding) {
  // No name is the locale's encoding to iconv, and a slash would let it drop what it cannot read.
  const bool is_name = !encoding.empty() && encoding.find('/') == std::string::npos;
  iconv_t opened = is_name ? iconv_open("UTF-8", encoding.c_str()) : nullptr;
  if (!is_name || reinterpret_cast<std::intptr_t>(opened) == -1) {
    throw InputError(fmt::format(
        "the `encoding` {} is unknown. `iconv --list` shows the names, such as SHIFT_JIS, "
        "MACINTOSH and WINDOWS-1251",
        quote(encoding)));
  }
  const std::unique_ptr<std::remove_pointer_t<iconv_t>, int (*)(iconv_t)> converter(opened,
                                                                                    iconv_close);
  std::string text;
  text.reserve(bytes.size());
  char* next = bytes.data();
  std::array<char, 65536> room{};
  std::size_t left = bytes.size();
  for (bool done = false; !done;) {
    done = left == 0;  // A last call with no input gives what the converter holds back.
    char* end = room.data();
    std::size_t free = room.size();
    const bool failed =
        iconv(converter.get(), done ? nullptr : &next, &left, &end, &free) == SIZE_MAX &&
        errno != E2BIG;
    text.append(room.data(), end);
    if (failed) refuse_line(std::move(text), problem, decoding);
  }
  return text;
}

/// The lines that are not all ASCII, by whether they are UTF-8.
struct Utf8Census {
  explicit Utf8Census(std::string_view bytes) {
    namespace utf = boost::locale::utf;
    const auto is_ascii = [](unsigned char c) { return c < 0x80; };
    for (auto next = bytes.begin();
         (next = std::find_if_not(next, bytes.end(), is_ascii)) != bytes.end();) {
      const std::size_t start = next - bytes.begin();
      const auto end =
          std::find_if(next, bytes.end(), [](char c) { return c == '\n' || c == '\r'; });
      bool whole = true;
      while (whole && next != end)
        whole = utf::is_valid_codepoint(utf::utf_traits<char>::decode(next, end));
      // Windows-1252 is UTF-8 by chance where a capital meets a sign, but hardly with these two.
      certain =
          certain ||
          (whole && bytes.substr(start, end - bytes.begin() - start).find_first_of("\xC3\xE2") !=
                        bytes.npos);
      if (!whole && invalid == 0) first_invalid = start;
      ++(whole ? valid : invalid);
      next = end;
    }
  }

  std::size_t valid = 0;
  std::size_t invalid = 0;
  bool certain = false;           ///< Whether one of the valid lines is so by no chance.
  std::size_t first_invalid = 0;  ///< A byte in that line.
};

std::string guess_to_utf8(std::string bytes, bool marked_utf8, const Decoding& decoding) {
  // Without a byte-order mark, UTF-16 shows in the zero half of its first character.
  const bool two = bytes.size() >= 2;
  const bool little =
      bytes.starts_with("\xFF\xFE") || (two && bytes[0] != '\0' && bytes[1] == '\0');
  const bool big = bytes.starts_with("\xFE\xFF") || (two && bytes[0] == '\0' && bytes[1] != '\0');
  if (little || big) {
    return to_utf8(bytes, little ? "UTF-16LE" : "UTF-16BE",
                   "is damaged, in a file that looks like UTF-16", decoding);
  }
  if (bytes.find('\0') != std::string::npos) detail::refuse_binary(decoding);
  const Utf8Census census(bytes);
  if (census.invalid == 0) return bytes;
  if (marked_utf8 || census.certain || census.valid >= census.invalid) {
    refuse_line(bytes.substr(0, census.first_invalid),
                "is not UTF-8, as other parts of the file are",
                {.line = decoding.line, .remedy = "Correct it, and save the file as UTF-8"});
  }
  return to_utf8(bytes, "WINDOWS-1252", "is neither UTF-8 nor Windows-1252", decoding);
}

}  // namespace

void detail::refuse_binary(const Decoding& decoding) {
  throw InputError(
      fmt::format("the file is binary, not text, or else is UTF-32. {}", decoding.remedy));
}

std::string decode_text(std::string bytes, const Decoding& decoding) {
  const bool marked_utf8 = bytes.starts_with(utf8_mark);
  if (marked_utf8) bytes.erase(0, utf8_mark.size());
  std::string text = decoding.encoding ? to_utf8(bytes, *decoding.encoding,
                                                 "is not " + quote(*decoding.encoding), decoding)
                                       : guess_to_utf8(std::move(bytes), marked_utf8, decoding);
  if (text.starts_with(utf8_mark)) text.erase(0, utf8_mark.size());
  if (text.find('\0') != std::string::npos) detail::refuse_binary(decoding);
  if (text.find('\r') != std::string::npos) unify_line_ends(text);
  return text;
}

}  // namespace lapsrl
