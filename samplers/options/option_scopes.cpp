#include <algorithm>
#include <string>
#include <utility>
#include <vector>

#include <fmt/format.h>

#include <lapsrl/samplers/options/option_scopes.hpp>
#include <lapsrl/samplers/options/scoped_options.hpp>

namespace lapsrl::detail {
namespace {

using Declared = ScopedOption<Scope>;

template <class Enum>
std::string_view name_of(Enum value) {
  return choices(value)[static_cast<std::size_t>(value)];
}

/// Why a sampler has no use for options that need `part`. Empty if it has.
std::string lack_of(Scope::Part part, SamplerKind kind) {
  const auto unless = [](bool has, std::string reason) { return has ? "" : std::move(reason); };
  const std::string plain = fmt::format("has no effect on a {} gradient", name_of(kind.estimator));
  switch (part) {
    case Scope::Part::batches:
      return unless(kind.estimator != Estimator::full, plain);
    case Scope::Part::anchor:
      return unless(kind.estimator == Estimator::svrg || kind.estimator == Estimator::sarah, plain);
    case Scope::Part::velocity:
      return unless(kind.integrator == Integrator::underdamped,
                    "is an option of the underdamped sampler only");
    case Scope::Part::automatic:
      return unless(kind.automatic, "is an option of the sampler auto only");
    case Scope::Part::any:
      break;
  }
  return {};
}

void require_effects(const std::vector<Declared>& options, SamplerKind kind, Schedule schedule) {
  for (const Declared& option : options) {
    const std::string lack = lack_of(option.scope.needs, kind);
    if (option.given && !lack.empty()) throw OptionError(std::string(option.name), lack);
  }
  for (const Declared& option : options) {
    if (!option.given || option.scope.covers(schedule)) continue;
    throw OptionError(std::string(option.name),
                      fmt::format("has no effect under the {} schedule{}", name_of(schedule),
                                  option.scope.fixed ? "; set schedule: fixed" : ""));
  }
}

void require_agreement(const LangevinOptions& options, Schedule schedule) {
  if (schedule == Schedule::fixed && !(options.step_size && options.steps)) {
    throw OptionError(options.steps ? "step_size" : "steps", "is required by the fixed schedule");
  }
  if (options.as_published && schedule == Schedule::adaptive) {
    throw OptionError("schedule", "must be theory or fixed when as_published is set");
  }
  const bool plain =
      options.preconditioner.value_or(Preconditioning::none) == Preconditioning::none;
  if (!plain && (options.as_published || schedule == Schedule::theory)) {
    throw OptionError("preconditioner", "must be none under the theory schedule or as_published");
  }
}

}  // namespace

bool can_apply(std::string_view option, SamplerKind kind) {
  // This one may be given any estimator, and none has more options than SARAH.
  if (kind.integrator == Integrator::underdamped) kind.estimator = Estimator::sarah;
  LangevinOptions defaults;
  for (const Declared& declared : scoped_options(defaults, Scope())) {
    if (declared.name == option) return lack_of(declared.scope.needs, kind).empty();
  }
  return true;
}

LangevinOptions resolve_options(LangevinOptions options, SamplerKind kind) {
  const Schedule schedule =
      options.schedule.value_or(options.as_published ? Schedule::theory : Schedule::adaptive);
  const std::vector<Declared> declared = scoped_options(options, Scope());
  require_effects(declared, kind, schedule);
  require_agreement(options, schedule);

  const auto fill = [&](auto& option, auto fallback) {
    const Scope scope = std::ranges::find(declared, &option, &Declared::address)->scope;
    if (!option && scope.covers(schedule) && lack_of(scope.needs, kind).empty()) option = fallback;
  };
  fill(options.schedule, schedule);
  fill(options.searches, 16);
  fill(options.estimator, kind.estimator);
  fill(options.momentum, 0.9);
  fill(options.subsample, true);
  if (schedule == Schedule::theory) fill(options.max_steps, 1'000'000);
  if (schedule != Schedule::adaptive) fill(options.preconditioner, Preconditioning::none);
  return options;
}

}  // namespace lapsrl::detail
