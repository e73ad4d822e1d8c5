#include <lapsrl/core/archive.hpp>
#include <lapsrl/samplers/abilities/tested_gaussian.hpp>

namespace lapsrl::detail {

void TestedGaussian::add(std::uint64_t revision, double deviation, double noise, double x) {
  if (std::exchange(revision_, revision) != revision) {
    mean_ = x - deviation * noise;
    deviation_ = deviation;
    lowest_noise_ = highest_noise_ = noise;
  }
  lowest_noise_ = std::min(lowest_noise_, noise);
  highest_noise_ = std::max(highest_noise_, noise);
}

void TestedGaussian::persist(Archive& archive) {
  archive("revision", revision_);
  if (!revision_) return;
  archive("mean", mean_);
  archive("deviation", deviation_);
  archive("lowest noise", lowest_noise_);
  archive("highest noise", highest_noise_);
}

}  // namespace lapsrl::detail
