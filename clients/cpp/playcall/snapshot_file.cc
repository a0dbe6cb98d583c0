#include <cerrno>
#include <filesystem>
#include <fstream>
#include <sstream>
#include <system_error>

#include "playcall/agents.h"

namespace playcall {

void Snapshot::save(const std::string& path) const {
  // Written beside and then renamed, so that a crash leaves the previous save whole.
  const std::string bytes = to_bytes();
  const std::string draft = path + ".tmp";
  std::ofstream file(draft, std::ios::binary);
  file << bytes;
  file.close();
  std::error_code error(errno, std::generic_category());
  if (file) std::filesystem::rename(draft, path, error);
  if (file && !error) return;
  std::error_code ignored;
  std::filesystem::remove(draft, ignored);
  throw Error("BAD_INPUT", "the snapshot cannot be written to " + path + ": " + error.message());
}

Snapshot Snapshot::load(const std::string& path) {
  const std::ifstream file(path, std::ios::binary);
  if (!file) {
    throw Error("BAD_INPUT", "the snapshot " + path + " cannot be read: " + std::generic_category().message(errno));
  }
  std::ostringstream bytes;
  bytes << file.rdbuf();
  try {
    return from_bytes(bytes.str());
  } catch (const Error& error) {
    throw Error(error.reason, path + ": " + error.what());
  }
}

}  // namespace playcall
