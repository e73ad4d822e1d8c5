#include <bit>
#include <cmath>

#include <fmt/format.h>

#include <lapsrl/core/archive.hpp>
#include <lapsrl/core/limits.hpp>
#include <lapsrl/core/numerics/rounding.hpp>
#include <lapsrl/core/storage/words.hpp>
#include <lapsrl/core/store/decision_store.hpp>
#include <lapsrl/core/text/phrases.hpp>

namespace lapsrl::detail {
namespace {

constexpr Index application_id = 0x4C50'5352;  // "LPSR"
constexpr Index store_version = 1;
/// A text of more categories is stored as a code, whatever an agent sees.
constexpr Index most_one_hot = 32;
constexpr std::string_view problem_kind = "a problem";

constexpr const char* schema = R"(
CREATE TABLE setup(
  problem BLOB NOT NULL, first_id INTEGER NOT NULL, slots INTEGER NOT NULL, workers INTEGER NOT NULL);
CREATE TABLE arms(
  action INTEGER PRIMARY KEY, name TEXT NOT NULL UNIQUE, features BLOB NOT NULL);
CREATE TABLE arm_changes(
  number INTEGER PRIMARY KEY, action INTEGER NOT NULL, is_active INTEGER NOT NULL);
CREATE TABLE decisions(
  id INTEGER PRIMARY KEY, event TEXT, slot INTEGER NOT NULL, slots INTEGER NOT NULL,
  time REAL NOT NULL, action INTEGER NOT NULL, propensity REAL, context BLOB NOT NULL,
  arm_changes INTEGER NOT NULL, eligible BLOB NOT NULL, pairs BLOB NOT NULL);
CREATE UNIQUE INDEX events ON decisions(event) WHERE event IS NOT NULL AND slot = 0;
CREATE TABLE rewards(
  number INTEGER PRIMARY KEY, id INTEGER NOT NULL UNIQUE, reward REAL NOT NULL,
  is_default INTEGER NOT NULL);
CREATE TABLE corrections(number INTEGER PRIMARY KEY, reward_number INTEGER NOT NULL);
CREATE TABLE discards(number INTEGER PRIMARY KEY, id INTEGER NOT NULL UNIQUE);
CREATE VIEW log AS
  SELECT id, event, slot, time, name AS arm, propensity, reward, is_default
  FROM decisions JOIN arms USING (action) LEFT JOIN rewards USING (id);
)";

// The columns of DecisionStore::read_record(), and then those of an offer.
#define LAPSRL_SELECT_DECISIONS                                                     \
  "SELECT id, event, slots, time, propensity, rewards.number, reward, is_default, " \
  "discards.number, slot, action, context, arm_changes, eligible, pairs "           \
  "FROM decisions LEFT JOIN rewards USING (id) LEFT JOIN discards USING (id) "

template <class Values>
std::string words_of(const Values& values) {
  std::string bytes;
  bytes.reserve(values.size() * word_size);
  for (const auto value : values) append_word(std::bit_cast<std::uint64_t>(value), bytes);
  return bytes;
}

Index as_key(std::uint64_t id) { return static_cast<Index>(id); }

/// How the features of a part of two problems differ. Empty if they do not.
std::string difference(std::string_view part, const FeatureEncoding& stored,
                       const FeatureEncoding& given) {
  const auto [own, other] = std::ranges::mismatch(stored.sources(), given.sources());
  const bool has_own = own != stored.sources().end();
  const bool has_other = other != given.sources().end();
  if (!has_own && !has_other) return {};
  if (!has_own) return fmt::format("its {} has no feature {}", part, quote(other->name));
  if (!has_other || own->name != other->name) {
    return fmt::format("its {} has the feature {} in place {}", part, quote(own->name),
                       own - stored.sources().begin() + 1);
  }
  const std::string_view setting =
      own->categories != other->categories ? "other categories, or another order of them"
      : own->optional != other->optional   ? "another value of `optional`"
                                           : "other buckets, `sparse`, centre or scale";
  return fmt::format("its feature {} has {}", quote(own->name), setting);
}

}  // namespace

DecisionStore::DecisionStore(const std::filesystem::path& path, const DatabaseOptions& options)
    : database_(path, options) {
  if (is_blank()) throw InputError(fmt::format("{}: the store is empty", path.string()));
  read_setup();
}

DecisionStore::DecisionStore(const std::filesystem::path& path, const DatabaseOptions& options,
                             const BanditProblem& problem)
    : database_(path, {.creates = true, .timeout = options.timeout, .syncs = options.syncs}) {
  const bool was_blank = is_blank();
  database_.share();
  if (was_blank) {
    database_.run("BEGIN IMMEDIATE");
    if (is_blank()) create(problem);  // Unless another worker was first.
    commit();
  }
  read_setup();
}

bool DecisionStore::is_blank() {
  Query header = database_.query(
      "SELECT application_id, user_version, (SELECT count(*) FROM sqlite_master) "
      "FROM pragma_application_id, pragma_user_version");
  header.next();
  if (header.integer(0) == 0 && header.integer(2) == 0) return true;
  const std::string name = database_.path().string();
  if (header.integer(0) != application_id)
    throw InputError(fmt::format("{}: this database is another program's, and no store", name));
  if (header.integer(1) != store_version) {
    throw InputError(fmt::format("{}: the store is of format {}, and this release reads format {}",
                                 name, header.integer(1), store_version));
  }
  return false;
}

void DecisionStore::create(const BanditProblem& problem) {
  database_.execute(schema);
  database_.execute(fmt::format("PRAGMA application_id = {}; PRAGMA user_version = {}",
                                application_id, store_version)
                        .c_str());
  BanditProblem outline = problem;  // A saved problem needs an arm, but the table has them all.
  outline.encoding = outline.encoding.sparse_over(most_one_hot);
  outline.arms.resize(1);
  outline.arm_features.resize(std::min<std::size_t>(outline.arm_features.size(), 1));
  const std::string bytes =
      Archive::to_bytes(problem_kind, [&](Archive& archive) { outline.persist(archive); });
  database_.run("INSERT INTO setup VALUES (?, ?, 1, 0)", Blob{bytes}, as_key(draw_first_id()));
}

void DecisionStore::read_setup() {
  Query setup = database_.query("SELECT problem, first_id FROM setup");
  require(setup.next(), "it has no setup");
  try {
    Archive::from_bytes(setup.bytes(0), problem_kind,
                        [&](Archive& archive) { problem_.persist(archive); });
  } catch (const InputError& error) {
    require(false, fmt::format("its problem: {}", error.what()));
  }
  problem_.arms.clear();
  problem_.arm_features.clear();
  first_id_ = setup.integer(1);
  require(first_id_ > 0 && first_id_ < Archive::largest_count, "its first id is impossible");
}

void DecisionStore::require(bool holds, std::string_view what) const {
  if (holds) return;
  throw InputError(fmt::format("{}: the store is damaged: {}", database_.path().string(), what));
}

void DecisionStore::require_like(const BanditProblem& other) const {
  const bool has_same_rewards = problem_.binary_rewards == other.binary_rewards;
  for (const std::string& found :
       {difference("context", problem_.encoding, other.encoding.sparse_over(most_one_hot)),
        difference("description of an arm", problem_.arm_encoding, other.arm_encoding),
        difference("pair", problem_.pair_encoding, other.pair_encoding),
        has_same_rewards ? "" : fmt::format("it has binary_rewards {}", problem_.binary_rewards)}) {
    if (found.empty()) continue;
    throw InputError(
        fmt::format("{}: the store is of another problem: {}. A new store can learn its log",
                    database_.path().string(), found));
  }
}

void DecisionStore::begin_reading() {
  database_.run("BEGIN");
  read_tally();
}

void DecisionStore::begin_writing() {
  database_.require_in_place();
  database_.run("BEGIN IMMEDIATE");
  read_tally();
}

const Tally& DecisionStore::read_tally() {
  Query counts = database_.query(
      "SELECT (SELECT max(id) FROM decisions) - first_id + 1, (SELECT max(number) FROM rewards), "
      "(SELECT max(number) FROM corrections), (SELECT max(number) FROM discards), "
      "(SELECT max(number) FROM arm_changes), slots FROM setup");
  require(counts.next(), "it has no setup");
  for (int column = 0; column < 6; ++column) {
    require(counts.integer(column) >= 0 && counts.integer(column) < Archive::largest_count,
            "a row has an impossible number");
  }
  tally_ = {counts.integer(0), counts.integer(1), counts.integer(2),
            counts.integer(3), counts.integer(4), counts.integer(5)};
  require(tally_.pending() >= 0, "it has more rewards than decisions");
  return tally_;
}

Index DecisionStore::add_worker() {
  database_.run("UPDATE setup SET workers = workers + 1");
  Query workers = database_.query("SELECT workers - 1 FROM setup");
  workers.next();
  return workers.integer(0);
}

void DecisionStore::widen(Index slots) {
  if (slots <= tally_.slots) return;
  database_.run("UPDATE setup SET slots = ?", slots);
  tally_.slots = slots;
}

void DecisionStore::add(const ArmChange& change) {
  database_.run("INSERT INTO arms VALUES (?, ?, ?) ON CONFLICT (action) DO NOTHING", change.action,
                std::string_view(change.name), Blob{words_of(change.features.vector())});
  database_.run("INSERT INTO arm_changes VALUES (?, ?, ?)", ++tally_.arm_changes, change.action,
                Index{change.is_active});
}

void DecisionStore::add(std::span<DecisionRecord> slate, const OfferRecord& offer) {
  for (DecisionRecord& record : slate) {
    const bool is_first = &record == slate.data();
    record.id = first_id_ + tally_.decisions++;
    database_.run("INSERT INTO decisions VALUES (?, nullif(?, ''), ?, ?, ?, ?, ?, ?, ?, ?, ?)",
                  as_key(record.id), std::string_view(record.event), record.slot, record.slots,
                  record.time, record.action, record.propensity,
                  Blob{words_of(record.context.vector())}, offer.arm_changes,
                  Blob{is_first ? words_of(offer.eligible) : ""},
                  Blob{is_first ? words_of(offer.pairs.reshaped()) : ""});
  }
}

void DecisionStore::add_reward(std::uint64_t id, double reward, bool is_default) {
  database_.run("INSERT INTO rewards VALUES (?, ?, ?, ?)", ++tally_.lessons, as_key(id), reward,
                Index{is_default});
}

void DecisionStore::correct(Index lesson, double reward) {
  database_.run("UPDATE rewards SET reward = ?, is_default = 0 WHERE number = ?", reward,
                lesson + 1);
  database_.run("INSERT INTO corrections VALUES (?, ?)", ++tally_.corrections, lesson + 1);
}

void DecisionStore::discard(std::uint64_t id) {
  database_.run("INSERT INTO discards VALUES (?, ?)", ++tally_.discards, as_key(id));
}

void DecisionStore::decode(std::string_view bytes, std::span<double> values) const {
  require(bytes.size() == values.size() * word_size, "a row has the wrong number of features");
  bool is_finite = true;
  for (std::size_t j = 0; j < values.size(); ++j) {
    values[j] = std::bit_cast<double>(word_at(&bytes[j * word_size]));
    is_finite = is_finite && std::isfinite(values[j]);
  }
  require(is_finite, "a feature is not finite");
}

void DecisionStore::read_choice(const Query& row, int column, DecisionRecord& record) const {
  record.slot = row.integer(column);
  record.action = row.integer(column + 1);
  require(record.slot >= 0 && static_cast<double>(record.slot) < limits::slots.high &&
              record.action >= 0 && static_cast<double>(record.action) < limits::arms.high,
          "a decision has an impossible slot or action");
  const Index size = problem_.slotless_features();
  if (record.context.size() != size) record.context = Vector::Zero(size);
  decode(row.bytes(column + 2), {&record.context[0], static_cast<std::size_t>(size)});
}

void DecisionStore::read_record(const Query& row, DecisionRecord& record) const {
  record.id = row.integer(0);
  record.event = row.bytes(1);
  record.slots = row.integer(2);
  record.time = row.real(3);
  record.propensity = row.is_null(4) ? std::nullopt : std::optional(row.real(4));
  require(record.slots > 0 && static_cast<double>(record.slots) <= limits::slots.high,
          "a slate has an impossible length");
  const double chance = record.propensity.value_or(1);
  require(chance > 0 && chance <= 1 + coarse_rounding, "a propensity is no probability");
  require(row.is_null(5) || row.integer(5) > 0, "a reward has an impossible number");
  record.lesson = row.integer(5) - 1;
  record.reward = row.real(6);
  if (row.is_null(5)) {
    record.outcome = row.is_null(8) ? Outcome::pending : Outcome::discarded;
  } else {
    record.outcome = row.integer(7) != 0 ? Outcome::defaulted : Outcome::rewarded;
  }
  read_choice(row, 9, record);
}

bool DecisionStore::find(std::uint64_t id, DecisionRecord& record) {
  Query row = database_.query(LAPSRL_SELECT_DECISIONS "WHERE id = ?", as_key(id));
  if (!row.next()) return false;
  read_record(row, record);
  return true;
}

std::optional<std::uint64_t> DecisionStore::find(std::string_view event) {
  Query row = database_.query("SELECT id FROM decisions WHERE event = ? AND slot = 0", event);
  return row.next() ? std::optional<std::uint64_t>(row.integer(0)) : std::nullopt;
}

std::vector<std::uint64_t> DecisionStore::pending(std::uint64_t from, Index most) {
  Query rows = database_.query(
      "SELECT id FROM decisions LEFT JOIN rewards USING (id) LEFT JOIN discards USING (id) "
      "WHERE id >= ? AND rewards.number IS NULL AND discards.number IS NULL ORDER BY id LIMIT ?",
      as_key(from), most);
  std::vector<std::uint64_t> ids;
  while (rows.next()) ids.push_back(rows.integer(0));
  return ids;
}

void DecisionStore::read_arm_changes(Index seen,
                                     const std::function<void(const ArmChange&)>& visit) {
  if (seen == tally_.arm_changes) return;
  Query rows = database_.query(
      "SELECT action, name, features, is_active FROM arm_changes JOIN arms USING (action) "
      "WHERE number > ? AND number <= ? ORDER BY number",
      seen, tally_.arm_changes);
  Vector features(problem_.arm_encoding.size());
  for (; rows.next(); ++seen) {
    decode(rows.bytes(2), {features.data(), static_cast<std::size_t>(features.size())});
    visit({rows.integer(0), std::string(rows.bytes(1)), features, rows.integer(3) != 0});
  }
  require(seen == tally_.arm_changes, "an arm is missing");
}

void DecisionStore::read_lessons(Index seen,
                                 const std::function<void(const DecisionRecord&)>& visit) {
  if (seen == tally_.lessons) return;
  Query rows = database_.query(
      "SELECT number, reward, slot, action, context FROM rewards JOIN decisions USING (id) "
      "WHERE number > ? AND number <= ? ORDER BY number",
      seen, tally_.lessons);
  DecisionRecord record;
  while (rows.next() && rows.integer(0) == seen + 1) {
    record.reward = rows.real(1);
    read_choice(rows, 2, record);
    visit(record);
    ++seen;
  }
  require(seen == tally_.lessons, "a reward or its decision is missing");
}

void DecisionStore::read_corrections(Index seen, const std::function<void(Index, double)>& visit) {
  if (seen == tally_.corrections) return;
  Query rows = database_.query(
      "SELECT reward_number, reward FROM corrections JOIN rewards ON rewards.number = "
      "reward_number "
      "WHERE corrections.number > ? AND corrections.number <= ? ORDER BY corrections.number",
      seen, tally_.corrections);
  for (; rows.next(); ++seen) {
    require(rows.integer(0) > 0 && rows.integer(0) <= tally_.lessons, "a correction has no reward");
    visit(rows.integer(0) - 1, rows.real(1));
  }
  require(seen == tally_.corrections, "a correction is missing");
}

void DecisionStore::read_decisions(
    const std::function<void(const DecisionRecord&, const OfferRecord&)>& visit) {
  Query rows = database_.query(LAPSRL_SELECT_DECISIONS "ORDER BY id");
  DecisionRecord record;
  OfferRecord offer;
  while (rows.next()) {
    read_record(rows, record);
    const std::string_view eligible = rows.bytes(13);
    offer.eligible.resize(eligible.size() / word_size);
    for (std::size_t k = 0; k < offer.eligible.size(); ++k)
      offer.eligible[k] = static_cast<Index>(word_at(&eligible[k * word_size]));
    offer.pairs.resize(problem_.pair_encoding.size(), std::ssize(offer.eligible));
    decode(rows.bytes(14), {offer.pairs.data(), static_cast<std::size_t>(offer.pairs.size())});
    offer.arm_changes = rows.integer(12);
    visit(record, offer);
  }
}

#undef LAPSRL_SELECT_DECISIONS

}  // namespace lapsrl::detail
