#include <algorithm>
#include <limits>
#include <memory>
#include <typeinfo>
#include <utility>

#include <lapsrl/core/archive.hpp>
#include <lapsrl/samplers/abilities/reparametrized.hpp>
#include <lapsrl/samplers/chains/joint_potential.hpp>
#include <lapsrl/samplers/linear_scores.hpp>
#include <lapsrl/samplers/posterior_sampler.hpp>
#include <lapsrl/samplers/target.hpp>

namespace lapsrl {
namespace {

constexpr std::size_t chains_in_page = 32;

class OneBlock final : public Posterior {
 public:
  explicit OneBlock(const Potential& potential) : potential_(potential) {}
  Index blocks() const override { return 1; }
  const Potential& block(Index /*i*/) const override { return potential_; }

 private:
  const Potential& potential_;
};

/// Blocks share a KL tolerance by this, as divergences add up over independent blocks and a draw
/// from the prior has none.
Index sampled_dimension(const Potential& block) { return block.size() > 0 ? block.dimension() : 0; }

double share_of(double tolerance, const Potential& block, Index sampled) {
  return tolerance / static_cast<double>(std::max<Index>(sampled, 1)) *
         static_cast<double>(block.dimension());
}

/// Tells potentials apart by their counters, and by their energy and gradient at one point.
std::string probe(const Potential& potential) {
  Rng rng(0);
  Vector x(potential.dimension());
  draw_start(potential, rng, x);
  SamplerReport cost;
  const ChainState state = Target(potential, cost).at(x);
  std::string key = cache_key(potential.size(), potential.revision(), state.energy);
  for (const double slope : state.gradient) key.append(cache_key(slope));
  return key;
}

SamplerReport accepted_steps(Index draws) {
  return {.draws = draws, .steps = draws, .proposals = draws, .accepted = draws};
}

void require_finite_draw(const auto& parameters) {
  if (!parameters.allFinite()) throw NumericalError("a posterior draw is NaN or infinite");
}

void persist_position(Archive& archive, const Potential& potential, Chain& chain) {
  archive("position", chain.position);
  const Index now = parametrization_of(potential);
  Index then = now;
  constexpr Index low = std::numeric_limits<Index>::min();
  constexpr Index high = std::numeric_limits<Index>::max();
  archive("parametrisation", chain.parametrization, low, high);
  archive("latest parametrisation", then, low, high);
  const bool translatable =
      then == now && chain.parametrization >= 0 && chain.parametrization < now;
  if (archive.loading() && !translatable) chain.parametrization = now;
}

/// A chain that has only been updated has a memory and no position.
bool has_chain(const Archive& archive) { return archive.has("position") || archive.has("memory"); }

void persist_chain(Archive& archive, const Sampler& sampler, const Potential& potential,
                   Chain& chain) {
  const bool has_position = archive.loading() ? archive.has("position") : chain.position.size() > 0;
  if (archive.loading() ? !has_chain(archive) : !has_position && !chain.memory.has_value()) return;
  if (!chain.position.allFinite()) return;  // A draw that failed may have left no point at all.
  if (has_position) persist_position(archive, potential, chain);
  const std::string key =
      score_model_of(potential) ? detail::probe_rows(potential) : probe(potential);
  archive.cache("memory", cache_key(typeid(sampler).name(), key),
                [&](Archive& cache) { sampler.persist(cache, chain); });
}

}  // namespace

PosteriorSampler::PosteriorSampler(Owned<Sampler> sampler, Init init)
    : sampler_(std::move(sampler)),
      incremental_(dynamic_cast<const Incremental*>(&*sampler_)),
      tester_(init == Init::chained ? dynamic_cast<const detail::TestsGaussians*>(&*sampler_)
                                    : nullptr),
      init_(init) {
  if (is_incremental() && !incremental_->is_incremental(init == Init::cold)) incremental_ = nullptr;
}

void PosteriorSampler::make_page(std::size_t page) {
  pages_.resize(std::max(pages_.size(), page + 1));
  pages_[page].resize(chains_in_page);
}

[[gnu::always_inline]] inline Chain* PosteriorSampler::chain_of(std::size_t block, bool made) {
  const std::size_t page = block / chains_in_page;
  if (page >= pages_.size() || pages_[page].empty()) [[unlikely]] {
    if (!made) return nullptr;
    make_page(page);
  }
  return &pages_[page][block % chains_in_page];
}

void PosteriorSampler::clear() {
  pages_.clear();
  tested_.clear();
}

void PosteriorSampler::match_generation(const Posterior& posterior) {
  const Index now = posterior.generation();
  if (std::exchange(generation_, now) != now) clear();
}

void PosteriorSampler::draw_block(Index i, const Potential& block, double tolerance, Rng& rng,
                                  std::span<double> parameters, SamplerReport& report) {
  const Index dimension = block.dimension();
  const bool has_data = block.size() > 0;
  Chain* const kept = chain_of(i, has_data);
  if (kept == nullptr) {
    prior_draw_.resize(dimension);
    block.draw_prior(rng, prior_draw_);
    return block.constrain(prior_draw_, parameters);
  }
  if (i < std::ssize(tested_)) tested_[i] = nullptr;
  Chain& chain = *kept;
  chain.is_last_draw = init_ == Init::chained && has_data && chain.position.size() == dimension;
  if (!chain.is_last_draw) {
    const bool has_grown = chain.position.size() > 0 && chain.position.size() != dimension;
    if (has_grown) chain.memory.reset();
    chain.position.resize(dimension);
    has_data ? draw_start(block, rng, chain.position) : block.draw_prior(rng, chain.position);
    chain.parametrization = parametrization_of(block);
  } else {
    carry_over(block, chain.parametrization, chain.position);
  }
  if (has_data) {
    SamplerReport own = sampler_->draw(block, tolerance, chain, rng);
    own.draws = 1;
    report += own;
    if (chain.position.size() != dimension)
      throw Error("the sampler changed the length of a chain's position");
  }
  block.constrain(chain.position, parameters);
  if (has_data) note_tested(i, chain);
}

void PosteriorSampler::note_tested(Index i, Chain& chain) {
  if (tester_ == nullptr || chain.position.size() != 1) return;
  detail::TestedGaussian* const tested = tester_->tested(chain);
  if (tested == nullptr) return;
  if (i >= std::ssize(tested_)) tested_.resize(i + 1);
  tested_[i] = tested;
}

[[gnu::always_inline]] inline bool PosteriorSampler::redraw(Index i, const Potential& block,
                                                            Rng& rng,
                                                            std::span<double> parameters) {
  if (i >= std::ssize(tested_) || tested_[i] == nullptr) return false;
  const std::optional<double> drawn = tested_[i]->redraw(block.revision(), rng);
  if (!drawn) return false;
  Vector& position = pages_[i / chains_in_page][i % chains_in_page].position;
  position[0] = *drawn;
  block.constrain(position, parameters);
  return true;
}

// Most arms of a bandit have not changed since the last draw, so calls are kept few on their path.
SamplerReport PosteriorSampler::draw_blocks(const Posterior& posterior, double tolerance, Rng& rng,
                                            Vector& parameters) {
  waiting_.clear();
  Index redraws = 0;
  Index sampled = 0;
  Index offset = 0;
  const Index blocks = posterior.blocks();
  for (Index i = 0; i < blocks; ++i) {
    const Potential& block = posterior.block(i);
    const Index size = block.constrained_size();
    if (offset + size > parameters.size()) parameters.conservativeResize(posterior.dimension());
    if (redraw(i, block, rng, std::span(parameters.data() + offset, size))) {
      ++redraws;
    } else {
      sampled += sampled_dimension(block);
      if (waiting_.empty() || waiting_.back().end < i) waiting_.push_back({i, i, offset});
      ++waiting_.back().end;
    }
    offset += size;
  }
  if (offset < parameters.size()) parameters.conservativeResize(offset);
  SamplerReport report = accepted_steps(redraws);
  for (const Stretch& stretch : waiting_) {
    double* next = parameters.data() + stretch.offset;
    for (Index i = stretch.begin; i < stretch.end; ++i) {
      const Potential& block = posterior.block(i);
      const std::span own(next, block.constrained_size());
      const Chain* kept = posterior.rests(i) && block.size() > 0 ? chain_of(i, false) : nullptr;
      if (kept != nullptr && kept->position.size() == block.dimension()) {
        block.constrain(kept->position, own);
      } else {
        draw_block(i, block, share_of(tolerance, block, redraws + sampled), rng, own, report);
      }
      next += own.size();
    }
  }
  require_finite_draw(parameters);
  return report;
}

SamplerReport PosteriorSampler::draw(const Posterior& posterior, double tolerance, Rng& rng,
                                     Vector& parameters) {
  match_generation(posterior);
  if (!sampler_->joins_blocks()) return draw_blocks(posterior, tolerance, rng, parameters);
  parameters.resize(posterior.dimension());
  SamplerReport report;
  draw_block(0, detail::JointPotential(posterior), tolerance, rng,
             std::span(parameters.data(), parameters.size()), report);
  require_finite_draw(parameters);
  return report;
}

SamplerReport PosteriorSampler::draw(const Posterior& posterior, Index block, double tolerance,
                                     Rng& rng, Vector& parameters) {
  match_generation(posterior);
  const Potential& potential = posterior.block(block);
  const Index stride = potential.constrained_size();
  auto own = parameters.segment(block * stride, stride);
  const std::span values(own.data(), stride);
  SamplerReport report;
  if (redraw(block, potential, rng, values)) {
    report = accepted_steps(1);
  } else {
    draw_block(block, potential, tolerance, rng, values, report);
  }
  require_finite_draw(own);
  return report;
}

const ScoreGaussian* PosteriorSampler::approximation(const Posterior& posterior, Index block) {
  const Chain* chain = is_incremental() ? chain_of(block, false) : nullptr;
  const ScoreGaussian* kept = chain != nullptr ? incremental_->approximation(*chain) : nullptr;
  return kept != nullptr ? kept : update(posterior, block);
}

const ScoreGaussian* PosteriorSampler::update(const Posterior& posterior, Index block) {
  const Potential& potential = posterior.block(block);
  if (!is_incremental() || potential.abilities().linear_scores == nullptr) return nullptr;
  match_generation(posterior);
  Chain& chain = *chain_of(block, true);
  chain.is_incremental = true;
  // The update may replace the memory that a TestedGaussian is in, or throw.
  const bool was_tested =
      block < std::ssize(tested_) && std::exchange(tested_[block], nullptr) != nullptr;
  const ScoreGaussian* gaussian = incremental_->update(potential, chain);
  if (was_tested) note_tested(block, chain);
  return gaussian;
}

SamplerReport PosteriorSampler::draw(const Potential& potential, double tolerance, Rng& rng,
                                     Vector& parameters) {
  return draw(OneBlock(potential), tolerance, rng, parameters);
}

SamplerReport PosteriorSampler::draw_beside(const Chain& sibling, const Potential& potential,
                                            double tolerance, Rng& rng, Vector& parameters) {
  match_generation(OneBlock(potential));
  // The chain forgets its sibling however the draw ends.
  const auto forget = [](Chain* chain) { chain->sibling = nullptr; };
  const std::unique_ptr<Chain, decltype(forget)> chain(chain_of(0, true));
  chain->sibling = &sibling;
  return draw(potential, tolerance, rng, parameters);
}

Chain PosteriorSampler::only_chain() { return *chain_of(0, true); }

void PosteriorSampler::check(const Posterior& posterior, double tolerance) const {
  if (sampler_->joins_blocks()) {
    const detail::JointPotential joint(posterior);
    if (joint.size() > 0) sampler_->check(joint, tolerance);
    return;
  }
  Index sampled = 0;
  for (Index i = 0; i < posterior.blocks(); ++i) sampled += sampled_dimension(posterior.block(i));
  for (Index i = 0; i < posterior.blocks(); ++i) {
    const Potential& block = posterior.block(i);
    if (block.size() > 0) sampler_->check(block, share_of(tolerance, block, sampled));
  }
}

void PosteriorSampler::check(const Potential& potential, double tolerance) const {
  check(OneBlock(potential), tolerance);
}

void PosteriorSampler::persist(Archive& archive, const Posterior& posterior) {
  if (archive.loading()) clear();
  match_generation(posterior);
  const bool joined = sampler_->joins_blocks();
  const Index count = std::min<Index>(posterior.blocks(), pages_.size() * chains_in_page);
  archive.list("chains", count, [&](Archive& items, std::string_view item, Index i) {
    items.require(i < posterior.blocks(), "there are more chains than the model has blocks");
    items.section(item, [&](Archive& own) {
      Chain* const chain = chain_of(i, archive.loading() && has_chain(own));
      if (chain == nullptr) return;
      if (joined) {
        if (i == 0) persist_chain(own, *sampler_, detail::JointPotential(posterior), *chain);
        return;
      }
      const Potential& block = posterior.block(i);
      persist_chain(own, *sampler_, block, *chain);
      if (own.loading()) note_tested(i, *chain);
    });
  });
}

}  // namespace lapsrl
