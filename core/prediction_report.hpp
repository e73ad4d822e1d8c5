#pragma once

#include <optional>

#include <lapsrl/core/index.hpp>

namespace lapsrl {

class Archive;

/// How the worlds that an agent planned in foretold what it then saw. Each value is one entry of a
/// next observation, in units of the spread of that entry's changes. Reports add up.
struct PredictionReport {
  Index values = 0;
  /// Those within two deviations of the prediction. The variance is that of the model's noise, plus
  /// the squared difference below.
  Index covered = 0;
  /// Sums of absolute values: of the errors, and of the differences from what the world before
  /// predicts.
  double errors = 0;
  double differences = 0;

  /// Means over the values, if there are any.
  std::optional<double> error() const { return mean(errors); }
  std::optional<double> coverage() const { return mean(static_cast<double>(covered)); }
  std::optional<double> difference() const { return mean(differences); }

  PredictionReport& operator+=(const PredictionReport& other);
  PredictionReport operator-(const PredictionReport& earlier) const;
  friend bool operator==(const PredictionReport&, const PredictionReport&) = default;

  void persist(Archive& archive);

 private:
  std::optional<double> mean(double sum) const;
};

}  // namespace lapsrl
