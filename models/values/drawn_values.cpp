#include <array>
#include <bit>

#include <lapsrl/core/archive.hpp>
#include <lapsrl/models/values/drawn_values.hpp>

namespace lapsrl::detail {

DrawnValues::DrawnValues(const BellmanPotential& potential)
    : potential_(potential),
      graph_(potential.transitions(), potential.shape().outputs),
      at_centers_(potential.shape().outputs, 0) {}

void DrawnValues::renew() {
  normals_ = potential_.accepted_normals();
  at_centers_.resize(Eigen::NoChange, 0);
  catch_up(true);
}

void DrawnValues::catch_up(bool must_solve) const {
  constexpr Index budget_of_step = 100'000;
  const TransitionStore& transitions = potential_.transitions();
  if (graph_.extend(transitions, transitions.size(), potential_.rewards())) {
    at_centers_.resize(Eigen::NoChange, 0);
    must_solve = true;
  }
  const bool is_paid = (graph_.size() - solved_size_) * budget_of_step >= corrections_.cost;
  if (!must_solve && !(graph_.has_loop() && is_paid)) return;

  const Matrix& fresh =
      potential_.accepted().values(graph_.centers(transitions, at_centers_.cols()));
  at_centers_.conservativeResize(Eigen::NoChange, graph_.cells().size());
  at_centers_.rightCols(fresh.cols()) = fresh;
  corrections_ = solve_corrections({.graph = graph_,
                                    .network = at_centers_,
                                    .normals = normals_,
                                    .allowed = potential_.allowed(graph_.centers(transitions, 0)),
                                    .reward_width = potential_.rewards().width(),
                                    .discount = potential_.options().discount,
                                    .horizon = potential_.options().horizon});
  solved_size_ = graph_.size();
  graph_.mark();
}

const Vector& DrawnValues::values(const Observation& observation) const {
  catch_up(false);
  const std::array place{observation.vector().data()};
  values_ = potential_.accepted().values(place);
  const Index cell = graph_.cells().find(place[0]);
  if (cell != Cells::none && cell < corrections_.of_cells.cols())
    return values_ += corrections_.of_cells.col(cell);
  const Index first = cell != Cells::none
                          ? cell * values_.size()
                          : std::bit_cast<std::uint32_t>(graph_.cells().fingerprint());
  for (Index action = 0; action < values_.size(); ++action)
    values_[action] += corrections_.deviation * normals_[(first + action) % normals_.size()];
  return values_;
}

void DrawnValues::persist(Archive& archive) {
  archive("solved size", solved_size_, 0, potential_.size());
  if (archive.loading()) {
    normals_ = potential_.accepted_normals();
    graph_.extend(potential_.transitions(), solved_size_, potential_.rewards());
    graph_.mark();
  }
  archive("network", at_centers_, at_centers_.rows());
  archive("corrections", corrections_.of_cells, at_centers_.rows(), at_centers_.cols());
  archive.require(at_centers_.cols() <= graph_.cells().size(), "there are too many cells");
  archive("deviation", corrections_.deviation, non_negative);
  archive("cost", corrections_.cost);
}

}  // namespace lapsrl::detail
