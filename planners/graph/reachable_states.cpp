#include <algorithm>
#include <cmath>
#include <cstdint>
#include <unordered_map>
#include <vector>

#include <lapsrl/planners/graph/reachable_states.hpp>

namespace lapsrl::detail {
namespace {

constexpr Index walk_rounds = 30;
constexpr Index walkers = 96;
constexpr Index kept_per_walk = 12;

/// The states seen so far, sorted into the cells of a grid that spans them.
class StateGrid {
 public:
  struct Visit {
    Point state;
    Observation seen;
    Index time;  ///< Steps from the start, along the walks that led here.
  };

  explicit StateGrid(Index wanted_cells) : wanted_cells_(static_cast<double>(wanted_cells)) {}

  void add(const Rollouts& rollouts, Index row, Index time) {
    visits_.push_back({rollouts.states().row(row).transpose(), rollouts.observation(row), time});
  }

  /// Sorts the visits again. The grid's fineness moves towards the wanted number of cells in use.
  void sort() {
    Vector low = visits_[0].seen.vector();
    Vector high = low;
    for (const Visit& visit : visits_) {
      low = low.cwiseMin(visit.seen.vector());
      high = high.cwiseMax(visit.seen.vector());
    }
    const Vector inverse_widths = divisions_ * (high - low).cwiseMax(1e-300).cwiseInverse();
    std::unordered_map<std::uint64_t, std::size_t> places;
    cells_.clear();
    for (std::size_t i = 0; i < visits_.size(); ++i) {
      std::uint64_t key = 0;
      for (Index j = 0; j < low.size(); ++j) {
        key = key * 1'000'003 +
              static_cast<std::uint64_t>((visits_[i].seen[j] - low[j]) * inverse_widths[j]);
      }
      const auto [place, is_new] = places.try_emplace(key, cells_.size());
      if (is_new) cells_.emplace_back();
      cells_[place->second].push_back(i);
    }
    const double shortage = wanted_cells_ / static_cast<double>(cells_.size());
    divisions_ =
        std::clamp(divisions_ * std::clamp(std::pow(shortage, 0.2), 0.7, 1.3), 2.0, 1000.0);
  }

  /// From the least visited of a few cells: of a few of its visits, the earliest.
  const Visit& rare(Rng& rng) const {
    constexpr int tries = 5;
    const auto* cell = &cells_[rng.index(std::ssize(cells_))];
    for (int k = 1; k < tries; ++k) {
      const auto* other = &cells_[rng.index(std::ssize(cells_))];
      if (other->size() < cell->size()) cell = other;
    }
    const Visit& a = visits_[(*cell)[rng.index(std::ssize(*cell))]];
    const Visit& b = visits_[(*cell)[rng.index(std::ssize(*cell))]];
    return a.time < b.time ? a : b;
  }

  /// One state from each cell in turn, until there are `count` or no more.
  Matrix take(Index count, Rng& rng) {
    Matrix states(std::min(count, std::ssize(visits_)), visits_[0].state.size());
    for (Index i = 0; i < std::ssize(cells_); ++i) std::swap(cells_[i], cells_[rng.index(i + 1)]);
    for (Index row = 0; row < states.rows();) {
      for (std::vector<std::size_t>& cell : cells_) {
        if (row == states.rows()) break;
        std::swap(cell.back(), cell[rng.index(std::ssize(cell))]);
        states.row(row++) = visits_[cell.back()].state.vector();
        cell.pop_back();
      }
      std::erase_if(cells_, [](const auto& cell) { return cell.empty(); });
    }
    return states;
  }

 private:
  double wanted_cells_;
  double divisions_ = 6;
  std::vector<Visit> visits_;
  std::vector<std::vector<std::size_t>> cells_;
};

/// A step of each walker, which with its chance in `restlessness` first takes another action.
void walk(Rollouts& rollouts, const Matrix& actions, const Vector& restlessness, Matrix& taken,
          Rng& rng) {
  for (Index i = 0; i < walkers; ++i) {
    if (rng.uniform() < restlessness[i]) taken.row(i) = actions.row(rng.index(actions.rows()));
  }
  Matrix normals(walkers, rollouts.noise_dimension());
  rng.fill_normal(normals);
  rollouts.step(taken, normals);
}

void append(Matrix& rows, const Matrix& more) {
  rows.conservativeResize(rows.rows() + more.rows(), Eigen::NoChange);
  rows.bottomRows(more.rows()) = more;
}

}  // namespace

Matrix action_lattice(const Space& actions, const Vector& reaches) {
  if (actions.is_discrete())
    return Vector::LinSpaced(actions.count(), 0, static_cast<double>(actions.count() - 1));
  const Index size = actions.dimension();
  Vector idle(size);
  Vector low(size);
  Vector high(size);
  for (Index j = 0; j < size; ++j) {
    const double from = actions.low()[j];
    const double to = actions.high()[j];
    const bool one_sided = std::isfinite(to - from) && (from >= 0 || to <= 0);
    idle[j] = one_sided ? (from + to) / 2 : std::clamp(0.0, from, to);
    low[j] = std::isfinite(from) ? from : idle[j] - reaches[j];
    high[j] = std::isfinite(to) ? to : idle[j] + reaches[j];
  }
  const Index corners = size == 1 || size > 3 ? 0 : Index{1} << size;
  Matrix lattice = idle.transpose().replicate(1 + 2 * size + corners, 1);
  for (Index j = 0; j < size; ++j) {
    lattice(1 + 2 * j, j) = low[j];
    lattice(2 + 2 * j, j) = high[j];
    for (Index k = 0; k < corners; ++k)
      lattice(1 + 2 * size + k, j) = (k >> j & 1) != 0 ? high[j] : low[j];
  }
  return lattice;
}

Matrix reachable_states(Rollouts& rollouts, const Matrix& actions, const Point& start,
                        Index horizon, Index count, Rng& rng) {
  // A path of random walks takes far longer than a planned one, so it may overrun the horizon.
  const Index latest = 3 * horizon;
  const Index length = std::clamp<Index>(horizon / 8, std::min<Index>(horizon, 8), 125);
  const Index stride = (length + kept_per_walk - 1) / kept_per_walk;
  StateGrid grid(count / 4);
  rollouts.start(start);
  grid.add(rollouts, 0, 0);
  Matrix states(walkers, start.size());
  Matrix taken(walkers, actions.cols());
  std::vector<Index> times(walkers);
  Matrix found(0, start.size());
  Vector restlessness(walkers);
  for (Index round = 0; round < walk_rounds; ++round) {
    grid.sort();
    // What is reached early keeps its share of the states, however far later walks stray.
    if (round == 2 || round == 5 || round == 12)
      append(found, StateGrid(grid).take(count / 4, rng));
    for (Index i = 0; i < walkers; ++i) {
      const StateGrid::Visit& visit = grid.rare(rng);
      states.row(i) = visit.state.vector();
      times[i] = visit.time;
      // The time step is unknown, so the walkers hold their actions on all scales up to the walk's.
      restlessness[i] = std::pow(static_cast<double>(length), -std::sqrt(rng.uniform()));
    }
    rollouts.start_each(states);
    for (Index t = 1; t <= length; ++t) {
      walk(rollouts, actions, t == 1 ? Vector::Ones(walkers) : restlessness, taken, rng);
      for (Index i = 0; i < walkers; ++i) {
        if ((t + i) % stride != 0 || rollouts.weights()[i] == 0 || times[i] + t > latest) continue;
        grid.add(rollouts, i, times[i] + t);
      }
    }
  }
  grid.sort();
  append(found, grid.take(count - found.rows(), rng));
  return found;
}

void add_states_around(const std::vector<Index>& origins, Rollouts& rollouts, const Matrix& actions,
                       Index length, Index count, Matrix& states, Rng& rng) {
  Matrix found(count, states.cols());
  Index size = 0;
  Matrix from(walkers, states.cols());
  Matrix taken(walkers, actions.cols());
  for (Index first = 0; first < count; first += walkers) {
    for (auto row : from.rowwise()) row = states.row(origins[rng.index(std::ssize(origins))]);
    rollouts.start_each(from);
    for (Index t = 0; t < length; ++t) {
      const double restlessness = t == 0 ? 1 : 2 / static_cast<double>(length);
      walk(rollouts, actions, Vector::Constant(walkers, restlessness), taken, rng);
      for (Index i = 0; i < walkers && size < count; ++i) {
        if ((first + i) % length == t && rollouts.weights()[i] > 0)
          found.row(size++) = rollouts.states().row(i);
      }
    }
  }
  append(states, found.topRows(size));
}

}  // namespace lapsrl::detail
