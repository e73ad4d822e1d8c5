// The default SGLD classifier beside logistic regression, on the same data. Medians of 9 data sets.

#include <ctime>
#include <functional>

#include <fmt/format.h>

#include <lapsrl/core/priors.hpp>
#include <lapsrl/experiment/output/text_table.hpp>
#include <lapsrl/models/potentials/logistic_potential.hpp>
#include <lapsrl/samplers/diagnostics.hpp>
#include <lapsrl/samplers/find_mode.hpp>
#include <lapsrl/samplers/optimize/gradient_search.hpp>
#include <lapsrl/samplers/optimize/zero_one_problem.hpp>

using namespace lapsrl;

namespace {

constexpr Index repeats = 9;

Vector fit_logistic(const LabeledData& data, Rng& rng) {
  LogisticPotential potential(data.features.cols(), Gaussian({.std = 100}));
  for (Index i = 0; i < data.labels.size(); ++i) {
    potential.add(data.features.row(i).transpose(), data.labels[i] > 0);
  }
  return find_mode(potential, rng);
}

Vector fit_zero_one(const LabeledData& data, Rng& rng) {
  const ProblemInstance instance = ZeroOneProblem(data, {.intercept = false}).draw(rng);
  return instance.solution(
      SgldOptimizer().minimize(*instance.objective, *instance.domain, {.seed = rng()}).x);
}

/// Changes one example, whose label is the true classifier's.
using Corruption = std::function<void(Vector& features, double& label, const Vector& truth,
                                      const Vector& across, Rng& rng)>;

/// Adds a row of each method's angle to the truth and processor time.
void compare(TextTable& table, const std::string& name, const MassartOptions& options,
             const Corruption& corrupt = {}) {
  Matrix outcomes(repeats, 4);
  for (Index r = 0; r < repeats; ++r) {
    Rng rng(derive_seed(1, r, name));
    const Massart model(options, rng);
    LabeledData data = model.draw(rng);
    Vector across = draw_direction(options.dimension, rng);
    across = (across - across.dot(model.truth()) * model.truth()).normalized();
    for (Index i = 0; corrupt && i < options.samples; ++i) {
      Vector features = data.features.row(i);
      data.labels[i] = features.dot(model.truth()) > 0 ? 1 : -1;
      corrupt(features, data.labels[i], model.truth(), across, rng);
      data.features.row(i) = features;
    }
    for (const Index k : {0, 1}) {
      const std::clock_t start = std::clock();
      outcomes(r, k) = model.angle_degrees((k == 0 ? fit_zero_one : fit_logistic)(data, rng));
      outcomes(r, 2 + k) = static_cast<double>(std::clock() - start) / CLOCKS_PER_SEC;
    }
  }
  const auto median = [&](Index k, int decimals) {
    return fmt::format("{:.{}f}", pooled_quantile(outcomes.col(k), 0.5), decimals);
  };
  table.rows.push_back({name, std::to_string(options.dimension), std::to_string(options.samples),
                        median(0, 1), median(1, 1), median(2, 2), median(3, 3)});
}

}  // namespace

int main() {
  TextTable table{.header = {"Labels", "d", "n", "SGLD, degrees", "Logistic, degrees", "SGLD, s",
                             "Logistic, s"}};
  for (const MassartOptions& options : std::vector<MassartOptions>{
           {2, 2000, 0.4}, {5, 50'000, 0.4}, {10, 50'000, 0.2}, {20, 20'000, 1}, {50, 20'000, 1}}) {
    compare(table, fmt::format("Massart, q0 = {}", options.q0), options);
  }
  const MassartOptions small{.dimension = 10, .samples = 5000};
  compare(table, "Clean", small, [](auto&&...) {});
  compare(table, "Massart, 40% flipped in two opposite quadrants", small,
          [](Vector& features, double& label, const Vector& truth, const Vector& across, Rng& rng) {
            if (features.dot(truth) * features.dot(across) > 0 && rng.uniform() < 0.4) label *= -1;
          });
  for (const double share : {0.01, 0.1}) {
    compare(table, fmt::format("{}% mislabelled outliers", 100 * share), small,
            [share](Vector& features, double& label, const Vector& truth, const Vector& across,
                    Rng& rng) {
              if (rng.uniform() >= share) return;
              features += 7 * (truth + across);
              label = -1;
            });
  }
  fmt::print("{}", table.markdown());
}
