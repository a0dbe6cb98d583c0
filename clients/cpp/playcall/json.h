// JSON, for saved games and a policy file's spec. It is here so that a shipped game needs no library but onnxruntime.

#pragma once

#include <cstdint>
#include <stdexcept>
#include <string>
#include <string_view>
#include <vector>

namespace playcall::detail {

// What reading throws, whether the text is not JSON or a value is not of the kind that was asked for.
struct BadJson : std::runtime_error {
  using runtime_error::runtime_error;
};

// A parsed value. As in protobuf's JSON, null stands for any kind's default, and a number may be written as a string.
struct Json {
  enum class Kind : std::uint8_t { kNull, kBool, kNumber, kString, kArray, kObject };

  static Json parse(std::string_view text);

  // An object's member, or null.
  const Json& operator[](std::string_view name) const;

  [[nodiscard]] bool boolean() const;
  [[nodiscard]] double number() const;
  [[nodiscard]] std::uint64_t uint64() const;
  [[nodiscard]] std::uint32_t uint32() const;
  [[nodiscard]] const std::string& string() const;
  [[nodiscard]] const std::vector<Json>& array() const;
  [[nodiscard]] const std::vector<Json>& object() const;

  Kind kind = Kind::kNull;
  // The name under which an object holds this value.
  std::string key;
  // A string's contents, or any other scalar as it was written, which keeps all the digits of a 64-bit integer.
  std::string text;
  std::vector<Json> children;
};

std::string to_json(std::string_view text);
std::string to_json(double number);

std::string to_base64(std::string_view bytes);
std::string from_base64(std::string_view text);

}  // namespace playcall::detail
