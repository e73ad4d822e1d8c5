#include <lapsrl/experiment/loader/defaults.hpp>
#include <lapsrl/experiment/loader/sections.hpp>
#include <lapsrl/experiment/sample/load.hpp>

namespace lapsrl {

using namespace detail;

LoadedSampling load_sampling(const ConfigNode& config, const Registry& registry) {
  if (config.is_null()) throw ConfigError(config, "the config is empty; it needs data and model");
  LoadedSampling loaded;
  Sampling& sampling = loaded.sampling;
  read_options(config, sampling.options, registry, section_keys("sample"));
  loaded.resolved = value_node(sampling.options, registry);

  const Catalog<Sampler>& samplers = registry.catalogs().samplers;
  auto sampler = samplers.prepare(typed_or_first(config.find("sampler"), samplers), registry);
  sampling.make_sampler = sampler.make;

  const ConfigNode& data_node = config.at("data");
  DataOptions data_options;
  read_options(data_node, data_options, registry);
  // A misspelling need not wait for the data.
  registry.catalogs().regressions.proofread(config.at("model"), registry);
  const Dataset data = at_node(data_node, [&] { return read_dataset(data_options); });
  loaded.warnings = data.warnings();

  auto model = registry.catalogs().regressions.prepare(config.at("model"), registry, data);
  sampling.model = share(std::move(model.example));
  at_node(config, [&] { sampling.check(); });

  loaded.resolved.set("data", value_node(data_options, registry));
  loaded.resolved.set("model", model.resolved);
  loaded.resolved.set("sampler", sampler.resolved);
  return loaded;
}

}  // namespace lapsrl
