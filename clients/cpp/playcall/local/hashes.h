// The hashes that a local policy must compute exactly as a server does.

#pragma once

#include <cstdint>
#include <string>
#include <string_view>

namespace playcall::detail {

// 32 bytes, which name a policy file in a saved game.
std::string sha256(std::string_view bytes);

// zlib's checksum, which ends a saved state.
std::uint32_t crc32(std::string_view bytes);

// Fills `numbers` with the uniform numbers of one step, by the hash that docs/protocol.md defines.
void make_noise(std::uint64_t seed, std::uint64_t step_number, float* numbers, std::size_t count);

}  // namespace playcall::detail
