#pragma once

#include <map>
#include <string>

#include <lapsrl/models/model.hpp>
#include <lapsrl/samplers/report.hpp>

namespace lapsrl {

struct PosteriorDraws {
  /// A row for each draw, and a column for each parameter of the name, such as one for each arm.
  /// Those that have no name are under "parameters".
  std::map<std::string, Matrix> by_name{};
  SamplerReport report{};
};

/// Exact draws where the model has them, and else those of a new chain of the sampler `auto`.
/// Throws InputError for a count under 1, or for more numbers than limits::table_entries.
PosteriorDraws draw_posterior(const Model& model, Index count, Rng& rng);

namespace detail {
/// The same draws, with a row for each.
Matrix draw_parameters(const Model& model, Index count, Rng& rng, SamplerReport& report);
}  // namespace detail

}  // namespace lapsrl
