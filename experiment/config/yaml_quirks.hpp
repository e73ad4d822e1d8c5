#pragma once

// What yaml-cpp gets wrong.

#include <string>
#include <string_view>

#include <lapsrl/experiment/config/node.hpp>

namespace lapsrl::detail {

/// Throws ConfigError for what editors and web pages leave in a config, and yaml-cpp either
/// misreads or reports as an unrelated fault.
void check_lines(const std::string& config, Origin origin);

/// yaml-cpp takes all that comes after an open quote as text, even later settings and the end of
/// the config. This is what is wrong with the scalar at `begin`, after which it found no node
/// before `end`; or empty.
std::string quote_fault(std::string_view config, std::size_t begin, std::size_t end);

/// `config` with each of JSON's surrogate pairs, such as \ud83d\ude00, as YAML's one escape.
std::string with_joined_surrogates(std::string_view config);

/// yaml-cpp gives the escapes \N and \_ as single bytes of Latin-1, in text that is UTF-8.
std::string with_whole_characters(std::string_view scalar);

/// The emitter writes U+FFFD for each of Unicode's noncharacters, such as U+FFFF. So a scalar goes
/// in with those as marks, and the marks in what comes out become escapes.
std::string with_noncharacters_marked(std::string_view scalar);
std::string with_marks_as_escapes(std::string emitted);

}  // namespace lapsrl::detail
