#include <lapsrl/core/archive.hpp>
#include <lapsrl/core/prediction_report.hpp>

namespace lapsrl {

PredictionReport& PredictionReport::operator+=(const PredictionReport& other) {
  values += other.values;
  covered += other.covered;
  errors += other.errors;
  differences += other.differences;
  return *this;
}

PredictionReport PredictionReport::operator-(const PredictionReport& earlier) const {
  return {values - earlier.values, covered - earlier.covered, errors - earlier.errors,
          differences - earlier.differences};
}

std::optional<double> PredictionReport::mean(double sum) const {
  if (values == 0) return {};
  return sum / static_cast<double>(values);
}

void PredictionReport::persist(Archive& archive) {
  archive("values", values);
  archive("covered", covered, 0, values);
  archive("errors", errors, non_negative);
  archive("differences", differences, non_negative);
}

}  // namespace lapsrl
