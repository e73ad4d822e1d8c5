#pragma once

// Scalars to and from nodes. Each reader throws ConfigError for a node that is something else.

#include <cstdint>
#include <filesystem>
#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <variant>

#include <lapsrl/experiment/config/node.hpp>

namespace lapsrl::detail {

bool read_bool(const ConfigNode& node);
/// Finite. Underscores may group digits.
double read_double(const ConfigNode& node);
/// Always decimal, so 010 is 10. Also 1e4 and 10_000.
std::int64_t read_integer(const ConfigNode& node);
std::uint64_t read_unsigned(const ConfigNode& node);
std::string read_string(const ConfigNode& node);
/// Made absolute, from the folder of the file that it was written in.
std::filesystem::path read_path(const ConfigNode& node);
/// The position of the node's word in `valid`. `what` names it in messages.
std::size_t read_choice(const ConfigNode& node, std::span<const std::string> valid,
                        std::string_view what);

using Literal = std::variant<bool, std::int64_t, std::uint64_t, double>;
/// What `text` stands for without quotes, unless that is text. `.inf` and `.nan` are numbers.
std::optional<Literal> literal_of(const std::string& text);

/// Throws ConfigError saying that `node` is not `expected`.
[[noreturn]] void refuse_kind(const ConfigNode& node, std::string_view expected);

/// Exact, and with the dot that YAML 1.1 needs before an exponent.
ConfigNode number_node(double value);

}  // namespace lapsrl::detail
