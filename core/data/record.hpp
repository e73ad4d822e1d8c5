#pragma once

#include <cmath>
#include <concepts>
#include <initializer_list>
#include <string>
#include <string_view>
#include <utility>
#include <variant>
#include <vector>

namespace lapsrl {

namespace limits {
/// From here on, a double holds only some integers.
inline constexpr double exact_integers = 0x1p53;
}  // namespace limits

/// One context by names: `Record{{"age", 31}, {"country", "se"}}`. It owns its texts.
class Record {
 public:
  struct Field {
    Field(std::string_view field_name, std::floating_point auto number)
        : name(field_name), value(static_cast<double>(number)) {}
    /// A bool counts as 1 or 0. An integer that is too long for a double is kept as its digits, so
    /// that ids stay apart.
    template <std::integral Integer>
      requires(!std::same_as<Integer, char>)
    Field(std::string_view field_name, Integer integer)
        : name(field_name), value(static_cast<double>(integer)) {
      if (std::abs(static_cast<double>(integer)) >= limits::exact_integers)
        value = std::to_string(integer);
    }
    Field(std::string_view field_name, std::string_view text)
        : name(field_name), value(std::in_place_type<std::string>, text) {}

    std::string name;
    std::variant<double, std::string> value;
  };

  Record() = default;
  Record(std::initializer_list<Field> fields) : fields_(fields) {}

  /// Appends a number or a text.
  Record& add(std::string_view name, const auto& value) {
    fields_.emplace_back(name, value);
    return *this;
  }

  const std::vector<Field>& fields() const { return fields_; }

 private:
  std::vector<Field> fields_;
};

}  // namespace lapsrl
