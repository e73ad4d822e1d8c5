#pragma once

#include <optional>
#include <string>
#include <string_view>

namespace lapsrl {

/// The shortest text that reads back as exactly `value`, in any locale.
std::string format_number(double value);

/// A finite decimal number that fills the whole of `text`, in any locale.
std::optional<double> parse_number(std::string_view text);

}  // namespace lapsrl
