#pragma once

// Names that look the same in print, but are different bytes.

#include <string>
#include <string_view>

namespace lapsrl::detail {

/// What spellings of one name share: its characters in lower case and at normal width, composed,
/// and without invisible ones or spaces at the ends. All accented Latin letters count as one.
std::u32string appearance(std::string_view text);

/// A sentence, after a space, that gives the code points in which two similar names differ and the
/// cause. Empty if they differ only in printed ASCII, which the eye can see.
std::string hidden_difference(std::string_view a, std::string_view b);

}  // namespace lapsrl::detail
