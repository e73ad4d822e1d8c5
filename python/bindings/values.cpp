#include "values.hpp"

namespace lapsrl::python {
namespace {

Array owned_array(Vector values, std::initializer_list<std::size_t> shape) {
  auto* held = new Vector(std::move(values));
  const nb::capsule owner(held, [](void* done) noexcept { delete static_cast<Vector*>(done); });
  return {held->data(), shape, owner};
}

nb::object scalar_of(const std::string& text, ConfigNode::Kind kind) {
  const auto literal = kind == ConfigNode::Kind::plain ? detail::literal_of(text) : std::nullopt;
  return literal ? std::visit([](auto value) { return nb::cast(value); }, *literal)
                 : nb::cast(text);
}

}  // namespace

Vector vector_of(const Numbers& numbers) {
  return Eigen::Map<const Vector>(numbers.data(), static_cast<Index>(numbers.size()));
}

Matrix matrix_of(const Rows& rows) {
  return Matrix::Map(rows.data(), static_cast<Index>(rows.shape(1)),
                     static_cast<Index>(rows.shape(0)))
      .transpose();
}

Array array_of(const Eigen::Ref<const Vector>& values) {
  return owned_array(values, {static_cast<std::size_t>(values.size())});
}

Array array_of_rows(const Matrix& values) {
  return owned_array(values.reshaped<Eigen::RowMajor>(), {static_cast<std::size_t>(values.rows()),
                                                          static_cast<std::size_t>(values.cols())});
}

NamedDraws arrays_of(const PosteriorDraws& draws) {
  std::map<std::string, Array> arrays;
  for (const auto& [name, values] : draws.by_name)
    arrays.emplace(name, values.cols() == 1 ? array_of(values.col(0)) : array_of_rows(values));
  return {std::move(arrays), draws.report.warnings({.automatic = true, .adaptive = true})};
}

Offer offer_of(std::vector<Index> arms, const Vector& features, bool is_complete) {
  const Index count = std::ssize(arms);
  if (count == 0) return {};
  if (features.size() % count != 0) throw InputError("each arm needs a row of features");
  return {std::move(arms), features.reshaped(features.size() / count, count), is_complete};
}

nb::object object_of(const ConfigNode& node) {
  if (node.is_null()) return nb::none();
  if (node.is_map()) {
    nb::dict map;
    for (const ConfigNode& child : node.children)
      map[scalar_of(child.key, child.key_kind)] = object_of(child);
    return map;
  }
  if (node.is_list()) {
    nb::list list;
    for (const ConfigNode& child : node.children) list.append(object_of(child));
    return list;
  }
  return scalar_of(node.value, node.kind);
}

}  // namespace lapsrl::python
