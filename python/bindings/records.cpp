#include "records.hpp"

#include <cmath>

namespace lapsrl::python {
namespace {

/// The digits of a whole number that a double might round, such as an id of 64 bits.
std::optional<std::string> exact_digits(nb::handle value, double rounded) {
  if (std::abs(rounded) < 0x1p53 || !std::isfinite(rounded) || PyFloat_Check(value.ptr()) != 0)
    return {};
  const nb::int_ whole(value);
  if (!whole.equal(value)) return {};
  return nb::str(whole).c_str();
}

nb::dict dictionary_of(nb::handle mapping) {
  if (nb::isinstance<nb::dict>(mapping)) return nb::borrow<nb::dict>(mapping);
  if (!nb::hasattr(mapping, "keys"))
    throw InputError("features must be a dictionary, with a value for each name");
  return nb::borrow<nb::dict>(nb::handle(reinterpret_cast<PyObject*>(&PyDict_Type))(mapping));
}

}  // namespace

Record record_of(nb::handle fields) {
  Record record;
  if (fields.is_none()) return record;
  const nb::dict all = dictionary_of(fields);
  for (const auto [key, value] : all) {
    if (value.is_none() || std::string_view(Py_TYPE(value.ptr())->tp_name).ends_with("NAType"))
      continue;
    const nb::str name(key);
    if (double number = 0; nb::isinstance<nb::str>(value)) {
      record.add(name.c_str(), nb::cast<std::string>(value));
    } else if (!nb::try_cast(value, number)) {
      throw InputError(std::string("the feature '") + name.c_str() +
                       "' is neither a number nor a text");
    } else if (const auto digits = exact_digits(value, number)) {
      record.add(name.c_str(), *digits);
    } else {
      record.add(name.c_str(), number);
    }
  }
  return record;
}

std::vector<std::pair<std::string, Record>> described_arms(nb::handle arms) {
  if (nb::isinstance<nb::str>(arms))
    throw InputError("arms must be a list of names, or a dictionary with a record for each");
  const auto name_of = [](nb::handle name) { return nb::cast<std::string>(nb::str(name)); };
  std::vector<std::pair<std::string, Record>> described;
  if (PyType_HasFeature(Py_TYPE(arms.ptr()), Py_TPFLAGS_MAPPING) != 0) {
    const nb::dict all = dictionary_of(arms);
    for (const auto [name, record] : all) described.emplace_back(name_of(name), record_of(record));
  } else {
    for (const nb::handle name : arms) described.emplace_back(name_of(name), Record());
  }
  return described;
}

}  // namespace lapsrl::python
