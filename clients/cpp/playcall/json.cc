#include "playcall/json.h"

#include <algorithm>
#include <charconv>
#include <cmath>
#include <limits>
#include <locale>
#include <optional>
#include <sstream>

namespace playcall::detail {
namespace {

using Kind = Json::Kind;

constexpr int kMaxDepth = 64;
constexpr std::string_view kHexDigits = "0123456789abcdef";
constexpr std::string_view kBase64Digits = "ABCDEFGHIJKLMNOPQRSTUVWXYZabcdefghijklmnopqrstuvwxyz0123456789+/";

// A game may have set a locale that writes a comma for the decimal point.
std::stringstream classic_stream(const std::string& text = "") {
  std::stringstream stream(text);
  stream.imbue(std::locale::classic());
  return stream;
}

std::optional<double> read_double(const std::string& text) {
  double number = 0;
  auto stream = classic_stream(text);
  return stream >> number && stream.eof() ? std::optional(number) : std::nullopt;
}

void append_utf8(std::uint32_t point, std::string& text) {
  const int continuations = (point >= 0x80) + (point >= 0x800) + (point >= 0x10000);
  const std::uint32_t lead = continuations == 0 ? 0 : 0xFF80U >> continuations;
  text += static_cast<char>(lead | point >> (6 * continuations));
  for (int left = continuations - 1; left >= 0; --left) text += static_cast<char>(0x80 | (point >> (6 * left) & 0x3F));
}

class JsonParser {
 public:
  explicit JsonParser(std::string_view text) : text_(text) {}

  Json document() {
    Json root = value(0);
    skip_space();
    if (at_ < text_.size()) fail();
    return root;
  }

 private:
  [[noreturn]] void fail() const { throw BadJson("it is not JSON at byte " + std::to_string(at_)); }

  void skip_space() { at_ = std::min(text_.find_first_not_of(" \t\r\n", at_), text_.size()); }

  char next() {
    if (at_ == text_.size()) fail();
    return text_[at_++];
  }

  bool take(char symbol) {
    skip_space();
    const bool found = at_ < text_.size() && text_[at_] == symbol;
    if (found) ++at_;
    return found;
  }

  void expect(char symbol) {
    if (!take(symbol)) fail();
  }

  Json value(int depth) {
    if (depth > kMaxDepth) fail();
    if (take('"')) return {Kind::kString, "", string(), {}};
    if (take('[')) return {Kind::kArray, "", "", children(']', depth)};
    if (take('{')) return {Kind::kObject, "", "", children('}', depth)};
    const std::string word(text_.substr(at_, text_.find_first_of(",]} \t\r\n", at_) - at_));
    const bool is_bool = word == "true" || word == "false";
    if (word != "null" && !is_bool && !read_double(word)) fail();
    at_ += word.size();
    return word == "null" ? Json() : Json{is_bool ? Kind::kBool : Kind::kNumber, "", word, {}};
  }

  std::vector<Json> children(char closer, int depth) {
    std::vector<Json> values;
    while (!take(closer)) {
      if (!values.empty()) expect(',');
      std::string key;
      if (closer == '}') {
        expect('"');
        key = string();
        expect(':');
      }
      values.emplace_back(value(depth + 1)).key = std::move(key);
    }
    return values;
  }

  // Reads from after the opening quote.
  std::string string() {
    constexpr std::string_view kEscapes = "\"\\/bfnrt";
    constexpr std::string_view kEscaped = "\"\\/\b\f\n\r\t";
    std::string text;
    for (char letter = next(); letter != '"'; letter = next()) {
      if (letter != '\\') {
        text += letter;
      } else if (letter = next(); letter == 'u') {
        append_utf8(code_point(), text);
      } else if (const std::size_t index = kEscapes.find(letter); index != std::string_view::npos) {
        text += kEscaped[index];
      } else {
        fail();
      }
    }
    return text;
  }

  std::uint32_t code_point() {
    const std::uint32_t first = utf16_unit();
    if (first >> 11 != 0x1B) return first;
    if (first >= 0xDC00 || next() != '\\' || next() != 'u') fail();
    const std::uint32_t second = utf16_unit();
    if (second >> 10 != 0x37) fail();
    return 0x10000 + ((first & 0x3FF) << 10 | (second & 0x3FF));
  }

  std::uint32_t utf16_unit() {
    const std::string digits{next(), next(), next(), next()};
    const char* end = digits.data() + digits.size();
    std::uint32_t unit = 0;
    if (std::from_chars(digits.data(), end, unit, 16).ptr != end) fail();
    return unit;
  }

  std::string_view text_;
  std::size_t at_ = 0;
};

[[noreturn]] void refuse(const Json& value, const char* wanted) {
  throw BadJson((value.key.empty() ? "a value" : to_json(value.key)) + " is not " + wanted);
}

const Json* require(const Json* value, Kind kind, const char* wanted) {
  if (value->kind != kind && value->kind != Kind::kNull) refuse(*value, wanted);
  return value;
}

template <class Integer>
Integer read_integer(const Json& value) {
  Integer integer = 0;
  const char* end = value.text.data() + value.text.size();
  const auto [stop, error] = std::from_chars(value.text.data(), end, integer);
  if (value.kind != Kind::kNull && (error != std::errc() || stop != end)) refuse(value, "a whole number in range");
  return integer;
}

}  // namespace

Json Json::parse(std::string_view text) { return JsonParser(text).document(); }

const Json& Json::operator[](std::string_view name) const {
  static const Json null;
  const auto found = std::find_if(children.begin(), children.end(), [&](const Json& it) { return it.key == name; });
  return found == children.end() ? null : *found;
}

bool Json::boolean() const { return require(this, Kind::kBool, "true or false")->text == "true"; }
std::uint64_t Json::uint64() const { return read_integer<std::uint64_t>(*this); }
std::uint32_t Json::uint32() const { return read_integer<std::uint32_t>(*this); }
const std::string& Json::string() const { return require(this, Kind::kString, "a string")->text; }
const std::vector<Json>& Json::array() const { return require(this, Kind::kArray, "a list")->children; }
const std::vector<Json>& Json::object() const { return require(this, Kind::kObject, "an object")->children; }

double Json::number() const {
  constexpr double kInfinity = std::numeric_limits<double>::infinity();
  if (kind == Kind::kNull) return 0;
  if (text == "Infinity" || text == "-Infinity") return text == "Infinity" ? kInfinity : -kInfinity;
  if (const auto number = read_double(text)) return *number;
  refuse(*this, "a number");
}

std::string to_json(std::string_view text) {
  std::string json = "\"";
  for (const char letter : text) {
    const auto byte = static_cast<unsigned char>(letter);
    if (byte < ' ') {
      json += {'\\', 'u', '0', '0', kHexDigits[byte >> 4], kHexDigits[byte & 0xF]};
      continue;
    }
    if (letter == '"' || letter == '\\') json += '\\';
    json += letter;
  }
  return json + '"';
}

std::string to_json(double number) {
  if (std::isnan(number)) return R"("NaN")";
  if (std::isinf(number)) return number > 0 ? R"("Infinity")" : R"("-Infinity")";
  auto stream = classic_stream();
  stream.precision(std::numeric_limits<double>::max_digits10);
  stream << number;
  return stream.str();
}

std::string to_base64(std::string_view bytes) {
  std::string text;
  std::uint32_t bits = 0;
  int count = 0;
  for (const char byte : bytes) {
    bits = bits << 8 | static_cast<unsigned char>(byte);
    for (count += 8; count >= 6; count -= 6) text += kBase64Digits[bits >> (count - 6) & 0x3F];
  }
  if (count > 0) text += kBase64Digits[bits << (6 - count) & 0x3F];
  return text.append((4 - text.size() % 4) % 4, '=');
}

std::string from_base64(std::string_view text) {
  std::string bytes;
  std::uint32_t bits = 0;
  int count = 0;
  for (const char digit : text.substr(0, text.find_last_not_of('=') + 1)) {
    const std::size_t value = kBase64Digits.find(digit);
    if (value == std::string_view::npos) throw BadJson("a string is not base64");
    bits = bits << 6 | static_cast<std::uint32_t>(value);
    for (count += 6; count >= 8; count -= 8) bytes += static_cast<char>(bits >> (count - 8));
  }
  return bytes;
}

}  // namespace playcall::detail
