#include <cmath>
#include <deque>

#include <lapsrl/core/archive.hpp>
#include <lapsrl/core/transition_store.hpp>

#include "tests/support/checks.hpp"

using namespace lapsrl;

namespace {

std::string bytes_of(const TransitionStore& store) {
  return Archive::to_bytes("store", [&](Archive& archive) { store.save(archive); });
}

}  // namespace

TEST_CASE("a store gives back what it holds, through any adding and dropping") {
  struct Transition {
    Observation observation;
    Action action;
    Step step;
  };
  Space actions = Space::discrete(9);
  Index entries = 2;
  SUBCASE("discrete actions") {}
  SUBCASE("long observations") { entries = 100; }
  SUBCASE("long observations and continuous actions") {
    entries = 100;
    actions = Space::unbounded(2);
  }
  SUBCASE("more actions than fit beside the flags") { actions = Space::discrete(1'000'000); }
  SUBCASE("continuous actions") { actions = Space::unbounded(1); }
  TransitionStore store({.observation_space = Space::unbounded(entries), .action_space = actions});
  std::deque<Transition> held;
  Rng rng(1);
  // So few points that they often repeat.
  const auto point = [&] {
    return Point(Vector(Vector::LinSpaced(entries, rng.index(2) == 0 ? 0.5 : -1.0, 3)));
  };
  for (int round = 0; round < 1800; ++round) {
    // It hovers near empty, grows to several blocks, and then drains.
    if (!held.empty() && rng.uniform() < (round < 600 ? 0.5 : round < 1200 ? 0.1 : 0.95)) {
      const auto& [observation, action, step] = held.front();
      REQUIRE(store.starts_with(observation, action, step.reward));
      REQUIRE(!store.starts_with(observation, action, step.reward + 1));
      store.pop_front();
      held.pop_front();
    } else {
      held.push_back({point(),
                      actions.sample(rng),
                      {point(), rng.normal(), round % 2 == 0, round % 3 == 0, round % 5 == 0}});
      store.push_back(held.back().observation, held.back().action, held.back().step);
    }
    std::size_t seen = 0;
    const auto compare = [&](const Observation& observation, const Action& action,
                             const Step& step) {
      const Transition& own = held.at(seen++);
      REQUIRE((observation == own.observation && action == own.action &&
               step.observation == own.step.observation && step.reward == own.step.reward &&
               step.terminated == own.step.terminated && step.truncated == own.step.truncated &&
               step.diverged == own.step.diverged));
    };
    if (round > 600 && round % 20 != 0) continue;
    Archive::from_bytes(bytes_of(store), "store",
                        [&](Archive& from) { store.replay(from, compare); });
    REQUIRE(seen == held.size());
  }
}

TEST_CASE("an observation along a path is kept once") {
  TransitionStore store(
      {.observation_space = Space::unbounded(3), .action_space = Space::discrete(2)});
  const std::size_t empty = bytes_of(store).size();
  for (int t = 0; t < 10; ++t) store.push_back({1.0 * t, 0, 0}, 0, {{t + 1.0, 0, 0}});
  CHECK(bytes_of(store).size() - empty == 8 * 11 * 3 + 10 * (8 + 8 + 1));
}

TEST_CASE("a long observation is held once, however often it recurs") {
  TransitionStore store(
      {.observation_space = Space::unbounded(100), .action_space = Space::discrete(2)});
  const auto board = [](Index piece) { return Point(Vector(Vector::Unit(100, piece % 7))); };
  for (Index t = 0; t < 1000; ++t) store.push_back(board(t), 0, {board(t + 1)});
  CHECK(store[994].observation.data() == store[0].observation.data());
  CHECK(store[994].next_observation.data() == store[1].observation.data());
}

TEST_CASE("any batch is gathered from many blocks") {
  for (const Space& actions : {Space::discrete(3), Space::unbounded(1)}) {
    TransitionStore store({.observation_space = Space::unbounded(2), .action_space = actions});
    // Paths of seven steps, each of which starts afresh.
    const auto state = [](Index i, Index ahead) {
      return Point{static_cast<double>(i % 7 + ahead), std::floor(static_cast<double>(i) / 7)};
    };
    for (Index i = 0; i < 1000; ++i)
      store.push_back(state(i, 0), i % 3, {state(i, 1), static_cast<double>(i), i % 7 == 6});
    for (Index i = 0; i < 300; ++i) store.pop_front();

    const std::vector<Index> indices = {699, 0, 211, 212, 212, 468, 7};
    Transitions batch;
    store.gather(indices, batch);
    for (Index k = 0; k < std::ssize(indices); ++k) {
      const Index i = indices[k] + 300;
      CHECK(Point(batch.states.row(k).transpose()) == state(i, 0));
      CHECK(batch.actions(k, 0) == i % 3);
      CHECK(Point(batch.next_states.row(k).transpose()) == state(i, 1));
      CHECK(batch.rewards[k] == i);
      CHECK(batch.terminated[k] == (i % 7 == 6));
    }
    for (Index k = 0; k < 700; ++k)
      CHECK(store.has_successor(k) == ((k + 300) % 7 != 6 && k < 699));
    CHECK_FAILS(store.gather(std::vector<Index>{700}, batch), "no transition 700 among 700");
  }
}

TEST_CASE("a path ends at a termination, a jump or a cut, unless the task is continuing") {
  for (const bool continuing : {false, true}) {
    TransitionStore store({.observation_space = Space::discrete(9),
                           .action_space = Space::discrete(2),
                           .continuing = continuing});
    store.push_back(0, 0, {0});
    store.push_back(0, 0, {.observation = 1, .truncated = true});
    store.push_back(1, 0, {.observation = 2, .truncated = true, .diverged = true});
    store.push_back(2, 0, {.observation = 3, .terminated = true});
    store.push_back(3, 0, {4});
    store.push_back(5, 0, {6});
    for (Index i = 0; i < store.size(); ++i)
      CHECK(store.has_successor(i) == (i == 0 || (i == 1 && continuing)));
  }
}
