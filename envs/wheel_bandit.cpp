#include <cmath>
#include <numbers>

#include <lapsrl/envs/wheel_bandit.hpp>

namespace lapsrl {

WheelBandit::WheelBandit(const Options& options)
    : ContextualBandit({.observation_space = Space::box(-Vector::Ones(2), Vector::Ones(2)),
                        .action_space = Space::discrete(5)}),
      options_(validated(options)) {}

Observation WheelBandit::draw_context(Rng& rng) const {
  const double radius = std::sqrt(rng.uniform());
  const double angle = rng.uniform(0, 2 * std::numbers::pi);
  return {radius * std::cos(angle), radius * std::sin(angle)};
}

void WheelBandit::fill_means(const Observation& context, Vector& means) const {
  means << 1.2, 1, 1, 1, 1;
  if (context.vector().norm() <= options_.delta) return;
  means[1 + (context[0] < 0 ? 2 : 0) + (context[1] < 0 ? 1 : 0)] = 50;
}

}  // namespace lapsrl
