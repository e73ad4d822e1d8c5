#pragma once

// The way from Python into C++ and back. C++ runs without the GIL, takes it only for a callback,
// and never waits for anything else while it has it. So threads cannot deadlock.

#include <atomic>
#include <exception>
#include <functional>
#include <memory>

#include <lapsrl/experiment/parallel.hpp>

#include "gil.hpp"
#include "values.hpp"

namespace lapsrl::python {

/// What the callbacks of one call, or of one agent, share.
class Host {
 public:
  /// What becomes of an exception in a callback.
  enum class Failure {
    ends_call,  ///< It leaves the call that led to it.
    stops_all,  ///< It also stops the other threads of watch().
    fails_run,  ///< It becomes an Error, which an experiment records before it goes on.
  };

  explicit Host(Failure failure) : failure_(failure) {}

  /// Returns `work()`, which runs with the GIL, from any thread that is without it.
  auto call(auto work) {
    if (stop_) throw Interrupted();
    const WithGil held;
    has_called_ = true;
    try {
      return work();
    } catch (const nb::python_error& error) {
      if (failure_ == Failure::fails_run) throw Error(error.what());
      if (failure_ == Failure::ends_call) {
        // The library may get over a std::exception, and must not get over a KeyboardInterrupt.
        if (!error.matches(PyExc_Exception)) throw std::nested_exception();
        throw;
      }
      give_up();
      throw Interrupted();
    } catch (...) {
      sleep_if_ended();
      throw;
    }
  }

  /// Runs `work` on a thread of its own, and meanwhile answers signals. Requires the GIL. Throws
  /// the first exception of a callback or a signal's handler, or else that of `work`.
  void watch(const std::function<void()>& work);
  bool has_called() const { return has_called_; }
  ParallelOptions parallel(Index jobs) const { return {jobs, &stop_}; }

 private:
  /// Keeps the exception that is being handled. Requires the GIL.
  void give_up();

  Failure failure_;
  std::atomic<bool> stop_ = false;
  bool has_called_ = false;  ///< The GIL guards it.
  std::exception_ptr error_;
};

/// A Python object that C++ may copy and destroy without the GIL.
class Held {
 public:
  Held(std::shared_ptr<Host> host, nb::object object);

  /// Returns `work(object)`, which runs with the GIL.
  auto use(auto work) const {
    return host_->call([&] { return work(*object_); });
  }
  /// Holds what `work(object)` returns.
  Held make(auto work) const {
    return use([&](nb::handle object) { return Held(host_, work(object)); });
  }

 private:
  std::shared_ptr<Host> host_;
  std::shared_ptr<nb::object> object_;
};

}  // namespace lapsrl::python
