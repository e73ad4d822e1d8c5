#pragma once

#include <array>
#include <span>
#include <string_view>
#include <utility>
#include <vector>

#include <lapsrl/core/owned.hpp>
#include <lapsrl/samplers/abilities/incremental.hpp>
#include <lapsrl/samplers/abilities/tested_gaussian.hpp>

namespace lapsrl {

/// Where the chain of each draw starts.
enum class Init {
  cold,     ///< At a new draw from the prior.
  chained,  ///< At the last draw.
};

constexpr std::array<std::string_view, 2> choices(Init /*tag*/) { return {"cold", "chained"}; }

/// Draws from one posterior again and again, as its data grows or not. It keeps a chain per block
/// with data, and moves every one that does not rest: a chain that stood still would stop
/// exploring. It also keeps what it has measured, so another posterior needs another
/// PosteriorSampler.
class PosteriorSampler {
 public:
  PosteriorSampler(Owned<Sampler> sampler, Init init);

  /// Overwrites `parameters` with a draw. The blocks share the KL `tolerance` by their dimension,
  /// and one with no data is drawn from its prior. Throws what the sampler throws, and
  /// NumericalError rather than give a parameter that is not finite.
  SamplerReport draw(const Posterior& posterior, double tolerance, Rng& rng, Vector& parameters);
  /// The same for a posterior of one block.
  SamplerReport draw(const Potential& potential, double tolerance, Rng& rng, Vector& parameters);

  /// The first draw of one of several chains on `potential`. It may save a warm-up by that of
  /// `sibling`, which is the only_chain() of another such sampler.
  SamplerReport draw_beside(const Chain& sibling, const Potential& potential, double tolerance,
                            Rng& rng, Vector& parameters);
  /// A copy of the chain on a posterior of one block.
  Chain only_chain();

  /// Overwrites only the parameters of one block, and keeps the others' chains where they are.
  /// Requires blocks of one size, a sampler that does not join them, and room in `parameters`.
  SamplerReport draw(const Posterior& posterior, Index block, double tolerance, Rng& rng,
                     Vector& parameters);

  /// Whether the sampler is Incremental here. Its draws then stand for the posterior's own.
  bool is_incremental() const { return incremental_ != nullptr; }
  /// Lets such a sampler take in a block's changes now. Returns its Gaussian, or null if it keeps
  /// none. That lasts until the next change.
  const ScoreGaussian* update(const Posterior& posterior, Index block);
  /// The same at less cost, where update() has been called since the block last changed, if ever.
  const ScoreGaussian* approximation(const Posterior& posterior, Index block);
  /// See Incremental.
  std::optional<double> gaussian_spread() const {
    return is_incremental() ? incremental_->gaussian_spread() : std::nullopt;
  }

  /// Throws the InputError with which draw() would refuse, and takes no step.
  void check(const Posterior& posterior, double tolerance) const;
  void check(const Potential& potential, double tolerance) const;

  const Sampler& sampler() const { return *sampler_; }

  /// Saves or loads its chains on `posterior`, which is loaded first; see core/archive.hpp.
  void persist(Archive& archive, const Posterior& posterior);

 private:
  /// The blocks from `begin` up to `end`, whose parameters start at `offset`.
  struct Stretch {
    Index begin;
    Index end;
    Index offset;
  };

  /// Null if its page is empty and is not to be `made`.
  Chain* chain_of(std::size_t block, bool made);
  void make_page(std::size_t page);

  void clear();
  void match_generation(const Posterior& posterior);
  SamplerReport draw_blocks(const Posterior& posterior, double tolerance, Rng& rng,
                            Vector& parameters);
  void note_tested(Index i, Chain& chain);
  /// Returns whether the block's TestedGaussian gave a draw.
  bool redraw(Index i, const Potential& block, Rng& rng, std::span<double> parameters);
  void draw_block(Index i, const Potential& block, double tolerance, Rng& rng,
                  std::span<double> parameters, SamplerReport& report);

  Owned<Sampler> sampler_;
  // The sampler, where it has the ability and may use it.
  const Incremental* incremental_;
  const detail::TestsGaussians* tester_;
  Init init_;
  Index generation_ = 0;
  /// Chains come in pages, which stay empty while none of their blocks has had data, as most of a
  /// large table's never has.
  std::vector<std::vector<Chain>> pages_;
  /// By block, as far as any has one: a continued chain on one parameter may.
  std::vector<detail::TestedGaussian*> tested_;
  Vector prior_draw_;
  /// The blocks that need a full draw. A table's millions of them make one stretch.
  std::vector<Stretch> waiting_;
};

}  // namespace lapsrl
