#include <fmt/format.h>

#include <lapsrl/core/archive.hpp>
#include <lapsrl/samplers/report.hpp>

namespace lapsrl {

namespace {

/// The start of a list of remedies, or nothing if `auto` is in use.
const char* try_auto(const SamplerSetup& sampler) {
  if (!sampler.automatic) return "the sampler 'auto' if it is not in use, or ";
  return *sampler.automatic ? "" : "the sampler 'auto', or ";
}

}  // namespace

std::string SamplerSetup::remedy_for_slow_mixing() const {
  if (adaptive == false) return "Try more steps, or the adaptive schedule.";
  return fmt::format(
      "Try {}a lower tolerance, a higher max_steps, or data that is centred and on one scale, the "
      "target too.",
      try_auto(*this));
}

std::vector<Finding> SamplerReport::findings(const SamplerSetup& sampler) const {
  using Kind = Finding::Kind;
  std::vector<Finding> found;
  const auto add = [&](Kind kind, std::string text) { found.push_back({kind, std::move(text)}); };
  // A rare divergence is cured by its retry, and is no reason to doubt the draws. One surprise,
  // such as a first prize, may take a draw's retries while the draws are still few.
  const Index excused = sampler.adaptive == true ? detail::divergence_retries : 0;
  if (100 * (divergences - excused) > draws) {
    std::string text = fmt::format("the chain diverged {} times in {} draws.", divergences, draws);
    if (sampler.adaptive != true)
      text += " Under the fixed schedule those draws are wrong: lower step_size.";
    if (sampler.adaptive != false) {
      text += fmt::format(
          " The adaptive schedule ran them again with a smaller step. Try {}a test of the model "
          "with check_gradient().",
          try_auto(sampler));
    }
    add(Kind::divergences, text);
  }
  if (over_budget > 0) {
    add(Kind::over_budget,
        fmt::format("{} of {} draws ran out of steps before reaching the tolerance. Try {}a higher "
                    "max_steps, or non-centred parameters for a hierarchy.",
                    over_budget, draws, try_auto(sampler)));
  }
  if (unmixed > 0) {
    add(Kind::unmixed,
        fmt::format("in {} of {} draws the posterior had separated modes that the chain did not "
                    "move between, so their weights may be wrong. Try {}{}a smoother prior.",
                    unmixed, draws, try_auto(sampler),
                    sampler.automatic != false ? "more searches, or " : ""));
  }
  // What a trajectory cannot enter in under one draw of a hundred holds too little mass to matter.
  if (100 * divergent_trajectories > draws) {
    add(Kind::divergent_trajectories,
        fmt::format("in {} of {} draws a trajectory diverged even at its smallest step, so a "
                    "narrow part of the posterior may be missed. Try non-centred parameters for a "
                    "hierarchy, or test the model with check_gradient().",
                    divergent_trajectories, draws));
  }
  if (correlated > 0) {
    add(Kind::correlated,
        fmt::format("successive draws were more correlated than the tolerance allows, so the steps "
                    "of later ones were doubled {} times. Try a lower tolerance, or discard the "
                    "early draws.",
                    correlated));
  }
  if (proposals >= 100 && 10 * accepted < proposals) {
    add(Kind::low_acceptance,
        fmt::format("only {} of {} proposals were accepted. {} the model with check_gradient().",
                    accepted, proposals,
                    sampler.adaptive != true ? "Lower a fixed step_size, or test" : "Test"));
  }
  return found;
}

std::vector<std::string> SamplerReport::warnings(const SamplerSetup& sampler) const {
  std::vector<std::string> texts;
  for (Finding& finding : findings(sampler)) texts.push_back(std::move(finding.text));
  return texts;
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
  if (!archive.has("correlated")) return;
  archive("divergent trajectories", divergent_trajectories);
  archive("correlated", correlated);
}

}  // namespace lapsrl
