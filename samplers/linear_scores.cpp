#include <lapsrl/core/archive.hpp>
#include <lapsrl/samplers/linear_scores.hpp>

namespace lapsrl {

std::string detail::probe_rows(const Potential& potential) {
  constexpr Index rows = 64;
  const ScoreModel model = score_model_of(potential).value();
  std::string key = cache_key(potential.size(), potential.revision(), potential.dimension(),
                              model.prior_mean, model.prior_std);
  ScoreRow row;
  for (Index i = 0; i < potential.size(); i += 1 + potential.size() / rows) {
    potential.abilities().linear_scores->read_row(i, row);
    key.append(cache_key(row.target));
    for (const double value : row.head) key.append(cache_key(value));
    for (const auto [weight, value] : row.tail) key.append(cache_key(weight, value));
  }
  return key;
}

}  // namespace lapsrl
