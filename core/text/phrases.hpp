#pragma once

// Parts of messages.

#include <span>
#include <string>
#include <string_view>

namespace lapsrl {

std::string join(std::span<const std::string> words, std::string_view separator = ", ");

/// `text` in quotes for a message: shortened, and with control characters made visible.
std::string quote(std::string_view text);

/// The end of a message about an unknown `word`: the nearest of `valid`, how the two differ if
/// that cannot be seen, and the whole list.
std::string suggest(std::string_view word, std::span<const std::string> valid);

}  // namespace lapsrl
