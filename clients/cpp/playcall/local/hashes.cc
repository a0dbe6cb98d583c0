#include "playcall/local/hashes.h"

#include <array>
#include <cmath>

namespace playcall::detail {
namespace {

// SHA-256, as FIPS 180-4 defines it.
class Sha256 {
 public:
  static constexpr std::size_t kBlockBytes = 64;

  // Its constants are the first 32 bits of the fractions of the roots of the first primes.
  Sha256() {
    const auto fraction = [](double root) { return static_cast<std::uint32_t>(std::ldexp(std::fmod(root, 1), 32)); };
    for (std::size_t found = 0, number = 2; found < constants_.size(); ++number) {
      std::size_t divisor = 2;
      while (number % divisor != 0) ++divisor;
      if (divisor < number) continue;
      if (found < hash_.size()) hash_[found] = fraction(std::sqrt(number));
      constants_[found++] = fraction(std::cbrt(number));
    }
  }

  // Takes whole blocks.
  void add(std::string_view bytes) {
    for (; !bytes.empty(); bytes.remove_prefix(kBlockBytes)) compress(schedule(bytes));
  }

  [[nodiscard]] std::string digest() const {
    std::string bytes;
    for (const std::uint32_t word : hash_) {
      for (int shift = 24; shift >= 0; shift -= 8) bytes += static_cast<char>(word >> shift);
    }
    return bytes;
  }

 private:
  using Words = std::array<std::uint32_t, 64>;

  static std::uint32_t rotate(std::uint32_t word, int bits) { return word >> bits | word << (32 - bits); }

  static Words schedule(std::string_view block) {
    Words words{};
    for (std::size_t at = 0; at < kBlockBytes; ++at) {
      words[at / 4] = words[at / 4] << 8 | static_cast<unsigned char>(block[at]);
    }
    for (std::size_t at = 16; at < words.size(); ++at) {
      const std::uint32_t early = words[at - 15];
      const std::uint32_t late = words[at - 2];
      words[at] = words[at - 16] + (rotate(early, 7) ^ rotate(early, 18) ^ early >> 3) + words[at - 7] +
                  (rotate(late, 17) ^ rotate(late, 19) ^ late >> 10);
    }
    return words;
  }

  void compress(const Words& words) {
    auto state = hash_;
    for (std::size_t round = 0; round < words.size(); ++round) {
      const auto [a, b, c, d, e, f, g, h] = state;
      const std::uint32_t first =
          h + (rotate(e, 6) ^ rotate(e, 11) ^ rotate(e, 25)) + ((e & f) ^ (~e & g)) + constants_[round] + words[round];
      const std::uint32_t second = (rotate(a, 2) ^ rotate(a, 13) ^ rotate(a, 22)) + ((a & b) ^ (a & c) ^ (b & c));
      state = {first + second, a, b, c, d + first, e, f, g};
    }
    for (std::size_t at = 0; at < hash_.size(); ++at) hash_[at] += state[at];
  }

  Words constants_{};
  std::array<std::uint32_t, 8> hash_{};
};

// The SplitMix64 finaliser.
std::uint64_t mix(std::uint64_t bits) {
  bits = (bits ^ bits >> 30) * 0xBF58476D1CE4E5B9;
  bits = (bits ^ bits >> 27) * 0x94D049BB133111EB;
  return bits ^ bits >> 31;
}

}  // namespace

std::string sha256(std::string_view bytes) {
  const std::size_t whole = bytes.size() - bytes.size() % Sha256::kBlockBytes;
  std::string tail = std::string(bytes.substr(whole)) + '\x80';
  while ((tail.size() + 8) % Sha256::kBlockBytes != 0) tail += '\0';
  for (int shift = 56; shift >= 0; shift -= 8) tail += static_cast<char>(std::uint64_t{bytes.size()} * 8 >> shift);
  Sha256 hash;
  hash.add(bytes.substr(0, whole));
  hash.add(tail);
  return hash.digest();
}

std::uint32_t crc32(std::string_view bytes) {
  std::uint32_t remainder = ~0U;
  for (const char byte : bytes) {
    remainder ^= static_cast<unsigned char>(byte);
    for (int bit = 0; bit < 8; ++bit) remainder = remainder >> 1 ^ (remainder & 1) * 0xEDB88320;
  }
  return ~remainder;
}

void make_noise(std::uint64_t seed, std::uint64_t step_number, float* numbers, std::size_t count) {
  constexpr std::uint64_t kGamma = 0x9E3779B97F4A7C15;
  const std::uint64_t step = mix(mix(seed + kGamma) + step_number * kGamma);
  for (std::size_t index = 0; index < count; ++index) {
    numbers[index] = (static_cast<float>(mix(step + (index + 1) * kGamma) >> 41) + 0.5F) * 0x1p-23F;
  }
}

}  // namespace playcall::detail
