#include "gil.hpp"

#include <atomic>
#include <chrono>
#include <exception>
#include <thread>

namespace lapsrl::python {
namespace {

/// The one that shuts the interpreter down, and may still use it meanwhile.
std::atomic<std::thread::id> exiting_thread;

[[noreturn]] void sleep_until_exit() {
  while (true) std::this_thread::sleep_for(std::chrono::hours(1));
}

/// Returns `work()`, which takes the GIL or runs Python code.
auto unless_exiting(auto work) {
  if (Py_IsInitialized() == 0 && std::this_thread::get_id() != exiting_thread) sleep_until_exit();
  try {
    return work();
  } catch (...) {  // C code throws nothing else.
    sleep_until_exit();
  }
}

/// A second claim on a thread's state, so that Python does not delete it after each callback.
struct ThreadStateClaim {
  ThreadStateClaim() { PyGILState_Ensure(); }
  ThreadStateClaim(const ThreadStateClaim&) = delete;
  ThreadStateClaim& operator=(const ThreadStateClaim&) = delete;
  ~ThreadStateClaim() {
    unless_exiting([] {
      PyEval_RestoreThread(PyGILState_GetThisThreadState());
      PyGILState_Release(PyGILState_UNLOCKED);
    });
  }
};

}  // namespace

void watch_for_exit() {
  nanobind::module_::import_("atexit").attr("register")(
      nanobind::cpp_function([] { exiting_thread = std::this_thread::get_id(); }));
}

void sleep_if_ended() {
  // The unwinding of pthread_exit() is no C++ exception.
  if (!std::current_exception()) sleep_until_exit();
}

WithoutGil::~WithoutGil() {
  unless_exiting([this] { PyEval_RestoreThread(state_); });
}

WithGil::WithGil()
    : state_(unless_exiting([] {
        const bool is_new = PyGILState_GetThisThreadState() == nullptr;
        const PyGILState_STATE state = PyGILState_Ensure();
        if (is_new) {
          thread_local const ThreadStateClaim claim;
        }
        return state;
      })) {}

}  // namespace lapsrl::python
