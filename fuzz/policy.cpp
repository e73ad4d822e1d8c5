// The input is the file of a policy. It gets a valid length and checksum, and is loaded, asked for
// actions, saved and loaded again.

#include <lapsrl/planners/policy.hpp>

#include "fuzz/archives.hpp"
#include "fuzz/harness.hpp"

namespace lapsrl::fuzz {
namespace {

/// A row for each of a few points of the space: ordinary ones, and the nearest to huge ones.
Matrix observations_in(const Space& space) {
  constexpr std::array entries = {0.0, 1.0, -2.0, 1e300, -1e300};
  Matrix rows(std::ssize(entries), space.dimension());
  for (Index i = 0; i < rows.rows(); ++i)
    rows.row(i) = space.clip(Vector(Vector::Constant(rows.cols(), entries[i]))).vector();
  return rows;
}

void check_actions(const Policy& policy, const Policy& twin) {
  const Matrix observations = observations_in(policy.observation_space());
  const auto batch =
      unless_refused<NumericalError>([&] { return policy.act_on_each(observations); });
  for (Index i = 0; i < observations.rows(); ++i) {
    const Observation observation = observations.row(i).transpose();
    const auto action = unless_refused<NumericalError>([&] { return policy(observation); });
    if (!action) continue;
    require(policy.action_space().contains(*action), "an action is in its space");
    require(twin(observation) == *action, "a saved policy acts the same");
    require(!batch || Action(batch->row(i).transpose()) == *action, "a batch acts the same");
    if (!policy.action_space().is_discrete()) continue;
    Mask only_last(policy.action_space().count(), false);
    only_last.back() = true;
    require(policy(observation, only_last).index() == std::ssize(only_last) - 1,
            "an action keeps to its mask");
  }
}

}  // namespace

std::string mutated(std::string_view input, Rng& rng) {
  return mutated_archive(std::string(input), rng);
}

void check_input(std::string_view input) {
  const auto policy =
      unless_refused([&] { return Policy::from_bytes(sealed(std::string(input))); });
  if (!policy) return;
  const std::string saved = policy->to_bytes();
  const Policy twin = Policy::from_bytes(saved);
  require(twin.to_bytes() == saved, "what is saved loads whole");
  check_actions(*policy, twin);
}

}  // namespace lapsrl::fuzz
