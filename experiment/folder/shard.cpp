#include <array>
#include <cstdlib>
#include <optional>

#include <fmt/format.h>

#include <lapsrl/core/error.hpp>
#include <lapsrl/core/text/numbers.hpp>
#include <lapsrl/core/text/phrases.hpp>
#include <lapsrl/experiment/folder/shard.hpp>

namespace lapsrl {
namespace {

std::optional<Index> parse_count(std::string_view text) {
  const std::optional<int> value = parse_as<int>(text);
  return value >= 0 ? value : std::nullopt;
}

Shard checked(Shard shard, std::string_view source) {
  if (shard.index >= 0 && shard.index < shard.count) return shard;
  throw InputError(fmt::format("{} shard {} of {}, which does not exist: shards count from 0",
                               source, shard.index, shard.count));
}

std::optional<Index> read_count(const VariableLookup& variable, const char* name) {
  const char* text = variable(name);
  if (text == nullptr || *text == '\0') return {};
  if (const auto count = parse_count(text)) return count;
  throw InputError(fmt::format("--shard auto: {} is {}, which is not a count", name, quote(text)));
}

std::optional<Shard> array_shard(const VariableLookup& variable) {
  const auto id = read_count(variable, "SLURM_ARRAY_TASK_ID");
  if (!id) return {};
  const auto count = read_count(variable, "SLURM_ARRAY_TASK_COUNT");
  if (!count) throw InputError("--shard auto: SLURM_ARRAY_TASK_COUNT is not set; give --shard I/N");
  const Index first = read_count(variable, "SLURM_ARRAY_TASK_MIN").value_or(0);
  const Index step = read_count(variable, "SLURM_ARRAY_TASK_STEP").value_or(1);
  const Index last = first + (*count - 1) * step;
  if (step == 0 || read_count(variable, "SLURM_ARRAY_TASK_MAX").value_or(last) != last) {
    throw InputError(
        "--shard auto needs a job array that is one range, such as --array=0-9. To fill gaps, "
        "submit the whole array again: finished runs are not repeated");
  }
  return checked({(*id - first) / step, *count}, "--shard auto: the job array gives");
}

std::string_view read_text(const VariableLookup& variable, const char* name) {
  const char* text = variable(name);
  return text != nullptr ? text : "";
}

/// Whether this is a batch script, which is one process however many tasks its job has. One that
/// was submitted from a task of `srun` inherits that step's variables, which then contradict its
/// own.
bool is_batch_script(const VariableLookup& variable) {
  const auto text = [&](const char* name) { return read_text(variable, name); };
  const auto differ = [&](const char* a, const char* b) {
    return !text(a).empty() && !text(b).empty() && text(a) != text(b);
  };
  if (text("ENVIRONMENT") != "BATCH") return false;
  if (text("SLURM_STEP_NUM_TASKS").empty()) return true;
  const std::string_view layout = text("SLURM_STEP_TASKS_PER_NODE");  // Such as 4,2(x3).
  const bool shares_first_node =
      !layout.empty() && layout.substr(0, layout.find_first_of("(,")) != "1";
  return text("SLURM_PROCID") == "0" &&
         (differ("SLURM_STEP_TASKS_PER_NODE", "SLURM_TASKS_PER_NODE") ||
          differ("SLURM_STEP_NUM_TASKS", "SLURM_NTASKS") ||
          (shares_first_node && text("SLURM_GTIDS") == "0"));
}

std::optional<Shard> rank_shard(const VariableLookup& variable) {
  // MPI's come first: the ranks of an mpirun inside a Slurm job inherit the job's variables.
  constexpr std::array<std::array<const char*, 2>, 3> launchers = {{
      {"OMPI_COMM_WORLD_RANK", "OMPI_COMM_WORLD_SIZE"},
      {"MV2_COMM_WORLD_RANK", "MV2_COMM_WORLD_SIZE"},
      {"PMI_RANK", "PMI_SIZE"},
  }};
  const auto read_pair = [&](const char* rank_name, const char* size_name) -> std::optional<Shard> {
    const auto rank = read_count(variable, rank_name);
    const auto size = read_count(variable, size_name);
    if (!rank || !size) return {};
    return checked({*rank, *size}, fmt::format("--shard auto: {} gives", rank_name));
  };
  const bool is_script = is_batch_script(variable);
  // Only srun sets this, so a script has it, and the ranks beside it, from where it was submitted.
  const bool inherits_ranks = is_script && !read_text(variable, "PMI_JOBID").empty();
  for (const auto& [rank_name, size_name] : launchers) {
    if (inherits_ranks && std::string_view(rank_name) == "PMI_RANK") continue;
    if (const auto shard = read_pair(rank_name, size_name)) return shard;
  }
  if (is_script) return Shard{};
  if (const auto shard = read_pair("SLURM_PROCID", "SLURM_STEP_NUM_TASKS")) return shard;
  return read_pair("SLURM_PROCID", "SLURM_NTASKS");
}

Shard detect_shard(const VariableLookup& variable) {
  const std::optional<Shard> array = array_shard(variable);
  const std::optional<Shard> rank = rank_shard(variable);
  if (!array && !rank) {
    throw InputError(
        "--shard auto found no variables of Slurm or MPI. Start it with sbatch, srun or mpirun, or "
        "give --shard I/N");
  }
  const Shard outer = array.value_or(Shard{});
  const Shard inner = rank.value_or(Shard{});
  return {outer.index * inner.count + inner.index, outer.count * inner.count};
}

VariableLookup or_environment(const VariableLookup& variable) {
  return variable ? variable : [](const char* name) { return std::getenv(name); };
}

}  // namespace

bool is_launched_with_others(const VariableLookup& variable) {
  try {
    return rank_shard(or_environment(variable)).value_or(Shard{}).count > 1;
  } catch (const InputError&) {
    return false;  // No launcher sets such variables.
  }
}

Shard parse_shard(std::string_view text, const VariableLookup& variable) {
  if (text == "auto") return detect_shard(or_environment(variable));
  const std::size_t slash = text.find('/');
  const auto index = parse_count(text.substr(0, slash));
  const auto count = slash == text.npos ? std::nullopt : parse_count(text.substr(slash + 1));
  if (!index || !count) {
    throw InputError(fmt::format("--shard: expected I/N or auto, but found {}", quote(text)));
  }
  return checked({*index, *count}, "--shard names");
}

}  // namespace lapsrl
