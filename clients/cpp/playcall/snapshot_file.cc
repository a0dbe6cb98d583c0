#include <cerrno>
#include <filesystem>
#include <fstream>
#include <iomanip>
#include <sstream>
#include <system_error>

#include "playcall/agents.h"

namespace playcall {
namespace {

// An editor may have added a byte order mark, or saved the JSON as UTF-16.
std::string as_utf8_json(const std::string& bytes) {
  if (bytes.rfind("\xEF\xBB\xBF", 0) == 0) return bytes.substr(3);
  const bool little_endian = bytes.rfind("\xFF\xFE", 0) == 0;
  if (!little_endian && bytes.rfind("\xFE\xFF", 0) != 0) return bytes;
  std::ostringstream json;
  for (std::size_t at = 2; at + 1 < bytes.size(); at += 2) {
    const unsigned first = static_cast<unsigned char>(bytes[at]);
    const unsigned second = static_cast<unsigned char>(bytes[at + 1]);
    const unsigned unit = little_endian ? second << 8 | first : first << 8 | second;
    // Only a string can hold anything beyond ASCII, and its escapes are UTF-16 too.
    if (unit < 0x80) {
      json << static_cast<char>(unit);
    } else {
      json << "\\u" << std::hex << std::setfill('0') << std::setw(4) << unit;
    }
  }
  return json.str();
}

}  // namespace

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
    return from_bytes(as_utf8_json(bytes.str()));
  } catch (const Error& error) {
    throw Error(error.reason, path + ": " + error.what());
  }
}

}  // namespace playcall
