#pragma once

// Once the interpreter is shutting down, Python ends any other thread that asks for the GIL by
// unwinding its stack, which aborts a C++ program. Such a thread is put to sleep instead, as it is
// from Python 3.14 on. So use these, and not nanobind's guards.

#include <nanobind/nanobind.h>

namespace lapsrl::python {

/// Call it once, with the GIL.
void watch_for_exit();

/// For a `catch (...)` round Python code: never returns if Python is ending this thread.
void sleep_if_ended();

/// Lets go of the GIL for its lifetime.
class WithoutGil {
 public:
  WithoutGil() : state_(PyEval_SaveThread()) {}
  WithoutGil(const WithoutGil&) = delete;
  WithoutGil& operator=(const WithoutGil&) = delete;
  ~WithoutGil();

 private:
  PyThreadState* state_;
};

/// Holds the GIL for its lifetime, on any thread. One that Python did not start keeps its Python
/// state, and so its `threading.local` values, until it ends. It must be joined without the GIL.
class WithGil {
 public:
  WithGil();
  WithGil(const WithGil&) = delete;
  WithGil& operator=(const WithGil&) = delete;
  ~WithGil() { PyGILState_Release(state_); }

 private:
  PyGILState_STATE state_;
};

/// For a bound function that runs without the GIL.
using Unlocked = nanobind::call_guard<WithoutGil>;

}  // namespace lapsrl::python
