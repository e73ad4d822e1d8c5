#include <cstdlib>

#include <fmt/format.h>

#include <lapsrl/agents/lapsrl.hpp>
#include <lapsrl/agents/psrl.hpp>
#include <lapsrl/agents/saving.hpp>
#include <lapsrl/envs/gaussian_bandit.hpp>
#include <lapsrl/models/gaussian_arms.hpp>
#include <lapsrl/planners/greedy.hpp>

#include "examples/extension/poisson_arms.hpp"
#include "examples/extension/random_walk.hpp"
#include "tests/support/average.hpp"
#include "tests/support/files.hpp"
#include "tests/support/forgery.hpp"
#include "tests/support/game.hpp"
#include "tests/support/play.hpp"
#include "tests/support/saved_games.hpp"

using namespace lapsrl;
using namespace lapsrl::testing;
using namespace lapsrl::testing::games;

namespace {

/// Plays two games, of which one is saved and loaded after every `stride` calls. A stride that
/// shares no factor with an episode's calls meets every point in an episode.
void check_continuation(const Rules& rules, Index calls, Index stride = 7) {
  INFO(rules.env, " ", rules.agent, ", window ", rules.window);
  Game steady(rules);
  Game stopped(rules);
  for (Index call = 0; call < calls; ++call) {
    CAPTURE(call);
    if (call % stride == 0) {
      const std::string bytes = bytes_of(stopped.agent());
      stopped.load(bytes);
      REQUIRE((bytes_of(stopped.agent()) == bytes));
    }
    steady.advance();
    stopped.advance();
    REQUIRE(stopped.parameters() == steady.parameters());
    REQUIRE(stopped.action() == steady.action());
    REQUIRE(stopped.agent().sampler_report() == steady.agent().sampler_report());
    REQUIRE(stopped.agent().prediction_report() == steady.agent().prediction_report());
  }
  CHECK((bytes_of(stopped.agent()) == bytes_of(steady.agent())));
}

}  // namespace

TEST_CASE("every agent continues bit for bit, from any point in an episode") {
  for (const char* env : {gaussian, bernoulli, mixture, tabular, lqr}) {
    for (const char* agent : {"psrl", "lapsrl", "epsilon_greedy", "random", "oracle"}) {
      check_continuation({env, agent}, 150);
    }
  }
  check_continuation({tabular, "{type: ucrl2, width_scale: 0.05}"}, 300);
  for (const char* agent : {"{type: ucbvi, bonus_scale: 0.01}", "rlsvi"})
    check_continuation({tabular, agent}, 300);
  check_continuation({lqr, fmt::format("{{type: psrl, {}}}", two_modes)}, 150);
}

TEST_CASE("every sampler continues bit for bit, under every schedule and start") {
  const auto check = [](const char* env, std::string_view sampler, std::string_view rest = "") {
    for (const char* init : {"chained", "cold"}) {
      check_continuation({env, fmt::format("{{type: lapsrl, init: {}, sampler: {{{}}}, {}}}", init,
                                           sampler, rest)},
                         100, 13);
    }
  };
  for (const std::string type :
       {"type: auto", "type: mala", "type: ula", "type: underdamped", "type: sgld, batch_size: 2",
        "type: svrg_ld, batch_size: 2", "type: sarah_ld, batch_size: 2",
        "type: underdamped, estimator: minibatch, batch_size: 2"}) {
    const std::string adaptive = type + ", max_steps: 100";
    const std::string fixed = type + ", schedule: fixed, steps: 5, step_size: 0.01";
    for (const char* env : {bernoulli, mixture, heavy_tails, tabular}) check(env, adaptive);
    check(lqr, adaptive + ", preconditioner: diagonal");
    check(lqr, adaptive, two_modes);
    check(heavy_tails, fixed);
    check(lqr, fixed + ", preconditioner: dense");
    check(gaussian, fixed + ", as_published: true");
  }
  const char* theory = "type: sarah_ld, schedule: theory, smoothness: 1, log_sobolev: 30";
  check(gaussian, theory, "tolerance: {power: 0}");
}

TEST_CASE("agents on networks continue bit for bit, and saving does not disturb their training") {
  for (const char* type : {"lapsrl, sampler: {max_steps: 30}", "epsilon_greedy"}) {
    check_continuation({pendulum, on_network(type, "mlp_dynamics")}, 45, 4);
  }
  for (const char* type : {"lapsrl", "psrl"}) {
    check_continuation({pendulum, on_network(type, "neural_linear_dynamics")}, 45, 4);
  }
  check_continuation({pendulum, fmt::format("{{type: oracle, {}}}", small_icem)}, 45, 4);
}

TEST_CASE("value_search continues bit for bit, on continuous and discrete actions") {
  const std::string planner = "planner: {type: value_search, states: 50}";
  const std::string agent = "type: lapsrl, model: {type: mlp_dynamics, hidden: [3]}, " + planner;
  for (const char* env : {pendulum, "{type: cartpole, discrete: true, horizon: 4}"}) {
    check_continuation({env, fmt::format("{{{}, sampler: {{max_steps: 30}}}}", agent)}, 45, 4);
  }
  check_continuation({pendulum, fmt::format("{{type: oracle, {}}}", planner)}, 45, 4);
}

TEST_CASE("actor_critic continues bit for bit, on continuous and discrete actions") {
  const std::string parts =
      "model: {hidden: [3]}, planner: {type: actor_critic, units: 8, "
      "batch_size: 4, steps_per_world: 10, settle_after: 600}";
  for (const char* env : {pendulum, "{type: cartpole, discrete: true, publish_reward: false}"}) {
    for (const char* type : {"lapsrl", "lapsrl, best_of: 2", "epsilon_greedy"})
      check_continuation({env, fmt::format("{{type: {}, {}}}", type, parts)}, 1400, 97);
  }
}

TEST_CASE("agents on values continue bit for bit, on states and in a continuum") {
  for (const char* env : {sea, "{type: cartpole, discrete: true, horizon: 30}"}) {
    for (const char* type : {"lmc_lsvi", "lapsrl, init: cold", "epsilon_greedy",
                             "lapsrl, sampler: {type: ensemble, members: 2}"}) {
      check_continuation(
          {env, fmt::format("{{type: {}, model: {{type: mlp_values, hidden: [3]}}}}", type)}, 300,
          13);
    }
  }
}

TEST_CASE("an agent that was saved with a model of a board's dynamics goes on with its values") {
  Game saved({sea, "{type: lapsrl, model: {type: mlp_dynamics, hidden: [3]}}"});
  saved.advance_to_act(sample_calls);
  Game game({sea, "lapsrl"});
  game.load(bytes_of(saved.agent()));
  const auto size_of = [](Game& each) {
    return dynamic_cast<PlanningAgent&>(each.agent()).model().transitions().size();
  };
  CHECK(size_of(game) == size_of(saved));
  CHECK(game.agent().act(game.observation()).vector().allFinite());
  game.advance(30);
}

TEST_CASE("a table that keeps some draws and drops others early continues bit for bit") {
  for (const char* env : {"river_swim", "{type: deep_sea, size: 12}",
                          "{type: river_swim, states: 400, horizon: 3}"}) {
    for (const char* agent : {"psrl", "lapsrl", "epsilon_greedy"})
      check_continuation({env, agent}, 1500, 97);
  }
}

TEST_CASE("ensembles and optimists continue bit for bit") {
  for (const char* env : {mixture, tabular, lqr}) {
    check_continuation({env, "{type: lapsrl, sampler: {type: ensemble, members: 3}}"}, 150);
    check_continuation({env, "{type: lapsrl, sampler: nuts}"}, 150);
    check_continuation({env, "{type: psrl, best_of: 3}"}, 150);
  }
  check_continuation({"{type: river_swim, continuing: true}", "{type: psrl, best_of: 3}"}, 120, 5);
  for (const char* type : {"lapsrl, sampler: {type: ensemble, members: 2}",
                           "lapsrl, best_of: 2, sampler: {max_steps: 30}"}) {
    check_continuation({pendulum, on_network(type, "mlp_dynamics")}, 45, 4);
  }
}

TEST_CASE("an agent saved with another default planner goes on with today's") {
  const std::string agent = "type: lapsrl, model: {hidden: [3]}, sampler: {max_steps: 20}";
  const char* reacher = "{type: reacher, horizon: 4, publish_reward: false}";
  for (const auto& [name, env] : {std::pair("network", pendulum), {"large_task", reacher}}) {
    Game game({env, fmt::format("{{{}}}", agent)});
    const std::string old =
        read_bytes(source_path(fmt::format("tests/data/agents_v1/{}.agent", name)));
    game.load(old);
    const auto again = lasting_values(bytes_of(game.agent()));
    for (const auto& [place, value] : lasting_values(old)) CHECK(again.at(place) == value);
    CHECK(game.agent().act(game.observation()).vector().allFinite());
  }
}

TEST_CASE("agents in a task without resets continue bit for bit") {
  for (const char* agent : {"psrl", "lapsrl", "epsilon_greedy", "ucrl2", "oracle"}) {
    check_continuation({"{type: river_swim, continuing: true, horizon: 5}", agent}, 120, 5);
  }
  check_continuation({"{type: lqr, continuing: true, horizon: 5}", "lapsrl"}, 120, 5);
}

TEST_CASE("forgotten data and added arms continue bit for bit") {
  const char* joined =
      "{type: lapsrl, sampler: {type: sgld, as_published: true, schedule: fixed, steps: 5, "
      "step_size: 0.01}}";
  for (const char* env : {gaussian, bernoulli, mixture}) {
    for (const char* agent :
         {"ucb", "kl_ucb", "ids", "psrl", "lapsrl", "epsilon_greedy", "random", joined}) {
      check_continuation({env, agent, 6, 2}, 150, 4);
    }
  }
}

TEST_CASE("agents with contexts continue bit for bit") {
  for (const Index window : {0, 25}) {
    for (const char* agent : {"psrl", "lapsrl", "epsilon_greedy", "ucb", "ids", "bayes_moss"}) {
      check_continuation({linear, agent, window, 2}, 200);
    }
    for (const char* agent : {"lapsrl, sampler: {max_steps: 100}", "epsilon_greedy"}) {
      for (const char* model : {"logistic_arms", "{type: neural_arms, hidden: [2]}"}) {
        check_continuation(
            {logistic, fmt::format("{{type: {}, model: {}}}", agent, model), window, 2}, 120);
      }
    }
  }
  // With enough data that a draw reads only a batch of it.
  for (const Index window : {0, 1500}) {
    check_continuation({logistic, "{type: lapsrl, model: logistic_arms}", window}, 9000, 500);
  }
}

TEST_CASE("without its measurements, a loaded agent still draws from the posterior") {
  const GaussianBandit env({.arms = 1, .noise_std = 2});
  const auto make = [&](const Distribution& prior, std::uint64_t seed) {
    return LaPsrl(GaussianArms(env.spec(), {.prior = prior}), Greedy(), AutoSampler(),
                  {.tolerance = {.scale = 1e-6}, .seed = seed});
  };
  // Four rewards of 1 lie midway between the modes, so the posterior keeps the prior's weights.
  const Distribution prior = Mixture({{{0.7, 0, 0.1}, {0.3, 2, 0.1}}});
  for (const bool other_release : {true, false}) {
    CAPTURE(other_release);
    Average upper;
    for (std::uint64_t seed = 0; seed < 300; ++seed) {
      LaPsrl saved = make(other_release ? prior : Mixture({{{0.5, -3, 0.1}, {0.5, 0, 0.1}}}), seed);
      for (int k = 0; k < 4; ++k) saved.observe({}, 0, {.reward = 1});
      saved.begin_episode();
      LaPsrl loaded = make(prior, 0);
      load_bytes(loaded, other_release ? with_foreign_caches(bytes_of(saved)) : bytes_of(saved));
      loaded.begin_episode();
      // It measures again, which takes far more gradients than a draw does.
      REQUIRE(loaded.sampler_report().gradient_evals > saved.sampler_report().gradient_evals + 500);
      upper.add(loaded.parameters()[0] > 1 ? 1 : 0);
    }
    CHECK_MEAN(upper, 0.3);
  }
}

TEST_CASE("a user's model and sampler need no code to be saved, and a user's agent is told to") {
  const ScratchFolder folder;
  const auto path = folder.path() / "shop.agent";
  const auto make = [] {
    return std::make_unique<LaPsrl>(PoissonArms({.action_space = Space::discrete(2)}, {}), Greedy(),
                                    RandomWalk({}));
  };
  const auto play_on = [](Agent& agent) {
    for (int k = 0; k < 20; ++k) {
      agent.begin_episode();
      agent.observe({}, agent.act({}), {.reward = 1.0 * (k % 3)});
    }
  };
  const auto saved = make();
  play_on(*saved);
  save_agent(*saved, path);
  const auto loaded = load_agent(make(), path);
  play_on(*saved);
  play_on(*loaded);
  CHECK(loaded->parameters() == saved->parameters());

  CHECK_FAILS(save_agent(always(0), path), "does not override Agent::persist");
  CHECK_FAILS((void)load_agent(always(0), path), "does not override Agent::persist");
}

TEST_CASE("a file of another agent, model or spaces is refused, and other options are not") {
  const auto load = [](const Rules& from, const Rules& into) {
    Game saved(from);
    saved.advance(30);
    Game loaded(into);
    loaded.load(bytes_of(saved.agent()));
    loaded.advance(30);
  };
  CHECK_FAILS(load({gaussian, "psrl"}, {gaussian, "lapsrl"}),
              "the saved agent is psrl, but this one is lapsrl");
  CHECK_FAILS(load({gaussian, "psrl"}, {bernoulli, "psrl"}),
              "the saved model is gaussian_arms, but this one is bernoulli_arms");
  CHECK_FAILS(load({gaussian, "psrl"}, {"{type: gaussian_bandit, arms: 5}", "psrl"}),
              "the saved bandit has 4 arms, but this one has 5");
  CHECK_FAILS(load({tabular, "ucrl2"}, {"river_swim", "ucrl2"}),
              "the saved observation space is discrete(3), but this one is discrete(6)");
  CHECK_FAILS(load({gaussian, "oracle"}, {"{type: gaussian_bandit, arms: 3}", "oracle"}),
              "more arms");

  const char* joined =
      "{type: lapsrl, sampler: {as_published: true, schedule: fixed, steps: 5, step_size: 0.01}}";
  for (const char* other : {"{type: lapsrl, sampler: ula, init: cold}", joined}) {
    CHECK_NOTHROW(load({mixture, "lapsrl"}, {mixture, other}));
    CHECK_NOTHROW(load({mixture, other}, {mixture, "lapsrl"}));
  }
  const char* wider =
      "{type: lapsrl, sampler: {max_steps: 9}, model: {hidden: [4, 2], normalize: false}}";
  const std::string narrow = on_network("lapsrl, sampler: {max_steps: 20}", "mlp_dynamics");
  CHECK_NOTHROW(load({pendulum, narrow}, {pendulum, wider}));
  CHECK_NOTHROW(load({pendulum, wider}, {pendulum, narrow}));

  const ScratchFolder folder;
  Psrl used(GaussianArms(GaussianBandit().spec()), Greedy());
  used.observe({}, 0, {});
  save_agent(used, folder.path() / "a");
  CHECK_FAILS((void)load_agent(std::move(used), folder.path() / "a"), "newly constructed");
}

// If a value in a cache is refused here, raise `cache_layout` in core/archive.cpp.
TEST_CASE("files of format 1 open whole") {
  for (const auto& [name, rules, remade] : samples()) {
    INFO(std::string(name));
    const auto path = source_path(fmt::format("tests/data/agents_v1/{}.agent", name));
    if (std::getenv("LAPSRL_WRITE_SAMPLES") != nullptr && !std::filesystem::exists(path)) {
      Game game(rules);
      game.advance_to_act(sample_calls);
      save_agent(game.agent(), path);
    }
    const std::string old = read_bytes(path);
    REQUIRE(old[8] == 1);
    for (const std::string& bytes : {old, with_foreign_caches(old)}) {
      Game game({rules.env, rules.agent, 0, rules.late_arms});
      game.load(bytes);
      // Saved again, it has all that lasts of the old file.
      const auto again = lasting_values(bytes_of(game.agent()));
      for (const auto& [place, value] : lasting_values(old)) {
        INFO(place);
        if (remade != nullptr && place.starts_with(remade)) continue;
        CHECK((again.contains(place) && again.at(place) == value));
      }
      // The files were saved before an act(), and most of them in mid-episode.
      CHECK(game.agent().act(game.observation()).vector().allFinite());
      game.advance(10);
    }
  }
}

TEST_CASE("a forged file is refused, or gives an agent that acts or fails in good order") {
  Rng rng(1);
  Index refused = 0;
  Index played = 0;
  std::vector<Sample> cases = samples();
  cases.push_back({"subsampled", {logistic, "{type: lapsrl, model: logistic_arms}"}});
  for (const auto& [name, rules, remade] : cases) {
    INFO(std::string(name));
    Game game(rules);
    game.advance_to_act(name == cases.back().name ? 3000 : sample_calls);
    const std::string original = bytes_of(game.agent());
    const std::vector<SavedEntry> entries = entries_of(original);
    for (std::size_t trial = 0; trial < 3 * entries.size(); ++trial) {
      std::string bytes = original;
      for (Index k = rng.index(3); k >= 0; --k) mutate(bytes, entries, rng);
      Owned<Agent> agent = game.new_agent();
      try {
        load_bytes(*agent, resealed(bytes));
      } catch (const Error&) {
        ++refused;
        continue;
      }
      try {
        for (int episode = 0; episode < 3; ++episode) {
          if (episode > 0 || trial % 2 == 0) agent->begin_episode();
          const Action action = agent->act(game.observation());
          REQUIRE(action.vector().allFinite());
          agent->observe(game.observation(), action, {game.observation(), 1});
        }
        ++played;
      } catch (const Error&) {
        continue;  // Such as a chain that diverges on forged data.
      }
    }
  }
  CHECK(refused > 500);
  CHECK(played > 500);
}
