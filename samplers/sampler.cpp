#include <lapsrl/core/archive.hpp>
#include <lapsrl/samplers/sampler.hpp>

namespace lapsrl {

void TestedGaussian::persist(Archive& archive) {
  archive("revision", revision);
  archive("mean", mean);
  archive("deviation", deviation);
  archive("lowest noise", lowest_noise);
  archive("highest noise", highest_noise);
}

}  // namespace lapsrl
