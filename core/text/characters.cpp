#include <boost/locale/utf.hpp>

#include <lapsrl/core/text/characters.hpp>

namespace lapsrl::detail {

Character take_character(std::string_view& text) {
  namespace utf = boost::locale::utf;
  auto end = text.begin();
  const utf::code_point code = utf::utf_traits<char>::decode(end, text.end());
  const Character taken = utf::is_valid_codepoint(code)
                              ? Character{code, {text.begin(), end}}
                              : Character{replacement_character, text.substr(0, 1), false};
  text.remove_prefix(taken.bytes.size());
  return taken;
}

std::string lower_case(std::string_view text) {
  std::string lower(text);
  for (char& c : lower) c = c >= 'A' && c <= 'Z' ? static_cast<char>(c - 'A' + 'a') : c;
  return lower;
}

}  // namespace lapsrl::detail
