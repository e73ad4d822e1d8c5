#include <fmt/format.h>

#include <lapsrl/core/archive.hpp>
#include <lapsrl/models/model.hpp>
#include <lapsrl/samplers/find_mode.hpp>

namespace lapsrl {
namespace {

/// Fills `parameters` with the constrained form of the point that `choose` gives for each block.
void assemble(const Posterior& posterior, Vector& parameters, auto choose) {
  Rng rng(0);
  Vector x;
  for (Index i = 0, offset = 0; i < posterior.blocks(); ++i) {
    const Potential& block = posterior.block(i);
    x.resize(block.dimension());
    choose(block, rng, x);
    block.constrain(x, std::span(parameters.data() + offset, block.constrained_size()));
    offset += block.constrained_size();
  }
}

}  // namespace

void Model::forget(const Observation& observation, const Action& action, const Step& step) {
  spec_.check(observation, action, step);
  if (!can_forget()) Model::remove_oldest(observation, action, step);
  if (!transitions_.starts_with(observation, action, step.reward)) {
    throw InputError(transitions_.size() == 0 ? "the model has no data to forget"
                                              : "only the oldest transition can be forgotten");
  }
  remove_oldest(observation, action, step);
  transitions_.pop_front();
}

void Model::remove_oldest(const Observation& /*observation*/, const Action& /*action*/,
                          const Step& /*step*/) {
  throw InputError(fmt::format("the model {} cannot forget data", name()));
}

void Model::add_arm() {
  EnvSpec wider = spec_;
  wider.add_arm();
  append_arm();
  spec_.action_space = std::move(wider.action_space);
}

void Model::append_arm() {
  throw InputError(fmt::format("the model {} cannot add an arm", name()));
}

const World& Model::example_world() {
  Vector parameters(dimension());
  assemble(*this, parameters, draw_start);
  return world(parameters);
}

void Model::draw_exact(Rng& /*rng*/, Vector& /*parameters*/) const {
  throw InputError(fmt::format("the model {} has no exact posterior", name()));
}

void Model::point_estimate(Vector& parameters) const {
  assemble(*this, parameters,
           [](const Potential& block, Rng& rng, Vector& x) { x = find_mode(block, rng); });
}

void Model::persist(Archive& archive) {
  if (archive.loading() && transitions_.size() > 0) {
    throw InputError("the model has data already; load into a newly constructed agent");
  }
  std::string saved_by;
  if (archive.loading()) archive("model", saved_by);
  has_taken_over_ = succeeds(saved_by);
  if (!has_taken_over_) archive.same("model", name());
  Index saved_layout = archive.loading() ? 0 : layout();
  if (layout() > 0 && archive.has("layout")) archive("layout", saved_layout);
  has_taken_over_ = has_taken_over_ || saved_layout != layout();
  for (Index added = archive.spaces(spec_); added > 0; --added) add_arm();
  archive.section("transitions", [&](Archive& stored) {
    if (!stored.loading()) return transitions_.save(stored);
    transitions_.replay(stored, [&](const Observation& observation, const Action& action,
                                    const Step& step) { observe(observation, action, step); });
  });
  if (archive.loading() ? archive.has("masks") : !masks_.empty()) archive("masks", masks_);
  if (!has_taken_over_) archive.section("state", [&](Archive& state) { persist_state(state); });
}

}  // namespace lapsrl
