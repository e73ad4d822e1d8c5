#include <array>
#include <cmath>
#include <vector>

#include <lapsrl/core/math.hpp>
#include <lapsrl/envs/gaussian_bandit.hpp>
#include <lapsrl/envs/river_swim.hpp>
#include <lapsrl/envs/tabular_mdp.hpp>
#include <lapsrl/experiment/config/yaml.hpp>
#include <lapsrl/experiment/load.hpp>
#include <lapsrl/experiment/loader/sections.hpp>
#include <lapsrl/models/tabular.hpp>
#include <lapsrl/samplers/langevin.hpp>
#include <lapsrl/samplers/measure/landscape.hpp>
#include <lapsrl/samplers/posterior_sampler.hpp>

#include "tests/support/average.hpp"

using namespace lapsrl;
using namespace lapsrl::testing;

namespace {

constexpr int draws = 3000;

/// Calls `check(draw)` with each way to draw from `model`.
void for_each_way(const Tabular& model, auto check) {
  Rng rng(1);
  const auto run = [&](const std::string& way, const std::function<void(Vector&)>& draw) {
    CAPTURE(way);
    check(draw);
  };
  run("exact", [&](Vector& parameters) { model.draw_exact(rng, parameters); });
  for (const Init init : {Init::cold, Init::chained}) {
    PosteriorSampler sampler(AutoSampler(), init);
    run(init == Init::cold ? "cold" : "chained",
        [&](Vector& parameters) { sampler.draw(model, 1e-4, rng, parameters); });
  }
}

EnvSpec one_action(Index states) { return TabularMdp({.states = states, .actions = 1}).spec(); }

}  // namespace

TEST_CASE("drawn transitions are Dirichlet, also at concentrations well below 1") {
  for (const double concentration : {1e-6, 0.001, 0.2, 50.0}) {
    CAPTURE(concentration);
    Tabular model(one_action(4), {.concentration = concentration});
    const std::array counts = {1, 2, 30, 0};
    for (int next = 0; next < 4; ++next) {
      for (int k = 0; k < counts[next]; ++k) model.observe(0, 0, {.observation = next});
    }
    for_each_way(model, [&](const auto& draw) {
      std::array<Average, 3> means;
      std::array<Average, 3> squares;
      Average unvisited;
      Vector parameters(model.dimension());
      for (int count = 0; count < draws; ++count) {
        draw(parameters);
        const Matrix chances = model.world(parameters).dense().transitions;
        for (int next = 0; next < 3; ++next) {
          means[next].add(chances(next, 0));
          squares[next].add(square(chances(next, 0)));
        }
        unvisited.add(chances(2, 1));
      }
      const double total = 33 + 4 * concentration;
      for (int next = 0; next < 3; ++next) {
        const double shape = counts[next] + concentration;
        CHECK_MEAN(means[next], shape / total);
        CHECK_MEAN(squares[next], shape * (shape + 1) / (total * (total + 1)));
      }
      CHECK_MEAN(unvisited, 0.25);
    });
  }
}

TEST_CASE("drawn rewards are normal-gamma, for vague and sharp priors and any amount of data") {
  struct Case {
    NormalGamma prior;
    int count;
    double center;
    double noise;
  };
  for (const Case& test :
       {Case{{}, 1, 0.5, 1}, Case{{.mean = 1}, 3, 0, 0}, Case{{.mean = 1}, 100'000, 0.005, 0},
        Case{{.count = 1e-6, .shape = 0.001, .rate = 0.001}, 10, 1000, 0.1},
        Case{{.count = 1000, .shape = 2}, 2, 30, 1}, Case{{.rate = 1e-6}, 20, 1e-3, 1e-3}}) {
    CAPTURE(test.count);
    Tabular model(one_action(1), {.reward_prior = test.prior});
    Rng rng(2);
    std::vector<double> rewards(test.count);
    double average = 0;
    for (double& reward : rewards) {
      average += (reward = test.center + test.noise * rng.normal()) / test.count;
      model.observe(0, 0, {.observation = 0, .reward = reward});
    }
    const NormalGamma& prior = test.prior;
    const double weight = prior.count + test.count;
    const double center = (prior.count * prior.mean + test.count * average) / weight;
    const double shape = prior.shape + test.count / 2.0;
    double rate = prior.rate + prior.count * test.count * square(average - prior.mean) / weight / 2;
    for (const double reward : rewards) rate += square(reward - average) / 2;

    for_each_way(model, [&](const auto& draw) {
      // The precision is Gamma, and the mean, in its own deviations, is standard normal.
      Average precisions;
      Average precision_spread;
      Average scores;
      Average score_spread;
      Vector parameters(model.dimension());
      for (int count = 0; count < draws; ++count) {
        draw(parameters);
        const double precision = std::exp(parameters[2]);
        const double score =
            (model.world(parameters).rewards[0] - center) * std::sqrt(weight * precision);
        precisions.add(precision * rate);
        precision_spread.add(square(precision * rate - shape));
        scores.add(score);
        score_spread.add(square(score));
      }
      CHECK_MEAN(precisions, shape);
      CHECK_MEAN(precision_spread, shape);
      CHECK_MEAN(scores, 0.0);
      CHECK_MEAN(score_spread, 1.0);
    });
  }
}

TEST_CASE("a descent that gives up on the precision's exponential wall is not taken for a mode") {
  for (std::uint64_t seed = 0; seed < 60; ++seed) {
    detail::NormalGammaPotential potential({});
    detail::Landscape landscape({}, 16);
    Rng rng(seed);
    SamplerReport report;
    std::size_t most_modes = 0;
    for (int round = 0; round < 100; ++round) {
      for (int k = 0; k <= round / 20; ++k) potential.add(0);
      landscape.update(Target(potential, report), rng);
      most_modes = std::max(most_modes, landscape.modes().size());
    }
    CHECK(most_modes == 1);
  }
}

TEST_CASE("each block's batches add up to its whole, and its gradient is its energy's slope") {
  Tabular model(one_action(1), {.reward_prior = NormalGamma{.mean = 2, .count = 3, .rate = 4}});
  for (const double reward : {0.5, -1.0, 4.0}) {
    model.observe(0, 0, {.observation = 0, .reward = reward});
  }
  for (Index b = 1; b < model.blocks(); ++b) {
    const Potential& block = model.block(b);
    const Vector x = Vector::LinSpaced(block.dimension(), 0.3, -0.7);
    Vector whole = Vector::Zero(x.size());
    Vector parts = whole;
    std::vector<Index> ends = {0};
    if (block.size() > 2) ends.push_back(2);
    const std::array<Index, 1> middle = {1};
    const Batch all = Batch::all(block.size());
    CHECK_NEAR(block.likelihood_energy(x, all, whole),
               block.likelihood_energy(x, Batch(ends), parts) +
                   block.likelihood_energy(x, Batch(middle), parts),
               1e-12);
    CHECK(whole.isApprox(parts, 1e-12));

    block.prior_energy(x, whole);
    const auto energy = [&](const Vector& at) {
      return block.prior_energy(at, parts) + block.likelihood_energy(at, all, parts);
    };
    for (Index j = 0; j < x.size(); ++j) {
      const Vector step = 1e-5 * Vector::Unit(x.size(), j);
      CHECK_NEAR(whole[j], (energy(x + step) - energy(x - step)) / 2e-5, 1e-7);
    }
  }
}

TEST_CASE("a termination is learned as terminal, and a time limit is not") {
  Tabular model(TabularMdp({.states = 2, .terminal_states = {1}}).spec(), {.concentration = 1e-6});
  model.observe(0, 0, {.observation = 0, .truncated = true});
  model.observe(0, 1, {.observation = 1, .terminated = true});
  Vector estimate(model.dimension());
  model.point_estimate(estimate);
  const FiniteMdp mdp = model.world(estimate).dense();
  CHECK(mdp.terminal == std::vector{false, false, true});
  CHECK_NEAR(mdp.transitions(0, mdp.pair(0, 0)), 1, 1e-5);
  CHECK_NEAR(mdp.transitions(2, mdp.pair(0, 1)), 1, 1e-5);
}

TEST_CASE("the tabular model refuses what it cannot explain") {
  CHECK_FAILS(Tabular(GaussianBandit().spec()), "needs discrete states and actions");
  Tabular model(RiverSwim().spec());
  CHECK_FAILS(model.observe(0, 0, {.observation = 1, .terminated = true}), "may_terminate");
  CHECK_FAILS(model.observe(0, 0, {.observation = 1, .reward = 1e200}), "the reward 1e+200");
  Tabular stated(RiverSwim().spec(), {.reward_prior = NormalGamma()});
  CHECK_FAILS(stated.observe(0, 0, {.observation = 1, .reward = 1e200}), "a reward of 1e+200");
  CHECK(model.transitions().size() == 0);
  CHECK(model.blocks() == 1);
}

TEST_CASE("normal_gamma is listed as a prior, and is an error where a scalar prior belongs") {
  CHECK(std::ranges::count_if(detail::describe_all(Registry::builtin()), [](const auto& component) {
          return component.kind == "prior" && component.type == "normal_gamma";
        }) == 1);
  CHECK_FAILS(
      load_experiment(parse_yaml("{env: {type: lqr, prior: normal_gamma}, agents: [psrl]}")),
      "env.prior: normal_gamma is a prior of several parameters together");
}
