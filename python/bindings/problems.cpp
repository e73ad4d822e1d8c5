#include <lapsrl/core/data/bandit_problem.hpp>

#include "bindings.hpp"
#include "pickling.hpp"
#include "records.hpp"

namespace lapsrl::python {
namespace {

using Source = FeatureEncoding::Source;

void build_problem(BanditProblem* self, nb::handle arms, const std::vector<Source>& context,
                   const std::vector<Source>& arm_features,
                   const std::vector<Source>& pair_features, bool unknown_as_zeros,
                   bool binary_rewards, std::optional<double> noise_std,
                   std::optional<double> reward_mean, Index slots) {
  const auto encoding = [&](const std::vector<Source>& sources) {
    return FeatureEncoding(sources,
                           unknown_as_zeros ? UnknownCategory::zeros : UnknownCategory::error);
  };
  BanditProblem problem{
      {}, encoding(context),       binary_rewards, noise_std, reward_mean, encoding(arm_features),
      {}, encoding(pair_features), slots};
  for (const auto& [name, description] : described_arms(arms)) problem.add_arm(name, description);
  problem.spec();  // Checks it.
  new (self) BanditProblem(std::move(problem));
}

}  // namespace

void bind_problem(nb::module_& module) {
  using namespace nb::literals;
  const Source plain;
  auto feature =
      nb::class_<Source>(
          module, "Feature",
          "A number, which becomes (x - center) / scale, or a text, which has "
          "categories or is hashed to buckets. A context may lack one that is optional.")
          .def(
              "__init__",
              [](Source* self, std::string name, std::vector<std::string> categories, double center,
                 double scale, bool sparse, Index buckets, bool optional) {
                new (self) Source{.name = std::move(name),
                                  .categories = std::move(categories),
                                  .center = center,
                                  .scale = scale,
                                  .sparse = sparse,
                                  .buckets = buckets,
                                  .optional = optional};
              },
              "name"_a, "categories"_a = plain.categories, nb::kw_only(), "center"_a = plain.center,
              "scale"_a = plain.scale, "sparse"_a = plain.sparse, "buckets"_a = plain.buckets,
              "optional"_a = plain.optional)
          .def_ro("name", &Source::name)
          .def_ro("categories", &Source::categories)
          .def_ro("center", &Source::center)
          .def_ro("scale", &Source::scale)
          .def_ro("optional", &Source::optional);
  pickle_fields(feature, &Source::name, &Source::categories, &Source::center, &Source::scale,
                &Source::sparse, &Source::buckets, &Source::is_set_by_outliers, &Source::optional);
  auto problem =
      nb::class_<BanditProblem>(module, "Problem")
          .def("__init__", build_problem, "arms"_a, "context"_a, "arm_features"_a,
               "pair_features"_a, "unknown_as_zeros"_a, "binary_rewards"_a, "noise_std"_a.none(),
               "reward_mean"_a.none(), "slots"_a)
          .def_ro("slots", &BanditProblem::slots)
          .def_ro("arms", &BanditProblem::arms)
          .def_prop_ro("context", [](const BanditProblem& own) { return own.encoding.sources(); });
  pickle_persisted(problem, "a problem");
}

}  // namespace lapsrl::python
