#pragma once

#include <functional>
#include <map>
#include <string>
#include <typeindex>
#include <vector>

#include <lapsrl/agents/agent.hpp>
#include <lapsrl/envs/environment.hpp>
#include <lapsrl/experiment/config/catalog.hpp>
#include <lapsrl/models/model.hpp>
#include <lapsrl/models/regression.hpp>
#include <lapsrl/planners/planner.hpp>
#include <lapsrl/samplers/optimize/optimizer.hpp>
#include <lapsrl/samplers/optimize/problem.hpp>
#include <lapsrl/samplers/sampler.hpp>

namespace lapsrl::detail {

/// What the registry builds an agent from. A factory is set if the agent takes that part.
struct AgentParts {
  const EnvSpec& spec;
  std::uint64_t seed = 0;
  const GroundTruth* truth = nullptr;
  std::function<Owned<Model>(const EnvSpec&)> model;
  std::function<Owned<Planner>()> planner;
  std::function<Owned<Sampler>()> sampler;
};

/// What a Registry holds.
struct Catalogs {
  Catalog<Environment> environments{"env"};
  Catalog<Agent, const AgentParts&> agents{"agent"};
  Catalog<Model, const EnvSpec&> models{"model"};
  Catalog<Regression, const Dataset&> regressions{"model"};
  Catalog<Density> priors{"prior"};
  Catalog<Sampler> samplers{"sampler"};
  Catalog<Planner> planners{"planner"};
  Catalog<OptimizationProblem> objectives{"objective"};
  Catalog<Domain, Index> domains{"domain"};
  Catalog<Optimizer> optimizers{"optimizer"};

  struct PriorWriter {
    std::string type;
    ConfigNode (*write)(const Density&, std::string_view type, const Registry&);
  };

  std::map<std::type_index, PriorWriter> prior_writers;
  std::vector<ComponentDescription> joint_priors;
};

}  // namespace lapsrl::detail
