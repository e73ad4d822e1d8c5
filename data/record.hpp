#pragma once

#include <concepts>
#include <initializer_list>
#include <string>
#include <string_view>
#include <utility>
#include <variant>
#include <vector>

namespace lapsrl {

/// One context by names: `Record{{"age", 31}, {"country", "se"}}`. It owns its texts.
class Record {
 public:
  struct Field {
    /// A bool counts as 1 or 0.
    template <class Number>
      requires(std::is_arithmetic_v<Number> && !std::same_as<Number, char>)
    Field(std::string_view field_name, Number number)
        : name(field_name), value(static_cast<double>(number)) {}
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
