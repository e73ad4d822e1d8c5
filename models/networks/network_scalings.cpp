#include <algorithm>
#include <cmath>

#include <lapsrl/core/archive.hpp>
#include <lapsrl/core/numerics/rounding.hpp>
#include <lapsrl/models/networks/angle_pairs.hpp>
#include <lapsrl/models/networks/network_scalings.hpp>

namespace lapsrl::detail {
namespace {

/// The values that the columns of `data` have for this entry.
Vector values_of(const RowLayout& layout, const Matrix& data, Index entry) {
  Vector values(data.cols());
  Index count = 0;
  for (const auto& row : data.colwise()) {
    const bool is_end = layout.has_ends() && row[layout.outcome(OutcomeColumns::end)] > 0;
    if (layout.holds(entry, is_end)) values[count++] = row[entry];
  }
  return values.head(count);
}

}  // namespace

NetworkScalings NetworkScalings::measure(const RowLayout& layout, Matrix data, const Outliers& seen,
                                         const WidenSpreads& widen) {
  std::vector<AnglePair> angles = find_angle_pairs(data.topRows(layout.changes));
  turn_to_zero(angles, layout.inputs, data.transpose());
  Vector center(layout.length());
  Vector scale(layout.length());
  for (Index j = 0; j < layout.length(); ++j) {
    const Index source = j - layout.inputs;
    const bool is_change = source >= 0 && source < layout.changes;
    const bool is_turned = std::ranges::any_of(angles, [&](const AnglePair& pair) {
      return source == pair.cosine || source == pair.sine;
    });
    Vector values = values_of(layout, data, j);
    // The rows may have missed a rare event.
    Vector ends{{seen.range(j).low, seen.range(j).high}};
    if (values.size() == 0) values = ends;
    if (is_turned) ends << values.minCoeff(), values.maxCoeff();
    const double range = ends[1] - ends[0];
    center[j] = values.mean();
    // The changes of a constant are rounding on the constant's scale, not on their own.
    const bool is_idle =
        is_change && scale[source] == 0 &&
        (range <= 2 * seen.range(source).width() || is_rounding(range / 2, center[source]));
    const double deviation = std::sqrt((values.array() - center[j]).square().mean());
    // One rare event must not be so far out that no weights from the prior can reach it.
    Vector all(values.size() + 2);
    all << values, ends;
    scale[j] = is_idle || is_constant(all) ? 0 : std::max(deviation, range / 20);
  }
  widen_to_full_turns(angles, layout.inputs, scale);
  if (widen) widen(data, seen, scale);
  if (layout.has_ends()) {
    // Under the prior, about one step in five is more likely to end the task than not.
    center[layout.outcome(OutcomeColumns::end)] = -4;
    scale[layout.outcome(OutcomeColumns::end)] = 4;
  }
  // Inputs of deviation 1/2 make the prior's functions smooth enough to extrapolate a little.
  scale.head(layout.inputs) *= 2;
  return {{center.head(layout.inputs), scale.head(layout.inputs)},
          {center.tail(layout.targets), scale.tail(layout.targets)},
          std::move(angles)};
}

void NetworkScalings::translate(const NetworkScalings& before, const NetworkShape& shape,
                                double most_shrinkage, Eigen::Ref<Vector> parameters) const {
  // A layer's parameters, with a column per unit.
  const Index first_units = shape.hidden.empty() ? shape.outputs : shape.hidden.front();
  Eigen::Map<Matrix> first(parameters.data(), shape.inputs + 1, first_units);
  for (Index j = 0; j < shape.inputs; ++j) {
    // An input that was constant had no effect, and its weights are still draws from the prior.
    if (before.inputs.scale[j] == 0) continue;
    const double shift = (inputs.center[j] - before.inputs.center[j]) / before.inputs.scale[j];
    first.row(shape.inputs) += shift / std::sqrt(static_cast<double>(shape.inputs)) * first.row(j);
    if (inputs.scale[j] > 0) first.row(j) *= inputs.scale[j] / before.inputs.scale[j];
  }

  const Index length = shape.last_fan_in() + 1;
  Eigen::Map<Matrix> last(parameters.data() + parameters.size() - length * shape.outputs, length,
                          shape.outputs);
  for (Index j = 0; j < shape.outputs; ++j) {
    if (outputs.scale[j] == 0 || before.outputs.scale[j] > most_shrinkage * outputs.scale[j])
      continue;
    last.col(j) *= before.outputs.scale[j] / outputs.scale[j];
    last(length - 1, j) += (before.outputs.center[j] - outputs.center[j]) / outputs.scale[j];
  }
}

void NetworkScalings::persist(Archive& archive, const RowLayout& layout) {
  archive("input centre", inputs.center, layout.inputs);
  archive("input scale", inputs.scale, layout.inputs);
  archive("output centre", outputs.center, layout.targets);
  archive("output scale", outputs.scale, layout.targets);
  archive.require((inputs.scale.array() >= 0).all() && (outputs.scale.array() >= 0).all(),
                  "a scale is negative");
  if (archive.loading() ? !archive.has("angles") : angles.empty()) return;
  archive("angles", angles, layout.changes);
}

}  // namespace lapsrl::detail
