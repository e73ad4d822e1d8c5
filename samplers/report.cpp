#include <fmt/format.h>

#include <lapsrl/core/archive.hpp>
#include <lapsrl/samplers/report.hpp>

namespace lapsrl {

std::vector<std::string> SamplerReport::warnings() const {
  std::vector<std::string> found;
  // A rare divergence is cured by its retry, and is no reason to doubt the draws.
  if (100 * divergences > draws) {
    found.push_back(
        fmt::format("the chain diverged {} times in {} draws. Under the fixed schedule those draws "
                    "are wrong: lower "
                    "step_size. The adaptive one ran them again with a smaller step; try the "
                    "sampler 'auto', and test the model with check_gradient().",
                    divergences, draws));
  }
  if (over_budget > 0) {
    found.push_back(
        fmt::format("{} of {} draws ran out of steps before reaching the tolerance. A neural "
                    "network's always do, as no budget is known to be enough. "
                    "On another model, raise the sampler's max_steps, use the sampler 'auto', or "
                    "give a hierarchy non-centred parameters.",
                    over_budget, draws));
  }
  if (unmixed > 0) {
    found.push_back(fmt::format(
        "in {} of {} draws the posterior had separated modes that the chain did not move between, "
        "so their weights may be wrong. Use the sampler 'auto'; if that is in use, raise its "
        "searches or choose a smoother prior.",
        unmixed, draws));
  }
  if (proposals >= 100 && 10 * accepted < proposals) {
    found.push_back(fmt::format(
        "only {} of {} proposals were accepted. Lower a fixed step_size, or test the model with "
        "check_gradient().",
        accepted, proposals));
  }
  return found;
}

void SamplerReport::persist(Archive& archive) {
  archive("draws", draws);
  archive("steps", steps);
  archive("gradient evals", gradient_evals);
  archive("observation gradients", observation_gradients);
  archive("proposals", proposals);
  archive("accepted", accepted);
  archive("divergences", divergences);
  archive("over budget", over_budget);
  archive("unmixed", unmixed);
}

}  // namespace lapsrl
