#include "likelihoods.hpp"

#include "calls.hpp"
#include "components.hpp"

namespace lapsrl::python {

namespace {

/// A few of NumPy's operations take 5 microseconds to start, and some nanoseconds for each row.
constexpr Index rows_per_call = 1000;

}  // namespace

std::vector<Distribution> priors_of(nb::handle model) {
  std::vector<Distribution> priors;
  detail::read_value(parse_yaml(nb::cast<std::string>(model.attr("priors_json")), "priors"), priors,
                     compiled_registry());
  return priors;
}

BatchPotential::BatchPotential(nb::handle likelihood, const std::shared_ptr<Host>& host)
    : DataPotential(priors_of(likelihood), {host, likelihood.attr("log_likelihood")},
                    {.log_concave = nb::cast<bool>(likelihood.attr("log_concave")),
                     .rows_per_call = rows_per_call}) {
  if (const nb::object names = likelihood.attr("names"); !names.is_none())
    name_parameters(nb::cast<std::vector<std::string>>(names));
  if (const nb::object value = likelihood.attr("value"); !value.is_none())
    value_.emplace(host, value);
}

double BatchPotential::likelihood_energy(const Vector& x, const Batch& batch,
                                         Vector& gradient) const {
  if (batch.size() == 0) return 0;
  const Vector parameters = constrained(x);
  Vector slopes(x.size());
  const double value = rule().use([&](nb::handle function) {
    return read_value_and_gradient(call(function, argument_of(parameters), batch), slopes);
  });
  slopes = -slopes;
  add_by_coordinates(x, slopes, gradient);
  return -value;
}

nb::object BatchPotential::call(nb::handle function, nb::handle parameters,
                                const Batch& batch) const {
  const auto gather = [&](std::vector<double>& contexts, std::vector<double>& rewards) {
    contexts.clear();
    rewards.clear();
    for (const Index i : batch) {
      const auto context = datum(i).context.vector();
      contexts.insert(contexts.end(), context.data(), context.data() + context.size());
      rewards.push_back(datum(i).reward);
    }
  };
  const auto call_on = [&](const std::vector<double>& contexts,
                           const std::vector<double>& rewards) {
    return function(parameters, argument_of(contexts, {batch.size(), datum(0).context.size()}),
                    argument_of(rewards, {batch.size()}));
  };
  if (batch.is_all()) {
    if (std::exchange(revision_, revision()) != revision()) gather(contexts_, rewards_);
    return call_on(contexts_, rewards_);
  }
  std::vector<double> contexts;
  std::vector<double> rewards;
  gather(contexts, rewards);
  return call_on(contexts, rewards);
}

double BatchPotential::value(const Eigen::Ref<const Vector>& parameters,
                             const Observation& context) const {
  if (!value_ && parameters.size() > 1)
    throw InputError("a model of several parameters needs a `value` to compare arms by");
  if (!value_) return parameters[0];
  return value_->use([&](nb::handle function) {
    return column_in(function(argument_of(parameters), argument_of(context.vector())), 1,
                     "`value`")[0];
  });
}

RowsPotential::RowsPotential(nb::handle likelihood, Index rows, const std::shared_ptr<Host>& host)
    : BatchPotential(likelihood, host) {
  for (Index row = 0; row < rows; ++row) add({});
}

nb::object RowsPotential::call(nb::handle function, nb::handle parameters,
                               const Batch& batch) const {
  if (batch.is_all()) return function(parameters, nb::none());
  return function(
      parameters,
      argument_of(Eigen::VectorX<Index>::Map(batch.indices(), batch.size()).cast<double>()));
}

}  // namespace lapsrl::python
