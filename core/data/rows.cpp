#include <lapsrl/core/archive.hpp>
#include <lapsrl/core/data/rows.hpp>

namespace lapsrl::detail {

void Rows::persist(Archive& archive) {
  archive.cache("rows", "", [&](Archive& cache) { cache("dropped", dropped_); });
}

}  // namespace lapsrl::detail
