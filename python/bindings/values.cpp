#include "values.hpp"

namespace lapsrl::python {
namespace {

Array owned_array(Vector values, std::initializer_list<std::size_t> shape) {
  auto* held = new Vector(std::move(values));
  const nb::capsule owner(held, [](void* done) noexcept { delete static_cast<Vector*>(done); });
  return {held->data(), shape, owner};
}

}  // namespace

Vector vector_of(const Numbers& numbers) {
  return Eigen::Map<const Vector>(numbers.data(), static_cast<Index>(numbers.size()));
}

Array array_of(const Eigen::Ref<const Vector>& values) {
  return owned_array(values, {static_cast<std::size_t>(values.size())});
}

Array array_of_rows(const Matrix& values) {
  return owned_array(values.reshaped<Eigen::RowMajor>(), {static_cast<std::size_t>(values.rows()),
                                                          static_cast<std::size_t>(values.cols())});
}

nb::object object_of(const ConfigNode& node) {
  if (node.is_null()) return nb::none();
  if (node.is_map()) {
    nb::dict map;
    for (const ConfigNode& child : node.children) map[nb::cast(child.key)] = object_of(child);
    return std::move(map);
  }
  if (node.is_list()) {
    nb::list list;
    for (const ConfigNode& child : node.children) list.append(object_of(child));
    return std::move(list);
  }
  if (node.kind != ConfigNode::Kind::plain) return nb::cast(node.value);
  if (node.value == "true" || node.value == "false") return nb::cast(node.value == "true");
  try {
    const bool is_whole = node.value.find_first_not_of("+-0123456789") == std::string::npos;
    return is_whole ? nb::cast(detail::read_integer(node)) : nb::cast(detail::read_double(node));
  } catch (const ConfigError&) {
    return nb::cast(node.value);
  }
}

}  // namespace lapsrl::python
