#pragma once

// What yaml-cpp gets wrong about text in quotes.

#include <string>
#include <string_view>

namespace lapsrl::detail {

/// What is wrong with the scalar that begins at `position` of a config, if it is in quotes: they
/// never close, or only after later keys. Otherwise empty. yaml-cpp takes all that as text.
std::string quote_fault(std::string_view config, std::size_t position);

/// `config` with each of JSON's surrogate pairs, such as \ud83d\ude00, as YAML's one escape.
std::string with_joined_surrogates(std::string_view config);

/// The emitter writes U+FFFD for each of Unicode's noncharacters, such as U+FFFF. So a scalar goes
/// in with those as marks, and the marks in what comes out become escapes.
std::string with_noncharacters_marked(std::string_view scalar);
std::string with_marks_as_escapes(std::string emitted);

}  // namespace lapsrl::detail
