#include <numbers>
#include <vector>

#include <lapsrl/core/archive.hpp>
#include <lapsrl/samplers/abilities/reparametrized.hpp>
#include <lapsrl/samplers/ensemble.hpp>
#include <lapsrl/samplers/measure/curvature.hpp>
#include <lapsrl/samplers/measure/descent.hpp>
#include <lapsrl/samplers/networks/paced_chain.hpp>

namespace lapsrl {
namespace {

struct EnsembleMember {
  std::uint64_t seed = 0;  ///< Of its prior and its resample.
  Vector position{};       ///< Empty until it is first drawn.
  Index parametrization = 0;
  Index size = 0;  ///< Of the data, when it was last fitted.

  void persist(Archive& archive, const Chain& chain) {
    archive("seed", seed);
    archive("position", position);
    archive.require(position.size() == 0 || position.size() == chain.position.size(),
                    "a member has the wrong length");
    archive("parametrisation", parametrization, 0, chain.parametrization);
    if (archive.has("size")) archive("size", size);
  }
};

/// What one member minimises.
class MemberPotential final : public Potential {
 public:
  MemberPotential(const Potential& base, std::uint64_t seed, bool bootstrap)
      : base_(base), shift_(base.dimension()), seed_(seed), bootstrap_(bootstrap) {
    // The difference of two draws has mean 0 and twice the variance, wherever the prior lies.
    Rng rng(seed);
    Vector other(shift_.size());
    base.draw_prior(rng, shift_);
    base.draw_prior(rng, other);
    shift_ = (shift_ - other) / std::numbers::sqrt2;
  }

  Index dimension() const override { return base_.dimension(); }
  Index size() const override { return base_.size(); }
  PotentialTraits traits() const override {
    const PotentialTraits base = base_.traits();
    return {.paced = base.paced, .steps_per_observation = base.steps_per_observation};
  }

  double prior_energy(const Vector& x, Vector& gradient) const override {
    return base_.prior_energy(x - shift_, gradient);
  }
  void draw_prior(Rng& rng, Vector& x) const override {
    base_.draw_prior(rng, x);
    x += shift_;
  }
  double likelihood_energy(const Vector& x, const Batch& batch, Vector& gradient) const override {
    if (!bootstrap_) return base_.likelihood_energy(x, batch, gradient);
    kept_.clear();
    for (const Index i : batch) {
      if (derive_seed(seed_, i, "") % 2 == 0) kept_.push_back(i);
    }
    if (kept_.empty()) return 0;
    part_.setZero(x.size());
    const double energy = base_.likelihood_energy(x, Batch(kept_), part_);
    gradient += 2 * part_;
    return 2 * energy;
  }

 private:
  const Potential& base_;
  Vector shift_;
  std::uint64_t seed_;
  bool bootstrap_;
  mutable std::vector<Index> kept_;
  mutable Vector part_;
};

/// Moves `x` down to a mode.
void fit_member(const Target& target, bool is_network, Index unseen, Vector& x, Rng& rng) {
  if (is_network && target.traits().paced) return detail::train_paced(target, unseen, x, rng);
  if (is_network) return detail::anneal(target, {.temperature = 0}, {}, x, rng);
  ChainState state = target.at(x);
  if (state.energy == infinity) state = detail::finite_start(target, rng);
  Preconditioner frame = detail::prior_frame(target.potential(), rng);
  detail::descend(target, state, frame, x.size() <= detail::dense_dimension_limit, rng);
  x = state.x;
}

}  // namespace

SamplerReport Ensemble::draw(const Potential& potential, double /*tolerance*/, Chain& chain,
                             Rng& rng) const {
  auto& members = chain.memory_as<std::vector<EnsembleMember>>();
  while (std::ssize(members) < options().members) members.push_back({.seed = rng()});
  EnsembleMember& member = members[rng.index(options().members)];
  const MemberPotential own(potential, member.seed, options().bootstrap);
  if (chain.is_last_draw && member.position.size() == potential.dimension()) {
    carry_over(potential, member.parametrization, member.position);
    chain.position = member.position;
  } else {
    potential.draw_prior(rng, chain.position);
    member.size = 0;
  }
  SamplerReport report{.draws = 1};
  fit_member(Target(own, report), potential.traits().rugged, potential.size() - member.size,
             chain.position, rng);
  member = {member.seed, chain.position, parametrization_of(potential), potential.size()};
  return report;
}

void Ensemble::persist(Archive& archive, Chain& chain) const {
  archive("members", chain.memory_as<std::vector<EnsembleMember>>(), chain);
}

}  // namespace lapsrl
