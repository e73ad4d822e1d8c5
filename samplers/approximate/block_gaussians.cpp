#include <utility>

#include <lapsrl/core/archive.hpp>
#include <lapsrl/samplers/approximate/block_gaussians.hpp>

namespace lapsrl::detail {

void BlockGaussians::match(const Posterior& posterior) {
  const Index now = posterior.generation();
  if (std::exchange(generation_, now) != now) clear();
  fits_.resize(posterior.blocks());
}

ScoreGaussian* BlockGaussians::of(const Posterior& posterior, Index block) {
  if (generation_ != posterior.generation() || block >= std::ssize(fits_)) match(posterior);
  const Potential& potential = posterior.block(block);
  Fit& fit = fits_[block];
  if (fit.revision == potential.revision() && fit.dimension == potential.dimension())
    return &fit.gaussian;
  if (!score_model_of(potential)) return nullptr;
  fit.gaussian.update(potential, {});
  fit.revision = potential.revision();
  fit.dimension = potential.dimension();
  return &fit.gaussian;
}

void BlockGaussians::rescale(const Posterior& posterior) {
  generation_ = posterior.generation();
  if (!fits_.empty()) fits_.front().gaussian.rescale(posterior.block(0));
}

void BlockGaussians::persist(Archive& archive, const Posterior& posterior) {
  if (archive.loading()) clear();
  match(posterior);
  archive.list("blocks", posterior.blocks(), [&](Archive& items, std::string_view item, Index i) {
    items.require(i < posterior.blocks(), "there are more Gaussians than the model has blocks");
    items.section(item, [&](Archive& own) {
      // So that a file does not depend on when they were last asked for.
      if (own.loading() ? !score_model_of(posterior.block(i)) : of(posterior, i) == nullptr) return;
      own.cache("fit", probe_rows(posterior.block(i)),
                [&](Archive& cache) { cache("gaussian", fits_[i].gaussian); });
    });
  });
}

}  // namespace lapsrl::detail
