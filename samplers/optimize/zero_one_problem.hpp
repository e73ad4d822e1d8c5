#pragma once

#include <optional>
#include <variant>

#include <lapsrl/core/dataset.hpp>
#include <lapsrl/samplers/optimize/massart.hpp>
#include <lapsrl/samplers/optimize/problem.hpp>

namespace lapsrl {

struct ZeroOneProblemOptions {
  std::variant<DataOptions, MassartOptions> data{};
  std::optional<bool> intercept{};
  std::optional<bool> standardize{};
  double holdout = 0;

  void fields(auto& field) {
    field("data", data, "A file whose target has two labels, or `type: massart`.");
    field("intercept", intercept, "Whether to fit an intercept. Default: true for a file.");
    field("standardize", standardize,
          "Search in coordinates where the features are whitened. Solutions are in the data's own "
          "units either way. Default: true for a file.");
    field("holdout", holdout, Range{0, 0.9},
          "The share of each class that a run sets aside to measure `holdout_error`.");
  }
};

/// A linear classifier under the zero-one loss, on the shell 1/2 <= |x| <= 1. A solution w gives
/// the second label (see Dataset::binary_target) where w . features + intercept is positive. The
/// intercept is its last coordinate.
///
/// Generated data is drawn anew for each instance, and has the measures `angle_degrees` and
/// `population_error`.
class ZeroOneProblem final : public OptimizationProblem {
 public:
  using Options = ZeroOneProblemOptions;
  /// Reads the file. Throws InputError if it has no feature, or not exactly two classes.
  explicit ZeroOneProblem(const Options& options);
  /// For data in memory, which stands in for `options.data` and has a file's defaults.
  ZeroOneProblem(LabeledData data, const Options& options);

  /// With the defaults filled in.
  const Options& options() const { return options_; }

  ProblemInstance draw(Rng& rng) const override;

 private:
  void adopt(LabeledData data);
  ProblemInstance pose(const LabeledData& data, Rng& rng) const;

  Options options_;
  std::vector<std::string> names_;
  std::vector<std::string> warnings_;
  std::optional<LabeledData> data_;          // Kept if each instance splits it anew.
  std::optional<ProblemInstance> constant_;  // Otherwise there is only one instance.
};

}  // namespace lapsrl
