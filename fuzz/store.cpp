// The input is the file of a store. It is read as a log, and opened by a live agent that decides
// and learns. Its rows are changed through SQL, so the file stays one that SQLite itself finds
// sound.

#include <fmt/ranges.h>

#include <lapsrl/agents/live_agent.hpp>
#include <lapsrl/core/numerics/rounding.hpp>
#include <lapsrl/core/store/decision_store.hpp>

#include "fuzz/archives.hpp"
#include "fuzz/harness.hpp"

namespace lapsrl::fuzz {
namespace {

using detail::Database;
using detail::Query;

template <class Values>
const auto& any_of(const Values& values, Rng& rng) {
  return values[rng.index(std::ssize(values))];
}

/// A record that has a value for each feature.
Record record_for(const FeatureEncoding& encoding) {
  Record record;
  for (const auto& source : encoding.sources()) {
    if (!source.categories.empty()) {
      record.add(source.name, source.categories.front());
    } else {
      record.add(source.name, 1.0);
    }
  }
  return record;
}

std::vector<Decision> rank_all(LiveAgent& agent, const std::string& event) {
  const BanditProblem problem = agent.problem();
  std::vector<Candidate> eligible;
  for (const std::string& arm : agent.active_arms())
    eligible.emplace_back(arm, record_for(problem.pair_encoding));
  return agent.rank_among(eligible, record_for(problem.encoding), 2, {.event = event});
}

/// The kept sample has pairs and binary rewards. Other problems get other models and other rows.
std::string new_store(Rng& rng) {
  BanditProblem problem{.arms = {"a", "b", "c"}, .binary_rewards = rng.uniform() < 0.5};
  if (rng.uniform() < 0.7) problem.encoding = {{.name = "age"}};
  const auto path = scratch().write("new.db", "");
  {
    LiveAgent agent(problem, {.store = path, .clock = [] { return 1000.0; }});
    for (const char* event : {"paid", "late", "silent"})
      agent.learn(rank_all(agent, event)[0].id, 1);
    agent.retire_arm("a");
    agent.learn(agent.decide(record_for(problem.encoding)).id, 0);
  }
  return testing::read_bytes(path);
}

std::vector<std::string> texts_of(Query rows) {
  std::vector<std::string> texts;
  while (rows.next()) texts.emplace_back(rows.bytes(0));
  return texts;
}

/// An SQL expression for another value of a cell, of any type.
std::string other_value(const std::string& column, std::string bytes, Rng& rng) {
  constexpr std::array edges = {"NULL", "0",      "1",       "2",       "-1",        "0.5",
                                "999",  "1e-320", "1e19",    "1e308",   "-1e308",    "1e999",
                                "''",   "x''",    "1 << 32", "1 << 63", "~(1 << 63)"};
  constexpr std::array reals = {0.0, -1.0, 0.5, 5e-324, 1e9, 1e19, 1e300, -1e308, infinity};
  const double kind = rng.uniform();
  if (column == "problem") {
    bytes = sealed(mutated_archive(std::move(bytes), rng));
  } else if (kind < 0.3) {
    return any_of(edges, rng);
  } else if (kind < 0.6) {
    return fmt::format("{} + {}", column, rng.index(7) - 3);
  } else if (kind < 0.85 && bytes.size() >= detail::word_size) {
    detail::put_word(
        rng.uniform() < 0.5 ? std::bit_cast<std::uint64_t>(any_of(reals, rng)) : rng.index(7) - 1,
        &bytes[rng.index(std::ssize(bytes) / 8) * 8]);
  } else {
    bytes = mutated_bytes(std::move(bytes));
  }
  const std::vector<unsigned char> numbers(bytes.begin(), bytes.end());
  return fmt::format("x'{:02x}'", fmt::join(numbers, ""));
}

/// A statement that deletes a row, copies one, or changes one of its cells.
std::string change_of(Database& store, Rng& rng) {
  // Each column is as likely, so that a table of many gets more changes.
  const std::string place =
      any_of(texts_of(store.query("SELECT tables.name || '.' || columns.name FROM sqlite_master AS "
                                  "tables, pragma_table_info(tables.name) AS columns "
                                  "WHERE tables.type = 'table'")),
             rng);
  const std::string table = place.substr(0, place.find('.'));
  const std::string column = place.substr(table.size() + 1);
  const std::string select = fmt::format("SELECT rowid, {} FROM {}", column, table);
  std::vector<std::pair<Index, std::string>> cells;
  for (Query rows = store.query(select.c_str()); rows.next();)
    cells.emplace_back(rows.integer(0), rows.bytes(1));
  if (cells.empty()) return {};
  const auto& [row, bytes] = any_of(cells, rng);
  const std::string update =
      fmt::format("SET {} = {} WHERE rowid = {}", column, other_value(column, bytes, rng), row);
  const double kind = rng.uniform();
  if (kind < 0.05) return fmt::format("DELETE FROM {} WHERE rowid = {}", table, row);
  if (kind < 0.8) return fmt::format("UPDATE OR REPLACE {} {}", table, update);
  return fmt::format(
      "CREATE TEMP TABLE old AS SELECT * FROM {0} WHERE rowid = {1}; UPDATE OR REPLACE {0} {2}; "
      "INSERT OR IGNORE INTO {0} SELECT * FROM old",
      table, row, update);
}

void check_log(const std::filesystem::path& path) {
  const auto log = unless_refused([&] { return read_decision_log({.path = path}); });
  if (!log) return;
  log->check();
  require(log->contexts.allFinite() && log->pair_features.allFinite(), "features are finite");
}

void check_agent(const std::filesystem::path& path) {
  BanditProblem problem = detail::DecisionStore(path, {}).problem();
  problem.add_arm("new", record_for(problem.arm_encoding));
  double now = 0;
  const LiveAgentOptions options{.store = path, .wait = 10, .clock = [&] { return now; }};
  LiveAgent agent(problem, options);
  for (const char* event : {"paid", "late", "página", "new"}) {
    for (const Decision& decision : rank_all(agent, event)) {
      require(agent.problem().arms.at(decision.action) == decision.arm, "a decision names its arm");
      const double chance = decision.propensity.value_or(1);
      require(chance > 0 && chance <= 1 + detail::coarse_rounding, "a propensity is a probability");
    }
  }
  agent.learn("new", 1, 0);
  now = 2000;  // The samples' decisions are then overdue.
  for (const DecisionId id : agent.pending()) agent.learn(id, 1);
  require(agent.pending().empty(), "every pending decision can be learned");
  agent.learn("new", 1, 1);
  require(LiveAgent(problem, options).learned() == agent.learned(), "workers learn the same");
}

}  // namespace

std::string mutated(std::string_view input, Rng& rng) {
  if (!input.starts_with("SQLite") || rng.uniform() < 0.002) return new_store(rng);
  const auto path = scratch().write("changed.db", input);
  // A change that breaks one of the tables' constraints is refused, and changes nothing.
  unless_refused<Error>([&] {
    Database store(path, {});
    store.execute(change_of(store, rng).c_str());
    return true;
  });
  return testing::read_bytes(path);
}

void check_input(std::string_view input) {
  const auto path = scratch().write("store.db", input);
  check_log(path);
  unless_refused([&] {
    check_agent(path);
    return true;
  });
  check_log(path);
}

}  // namespace lapsrl::fuzz
