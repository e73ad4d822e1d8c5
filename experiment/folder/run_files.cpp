#include <algorithm>
#include <fstream>
#include <random>
#include <tuple>

#include <fcntl.h>
#include <fmt/format.h>

#include <lapsrl/core/files.hpp>
#include <lapsrl/experiment/folder/run_files.hpp>

namespace lapsrl::detail {

namespace fs = std::filesystem;

namespace {

bool is_run_file(const fs::path& path) {
  std::string shape = path.stem().string();
  const auto is_digit = [](char c) { return (c >= '0' && c <= '9') || (c >= 'a' && c <= 'f'); };
  std::ranges::replace_if(shape, is_digit, '0');
  return path.extension() == ".csv" && shape == "0000000000000000-0000000000000000";
}

/// The second word of a run file's name begins with this. Its other ten digits are random.
std::string host_digits() { return host_word().substr(0, 6); }

std::string unique_word() {
  std::random_device entropy;
  return fmt::format("{}{:08x}{:02x}", host_digits(), entropy(), entropy() % 256);
}

/// A line as it was written, should its file have passed through Windows.
std::string_view without_return(std::string_view line) {
  return line.ends_with('\r') ? line.substr(0, line.size() - 1) : line;
}

}  // namespace

std::vector<fs::path> run_files(const fs::path& folder) {
  std::vector<fs::path> files;
  if (!fs::is_directory(folder / "runs")) return files;
  for (const fs::directory_entry& entry : fs::directory_iterator(folder / "runs")) {
    if (is_run_file(entry.path()) && entry.is_regular_file()) files.push_back(entry.path());
  }
  std::ranges::sort(files);
  return files;
}

RunWriter::RunWriter(const fs::path& folder, std::string_view setup, const Design& design)
    : path_(folder / "runs" / fmt::format("{}-{}.csv", setup, unique_word())), format_(design) {}

void RunWriter::append(const RunKey& key, const RunResult& result) {
  const std::string row = format_.write(key, result);
  std::unique_lock lock(mutex_);
  if (error_) std::rethrow_exception(error_);
  const auto now = std::chrono::steady_clock::now();
  try {
    if (file_) {
      file_->write(row);
    } else {
      make_folder(path_.parent_path());
      write_atomically(path_, format_.header() + row);
      file_.emplace(path_, O_WRONLY | O_APPEND);
      size_ = format_.header().size();
      synced_ = now;
    }
  } catch (const Error&) {
    error_ = std::current_exception();
    if (std::error_code ignored; file_) fs::resize_file(path_, size_, ignored);
    throw;
  }
  size_ += row.size();
  if (now - synced_ < std::chrono::seconds(1)) return;
  synced_ = now;
  lock.unlock();
  file_->sync();
}

void RunWriter::sync() {
  const std::lock_guard lock(mutex_);
  if (file_) file_->sync();
}

RunIndex::RunIndex(const fs::path& folder, const Design& design, const ParallelOptions& parallel)
    : rows_(design.entrants.size()) {
  EntrantPlaces places;
  for (Index i = 0; i < std::ssize(design.entrants); ++i) {
    const Entrant& entrant = design.entrants[i];
    places[{on_one_line(entrant.name), on_one_line(design.point_label(entrant.point))}] = i;
  }
  for (const fs::path& path : run_files(folder)) scan(path, design, places, parallel);
  for (std::vector<Row>& rows : rows_) {
    std::ranges::sort(rows, {}, [](const Row& row) {
      return std::tuple(row.run, row.failed, row.source, row.offset);
    });
  }
}

void RunIndex::scan(const fs::path& path, const Design& design, const EntrantPlaces& places,
                    const ParallelOptions& parallel) {
  std::vector<char> buffer(1 << 18);
  std::ifstream file;
  file.rdbuf()->pubsetbuf(buffer.data(), std::ssize(buffer));
  file.open(path, std::ios::binary);
  if (!file) throw Error(fmt::format("could not read {}", path.string()));
  std::string line;
  std::getline(file, line);
  // Files nearly always share a header, and a format is as large as a row.
  const std::string_view header = without_return(line);
  if (formats_.empty() || formats_.back().header() != fmt::format("{}\n", header)) {
    formats_.emplace_back(design, header);
  }
  const auto number = static_cast<std::uint32_t>(sources_.size());
  Source& source = sources_.emplace_back(Source{path, formats_.size() - 1});

  for (std::int64_t offset = std::ssize(line) + 1; std::getline(file, line);
       offset += std::ssize(line) + 1) {
    parallel.check_stop();
    const std::string_view row = without_return(line);
    const std::optional<RunKey> key = formats_.back().read_key(row);
    if (!key && file.eof()) {
      source.torn_at = offset;
    } else if (!key) {
      ++source.damaged_rows;
    } else if (const auto place = places.find({key->agent, key->point}); place != places.end()) {
      rows_[place->second].push_back(
          {key->run, offset, static_cast<std::uint32_t>(row.size()), number, key->failed});
    }
  }
  if (file.bad()) throw Error(fmt::format("could not read {}", path.string()));
}

const RunIndex::Row* RunIndex::find(Index entrant, Index run) const {
  const auto found = std::ranges::lower_bound(rows_[entrant], run, {}, &Row::run);
  return found != rows_[entrant].end() && found->run == run ? &*found : nullptr;
}

RunIndex::State RunIndex::state(Index entrant, Index run) const {
  const Row* row = find(entrant, run);
  return row == nullptr ? State::missing : row->failed ? State::failed : State::finished;
}

std::optional<RunResult> RunIndex::read(Index entrant, Index run) const {
  const Row* row = find(entrant, run);
  if (row == nullptr) return {};
  const Source& source = sources_[row->source];
  const std::string text = File(source.path, O_RDONLY).read(row->offset, row->size);
  try {
    if (auto result = formats_[source.format].read(text)) return result;
  } catch (const InputError& error) {
    throw InputError(fmt::format("{}: the row of run {} is not valid: {}", source.path.string(),
                                 run, error.what()));
  }
  throw Error(fmt::format("{} changed while it was read", source.path.string()));
}

std::vector<std::string> RunIndex::damage() const {
  std::vector<std::string> found;
  for (const Source& source : sources_) {
    if (source.damaged_rows == 0) continue;
    found.push_back(fmt::format("{}: rows that fail their checksum are ignored: {}",
                                source.path.string(), source.damaged_rows));
  }
  return found;
}

void RunIndex::cut_torn_rows() const {
  for (const Source& source : sources_) {
    // Another machine may be writing its own, if locks hold on each machine alone.
    const bool is_ours = source.path.stem().native().find("-" + host_digits()) != std::string::npos;
    if (source.torn_at && is_ours) fs::resize_file(source.path, *source.torn_at);
  }
}

}  // namespace lapsrl::detail
