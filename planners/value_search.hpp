#pragma once

#include <cstdint>
#include <memory>

#include <lapsrl/core/dynamics.hpp>
#include <lapsrl/core/options.hpp>
#include <lapsrl/planners/planner.hpp>

namespace lapsrl {

struct ValueSearchOptions {
  Index states = 6000;

  void fields(auto& field) {
    field("states", states, Range{10, 1e5},
          "How many reachable states the values are computed on.");
  }
};

/// Plans for the whole episode in simulated dynamics. At its first step it finds the states that
/// can be reached, and computes their values. Each action then comes from a short search that ends
/// in those values. It takes discrete and continuous actions, and allows for the noise of
/// NoisyDynamics. Its values are good where the reachable states have up to about five dimensions.
class ValueSearch final : public Planner {
 public:
  using Options = ValueSearchOptions;

  explicit ValueSearch(const Options& options = {}) : options_(validated(options)) {}

  std::string_view name() const override { return "value_search"; }
  bool accepts(const World& world) const override;
  /// Refuses more actions than its table of values has room for.
  void check_spec(const EnvSpec& spec) const override;
  bool plan(const World& world, const EnvSpec& spec) override;
  Action act(const Observation& observation, Index time, Rng& rng) override;
  void persist(Archive& archive, bool in_episode) override;

 private:
  class Search;

  Options options_;
  const Dynamics* dynamics_ = nullptr;
  Space actions_;
  Index horizon_ = 1;
  // The values follow from these two, which the first step sets.
  Point start_;
  std::uint64_t seed_ = 0;
  std::shared_ptr<Search> search_;
  Matrix last_plan_;
};

}  // namespace lapsrl
