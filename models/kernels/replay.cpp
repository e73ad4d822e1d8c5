#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "lapsrl/models/kernels/replay.cpp"
#include <hwy/foreach_target.h>

#include <lapsrl/core/kernels/vector_loop.hpp>
#include <lapsrl/models/kernels/replay.hpp>

HWY_BEFORE_NAMESPACE();
namespace lapsrl::detail::HWY_NAMESPACE {
namespace {

using Kind = VectorStep::Kind;
using Source = Operand::Source;
using Wide = hn::Vec<Doubles>;
constexpr Doubles doubles;
constexpr int width = lanes_of<Doubles>;

struct Reader {
  const double* from;
  bool is_repeated = false;

  HWY_INLINE Wide operator()(int i) const {
    return is_repeated ? hn::Set(doubles, *from) : hn::LoadU(doubles, from + i);
  }
  HWY_INLINE double one(int i) const { return from[is_repeated ? 0 : i]; }
};

HWY_INLINE Reader reader(const VectorSteps& program, const double* values, Operand operand) {
  const double* source = operand.source == Source::constants ? program.constants.data() : values;
  return {source + operand.start, operand.source == Source::one_slot};
}

/// Calls `take(i, term(i))` for each vector of a run, with 0 for the padding.
template <class Term, class Take>
HWY_INLINE void for_terms(int count, Term term, Take take) {
  int i = 0;
  for (; i + width < count; i += width) take(i, term(i));
  take(i, hn::IfThenElseZero(hn::FirstN(doubles, count - i), term(i)));
}

template <class Term>
HWY_INLINE double sum_over(int count, Term term) {
  Wide sum = hn::Zero(doubles);
  for_terms(count, term, [&](int /*i*/, Wide part) HWY_ATTR { sum = hn::Add(sum, part); });
  return sum_of(doubles, sum);
}

template <class Term>
HWY_INLINE void store_each(double* out, int count, Term term) {
  for (int i = 0; i < count; i += width) hn::StoreU(term(i), doubles, out + i);
}

HWY_INLINE void forward(const VectorSteps& program, const VectorStep& step, double* values) {
  const int count = step.count;
  double* out = values + step.out;
  if (step.kind == Kind::gather) {
    for (int i = 0; i < count; ++i) out[i] = values[program.indices[step.a.start + i]];
    return;
  }
  const Reader a = reader(program, values, step.a);
  const Reader b = reader(program, values, step.b);
  const Reader c = reader(program, values, step.c);
  switch (step.kind) {
    case Kind::affine:
      return store_each(out, count, [=](int i) HWY_ATTR { return hn::MulAdd(a(i), b(i), c(i)); });
    case Kind::dot:
      *out = c.one(0) + sum_over(count, [=](int i) HWY_ATTR { return hn::Mul(a(i), b(i)); });
      return;
    case Kind::product:
    case Kind::square:
      return store_each(out, count, [=](int i) HWY_ATTR { return hn::Mul(a(i), b(i)); });
    case Kind::quotient:
      return store_each(out, count, [=](int i) HWY_ATTR { return hn::Div(a(i), b(i)); });
    default:
      for (int i = 0, run = padded(count); i < count; ++i) {
        const Partials result = step.rule(a.one(i), b.one(i));
        out[i] = result.value;
        out[run + i] = result.by_first;
        out[2 * run + i] = result.by_second;
      }
  }
}

HWY_INLINE void backward(const VectorSteps& program, const VectorStep& step, const double* values,
                         double* adjoints) {
  const int count = step.count;
  const Reader adjoint{adjoints + step.out, step.kind == Kind::dot};
  if (step.kind == Kind::gather) {
    for (int i = 0; i < count; ++i) adjoints[program.indices[step.a.start + i]] += adjoint.one(i);
    return;
  }
  // `slope` is the derivative of the step's result by the operand.
  const auto pass_to = [=](Operand operand, auto slope) HWY_ATTR {
    const auto term = [=](int i) HWY_ATTR { return hn::Mul(adjoint(i), slope(i)); };
    if (operand.source == Source::one_slot) {
      adjoints[operand.start] += sum_over(count, term);
    } else if (operand.source == Source::slots) {
      double* sums = adjoints + operand.start;
      for_terms(count, term, [=](int i, Wide part) HWY_ATTR {
        hn::StoreU(hn::Add(hn::LoadU(doubles, sums + i), part), doubles, sums + i);
      });
    }
  };
  const Reader a = reader(program, values, step.a);
  const Reader b = reader(program, values, step.b);
  const double* results = values + step.out;
  switch (step.kind) {
    case Kind::affine:
    case Kind::dot:
      return pass_to(step.a, b);
    case Kind::product:
      pass_to(step.a, b);
      return pass_to(step.b, a);
    case Kind::square:
      return pass_to(step.a, [=](int i) HWY_ATTR { return hn::Add(a(i), a(i)); });
    case Kind::quotient:
      pass_to(step.a, [=](int i) HWY_ATTR { return hn::Div(hn::Set(doubles, 1), b(i)); });
      return pass_to(step.b,
                     [=](int i) HWY_ATTR { return hn::Neg(hn::Div(Reader{results}(i), b(i))); });
    default:
      pass_to(step.a, Reader{results + padded(count)});
      return pass_to(step.b, Reader{results + Index{2} * padded(count)});
  }
}

}  // namespace

void run_forward(const VectorSteps& program, double* values) {
  for (const VectorStep& step : program.steps) forward(program, step, values);
}

void run_backward(const VectorSteps& program, const double* values, int output, double weight,
                  double* adjoints) {
  // Unlike those of memset, these stores are passed straight on to the loads that follow.
  store_each(adjoints, program.slots, [=](int i) HWY_ATTR {
    const auto is_output = hn::Eq(hn::Iota(doubles, 0), hn::Set(doubles, output - i));
    return hn::IfThenElseZero(is_output, hn::Set(doubles, weight));
  });
  for (auto step = program.steps.rbegin(); step != program.steps.rend(); ++step)
    backward(program, *step, values, adjoints);
}

}  // namespace lapsrl::detail::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace lapsrl::detail {

HWY_EXPORT(run_forward);
HWY_EXPORT(run_backward);

void run_forward(const VectorSteps& program, double* values) {
  HWY_DYNAMIC_DISPATCH(run_forward)(program, values);
}

void run_backward(const VectorSteps& program, const double* values, int output, double weight,
                  double* adjoints) {
  HWY_DYNAMIC_DISPATCH(run_backward)(program, values, output, weight, adjoints);
}

}  // namespace lapsrl::detail
#endif
