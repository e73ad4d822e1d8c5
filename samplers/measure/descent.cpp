#include <algorithm>
#include <array>
#include <cmath>
#include <deque>

#include <lapsrl/core/error.hpp>
#include <lapsrl/samplers/measure/curvature.hpp>
#include <lapsrl/samplers/measure/descent.hpp>
#include <lapsrl/samplers/measure/walls.hpp>

namespace lapsrl::detail {
namespace {

/// How near to the minimum is near enough, in standard deviations.
constexpr double precision = 0.02;
/// A round of descent that goes less far than this, in the same units, has come to rest.
constexpr double resting = 0.2;
/// Wolfe's conditions, with the constants of Nocedal and Wright (2006) for quasi-Newton methods.
constexpr double least_decrease = 1e-4;
constexpr double least_flattening = 0.9;
/// Enough trials, each this many times as long or short, to span 1e36.
constexpr int most_trials = 60;
constexpr double trial_factor = 4;
/// Differences of gradients span a thousandth of a frame, so they hold for one this much narrower.
constexpr double frames_apart = 30;

/// Moves `state` along `direction`, on which U falls at the rate -slope, to a point that meets the
/// weak Wolfe conditions, or failing that to any lower one. Returns the multiple taken, or 0.
double line_search(const Target& target, ChainState& state, const Vector& direction, double slope) {
  ChainState trial;
  ChainState best;
  double low = 0;
  double high = infinity;
  double length = 1;
  for (int attempt = 0; attempt < most_trials; ++attempt) {
    trial.x = state.x + length * direction;
    target.evaluate(trial);
    if (trial.energy < std::min(best.energy, state.energy + least_decrease * length * slope)) {
      low = length;
      swap(trial, best);
      if (best.gradient.dot(direction) >= least_flattening * slope) break;
    } else {
      high = length;
    }
    length = high == infinity ? trial_factor * length
             : low == 0       ? high / trial_factor
                              : (low + high) / 2;
  }
  if (low > 0) swap(state, best);
  return low;
}

/// One step of L-BFGS and the change of the gradient over it.
struct Secant {
  Vector move;
  Vector change;
  double weight = 0;
};

/// The two-loop recursion, from the identity.
Vector quasi_newton_move(const Vector& gradient, std::deque<Secant>& history) {
  Vector move = -gradient;
  for (auto secant = history.rbegin(); secant != history.rend(); ++secant) {
    secant->weight = secant->move.dot(move) / secant->move.dot(secant->change);
    move -= secant->weight * secant->change;
  }
  for (const Secant& secant : history) {
    move +=
        (secant.weight - secant.change.dot(move) / secant.move.dot(secant.change)) * secant.move;
  }
  return move;
}

/// Runs L-BFGS in `frame`. Returns how far it went, in the frame's units.
double minimise(const Target& target, ChainState& state, const Preconditioner& frame,
                int iterations) {
  constexpr std::size_t memory = 10;
  const Index dimension = state.x.size();
  std::deque<Secant> history;
  Vector gradient(dimension);
  Vector direction(dimension);
  frame.whiten_gradient(state.gradient, gradient);
  double distance = 0;
  for (int k = 0; k < iterations; ++k) {
    const Vector move = quasi_newton_move(gradient, history);
    const double slope = move.dot(gradient);
    if (!(-slope > square(precision))) break;
    direction.setZero();
    frame.displace(move, direction);
    const double length = line_search(target, state, direction, slope);
    if (length == 0) break;
    distance += length * move.norm();

    Secant secant{.move = length * move, .change = -gradient};
    frame.whiten_gradient(state.gradient, gradient);
    secant.change += gradient;
    if (secant.move.dot(secant.change) > 0) history.push_back(std::move(secant));
    if (history.size() > memory) history.pop_front();
  }
  return distance;
}

/// Moves `state` downhill if it rests on a saddle or a ridge, and returns whether it did.
bool leave_saddle(const Target& target, ChainState& state, const Preconditioner& frame, Rng& rng) {
  if (target.traits().log_concave || target.traits().quadratic) return false;
  const std::optional<Vector> step = concave_direction(target, state, frame, rng);
  if (!step) return false;
  const double slope = state.gradient.dot(*step);
  return line_search(target, state, (slope > 0 ? -1 : 1) * *step, -std::abs(slope)) > 0;
}

/// Whether two frames agree on the length of a random vector and of a random gradient.
bool agree(const Preconditioner& a, const Preconditioner& b, Rng& rng) {
  const Vector signs = random_signs(a.dimension(), rng);
  Vector x(signs.size());
  Vector z(signs.size());
  return std::ranges::all_of(std::array{std::pair{&a, &b}, std::pair{&b, &a}}, [&](auto frames) {
    x.setZero();
    frames.first->displace(signs, x);
    frames.second->whiten(x, z);
    return z.cwiseAbs().maxCoeff() < frames_apart;
  });
}

Bulk bulk_below(const Target& target, ChainState start, Rng& rng) {
  // Short rounds, so as not to pass the mass unseen.
  constexpr int most_rounds = 200;
  // What rounding can add to the logarithm of each width, where it is not resolved.
  constexpr double unresolved_penalty = 40;
  Bulk here{std::move(start), prior_frame(target.potential(), rng)};
  const Index dimension = here.state.x.size();
  const bool dense = dimension <= dense_dimension_limit;
  Bulk best = here;
  for (int round = 0, iterations = 2; round < most_rounds; ++round) {
    const Preconditioner guess = std::move(here.frame);
    here.frame = measure_frame(target, here.state, guess, dense, rng);
    const bool resolved = resolves(here.frame, here.state.x);
    here.log_mass = here.frame.log_determinant() - here.state.energy -
                    (resolved ? 0 : unresolved_penalty * static_cast<double>(dimension));
    if (here.log_mass < best.log_mass - Bulk::negligible) break;
    if (here.log_mass > best.log_mass) best = here;
    // Without the whole curvature, only a longer memory makes headway.
    if (!dense) iterations += 2;
    if (!(minimise(target, here.state, here.frame, iterations) < resting)) continue;
    here.walled = is_walled(target, here.state, here.frame);
    if (here.walled) return here;
    if (agree(guess, here.frame, rng) && !leave_saddle(target, here.state, here.frame, rng)) {
      best.at_mode = resolved;
      break;
    }
  }
  return best;
}

}  // namespace

ChainState finite_start(const Target& target, Rng& rng) {
  ChainState state{.x = Vector(target.potential().dimension())};
  for (int attempt = 0; attempt < 100; ++attempt) {
    draw_start(target.potential(), rng, state.x);
    target.evaluate(state);
    if (state.energy < infinity) return state;
  }
  constexpr int farthest_power = 100;  // Of 2.
  for (int k = 2; k < 2 * farthest_power && target.potential().starting_point(rng, state.x); ++k) {
    const Vector start = std::ldexp(1, k % 2 == 0 ? k / 2 : -k / 2) * state.x;
    // Walls mostly hold all coordinates on one side.
    for (const Vector& x : {start, Vector(start.cwiseAbs()), Vector(-start.cwiseAbs())}) {
      state = target.at(x);
      if (state.energy < infinity) return state;
    }
  }
  throw NumericalError(
      "the model's energy or gradient is NaN or infinite at each of 100 draws from the prior");
}

bool descend(const Target& target, ChainState& state, Preconditioner& frame, bool dense, Rng& rng,
             const std::function<bool(const ChainState&)>& is_known) {
  // A frame is good once it was measured at the minimum, on a scale not far from its own.
  // Measuring a dense one costs a gradient for each dimension, and a round spends about as much.
  const int iterations = dense ? 10 + static_cast<int>(state.x.size()) : 200;
  constexpr int most_rounds = 40;
  constexpr int rounds_for_diagonal = 3;  // It is estimated from noise, and settles more slowly.
  constexpr double exact_newton = 1e3;    // On a quadratic, a step this long ends at the minimum.
  bool at_rest = false;
  for (int round = 0; round < most_rounds; ++round) {
    const Preconditioner guess = std::move(frame);
    frame = measure_frame(target, state, guess, dense, rng);
    const double distance = minimise(target, state, frame, iterations);
    if (is_known && is_known(state)) return true;
    at_rest = distance < resting || (target.traits().quadratic && distance < exact_newton && dense);
    if (at_rest && !resolves(frame, state.x)) break;
    if (at_rest && agree(guess, frame, rng) && (dense || round >= rounds_for_diagonal)) {
      if (!leave_saddle(target, state, frame, rng)) break;
      at_rest = false;
    }
    // Where U is straight up to a wall, the frame would widen in every round.
    if (at_rest && round >= rounds_for_diagonal && is_walled(target, state, frame)) break;
  }
  return at_rest;
}

Bulk find_bulk(const Target& target, Rng& rng) {
  return bulk_below(target, finite_start(target, rng), rng);
}

std::vector<Bulk> find_other_bulks(const Target& target, ChainState known,
                                   const Preconditioner& metric, Index count, Rng& rng) {
  constexpr int iterations = 100;
  minimise(target, known, metric, iterations);
  std::vector<Bulk> others;
  Vector white;
  for (Index k = 0; k < count; ++k) {
    const ChainState start = finite_start(target, rng);
    ChainState end = start;
    minimise(target, end, metric, iterations);
    metric.whiten(end.x - known.x, white);
    if (!(white.norm() < 1)) others.push_back(bulk_below(target, start, rng));
  }
  return others;
}

}  // namespace lapsrl::detail
