#include <algorithm>

#include <lapsrl/core/log_sobolev.hpp>
#include <lapsrl/samplers/chains/joint_potential.hpp>

namespace lapsrl::detail {

JointPotential::JointPotential(const Posterior& posterior) : posterior_(posterior) {
  for (Index i = 0; i < posterior.blocks(); ++i) {
    first_coordinate_.push_back(first_coordinate_.back() + posterior.block(i).dimension());
    first_observation_.push_back(first_observation_.back() + posterior.block(i).size());
  }
}

double JointPotential::add_term(Index i, const Vector& x, Vector& gradient, auto term) const {
  const Potential& block = posterior_.block(i);
  Vector part = Vector::Zero(block.dimension());
  const double energy = term(block, x.segment(first_coordinate_[i], part.size()), part);
  gradient.segment(first_coordinate_[i], part.size()) += part;
  return energy;
}

double JointPotential::prior_energy(const Vector& x, Vector& gradient) const {
  double energy = 0;
  for (Index i = 0; i < posterior_.blocks(); ++i) {
    energy += add_term(i, x, gradient, [](const Potential& block, const Vector& own, Vector& part) {
      return block.prior_energy(own, part);
    });
  }
  return energy;
}

double JointPotential::likelihood_energy(const Vector& x, const Batch& batch,
                                         Vector& gradient) const {
  std::vector<std::vector<Index>> indices(posterior_.blocks());
  for (const Index k : batch) {
    const Index i =
        std::ranges::upper_bound(first_observation_, k) - first_observation_.begin() - 1;
    indices[i].push_back(k - first_observation_[i]);
  }
  double energy = 0;
  for (Index i = 0; i < posterior_.blocks(); ++i) {
    if (indices[i].empty()) continue;
    energy +=
        add_term(i, x, gradient, [&](const Potential& block, const Vector& own, Vector& part) {
          return block.likelihood_energy(own, Batch(indices[i]), part);
        });
  }
  return energy;
}

void JointPotential::draw_prior(Rng& rng, Vector& x) const {
  for (Index i = 0; i < posterior_.blocks(); ++i) {
    Vector own(posterior_.block(i).dimension());
    posterior_.block(i).draw_prior(rng, own);
    x.segment(first_coordinate_[i], own.size()) = own;
  }
}

bool JointPotential::starting_point(Rng& rng, Vector& x) const {
  for (Index i = 0; i < posterior_.blocks(); ++i) {
    Vector own(posterior_.block(i).dimension());
    draw_start(posterior_.block(i), rng, own);
    x.segment(first_coordinate_[i], own.size()) = own;
  }
  return true;
}

Regularity JointPotential::regularity() const {
  Regularity joint{.prior_smoothness = 0, .observation_smoothness = 0};
  const auto widen = [](std::optional<double>& bound, std::optional<double> other) {
    bound = bound && other ? std::optional(std::max(*bound, *other)) : std::nullopt;
  };
  std::vector<double> alphas;
  for (Index i = 0; i < posterior_.blocks(); ++i) {
    const Regularity own = posterior_.block(i).regularity();
    widen(joint.prior_smoothness, own.prior_smoothness);
    widen(joint.observation_smoothness, own.observation_smoothness);
    if (own.log_sobolev) alphas.push_back(*own.log_sobolev);
  }
  if (std::ssize(alphas) == posterior_.blocks()) joint.log_sobolev = log_sobolev::product(alphas);
  return joint;
}

void JointPotential::constrain(const Vector& x, std::span<double> parameters) const {
  for (Index i = 0; i < posterior_.blocks(); ++i) {
    const Potential& block = posterior_.block(i);
    block.constrain(x.segment(first_coordinate_[i], block.dimension()),
                    parameters.first(block.constrained_size()));
    parameters = parameters.subspan(block.constrained_size());
  }
}

Index JointPotential::parametrization() const {
  for (Index i = 0; i < posterior_.blocks() && posterior_.blocks() > 1; ++i) {
    if (parametrization_of(posterior_.block(i)) == 0) continue;
    throw InputError("as_published cannot join blocks that normalise their data anew");
  }
  return parametrization_of(posterior_.block(0));
}

std::uint64_t JointPotential::revision() const {
  std::uint64_t hash = 0;
  for (Index i = 0; i < posterior_.blocks(); ++i) {
    hash = derive_seed(hash, posterior_.block(i).revision(), "");
  }
  return hash;
}

}  // namespace lapsrl::detail
