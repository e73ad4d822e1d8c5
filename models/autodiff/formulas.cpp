#include <algorithm>
#include <map>
#include <optional>
#include <utility>

#include <lapsrl/models/autodiff/formulas.hpp>

namespace lapsrl::detail {
namespace {

/// offset + by_first first + by_second second, over the arguments that are not constant.
struct Linear {
  double offset = 0;
  double by_first = 0;
  double by_second = 0;
};

std::optional<Linear> as_linear(const Trace::Node& node) {
  const bool first_is_fixed = node.first == Trace::constant;
  const bool second_is_fixed = node.second == Trace::constant;
  if (node.operation == Operation::sum) return Linear{node.fixed, 1, 1};
  if (node.operation == Operation::difference)
    return Linear{first_is_fixed ? node.fixed : -node.fixed, 1, -1};
  if (node.operation == Operation::product && (first_is_fixed || second_is_fixed))
    return Linear{0, node.fixed, node.fixed};
  if (node.operation == Operation::quotient && second_is_fixed) return Linear{0, 1 / node.fixed};
  return {};
}

/// How many times each node is used on the way to the `roots`.
std::vector<int> count_uses(const Trace& trace, const std::vector<int>& roots) {
  std::vector<int> uses(trace.nodes().size());
  for (const int root : roots) ++uses[root];
  for (Index k = std::ssize(uses) - 1; k >= 0; --k) {
    for (const int argument : {trace.nodes()[k].first, trace.nodes()[k].second}) {
      if (uses[k] > 0 && argument != Trace::constant) ++uses[argument];
    }
  }
  return uses;
}

/// Takes in the linear nodes that nothing else uses. It does not multiply out a sum, as in
/// (y - mean) / deviation, where that would lose the digits that the two terms share.
Formula linear_formula(const Trace& trace, const std::vector<int>& uses, int root) {
  Formula formula{root};
  std::vector<Formula::Term> waiting = {{root, 1}};
  while (!waiting.empty()) {
    const Formula::Term term = waiting.back();
    waiting.pop_back();
    const Trace::Node& node = trace.nodes()[term.node];
    const std::optional<Linear> linear = as_linear(node);
    const bool is_sum = node.operation == Operation::sum || node.operation == Operation::difference;
    if (!linear || (term.node != root && uses[term.node] > 1) ||
        (is_sum && std::abs(term.factor) != 1)) {
      formula.terms.push_back(term);
      continue;
    }
    if (is_sum) formula.offset += term.factor * linear->offset;
    if (node.second != Trace::constant)
      waiting.push_back({node.second, term.factor * linear->by_second});
    if (node.first != Trace::constant)
      waiting.push_back({node.first, term.factor * linear->by_first});
  }
  return formula;
}

std::vector<int> arguments_of(const Trace& trace, const Formula& formula) {
  const Trace::Node& node = trace.nodes()[formula.node];
  if (formula.terms.empty()) return {node.first, node.second};
  std::vector<int> arguments;
  arguments.reserve(formula.terms.size());
  for (const Formula::Term& term : formula.terms) arguments.push_back(term.node);
  return arguments;
}

/// In the order of the trace.
std::vector<Formula> needed_formulas(const Trace& trace, const std::vector<int>& roots) {
  const std::vector<int> uses = count_uses(trace, roots);
  std::vector<bool> is_needed(uses.size());
  for (const int root : roots) is_needed[root] = true;
  std::vector<Formula> formulas;
  for (auto k = static_cast<int>(uses.size()) - 1; k >= trace.inputs(); --k) {
    if (!is_needed[k]) continue;
    formulas.push_back(as_linear(trace.nodes()[k]) ? linear_formula(trace, uses, k) : Formula{k});
    for (const int argument : arguments_of(trace, formulas.back())) {
      if (argument != Trace::constant) is_needed[argument] = true;
    }
  }
  std::ranges::reverse(formulas);
  return formulas;
}

}  // namespace

std::vector<std::vector<Formula>> grouped_formulas(const Trace& trace, std::vector<int> outputs) {
  constexpr int of_inputs = -2;
  std::vector<int> roots = std::move(outputs);
  for (const Trace::Guard& guard : trace.guards()) roots.push_back(guard.node);

  std::vector<std::vector<Formula>> groups;
  std::vector<int> group_of(trace.nodes().size(), of_inputs);
  std::map<std::pair<std::uintptr_t, std::vector<int>>, int> shapes;
  for (Formula& formula : needed_formulas(trace, roots)) {
    const Rule rule = formula.terms.empty() ? trace.nodes()[formula.node].rule : nullptr;
    std::vector<int> arguments = arguments_of(trace, formula);
    for (int& argument : arguments) {
      if (argument != Trace::constant) argument = group_of[argument];
    }
    const auto [shape, is_new] = shapes.try_emplace(
        {reinterpret_cast<std::uintptr_t>(rule), std::move(arguments)}, std::ssize(groups));
    if (is_new) groups.emplace_back();
    group_of[formula.node] = shape->second;
    groups[shape->second].push_back(std::move(formula));
  }
  return groups;
}

}  // namespace lapsrl::detail
