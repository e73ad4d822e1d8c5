#include <algorithm>
#include <array>
#include <cerrno>
#include <cstdint>
#include <memory>
#include <type_traits>
#include <utility>

#include <fmt/format.h>
#include <iconv.h>

#include <lapsrl/core/error.hpp>
#include <lapsrl/core/text/encoding.hpp>
#include <lapsrl/core/text/phrases.hpp>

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

/// That of the byte-order mark, or UTF-8 if there is none.
const char* marked_encoding(std::string_view bytes) {
  using namespace std::string_view_literals;
  // The mark of UTF-32LE begins with that of UTF-16LE.
  for (const auto& [mark, encoding] : {std::pair("\xFF\xFE\0\0"sv, "UTF-32LE"),
                                       {"\0\0\xFE\xFF"sv, "UTF-32BE"},
                                       {"\xFF\xFE"sv, "UTF-16LE"},
                                       {"\xFE\xFF"sv, "UTF-16BE"}}) {
    if (bytes.starts_with(mark)) return encoding;
  }
  return "UTF-8";
}

std::string to_utf8(std::string bytes, const std::string& encoding, const Decoding& decoding) {
  // No name is the locale's encoding to iconv, and a slash would let it drop what it cannot read.
  const bool is_name = !encoding.empty() && encoding.find('/') == std::string::npos;
  // UTF-8 is only checked, so a large file need not be held twice. The check converts to UTF-32,
  // since glibc's UTF-8 allows code points beyond Unicode's last.
  const bool is_unchanged = encoding == "UTF-8";
  const char* target = is_unchanged ? "UTF-32LE" : "UTF-8";
  iconv_t opened = is_name ? iconv_open(target, encoding.c_str()) : nullptr;
  if (!is_name || reinterpret_cast<std::intptr_t>(opened) == -1) {
    throw InputError(fmt::format(
        "the `encoding` {} is unknown. `iconv --list` shows the names, such as SHIFT_JIS, "
        "MACINTOSH and WINDOWS-1251",
        quote(encoding)));
  }
  const std::unique_ptr<std::remove_pointer_t<iconv_t>, int (*)(iconv_t)> converter(opened,
                                                                                    iconv_close);
  std::string text;
  if (!is_unchanged) text.reserve(bytes.size());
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
    if (!is_unchanged) text.append(room.data(), end);
    if (!failed) continue;
    if (is_unchanged) text.assign(bytes.data(), next);
    unify_line_ends(text);
    throw InputError(fmt::format("{} {} is not {}. {}", decoding.line,
                                 1 + std::ranges::count(text, '\n'), encoding, decoding.remedy));
  }
  return is_unchanged ? std::move(bytes) : to_utf8(std::move(text), "UTF-8", decoding);
}

}  // namespace

void detail::refuse_binary(const Decoding& decoding) {
  throw InputError(fmt::format(
      "the file is binary, not text, or is UTF-16 or UTF-32 with no byte-order mark. {}",
      decoding.remedy));
}

std::string decode_text(std::string bytes, const Decoding& decoding) {
  const std::string encoding = decoding.encoding.value_or(marked_encoding(bytes));
  std::string text = to_utf8(std::move(bytes), encoding, decoding);
  if (text.starts_with(utf8_mark)) text.erase(0, utf8_mark.size());
  if (text.find('\0') != std::string::npos) detail::refuse_binary(decoding);
  if (text.find('\r') != std::string::npos) unify_line_ends(text);
  return text;
}

}  // namespace lapsrl
