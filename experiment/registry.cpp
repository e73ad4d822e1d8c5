#include <lapsrl/agents/bayes_moss.hpp>
#include <lapsrl/agents/epsilon_greedy.hpp>
#include <lapsrl/agents/ids.hpp>
#include <lapsrl/agents/kl_ucb.hpp>
#include <lapsrl/agents/lapsrl.hpp>
#include <lapsrl/agents/lmc_lsvi.hpp>
#include <lapsrl/agents/oracle.hpp>
#include <lapsrl/agents/psrl.hpp>
#include <lapsrl/agents/random_agent.hpp>
#include <lapsrl/agents/rlsvi.hpp>
#include <lapsrl/agents/ucb.hpp>
#include <lapsrl/agents/ucbvi.hpp>
#include <lapsrl/agents/ucrl2.hpp>
#include <lapsrl/core/normal_gamma.hpp>
#include <lapsrl/core/positive_priors.hpp>
#include <lapsrl/core/priors.hpp>
#include <lapsrl/envs/acrobot.hpp>
#include <lapsrl/envs/bernoulli_bandit.hpp>
#include <lapsrl/envs/cartpole.hpp>
#include <lapsrl/envs/cartpole_swingup.hpp>
#include <lapsrl/envs/catalogue_bandit.hpp>
#include <lapsrl/envs/dataset_bandit.hpp>
#include <lapsrl/envs/deep_sea.hpp>
#include <lapsrl/envs/discrete_mountain_car.hpp>
#include <lapsrl/envs/gaussian_bandit.hpp>
#include <lapsrl/envs/linear_bandit.hpp>
#include <lapsrl/envs/lqr.hpp>
#include <lapsrl/envs/mixture_bandit.hpp>
#include <lapsrl/envs/mountain_car.hpp>
#include <lapsrl/envs/neural_mdp.hpp>
#include <lapsrl/envs/pendulum.hpp>
#include <lapsrl/envs/pixel_deep_sea.hpp>
#include <lapsrl/envs/reacher.hpp>
#include <lapsrl/envs/river_swim.hpp>
#include <lapsrl/envs/sparse_pendulum.hpp>
#include <lapsrl/envs/tabular_mdp.hpp>
#include <lapsrl/envs/wheel_bandit.hpp>
#include <lapsrl/envs/windy_cliff.hpp>
#include <lapsrl/experiment/registry.hpp>
#include <lapsrl/models/bandits/builtin_models.hpp>
#include <lapsrl/models/linear_dynamics.hpp>
#include <lapsrl/models/mlp_dynamics.hpp>
#include <lapsrl/models/mlp_values.hpp>
#include <lapsrl/models/neural_linear_dynamics.hpp>
#include <lapsrl/models/regression.hpp>
#include <lapsrl/models/tabular.hpp>
#include <lapsrl/planners/actor_critic.hpp>
#include <lapsrl/planners/greedy.hpp>
#include <lapsrl/planners/icem.hpp>
#include <lapsrl/planners/riccati.hpp>
#include <lapsrl/planners/value_iteration.hpp>
#include <lapsrl/planners/value_search.hpp>
#include <lapsrl/samplers/ensemble.hpp>
#include <lapsrl/samplers/langevin.hpp>
#include <lapsrl/samplers/normal_approximation.hpp>
#include <lapsrl/samplers/nuts.hpp>
#include <lapsrl/samplers/optimize/gradient_search.hpp>
#include <lapsrl/samplers/optimize/landscapes.hpp>
#include <lapsrl/samplers/optimize/zero_one_problem.hpp>

namespace lapsrl {
namespace {

void add_priors(Registry& registry) {
  registry.add_prior<Gaussian>("gaussian", "The normal distribution.");
  registry.add_prior<Mixture>("mixture", "A mixture of Gaussians.");
  registry.add_prior<Beta>("beta", "The Beta distribution on (0, 1).");
  registry.add_prior<StudentT>("student_t", "Student's t distribution, with heavy tails.");
  registry.add_prior<Gamma>("gamma", "The Gamma distribution, on the positive numbers.");
  registry.add_prior<LogNormal>("log_normal", "The exponential of a Gaussian.");
  registry.add_prior<HalfNormal>("half_normal",
                                 "The absolute value of a Gaussian whose mean is 0.");
  registry.add_prior<HalfStudentT>("half_student_t",
                                   "The absolute value of a Student-t whose centre is 0.");
  registry.add_prior<HalfCauchy>(
      "half_cauchy", "The absolute value of a Cauchy variable, as a prior for a scale.");
  registry.add_joint_prior<NormalGamma>(
      "A joint prior of a mean and a precision, for `reward_prior`.");
}

void add_environments(Registry& registry) {
  registry.add_environment<GaussianBandit>("gaussian_bandit",
                                           "Arms that pay their mean plus noise.");
  registry.add_environment<BernoulliBandit>("bernoulli_bandit", "Arms that pay 1 or 0.");
  registry.add_environment<MixtureBandit>(
      "mixture_bandit", "Noisy arms whose means are drawn from a mixture of Gaussians.");
  registry.add_environment<LinearBandit>(
      "linear_bandit", "Arms whose rewards are linear or logistic in a random context.");
  registry.add_environment<WheelBandit>(
      "wheel_bandit", "One safe arm, and four that each pay well on a part of the rim.");
  registry.add_environment<CatalogueBandit>("catalogue_bandit",
                                            "Items with features, which come and go.");
  registry.add_environment<DatasetBandit>(
      "dataset_bandit",
      "A labelled CSV file: a row is a context, and its class decides the rewards.");
  registry.add_environment<RiverSwim>("river_swim",
                                      "A chain whose large reward lies against the current.");
  registry.add_environment<DeepSea>("deep_sea",
                                    "A grid in which one path of 2^size finds the treasure.");
  registry.add_environment<PixelDeepSea>("pixel_deep_sea", "Deep sea, observed as an image.");
  registry.add_environment<TabularMdp>("tabular_mdp",
                                       "Any tabular MDP, given or drawn from a prior.");
  registry.add_environment<Lqr>("lqr", "Linear dynamics with a quadratic cost.");
  registry.add_environment<CartPole>("cartpole", "Balance a pole on a cart, as in Gymnasium.");
  registry.add_environment<Pendulum>("pendulum", "Swing a pendulum up, as in Gymnasium.");
  registry.add_environment<Reacher>("reacher",
                                    "Bring a two-link arm to a target, as in Gymnasium.");
  registry.add_environment<MountainCar>("mountain_car",
                                        "Rock a weak car out of a valley, as in Gymnasium.");
  registry.add_environment<DiscreteMountainCar>(
      "discrete_mountain_car",
      "The mountain car with three actions and a cost per step, as in Gymnasium.");
  registry.add_environment<Acrobot>(
      "acrobot", "Swing two links up by the joint between them, as in Gymnasium.");
  registry.add_environment<SparsePendulum>(
      "sparse_pendulum", "A pendulum that pays only at the top, and charges for effort.");
  registry.add_environment<CartPoleSwingUp>(
      "cartpole_swingup", "Swing a pole up from a cart whose pushes cost, as in bsuite.");
  registry.add_environment<WindyCliff>(
      "windy_cliff", "The reward grows towards an edge that wind can blow the walker over.");
  registry.add_environment<NeuralMdp>("neural_mdp",
                                      "Dynamics that are a network drawn from a prior.");
}

void add_models(Registry& registry) {
  detail::for_each_bandit_model(
      [&]<class T>(std::type_identity<T>, const char* type, const char* summary) {
        registry.add_model<T>(type, summary);
      });
  registry.add_regression<LinearRegression>(
      "linear_regression", "For `lapsrl sample`: a numeric target with Gaussian noise.");
  registry.add_regression<LogisticRegression>("logistic_regression",
                                              "For `lapsrl sample`: a target with two labels.");
  registry.add_model<Tabular>("tabular",
                              "Dirichlet transitions and Gaussian rewards of unknown noise.");
  registry.add_model<LinearDynamics>("linear_dynamics",
                                     "The next state is Ax + Bu plus Gaussian noise.");
  registry.add_model<MlpDynamics>("mlp_dynamics",
                                  "A Bayesian neural network gives the next state.");
  registry.add_model<NeuralLinearDynamics>("neural_linear_dynamics",
                                           "A trained network with an exact Bayesian last layer.");
  registry.add_model<MlpValues>("mlp_values",
                                "A Bayesian neural network gives the value of each action.");
}

void add_planners(Registry& registry) {
  registry.add_planner<Greedy>("greedy", "Pulls the arm of the highest value.");
  registry.add_planner<ValueIteration>("value_iteration", "Solves a tabular MDP over the horizon.");
  registry.add_planner<Riccati>("riccati", "Linear feedback that is optimal for a linear system.");
  registry.add_planner<ValueSearch>(
      "value_search", "Model-predictive control with terminal values from backward induction.");
  registry.add_planner<ActorCritic>(
      "actor_critic",
      "A policy and critics, trained on rollouts in sampled models and on real transitions.");
  registry.add_planner<Icem>("icem",
                             "Model-predictive control by the improved cross-entropy method.");
}

void add_samplers(Registry& registry) {
  // The first is the default of `lapsrl sample`.
  registry.add_sampler<AutoSampler>(
      "auto", "Langevin steps or trajectories, and jumps between modes. The default.");
  registry.add_sampler<Nuts>(
      "nuts", "The no-U-turn sampler, with steps that adapt to the local curvature.");
  registry.add_sampler<Ula>("ula", "The unadjusted Langevin algorithm.");
  registry.add_sampler<Sgld>("sgld", "Langevin steps on minibatch gradients.");
  registry.add_sampler<SvrgLd>("svrg_ld", "Minibatches corrected against the last full gradient.");
  registry.add_sampler<SarahLd>(
      "sarah_ld", "Minibatches corrected against the last step. The paper's sampler.");
  registry.add_sampler<Mala>("mala", "Langevin steps with a Metropolis correction.");
  registry.add_sampler<Underdamped>("underdamped", "Langevin dynamics with momentum.");
  registry.add_sampler<NormalApproximation>(
      "normal_approximation", "A Gaussian fitted to the posterior. Fast, and approximate.");
  registry.add_sampler<Ensemble>("ensemble",
                                 "One of several estimates with randomised priors. A baseline.");
}

void add_agents(Registry& registry) {
  registry.add_agent<Psrl>("psrl", "Plans each episode on a draw from the exact posterior.");
  registry.add_agent<LaPsrl>("lapsrl", "Plans each episode on a draw from a Langevin sampler.");
  registry.add_agent<LmcLsvi>("lmc_lsvi",
                              "Acts on values from a Langevin sampler: lapsrl with mlp_values.");
  registry.add_agent<Ucb>(
      "ucb", "Pulls the arm with the highest upper confidence bound; LinUCB with contexts.");
  registry.add_agent<EpsilonGreedy>("epsilon_greedy",
                                    "Plans on a point estimate, and sometimes acts at random.");
  registry.add_agent<RandomAgent>("random", "Always acts at random.");
  registry.add_agent<Oracle>("oracle", "Plans in the true environment.");
  registry.add_agent<Ucrl2>("ucrl2", "Plans in the best tabular MDP within its confidence sets.");
  registry.add_agent<Ucbvi>(
      "ucbvi", "Plans in the estimated tabular MDP, with a bonus for rarely tried actions.");
  registry.add_agent<Rlsvi>("rlsvi",
                            "Plans in the estimated tabular MDP, with noise on its values.");
  registry.add_agent<KlUcb>("kl_ucb", "Pulls the arm with the highest bound by the KL divergence.");
  registry.add_agent<Ids>(
      "ids", "Information-directed sampling: weighs each arm's regret against what it teaches.");
  registry.add_agent<BayesMoss>(
      "bayes_moss", "A MOSS index on posterior means and variances. The default for live agents.");
}

void add_optimization(Registry& registry) {
  registry.add_objective<ZeroOneProblem>("zero_one", "The error rate of a linear classifier.");
  registry.add_objective<NoisyThreshold>(
      "noisy_threshold", "The error rate of a threshold on a line, with many shallow minima.");
  registry.add_objective<DoubleWell>("double_well", "Two smooth wells with a saddle between them.");

  registry.add_domain<BallDomain>("ball", "The points within a distance of a centre.");
  registry.add_domain<BoxDomain>("box", "An interval for each coordinate.");
  registry.add_domain<ShellDomain>("shell", "The points between two spheres.");

  // The first is the default.
  registry.add_optimizer<SgldOptimizer>("sgld", "Stochastic gradient Langevin dynamics.");
  registry.add_optimizer<LangevinOptimizer>("langevin", "SGLD with the gradient of all the data.");
  registry.add_optimizer<SgdOptimizer>("sgd", "Projected stochastic gradient descent.");
  registry.add_optimizer<PerturbedSgdOptimizer>("perturbed_sgd",
                                                "SGD with bounded noise added to the gradient.");
}

}  // namespace

const Registry& Registry::builtin() {
  static const Registry registry = [] {
    Registry all;
    add_priors(all);
    add_environments(all);
    add_models(all);
    add_planners(all);
    add_samplers(all);
    add_agents(all);
    add_optimization(all);
    return all;
  }();
  return registry;
}

}  // namespace lapsrl
