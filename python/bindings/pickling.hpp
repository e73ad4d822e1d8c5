#pragma once

#include <lapsrl/core/archive.hpp>

#include "values.hpp"

namespace lapsrl::python {

/// Makes a class pickle as the bytes that its persist() saves. `kind` names it, as "a log".
template <class Kind>
void pickle_persisted(nb::class_<Kind> type, std::string_view kind) {
  type.def("__getstate__",
           [kind](Kind& self) {
             const std::string bytes =
                 Archive::to_bytes(kind, [&](Archive& archive) { self.persist(archive); });
             return nb::bytes(bytes.data(), bytes.size());
           })
      .def("__setstate__", [kind](Kind* self, const nb::bytes& state) {
        Kind loaded;
        Archive::from_bytes({state.c_str(), state.size()}, kind,
                            [&](Archive& archive) { loaded.persist(archive); });
        new (self) Kind(std::move(loaded));
      });
}

/// Makes an aggregate pickle as these, which are all its fields in order. A pickle may lack the
/// last.
template <class Kind, class... Fields>
void pickle_fields(nb::class_<Kind> type, Fields Kind::*... fields) {
  type.def("__getstate__", [=](const Kind& self) { return std::tuple(self.*fields...); })
      .def("__setstate__", [=](Kind* self, const nb::tuple& state) {
        Kind loaded;
        std::size_t k = 0;
        ((k < state.size() ? void(loaded.*fields = nb::cast<Fields>(state[k++])) : void()), ...);
        new (self) Kind(std::move(loaded));
      });
}

}  // namespace lapsrl::python
