#include <algorithm>

#include <boost/locale/encoding_utf.hpp>

#include <lapsrl/core/error.hpp>
#include <lapsrl/data/detail/encoding.hpp>

namespace lapsrl {
namespace {

namespace utf = boost::locale::utf;

bool is_utf8(std::string_view bytes) {
  const auto is_ascii = [](unsigned char c) { return c < 0x80; };
  for (auto next = bytes.begin();
       (next = std::find_if_not(next, bytes.end(), is_ascii)) != bytes.end();) {
    const utf::code_point point = utf::utf_traits<char>::decode(next, bytes.end());
    if (point == utf::illegal || point == utf::incomplete) return false;
  }
  return true;
}

std::string from_utf16(std::string_view bytes, bool big_endian) {
  std::u16string units;
  for (std::size_t i = 0; i + 1 < bytes.size(); i += 2) {
    const auto high = static_cast<unsigned char>(bytes[big_endian ? i : i + 1]);
    const auto low = static_cast<unsigned char>(bytes[big_endian ? i + 1 : i]);
    units += static_cast<char16_t>(high << 8 | low);
  }
  try {
    if (bytes.size() % 2 != 0) throw boost::locale::conv::conversion_error();
    return boost::locale::conv::utf_to_utf<char>(units, boost::locale::conv::stop);
  } catch (const boost::locale::conv::conversion_error&) {
    throw InputError("the file looks like UTF-16 text but is damaged");
  }
}

std::string from_windows_1252(std::string_view bytes) {
  // Bytes 0x80 to 0x9F. All others equal their code point.
  constexpr std::u16string_view special =
      u"€\uFFFD‚ƒ„…†‡ˆ‰Š‹Œ\uFFFDŽ\uFFFD\uFFFD‘’“”•–—˜™š›œ\uFFFDžŸ";
  std::u16string units;
  for (const char c : bytes) {
    const auto byte = static_cast<unsigned char>(c);
    units += byte >= 0x80 && byte < 0xA0 ? special[byte - 0x80] : char16_t{byte};
  }
  return boost::locale::conv::utf_to_utf<char>(units);
}

void unify_line_ends(std::string& text) {
  std::size_t kept = 0;
  for (std::size_t i = 0; i < text.size(); ++i) {
    if (text[i] == '\r' && text[i + 1] == '\n') continue;
    text[kept++] = text[i] == '\r' ? '\n' : text[i];
  }
  text.resize(kept);
}

}  // namespace

void detail::refuse_binary() { throw InputError("the file is binary, not text"); }

std::string decode_text(std::string bytes) {
  // Without a byte-order mark, UTF-16 shows in the zero half of its first character.
  const bool two = bytes.size() >= 2;
  if (bytes.starts_with("\xFF\xFE") || (two && bytes[0] != '\0' && bytes[1] == '\0')) {
    bytes = from_utf16(bytes, false);
  } else if (bytes.starts_with("\xFE\xFF") || (two && bytes[0] == '\0' && bytes[1] != '\0')) {
    bytes = from_utf16(bytes, true);
  }
  if (bytes.starts_with("\xEF\xBB\xBF")) bytes.erase(0, 3);
  if (bytes.find('\0') != std::string::npos) detail::refuse_binary();
  if (!is_utf8(bytes)) bytes = from_windows_1252(bytes);
  if (bytes.find('\r') != std::string::npos) unify_line_ends(bytes);
  return bytes;
}

}  // namespace lapsrl
