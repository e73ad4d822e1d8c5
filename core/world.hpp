#pragma once

#include <string_view>

#include <lapsrl/core/point.hpp>

namespace lapsrl {

/// Something that can be planned in. Models make worlds from parameters, environments hold the
/// true one, and a planner accepts the kinds that it knows. Derive from it to add a kind.
class World {
 public:
  virtual ~World() = default;
  /// What this is, for messages: "arm values", "a linear system".
  virtual std::string_view kind() const = 0;
};

/// The expected reward of each arm of a bandit.
class ArmValues : public World {
 public:
  std::string_view kind() const final { return "arm values"; }
  /// One value per arm. The reference lasts until the next call.
  virtual const Vector& values(const Observation& context) const = 0;
  /// Whether they are linear in the context, but for its outliers.
  virtual bool is_linear() const { return false; }
};

/// Arm values that do not depend on a context.
class ArmMeans final : public ArmValues {
 public:
  const Vector& values(const Observation& /*context*/) const override { return means; }

  Vector means;
};

}  // namespace lapsrl
