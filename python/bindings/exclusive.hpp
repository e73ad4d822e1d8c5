#pragma once

#include <atomic>
#include <concepts>
#include <optional>

#include <lapsrl/core/owned.hpp>

#include "gil.hpp"

namespace lapsrl::python {

/// A component that serves one call at a time, without the GIL. To wait for its turn could deadlock
/// a callback, so a second call is refused.
template <class Component>
class Exclusive {
 public:
  explicit Exclusive(Owned<Component> component) : component_(std::move(component)) {}

  auto use(auto work) {
    std::optional<Turn> turn(std::in_place, is_busy_);
    const WithoutGil released;
    if constexpr (std::invocable<decltype(work), Component&>) {
      return work(*component_);
    } else {
      // What it passes to `lend` may use the component itself.
      const auto lend = [&](auto borrow) {
        turn.reset();
        const auto result = borrow();
        turn.emplace(is_busy_);
        return result;
      };
      return work(*component_, lend);
    }
  }

 protected:
  const Component& component() const { return *component_; }

 private:
  class Turn {
   public:
    explicit Turn(std::atomic<bool>& is_busy) : is_busy_(is_busy) {
      if (is_busy.exchange(true))
        throw Error("this object is in use, by another thread or by the caller of this callback");
    }
    Turn(const Turn&) = delete;
    Turn& operator=(const Turn&) = delete;
    ~Turn() { is_busy_ = false; }

   private:
    std::atomic<bool>& is_busy_;
  };

  Owned<Component> component_;
  std::atomic<bool> is_busy_ = false;
};

}  // namespace lapsrl::python
