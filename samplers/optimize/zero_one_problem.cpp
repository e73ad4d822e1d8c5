#include <fmt/format.h>

#include <lapsrl/core/numerics/dense.hpp>
#include <lapsrl/samplers/optimize/standardize.hpp>
#include <lapsrl/samplers/optimize/zero_one_problem.hpp>

namespace lapsrl {
namespace {

ZeroOneProblemOptions with_defaults(ZeroOneProblemOptions options, bool is_generated) {
  options.intercept = options.intercept.value_or(!is_generated);
  options.standardize = options.standardize.value_or(!is_generated);
  return validated(options);
}

void append_ones(Matrix& features) {
  features.conservativeResize(Eigen::NoChange, features.cols() + 1);
  features.rightCols(1).setOnes();
}

LabeledData select_rows(const LabeledData& data, const std::vector<Index>& rows) {
  return {data.features(rows, Eigen::indexing::all), data.labels(rows)};
}

/// Training and held-out data. Each class is split apart, so that training never loses one.
std::pair<LabeledData, LabeledData> split(const LabeledData& data, double holdout, Rng& rng) {
  std::vector<Index> training;
  std::vector<Index> held_out;
  for (const double label : {-1.0, 1.0}) {
    Index left = (data.labels.array() == label).count();
    Index wanted = std::min<Index>(left - 1, std::lround(holdout * left));
    for (Index i = 0; i < data.labels.size(); ++i) {
      if (data.labels[i] != label) continue;
      const bool is_held = rng.index(left--) < wanted;
      (is_held ? held_out : training).push_back(i);
      wanted -= is_held ? 1 : 0;
    }
  }
  if (held_out.empty()) {
    throw OptionError("holdout", fmt::format("sets aside none of the {} rows", training.size()));
  }
  return {select_rows(data, training), select_rows(data, held_out)};
}

ProblemInstance search_over(const LabeledData& training, bool standardize, bool intercept) {
  ProblemInstance instance;
  if (standardize) {
    const Matrix basis = detail::standardizing_basis(training.features, intercept);
    instance.objective = std::make_shared<ZeroOneLoss>(
        LabeledData{detail::times(training.features, basis), training.labels});
    // Only a classifier's direction matters, so it keeps the length that it had in the shell.
    instance.to_solution = [basis](const Vector& x) -> Vector {
      return x.norm() * Vector(detail::times(basis, x)).stableNormalized();
    };
  } else {
    instance.objective = std::make_shared<ZeroOneLoss>(training);
  }
  // In one dimension the shell is two pieces, and a chain could not pass between them.
  const Index dimension = instance.objective->dimension();
  instance.domain = std::make_shared<ShellDomain>(
      dimension, ShellDomainOptions{.inner_radius = dimension == 1 ? 0 : 0.5});
  return instance;
}

/// Adds a measure that is a function of the solution in the data's own units.
void add_measure(ProblemInstance& instance, std::string name, const auto& of_solution) {
  instance.measures.push_back(
      {std::move(name), [of_solution, convert = instance.to_solution](const Vector& x) {
         return of_solution(convert ? convert(x) : x);
       }});
}

}  // namespace

ZeroOneProblem::ZeroOneProblem(const Options& options)
    : options_(with_defaults(options, std::holds_alternative<MassartOptions>(options.data))) {
  if (const auto* massart = std::get_if<MassartOptions>(&options.data)) {
    validated(*massart);
    if (*options_.standardize) {
      detail::check_standardizable(massart->dimension + (*options_.intercept ? 1 : 0));
    }
    return;
  }
  Dataset dataset = read_dataset(std::get<DataOptions>(options.data));
  if (dataset.features().cols() == 0) {
    throw OptionError("data", "the file has no column but the target, so nothing to classify by");
  }
  const std::vector<Index> codes = dataset.binary_target().codes;
  names_ = dataset.feature_names();
  warnings_ = dataset.warnings();
  Vector labels(codes.size());
  std::ranges::transform(codes, labels.begin(), [](Index code) { return 2.0 * code - 1; });
  adopt({std::move(dataset).features(), labels});
}

ZeroOneProblem::ZeroOneProblem(LabeledData data, const Options& options)
    : options_(with_defaults(options, false)) {
  if (const ZeroOneLoss checked(data); std::abs(data.labels.sum()) == checked.size()) {
    throw InputError("the data has only one class");
  }
  adopt(std::move(data));
}

void ZeroOneProblem::adopt(LabeledData data) {
  if (*options_.intercept) append_ones(data.features);
  if (options_.holdout > 0) {
    data_ = std::move(data);
  } else {
    Rng unused(0);
    constant_ = pose(data, unused);
  }
}

ProblemInstance ZeroOneProblem::pose(const LabeledData& data, Rng& rng) const {
  ProblemInstance instance;
  if (options_.holdout > 0) {
    const auto [training, held_out] = split(data, options_.holdout, rng);
    instance = search_over(training, *options_.standardize, *options_.intercept);
    add_measure(instance, "holdout_error", [loss = ZeroOneLoss(held_out)](const Vector& weights) {
      return loss.value(weights);
    });
  } else {
    instance = search_over(data, *options_.standardize, *options_.intercept);
  }
  instance.names = names_;
  for (Index j = std::ssize(names_); j < data.features.cols(); ++j) {
    const bool is_intercept = *options_.intercept && j + 1 == data.features.cols();
    instance.names.push_back(is_intercept ? "intercept" : fmt::format("x{}", j));
  }
  instance.warnings = warnings_;
  return instance;
}

ProblemInstance ZeroOneProblem::draw(Rng& rng) const {
  if (constant_) return *constant_;
  if (data_) return pose(*data_, rng);

  const Massart model(std::get<MassartOptions>(options_.data), rng);
  LabeledData data = model.draw(rng);
  if (*options_.intercept) append_ones(data.features);
  ProblemInstance instance = pose(data, rng);
  const Index d = model.truth().size();
  add_measure(instance, "angle_degrees",
              [model, d](const Vector& weights) { return model.angle_degrees(weights.head(d)); });
  add_measure(instance, "population_error", [model, d](const Vector& weights) {
    return model.population_error(weights.head(d), weights.size() > d ? weights[d] : 0);
  });
  return instance;
}

}  // namespace lapsrl
