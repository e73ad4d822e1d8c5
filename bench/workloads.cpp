// Our side of scripts/bench. `workloads NAME` prints the rate of one workload, unless what it
// computed is wrong. The scripts in peers/ define the workloads.

#include <cmath>
#include <functional>
#include <map>
#include <random>
#include <string>
#include <vector>

#include <Eigen/Cholesky>
#include <fmt/format.h>

#include <lapsrl/agents/lapsrl.hpp>
#include <lapsrl/agents/psrl.hpp>
#include <lapsrl/core/estimate.hpp>
#include <lapsrl/core/priors.hpp>
#include <lapsrl/envs/cartpole.hpp>
#include <lapsrl/envs/gaussian_bandit.hpp>
#include <lapsrl/envs/pendulum.hpp>
#include <lapsrl/envs/reacher.hpp>
#include <lapsrl/models/gaussian_arms.hpp>
#include <lapsrl/models/linear_potential.hpp>
#include <lapsrl/models/networks/network_regression.hpp>
#include <lapsrl/models/potentials/logistic_potential.hpp>
#include <lapsrl/nn/optimizer.hpp>
#include <lapsrl/planners/greedy.hpp>
#include <lapsrl/planners/icem.hpp>

#include "bench/stopwatch.hpp"

using namespace lapsrl;
using bench::rate_of;

namespace {

void require_near(std::string_view what, double found, double expected, double tolerance) {
  if (std::abs(found - expected) <= tolerance) return;
  throw Error(fmt::format("{} is {:.5g}, but should be within {:.3g} of {:.5g}", what, found,
                          tolerance, expected));
}

Matrix normals(Index rows, Index columns, Rng& rng) {
  Matrix values(rows, columns);
  rng.fill_normal(values);
  return values;
}

// Ten Gaussian arms.

constexpr int arms = 10;
constexpr int pulls = 10'000;

double mean_of(Index arm) { return static_cast<double>(arm) / (arms - 1); }

/// The regret of Thompson sampling, with nothing from the library.
RunningMean plain_regret(int runs) {
  std::mt19937_64 engine(1);
  std::normal_distribution<double> normal;
  RunningMean regrets;
  for (int run = 0; run < runs; ++run) {
    std::vector<double> counts(arms, 1), sums(arms), draws(arms);
    double regret = 0;
    for (int pull = 0; pull < pulls; ++pull) {
      for (int k = 0; k < arms; ++k) {
        draws[k] = (sums[k] + std::sqrt(counts[k]) * normal(engine)) / counts[k];
      }
      const Index arm = std::ranges::max_element(draws) - draws.begin();
      ++counts[arm];
      sums[arm] += mean_of(arm) + normal(engine);
      regret += 1 - mean_of(arm);
    }
    regrets.add(regret);
  }
  return regrets;
}

template <class MakeAgent>
double pull_rate(int runs, MakeAgent make_agent) {
  std::vector<double> means(arms);
  for (int k = 0; k < arms; ++k) means[k] = mean_of(k);
  RunningMean regrets;
  std::uint64_t seed = 0;
  const double rate = rate_of(runs * pulls, [&] {
    for (int run = 0; run < runs; ++run) {
      GaussianBandit env({.means = means});
      env.reset(++seed);
      auto agent = make_agent(GaussianArms(env.spec(), {.prior = Gaussian()}), seed);
      double regret = 0;
      for (int pull = 0; pull < pulls; ++pull) {
        const Observation observation = env.reset();
        agent.begin_episode();
        const Action action = agent.act(observation);
        agent.observe(observation, action, env.step(action));
        regret += 1 - means[action.index()];
      }
      regrets.add(regret);
    }
  });
  const RunningMean plain = plain_regret(200);
  require_near("the regret", regrets.mean(), plain.mean(),
               4 * std::hypot(regrets.standard_error(), plain.standard_error()));
  return rate;
}

double thompson() {
  return pull_rate(100, [](GaussianArms model, std::uint64_t seed) {
    return Psrl(std::move(model), Greedy(), {.seed = seed});
  });
}

double chained_lapsrl() {
  return pull_rate(20, [](GaussianArms model, std::uint64_t seed) {
    return LaPsrl(std::move(model), Greedy(), AutoSampler(), {.seed = seed});
  });
}

// Samplers.

/// The peers' step multiplies the gradient of the whole energy, and ours that of its mean.
LangevinOptions fixed(double step, Index steps, const Potential& potential,
                      std::optional<Index> batch = {}) {
  return {.schedule = Schedule::fixed,
          .step_size = step * static_cast<double>(potential.size()),
          .steps = steps,
          .batch_size = batch};
}

/// Times `chains` chains from `start`, and gives the end of each to `inspect`.
double step_rate(const Langevin& sampler, const Potential& potential, const Vector& start,
                 int chains, const std::function<void(const Vector&)>& inspect) {
  const Index steps = *sampler.options().steps;
  const Index rows = sampler.options().batch_size.value_or(potential.size());
  Rng rng(2);
  std::vector<Vector> ends;
  const double rate = rate_of(static_cast<double>(chains * steps), [&] {
    for (int k = 0; k < chains; ++k) {
      Chain chain{.position = start};
      const SamplerReport report = sampler.draw(potential, 1, chain, rng);
      if (report.observation_gradients < steps * rows) throw Error("a step read too few rows");
      ends.push_back(chain.position);
    }
  });
  std::ranges::for_each(ends, inspect);
  return rate;
}

/// From 0, the chains must end with `inflation` times the variance of N(centre, hessian^-1).
double gaussian_step_rate(const Langevin& sampler, const Potential& potential, const Vector& center,
                          const Matrix& hessian, double inflation) {
  RunningMean spread;
  const double rate =
      step_rate(sampler, potential, Vector::Zero(center.size()), 8, [&](const Vector& end) {
        spread.add((end - center).dot(hessian * (end - center)) / static_cast<double>(end.size()));
      });
  require_near("the draws' relative variance", spread.mean(), inflation,
               4 * inflation *
                   std::sqrt(2 / (static_cast<double>(spread.count()) *
                                  static_cast<double>(center.size()))));
  return rate;
}

double sgld_linear() {
  constexpr Index dimension = 32;
  constexpr Index size = 10'000;
  constexpr Index batch = 100;
  constexpr double step = 1e-6;
  Rng rng(1);
  const Matrix features = normals(size, dimension, rng);
  const Vector weights = normals(dimension, 1, rng);
  const Vector targets = features * weights + normals(size, 1, rng);
  LinearPotential potential(dimension, Gaussian(), 1);
  for (Index i = 0; i < size; ++i) potential.add(features.row(i).transpose(), targets[i]);
  const Matrix hessian =
      features.transpose().lazyProduct(features) + Matrix::Identity(dimension, dimension);
  // The batches' noise has the variance size^2 / batch, and the injected noise 2 / step.
  return gaussian_step_rate(Sgld(fixed(step, 20'000, potential, batch)), potential,
                            hessian.llt().solve(features.transpose() * targets), hessian,
                            1 + step / 2 * size * size / batch);
}

double mala_logistic() {
  constexpr Index dimension = 16;
  constexpr Index size = 1000;
  Rng rng(1);
  const Matrix features = normals(size, dimension, rng);
  const Vector weights = normals(dimension, 1, rng) / std::sqrt(dimension);
  Vector labels(size);
  LogisticPotential potential(dimension, Gaussian());
  for (Index i = 0; i < size; ++i) {
    labels[i] = rng.uniform() < sigmoid(features.row(i).dot(weights)) ? 1 : 0;
    potential.add(features.row(i).transpose(), labels[i] > 0);
  }
  // With this much data, Laplace's approximation is well within the check's tolerance.
  Vector mode = Vector::Zero(dimension);
  Matrix hessian;
  for (int newton_step = 0; newton_step < 10; ++newton_step) {
    const Vector chances = Vector(features * mode).unaryExpr(&sigmoid);
    const Matrix weighted = (chances - chances.cwiseAbs2()).asDiagonal() * features;
    hessian = features.transpose().lazyProduct(weighted) + Matrix::Identity(dimension, dimension);
    mode -= hessian.llt().solve(features.transpose() * (chances - labels) + mode);
  }
  return gaussian_step_rate(Mala(fixed(2.5e-3, 5000, potential)), potential, mode, hessian, 1);
}

// A network of 8, 64, 64 and 6 units.

const std::vector<Index> layer_sizes = {8, 64, 64, 6};

NetworkShape network_shape() { return {8, {64, 64}, 6, Activation::tanh}; }

/// Weights from N(0, 1), which the network divides by the root of their number, and no biases.
Vector random_parameters(Rng& rng) {
  std::vector<double> values;
  for (std::size_t l = 1; l < layer_sizes.size(); ++l) {
    for (Index unit = 0; unit < layer_sizes[l]; ++unit) {
      for (Index i = 0; i < layer_sizes[l - 1]; ++i) values.push_back(rng.normal());
      values.push_back(0);
    }
  }
  return Eigen::Map<Vector>(values.data(), std::ssize(values));
}

/// In double precision, with nothing from the library.
Matrix plain_network(const Vector& parameters, Matrix values) {
  const double* next = parameters.data();
  for (std::size_t l = 1; l < layer_sizes.size(); ++l) {
    const Index inputs = values.cols();
    const Eigen::Map<const Matrix> layer(next, inputs + 1, layer_sizes[l]);
    next += layer.size();
    Matrix sums = values * layer.topRows(inputs) / std::sqrt(inputs);
    sums.rowwise() += layer.row(inputs);
    values = l + 1 < layer_sizes.size() ? Matrix(sums.array().tanh()) : sums;
  }
  return values;
}

double sgld_mlp() {
  constexpr Index size = 5000;
  constexpr double noise = 0.1;
  Rng rng(1);
  const Matrix inputs = normals(size, 8, rng);
  Matrix targets = plain_network(random_parameters(rng), inputs);
  targets += noise * normals(size, 6, rng);
  NetworkRegression potential({.shape = network_shape(), .noise_std = noise, .normalize = false});
  for (Index i = 0; i < size; ++i) {
    potential.add(inputs.row(i).transpose(), targets.row(i).transpose());
  }
  // Our weights are 8 times the peer's, so we take a longer step. The work is the same.
  return step_rate(Sgld(fixed(1.5e-6, 2000, potential, 64)), potential, random_parameters(rng), 2,
                   [&](const Vector& end) {
                     const Matrix errors = plain_network(end, inputs) - targets;
                     // It starts near 0.7, ends near 0.14, and cannot fall below the noise.
                     require_near("the network's error", std::sqrt(errors.cwiseAbs2().mean()),
                                  noise, noise / 2);
                   });
}

void quadratic_reward(Transitions& batch) {
  batch.rewards.setZero();
  for (const auto column : batch.next_states.colwise()) batch.rewards -= column.cwiseAbs2();
  for (const auto column : batch.actions.colwise()) batch.rewards -= 0.1 * column.cwiseAbs2();
}

double cem_rollout() {
  constexpr Index horizon = 25;
  constexpr Index population = 256;
  constexpr Index iterations = 50;
  constexpr Index evaluations = horizon * population * iterations;
  Rng rng(1);
  const Vector parameters = random_parameters(rng);
  Network network(network_shape());
  network.set_parameters(parameters);
  const EnvSpec spec = {.observation_space = Space::unbounded(6),
                        .action_space = Space::box(-Vector::Ones(2), Vector::Ones(2)),
                        .horizon = horizon};
  Icem planner({.horizon = horizon,
                .population = population,
                .iterations = iterations,
                .elites = 25,
                .color = 0,
                .keep = 0,
                .momentum = 0,
                .initial_std = 1,
                .narrowest = 1,
                .act_on_mean = true});
  const auto plan = [&](const RewardFunction& reward) {
    const NetworkDynamics dynamics({network, Scaling::uniform(8, 1), Scaling::uniform(6, 0.1)},
                                   {.states = spec.observation_space, .reward = reward});
    Rng noise(2);
    planner.plan(dynamics, spec);
    return planner.act(Vector::Ones(6), 0, noise);
  };
  Action timed;
  const double rate = rate_of(evaluations, [&] { timed = plan(quadratic_reward); });

  // The same search once more, watched.
  Vector costs = Vector::Zero(iterations);
  Index done = 0;
  const Action watched = plan([&](Transitions& batch) {
    quadratic_reward(batch);
    costs[done / (horizon * population)] -= batch.rewards.mean();
    done += batch.rewards.size();
    if (done % (13 * population) != 0) return;
    Matrix inputs(population, 8);
    inputs << batch.states, batch.actions;
    const Matrix expected = batch.states + 0.1 * plain_network(parameters, inputs);
    require_near("a rollout's error", (batch.next_states - expected).cwiseAbs().maxCoeff(), 0,
                 1e-5);
  });
  require_near("the number of evaluations", static_cast<double>(done), evaluations, 0);
  if (timed != watched || !(costs[iterations - 1] < 0.9 * costs[0])) {
    throw Error(
        fmt::format("the search is unrepeatable, or did not improve: its cost went from {} to {}",
                    costs[0], costs[iterations - 1]));
  }
  return rate;
}

/// Our networks have no plain ReLU. Their smooth one costs a root, and a quotient on the way back.
double critic_update() {
  constexpr Index rows = 256;
  constexpr int updates = 100;
  Rng rng(1);
  const Eigen::MatrixXf inputs = normals(rows, 14, rng).cast<float>();
  const Eigen::MatrixXf targets = normals(rows, 1, rng).cast<float>();
  std::vector critics(2, Network({14, {256, 256}, 1, Activation::centered_relu}));
  std::vector optimizers(2, Adam(critics[0].parameter_count(), {.learning_rate = 3e-4}));
  for (Network& critic : critics) critic.draw_parameters(rng);
  NetworkPass pass(critics[0]);
  const double rate = rate_of(updates, [&] {
    for (int update = 0; update < updates; ++update) {
      pass.set_inputs(inputs);
      for (const int k : {0, 1}) {
        critics[k].forward(pass);
        pass.output_gradient() = 2 * (pass.outputs() - targets) / rows;
        critics[k].backward(pass, {.weights = &optimizers[k].gradient()});
        optimizers[k].step(critics[k].weights());
      }
    }
  });
  require_near("the squared error", (pass.outputs() - targets).cwiseAbs2().mean(), 0, 0.7);
  return rate;
}

// Environments.

/// `expected` is the mean return of 4,000 episodes of random actions in Gymnasium 1.2.3.
double environment_rate(Environment&& env, double expected) {
  Rng rng(1);
  const Space& space = env.spec().action_space;
  Matrix actions(space.dimension(), 500'000);
  for (auto action : actions.colwise()) action = space.sample(rng).vector();
  RunningMean returns;
  const double rate = rate_of(static_cast<double>(actions.cols()), [&] {
    env.reset(0);
    returns = {};
    double earned = 0;
    for (const auto action : actions.colwise()) {
      const Step step = env.step(action);
      earned += step.reward;
      if (!step.terminated && !step.truncated) continue;
      returns.add(std::exchange(earned, 0));
      env.reset();
    }
  });
  require_near(
      "the mean return", returns.mean(), expected,
      4 * returns.standard_error() * std::sqrt(1 + static_cast<double>(returns.count()) / 4000));
  return rate;
}

}  // namespace

int main(int count, char** arguments) {
  const std::map<std::string, double (*)()> workloads = {
      {"thompson", thompson},
      {"chained_lapsrl", chained_lapsrl},
      {"sgld_linear", sgld_linear},
      {"mala_logistic", mala_logistic},
      {"sgld_mlp", sgld_mlp},
      {"cem_rollout", cem_rollout},
      {"critic_update", critic_update},
      {"cartpole", [] { return environment_rate(CartPole({.discrete = true}), 22.41); }},
      {"pendulum", [] { return environment_rate(Pendulum(), -1234.3); }},
      {"reacher", [] { return environment_rate(Reacher(), -42.92); }}};
  if (count != 2 || !workloads.contains(arguments[1])) {
    fmt::print(stderr, "Usage: workloads NAME, where NAME is one of:\n");
    for (const auto& workload : workloads) fmt::print(stderr, "  {}\n", workload.first);
    return 2;
  }
  try {
    fmt::print("{{\"rate\": {:.0f}}}\n", workloads.at(arguments[1])());
  } catch (const Error& error) {
    fmt::print(stderr, "{}: {}\n", arguments[1], error.what());
    return 1;
  }
}
