#include <algorithm>
#include <cmath>
#include <map>
#include <numeric>
#include <utility>

#include <lapsrl/models/autodiff/formulas.hpp>
#include <lapsrl/models/autodiff/program.hpp>

namespace lapsrl::detail {

/// Gives each group of formulas a run of slots, and writes the steps that fill them.
class Program::Builder {
 public:
  Builder(const Trace& trace, Program& program)
      : trace_(trace), program_(program), slot_of_(trace.nodes().size()) {
    std::iota(slot_of_.begin(), slot_of_.begin() + trace.inputs(), 0);
    program.steps_.slots = padded(static_cast<int>(trace.inputs()));
  }

  void add(std::vector<Formula>& group) {
    int slot = group[0].terms.empty() ? add_operation(group) : add_linear(group);
    for (const Formula& formula : group) slot_of_[formula.node] = slot++;
  }
  int slot_of(int node) const { return slot_of_[node]; }

 private:
  using Kind = VectorStep::Kind;
  using Source = Operand::Source;

  static int count_of(const auto& items) { return static_cast<int>(items.size()); }
  static auto collect(const auto& items, auto read) {
    std::vector<decltype(read(items[0]))> values(items.size());
    std::ranges::transform(items, values.begin(), read);
    return values;
  }
  /// Returns where they start.
  template <class Value>
  static int append(const std::vector<Value>& values, std::vector<Value>& pool) {
    const int start = count_of(pool);
    pool.resize(start + padded(count_of(values)));
    std::ranges::copy(values, pool.begin() + start);
    return start;
  }

  /// Each of these two returns the first of its new slots.
  int take_slots(int count) {
    return std::exchange(program_.steps_.slots, program_.steps_.slots + padded(count));
  }
  int add_step(VectorStep step) {
    step.out = take_slots((step.kind == Kind::call ? 3 : 1) * padded(step.count));
    return program_.steps_.steps.emplace_back(step).out;
  }

  Operand constants(const std::vector<double>& values) {
    return {Source::constants, append(values, program_.steps_.constants)};
  }

  Operand operand(const std::vector<int>& nodes) {
    const std::vector<int> slots = collect(nodes, [&](int node) { return slot_of_[node]; });
    const auto has_stride = [&](int stride) {
      const auto breaks = [&](int a, int b) { return b - a != stride; };
      return std::ranges::adjacent_find(slots, breaks) == slots.end();
    };
    if (has_stride(0)) return {Source::one_slot, slots[0]};
    if (has_stride(1)) return {Source::slots, slots[0]};
    const auto [found, is_new] = gathered_.try_emplace(slots);
    if (is_new) {
      found->second = add_step({.kind = Kind::gather,
                                .count = count_of(slots),
                                .a = {.start = append(slots, program_.steps_.indices)}});
    }
    return {Source::slots, found->second};
  }

  Operand argument(const std::vector<Formula>& group, int Trace::Node::* which) {
    const auto node = [&](const Formula& formula) { return trace_.nodes()[formula.node]; };
    if (node(group[0]).*which != Trace::constant)
      return operand(collect(group, [&](const Formula& formula) { return node(formula).*which; }));
    return constants(collect(group, [&](const Formula& formula) { return node(formula).fixed; }));
  }

  int add_operation(const std::vector<Formula>& group) {
    const Trace::Node& node = trace_.nodes()[group[0].node];
    const Kind kind = node.operation == Operation::product    ? Kind::product
                      : node.operation == Operation::square   ? Kind::square
                      : node.operation == Operation::quotient ? Kind::quotient
                                                              : Kind::call;
    const Operand a = argument(group, &Trace::Node::first);
    const Operand b = kind == Kind::square ? a : argument(group, &Trace::Node::second);
    return add_step({.kind = kind, .count = count_of(group), .a = a, .b = b, .rule = node.rule});
  }

  void add_terms(Kind kind, int out, const std::vector<Formula::Term>& terms, Operand base) {
    const Operand nodes = operand(collect(terms, [](Formula::Term term) { return term.node; }));
    const Operand factors =
        constants(collect(terms, [](Formula::Term term) { return term.factor; }));
    program_.steps_.steps.push_back({kind, out, count_of(terms), nodes, factors, base});
  }

  /// The group is a matrix times a vector. Long formulas are a dot product each. Short ones go
  /// side by side, a term at a time.
  int add_linear(std::vector<Formula>& group) {
    const int out = take_slots(count_of(group));
    const int terms = count_of(group[0].terms);
    const Operand offsets =
        constants(collect(group, [](const Formula& formula) { return formula.offset; }));
    if (terms > std::clamp(count_of(group), 4, 32)) {
      for (int i = 0; i < count_of(group); ++i) {
        std::ranges::sort(group[i].terms, {},
                          [&](Formula::Term term) { return slot_of_[term.node]; });
        add_terms(Kind::dot, out + i, group[i].terms, {Source::constants, offsets.start + i});
      }
    } else {
      for (int k = 0; k < terms; ++k) {
        add_terms(Kind::affine, out,
                  collect(group, [&](const Formula& formula) { return formula.terms[k]; }),
                  k == 0 ? offsets : Operand{Source::slots, out});
      }
    }
    return out;
  }

  const Trace& trace_;
  Program& program_;
  std::vector<int> slot_of_;
  std::map<std::vector<int>, int> gathered_;  ///< Slots, and where a step has put them in a row.
};

std::optional<Program> Program::of(const Trace& trace, std::span<const Var> outputs) {
  // A step costs as much to start as a few operations on Vars.
  constexpr std::size_t least_nodes_per_step = 4;
  std::vector<int> results(outputs.size());
  std::ranges::transform(outputs, results.begin(), Trace::node_of);
  if (!trace.is_complete() || std::ranges::count(results, Trace::constant) > 0) return {};
  Program program;
  Builder builder(trace, program);
  for (std::vector<Formula>& group : grouped_formulas(trace, results)) {
    builder.add(group);
    if (least_nodes_per_step * program.steps_.steps.size() > trace.nodes().size()) return {};
  }
  for (const int result : results) program.outputs_.push_back(builder.slot_of(result));
  for (const auto [node, outcome] : trace.guards())
    program.guards_.emplace_back(builder.slot_of(node), outcome);
  return program;
}

double* Program::forward(const Vector& x) const {
  thread_local Vector scratch;
  if (scratch.size() < 2 * room()) scratch.setZero(2 * room());
  scratch.head(x.size()) = x;
  run_forward(steps_, scratch.data());
  for (const auto& [slot, outcome] : guards_) {
    if (scratch[slot] != outcome) return nullptr;
  }
  return scratch.data();
}

bool Program::values_at(const Vector& x, std::span<double> outputs) const {
  const double* values = forward(x);
  if (values == nullptr) return false;
  std::ranges::transform(outputs_, outputs.begin(), [&](int slot) { return values[slot]; });
  return std::ranges::none_of(outputs, [](double value) { return std::isnan(value); });
}

std::optional<double> Program::evaluate(const Vector& x, double weight, Vector& gradient) const {
  double* values = forward(x);
  if (values == nullptr) return {};
  const int output = outputs_[0];
  Eigen::Map<Vector> slopes(values + room(), x.size());
  run_backward(steps_, values, output, weight, slopes.data());
  if (std::isnan(values[output] + slopes.sum())) return {};
  gradient += slopes;
  return weight * values[output];
}

}  // namespace lapsrl::detail
