// How the built-in samplers' measurements are saved and loaded. All of it goes into a cache, so a
// change here needs no migration, only a new `cache_layout` in core/archive.cpp. Scratch space is
// left out, and so is what can be derived again with no gradient and no random number.

#include <limits>

#include <lapsrl/core/archive.hpp>
#include <lapsrl/samplers/detail/chains.hpp>

namespace lapsrl {
namespace {

constexpr double tiny = std::numeric_limits<double>::min();
constexpr Range fraction{tiny, 1};
constexpr Range rate{0, infinity};
/// Differences of these stay finite.
constexpr Range energies{-1e300, 1e300};

template <class Values>
bool all_positive(const Values& values) {
  return (values.array() > 0).all();
}

}  // namespace

void Preconditioner::persist(Archive& archive, Index dimension) {
  if (archive.loading() ? archive.has("scales") : !is_dense()) {
    archive("scales", scales_, dimension);
    return archive.require(all_positive(scales_), "a scale is not positive");
  }
  archive("factor", factor_, dimension, dimension);
  archive("inverse", inverse_, dimension, dimension);
  archive("log determinant", log_determinant_, energies);
}

void BatchSampler::persist(Archive& archive) {
  archive("order", order_);
  std::vector<bool> seen(order_.size());
  for (const Index i : order_) {
    archive.require(i < std::ssize(order_) && !seen[i], "the order is no permutation");
    seen[i] = true;
  }
}

namespace detail {

void Mode::persist(Archive& archive, Index dimension) {
  archive("location", location_, dimension);
  archive("energy", energy_, energies);
  archive("frame", frame_, dimension);
  archive("reduced", reduced_, dimension);
  archive("reach", reach_, dimension, 2);
  archive("central curvature", central_curvature_, dimension);
  archive.require(all_positive(reach_) && all_positive(central_curvature_),
                  "a width is not positive");
  archive("log volume", log_volume_, energies);
  archive("flattest", flattest_, Range{tiny, largest_option});
  archive("non-gaussianity", non_gaussianity_, probability);
  archive("centre", centre_.x, dimension);
  archive("sentinel", sentinel_.x, dimension);
  // It is not finite where the sentinel stands outside the potential's support.
  if (archive.loading() ? archive.has("difference") : first_difference_.allFinite()) {
    archive("difference", first_difference_, dimension);
  } else if (archive.loading()) {
    first_difference_.setConstant(dimension, infinity);
  }
}

void Starts::persist(Archive& archive, Index dimension) {
  archive("far apart", far_apart_, dimension);
  archive("centre", centre_, dimension);
  archive("spread", spread_, dimension);
  archive.require(all_positive(spread_), "a spread is not positive");
}

void Landscape::persist(Archive& archive, Index dimension) {
  archive("modes", modes_, dimension);
  if (modes_.empty()) return;
  archive("starts", starts_, dimension);
  archive("revision", revision_);
  archive("changes", changes_, 1);
  archive("searched changes", searched_changes_);
  archive("searched size", searched_size_);
  archive("last size", last_size_);
  archive("last energy", last_energy_, energies);
  archive("usual rise", usual_rise_, energies);
  archive("generation", generation_);
  archive("incomplete", incomplete_);
  archive("irregular", irregular_);
  if (!archive.loading()) return;
  choose_kind(dimension);
  weigh();
}

void Sweep::persist(Archive& archive) {
  archive("use mode jump", use_mode_jump_);
  archive("step", step_, fraction);
  archive("longest", longest_, 1, longest_trajectory);
}

void Position::persist(Archive& archive, Index dimension) {
  if (archive.loading() ? !archive.has("x") : state_.x.size() == 0) return;
  archive("x", state_.x, dimension);
  archive("energy", state_.energy, Range{energies.low, infinity});
  if (state_.energy == infinity) return;
  archive("gradient", state_.gradient, dimension);
  archive("revision", revision_);
}

void PrescribedChain::persist(Archive& archive, const LangevinOptions& options, Index dimension) {
  if (archive.loading() && archive.has("landscape")) landscape_.emplace(options.preconditioner, 0);
  if (landscape_) archive("landscape", *landscape_, dimension);
  archive("position", position_, dimension);
  archive("batches", loop_);
}

void AdaptiveChain::persist(Archive& archive, const LangevinOptions& /*options*/, Index dimension) {
  archive("landscape", landscape_, dimension);
  archive("measured volume", measured_volume_);
  archive("measured generation", measured_generation_, -1);
  archive("noise", noise_, Range{0, energies.high});
  archive("caution", caution_, fraction);
  archive("crossing rate", crossing_rate_, rate);
  archive("piloted size", piloted_size_);
  archive("piloted rate", piloted_rate_, rate);
  archive("piloted caution", piloted_caution_, fraction);
  archive("last draw", last_draw_);
  archive("batches", loop_);
}

void MetropolisChain::persist(Archive& archive, const LangevinOptions& /*options*/,
                              Index dimension) {
  archive("landscape", landscape_, dimension);
  archive("sweep", sweep_);
  archive("position", position_, dimension);
  archive("log decay", mixing_.log_decay, Range{-largest_option, -tiny});
  archive("unmixed", mixing_.unmixed);
  archive("piloted size", piloted_size_);
  auto modes = static_cast<Index>(piloted_modes_);
  archive("piloted modes", modes);
  archive("piloted flattest", piloted_flattest_);
  if (!archive.loading()) return;
  piloted_modes_ = modes;
  if (!landscape_.modes().empty()) sweep_.prepare(landscape_);
}

void AutoChain::persist(Archive& archive, const LangevinOptions& options, Index dimension) {
  archive("gaussian", gaussian, dimension);
  if (archive.loading() && archive.has("general")) general.emplace(options, true);
  if (general) archive("general", *general, options, dimension);
}

}  // namespace detail
}  // namespace lapsrl
