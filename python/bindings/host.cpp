#include "host.hpp"

#include <chrono>
#include <future>

namespace lapsrl::python {

void Host::give_up() {
  if (!error_) error_ = std::current_exception();
  stop_ = true;
}

void Host::watch(const std::function<void()>& work) {
  std::future<void> done = std::async(std::launch::async, work);
  const auto has_ended = [&] {
    const WithoutGil released;
    return done.wait_for(std::chrono::milliseconds(50)) == std::future_status::ready;
  };
  while (!has_ended()) {
    try {
      if (PyErr_CheckSignals() != 0) throw nb::python_error();
    } catch (const nb::python_error&) {
      give_up();
    }
  }
  try {
    const WithoutGil released;  // This joins the thread, which may need the GIL to end.
    done.get();
  } catch (...) {
    give_up();
  }
  if (error_) std::rethrow_exception(std::exchange(error_, nullptr));
}

Held::Held(std::shared_ptr<Host> host, nb::object object)
    : host_(std::move(host)), object_(new nb::object(std::move(object)), [](nb::object* done) {
        const WithGil held;
        try {
          Py_XDECREF(done->release().ptr());  // This may run Python code.
        } catch (...) {
          sleep_if_ended();
        }
        delete done;
      }) {}

}  // namespace lapsrl::python
