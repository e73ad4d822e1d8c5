// The time and peak memory to read a million rows of 20 columns.

#include <ctime>
#include <fstream>

#include <fmt/format.h>
#include <sys/resource.h>
#include <unistd.h>

#include <lapsrl/core/dataset.hpp>
#include <lapsrl/core/random.hpp>

using namespace lapsrl;

int main() {
  const auto path =
      std::filesystem::temp_directory_path() / fmt::format("lapsrl_bench_{}.csv", getpid());
  {
    std::ofstream file(path);
    for (int j = 0; j < 19; ++j) file << 'x' << j << ',';
    file << "y\n";
    Rng rng(1);
    for (int i = 0; i < 1'000'000; ++i) {
      for (int j = 0; j < 19; ++j) file << fmt::format("{:.4f},", rng.normal());
      file << (rng.uniform() < 0.5 ? "yes\n" : "no\n");
    }
  }
  const double file_megabytes = std::filesystem::file_size(path) / 1e6;
  const std::clock_t start = std::clock();
  const Dataset data = read_dataset({.path = path, .target = "y"});
  const double seconds = static_cast<double>(std::clock() - start) / CLOCKS_PER_SEC;
  std::filesystem::remove(path);

  rusage usage{};
  getrusage(RUSAGE_SELF, &usage);
  const double peak_megabytes = usage.ru_maxrss * 1024 / 1e6;
  fmt::print("{} rows, {:.0f} MB: {:.2f} s, peak memory {:.0f} MB, {:.2f} times the file\n",
             data.rows(), file_megabytes, seconds, peak_megabytes, peak_megabytes / file_megabytes);
}
