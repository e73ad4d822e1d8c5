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
#include <lapsrl/envs/reacher.hpp>
#include <lapsrl/envs/river_swim.hpp>
#include <lapsrl/envs/sparse_pendulum.hpp>
#include <lapsrl/envs/tabular_mdp.hpp>
#include <lapsrl/envs/wheel_bandit.hpp>
#include <lapsrl/envs/windy_cliff.hpp>
#include <lapsrl/experiment/builtin/components.hpp>

namespace lapsrl::detail {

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
      "discrete_mountain_car", "The same with three actions and a cost of time, as in Gymnasium.");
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

}  // namespace lapsrl::detail
