#pragma once

#include <cstdint>
#include <memory>

#include <lapsrl/core/dynamics.hpp>
#include <lapsrl/core/options.hpp>
#include <lapsrl/planners/planner.hpp>

namespace lapsrl {

namespace detail {
class GuidedSearch;
}

struct ValueSearchOptions {
  std::optional<Index> states{};

  void fields(auto& field) {
    field("states", states, Range{10, 1e5},
          "How many reachable states the values are computed on. Default: 6,000, or 600 where an "
          "observation is one number.");
  }
};

/// Plans for the whole episode in simulated dynamics. At its first step it finds the states that
/// can be reached, and computes their values. Each action then comes from icem's search, with those
/// values at the end of its plans where they matter. It takes discrete and continuous actions, and
/// allows for the noise of NoisyDynamics. Its values are good where the reachable states have up to
/// about five dimensions.
class ValueSearch final : public Planner, public WithOptions<ValueSearchOptions> {
 public:
  using WithOptions::WithOptions;
  /// With discrete actions, a planner that is made for the task comes first.
  static int default_priority(const EnvSpec& spec) {
    return spec.action_space.is_discrete() ? -1 : 0;
  }

  std::string_view name() const override { return "value_search"; }
  bool accepts(const World& world) const override;
  /// Whether its graph of states and actions would be within the limit.
  bool has_room_for(const EnvSpec& spec) const;
  void check_spec(const EnvSpec& spec) const override;
  bool plan(const World& world, const EnvSpec& spec) override;
  Action act(const Observation& observation, Index time, Rng& rng) override {
    return act_within(observation, {}, time, rng);
  }
  Action act_within(const Observation& observation, const Mask& mask, Index time,
                    Rng& rng) override;
  void switch_lane(Index lane) override { lane_ = lane; }
  Policy freeze(const Freezing& task, Rng& rng) const override;
  std::optional<double> value(const Observation& start, Rng& rng) override;
  void persist(Archive& archive, bool in_episode) override;

 private:
  Index state_count(const EnvSpec& spec) const;
  /// This episode's search, which is made at its first state.
  detail::GuidedSearch& search_from(const Point& state, Rng& rng);
  void make_search();

  const Dynamics* dynamics_ = nullptr;
  EnvSpec spec_;
  // The values follow from these two, which the first step sets.
  Point start_;
  std::uint64_t seed_ = 0;
  std::shared_ptr<detail::GuidedSearch> search_;
  Index lane_ = 0;
};

}  // namespace lapsrl
