#include <lapsrl/core/normal_gamma.hpp>
#include <lapsrl/core/positive_priors.hpp>
#include <lapsrl/core/priors.hpp>
#include <lapsrl/experiment/builtin/components.hpp>

namespace lapsrl::detail {

void add_priors(Registry& registry) {
  registry.add_prior<Gaussian>("gaussian", "The normal distribution.");
  registry.add_prior<Mixture>("mixture", "A mixture of Gaussians.");
  registry.add_prior<Beta>("beta", "The Beta distribution on (0, 1).");
  registry.add_prior<StudentT>("student_t", "Student's t distribution, with heavy tails.");
  registry.add_prior<Gamma>("gamma", "The Gamma distribution, on the positive numbers.");
  registry.add_prior<LogNormal>("log_normal", "The exponential of a Gaussian.");
  registry.add_prior<HalfNormal>("half_normal", "The size of a Gaussian whose mean is 0.");
  registry.add_prior<HalfStudentT>("half_student_t", "The size of a Student-t whose centre is 0.");
  registry.add_prior<HalfCauchy>("half_cauchy",
                                 "The same with one degree of freedom, for a spread.");
  registry.add_joint_prior<NormalGamma>("Of a mean and a precision together, for `reward_prior`.");
}

}  // namespace lapsrl::detail
