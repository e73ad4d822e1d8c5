#include "calls.hpp"

#include <algorithm>
#include <string>

namespace lapsrl::python {
namespace {

/// An object's memory, if that is doubles in C's order.
class Doubles {
 public:
  explicit Doubles(nb::handle object) {
    if (PyObject_GetBuffer(object.ptr(), &view_, PyBUF_C_CONTIGUOUS | PyBUF_FORMAT) != 0)
      PyErr_Clear();
  }
  Doubles(const Doubles&) = delete;
  Doubles& operator=(const Doubles&) = delete;
  ~Doubles() { PyBuffer_Release(&view_); }

  bool is_valid() const { return view_.obj != nullptr && std::string_view(view_.format) == "d"; }
  Eigen::Map<Vector> numbers() const {
    return {static_cast<double*>(view_.buf), view_.len / Index{sizeof(double)}};
  }

 private:
  Py_buffer view_{};
};

/// An import may let go of the GIL, so no lock of a static's may be held meanwhile. The function is
/// never released, as the interpreter may be gone by then.
nb::handle imported(PyObject*& kept, const char* module, const char* name) {
  if (kept == nullptr) kept = nb::object(nb::module_::import_(module).attr(name)).release().ptr();
  return kept;
}

nb::object empty_array(std::initializer_list<Index> shape) {
  static PyObject* kept = nullptr;
  const nb::handle empty = imported(kept, "numpy", "empty");
  return shape.size() == 1 ? empty(shape.begin()[0])
                           : empty(nb::make_tuple(shape.begin()[0], shape.begin()[1]));
}

}  // namespace

nb::object argument_of(std::span<const double> numbers, std::initializer_list<Index> shape) {
  nb::object array = empty_array(shape);
  std::ranges::copy(numbers, Doubles(array).numbers().data());
  return array;
}

nb::object argument_of(const Eigen::Ref<const Vector>& values) {
  return argument_of({values.data(), static_cast<std::size_t>(values.size())}, {values.size()});
}

nb::object argument_of_rows(const Matrix& rows) {
  nb::object array = empty_array({rows.rows(), rows.cols()});
  const Doubles memory(array);
  Matrix::Map(memory.numbers().data(), rows.cols(), rows.rows()) = rows.transpose();
  return array;
}

Vector numbers_in(nb::handle given) {
  if (PyFloat_Check(given.ptr())) return Vector::Constant(1, PyFloat_AsDouble(given.ptr()));
  if (const Doubles memory(given); memory.is_valid()) return memory.numbers();
  static PyObject* kept = nullptr;
  return Doubles(imported(kept, "lapsrl._values", "flat")(given)).numbers();
}

double read_value_and_gradient(nb::handle given, Vector& gradient) {
  if (!(nb::isinstance<nb::tuple>(given) || nb::isinstance<nb::list>(given)) || nb::len(given) != 2)
    throw InputError("the function must return a pair: a value and its gradient");
  const Vector value = numbers_in(given[0]);
  Vector slopes = numbers_in(given[1]);
  if (value.size() != 1 || slopes.size() != gradient.size()) {
    throw InputError("the function must return one value and a gradient of length " +
                     std::to_string(gradient.size()) + ", but gave " +
                     std::to_string(value.size()) + " and " + std::to_string(slopes.size()));
  }
  gradient = std::move(slopes);
  return value[0];
}

Vector column_in(nb::handle given, Index rows, std::string_view who) {
  Vector column = numbers_in(given);
  if (column.size() == rows) return column;
  throw InputError(std::string(who) + " must give a value for each of " + std::to_string(rows) +
                   " rows, but gave " + std::to_string(column.size()));
}

}  // namespace lapsrl::python
