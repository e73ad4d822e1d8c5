#pragma once

#include <cstdint>
#include <optional>
#include <vector>

#include <lapsrl/samplers/measure/mode.hpp>
#include <lapsrl/samplers/measure/starts.hpp>

namespace lapsrl::detail {

/// What a sampler knows of one potential: its modes and their shapes. It depends on the data and
/// not on the chain, and is kept from draw to draw, so that an unchanged potential costs nothing
/// and a slightly changed one two gradients per mode.
class Landscape {
 public:
  /// Without a `kind`, it is dense for small potentials. No search is made where one mode is
  /// promised.
  Landscape(std::optional<Preconditioning> kind, Index searches)
      : kind_(kind), searches_(searches) {}

  /// Brings the modes up to date with the potential, and returns whether that had changed.
  /// Throws NumericalError if it finds no point of finite energy.
  bool update(const Target& target, Rng& rng);

  /// Forgets the modes, so that the next update starts afresh.
  void clear() { modes_.clear(); }

  /// Descends from `x`, and adds the mode there if it is new. Returns its share, or 0 if it is not.
  double explore(const Target& target, const Vector& x, Rng& rng);

  /// The heaviest first, and each one's estimated share of the posterior.
  const std::vector<Mode>& modes() const { return modes_; }
  const std::vector<double>& shares() const { return shares_; }
  /// How many of them have a share worth a chain's time.
  std::size_t weighty() const;
  /// Of those, the one that best explains `x`.
  const Mode& home(const Vector& x) const { return nearest(x, weighty()); }

  /// Whether `state` is higher than a draw is likely to be, or in a mode of no weight.
  bool is_stray(const ChainState& state) const {
    const Mode& mode = home(state.x);
    return state.energy > mode.energy() + Mode::typical_rise(state.x.size()) ||
           &mode != &nearest(state.x, modes_.size());
  }

  /// Whether there may be mass away from the known modes, and it is to be looked for.
  bool irregular() const { return irregular_; }
  /// Whether the last search was still finding modes that matter when it had to stop.
  bool incomplete() const { return incomplete_; }
  /// Grows whenever a shape is measured anew.
  Index generation() const { return generation_; }

  void persist(Archive& archive, Index dimension);

 private:
  bool measures_densely(const Target& target) const;
  /// The index of the mode that a descent from `start` ends in, which is added if it is new.
  Index settle(const Target& target, ChainState start, Preconditioner frame, Rng& rng);
  /// Whether the latest data fits the known modes so badly that it may have made a new one.
  bool is_surprised(Index size);
  bool is_search_stale(const Target& target) const;
  void track(const Target& target, Rng& rng);
  void search(const Target& target, Rng& rng);
  void screen(const Target& target, Rng& rng);
  /// Of the first `count` modes, the one that best explains `x`.
  const Mode& nearest(const Vector& x, std::size_t count) const;
  void weigh();

  std::optional<Preconditioning> kind_;
  Index searches_;

  std::vector<Mode> modes_;
  std::vector<double> shares_;
  std::optional<Starts> starts_;
  std::uint64_t revision_ = 0;
  Index changes_ = 0;  ///< Of the potential, in all and at the last search.
  Index searched_changes_ = 0;
  Index searched_size_ = 0;
  std::uint64_t searched_revision_ = 0;
  Index last_size_ = 0;
  double last_energy_ = 0;
  double usual_rise_ = 0;  ///< Of the lowest energy, per observation.
  Index generation_ = 0;
  bool incomplete_ = false;
  bool irregular_ = false;
};

}  // namespace lapsrl::detail
