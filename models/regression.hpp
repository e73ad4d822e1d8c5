#pragma once

#include <optional>
#include <string>
#include <vector>

#include <lapsrl/core/dataset.hpp>
#include <lapsrl/models/linear_potential.hpp>
#include <lapsrl/models/potentials/logistic_potential.hpp>
#include <lapsrl/models/potentials/scored.hpp>

namespace lapsrl {

/// The posterior of a model of a whole data set: what `lapsrl sample` draws from.
class Regression {
 public:
  virtual ~Regression() = default;

  virtual const Potential& potential() const = 0;
  /// One for each of the potential's coordinates.
  virtual std::vector<std::string> parameter_names() const = 0;
};

struct LinearRegressionOptions {
  bool intercept = true;
  std::optional<double> noise_std{};
  std::optional<Distribution> prior{};

  void fields(auto& field) {
    field("intercept", intercept, "Whether to add a constant feature, as the last.");
    field("noise_std", noise_std, positive,
          "Known standard deviation of the noise. Default: that of the least-squares residuals.");
    field("prior", prior,
          "The prior of each weight, in the file's units. Default: a Gaussian at 0, wide enough "
          "for any one feature to explain ten times the target.");
  }
};

/// The target is linear in the features, plus Gaussian noise.
class LinearRegression final : public Regression {
 public:
  using Options = LinearRegressionOptions;

  /// Throws InputError if the target is text, or there is no feature and no intercept.
  explicit LinearRegression(const Dataset& data, const Options& options = {});
  const Options& options() const { return options_; }

  const LinearPotential& potential() const override { return potential_; }
  std::vector<std::string> parameter_names() const override { return names_; }

 private:
  std::vector<std::string> names_;
  Options options_;
  detail::Scored<LinearPotential> potential_;
};

struct LogisticRegressionOptions {
  bool intercept = true;
  std::optional<Distribution> prior{};

  void fields(auto& field) {
    field("intercept", intercept, "Whether to add a constant feature, as the last.");
    field("prior", prior,
          "The prior of each weight, in the file's units. Default: a Gaussian at 0, wide enough "
          "for any one feature to move the log odds by 5.");
  }
};

/// The log odds of the later of the target's two labels, in sorted order, are linear in the
/// features.
class LogisticRegression final : public Regression {
 public:
  using Options = LogisticRegressionOptions;

  /// Throws InputError unless the target has two labels and there is a feature or an intercept.
  explicit LogisticRegression(const Dataset& data, const Options& options = {});
  const Options& options() const { return options_; }

  const LogisticPotential& potential() const override { return potential_; }
  std::vector<std::string> parameter_names() const override { return names_; }

 private:
  std::vector<std::string> names_;
  Options options_;
  detail::Scored<LogisticPotential> potential_;
};

}  // namespace lapsrl
