#pragma once

// Results folders of any content, whose checksums are valid, as docs/results.md describes them.

#include <sstream>
#include <string>

#include <lapsrl/experiment/folder/fingerprint.hpp>

#include "tests/support/files.hpp"

namespace lapsrl::testing {

/// Makes `folder` a results folder. The checksums that the texts have, if any, are replaced.
inline void forge_results(const ScratchFolder& folder, std::string manifest,
                          const std::string& runs) {
  using detail::fingerprint;
  manifest = manifest.substr(0, manifest.rfind("\nchecksum: ")).append("\n");
  std::erase(manifest, '\r');
  folder.write("manifest.yaml", manifest + "checksum: \"" + fingerprint(manifest) + "\"\n");

  std::istringstream lines(runs);
  std::string header;
  std::getline(lines, header);
  std::string sealed = header + '\n';
  for (std::string row; std::getline(lines, row);) {
    row = row.substr(0, row.rfind(','));
    sealed += row + ",x" + fingerprint(fingerprint(header) + fingerprint(row)) + '\n';
  }
  std::filesystem::create_directory(folder.path() / "runs");
  folder.write("runs/0000000000000000-0000000000000000.csv", sealed);
}

}  // namespace lapsrl::testing
