#include "playcall/local/values.h"

#include <algorithm>
#include <cmath>
#include <cstring>
#include <limits>

#include "playcall/checks.h"
#include "playcall/json.h"

namespace playcall::detail {
namespace {

// The trainer takes a larger bound to mean that there is none.
constexpr double kLargestBound = 1e30;

[[noreturn]] void refuse(const char* role, const std::string& name, const std::string& fault) {
  throw Error("BAD_INPUT", label(role, name) + ' ' + fault);
}

template <class Element>
bool fits(double value, ElementType type) {
  using Limits = std::numeric_limits<Element>;
  if (!Limits::is_integer) return std::abs(value) <= static_cast<double>(Limits::max());
  const double beyond = type == ElementType::kBool ? 2 : std::ldexp(1, Limits::digits);
  return value >= static_cast<double>(Limits::min()) && value < beyond && value == std::floor(value);
}

// A bound of 0.1 must allow the float32 0.1, which is a little larger.
double in_precision(double bound, const GraphTensor& tensor) {
  return tensor.type == ElementType::kFloat32 && fits<float>(bound, tensor.type) ? static_cast<float>(bound) : bound;
}

void check_bounds(double value, const GraphTensor& tensor, std::size_t at, const char* role) {
  if (value >= in_precision(tensor.low(at), tensor) && value <= in_precision(tensor.high(at), tensor)) return;
  refuse(role, tensor.space.name,
         "has " + to_json(value) + ", which is outside its " + (tensor.space.discrete ? "choices, " : "bounds, ") +
             to_json(tensor.low(at)) + " to " + to_json(tensor.high(at)));
}

template <class Number>
void encode_vector(const std::vector<Number>& numbers, const GraphTensor& tensor, const char* role, char* bytes) {
  visit_type(tensor.type, [&](auto element) {
    for (std::size_t at = 0; at < tensor.size; ++at) {
      const double value = numbers[at];
      if (!fits<decltype(element)>(value, tensor.type)) {
        const std::string& dtype = tensor.space.dtype;
        refuse(role, tensor.space.name,
               std::isfinite(value) ? "has " + to_json(value) + ", which " + dtype + " cannot hold"
                                    : "has NaN or infinity; it must be a finite " + dtype);
      }
      if (tensor.space.discrete) check_bounds(value, tensor, at, role);
      element = static_cast<decltype(element)>(value);
      std::memcpy(&bytes[at * sizeof(element)], &element, sizeof(element));
    }
  });
}

// Calls `visitor` with each element of the discrete actions, or else of the continuous ones, in the file's order.
template <class Visitor>
void for_each_action(const Spec& spec, bool discrete, Visitor visitor) {
  for (std::size_t member = 0; member < spec.policy.actions.size(); ++member) {
    const GraphTensor& action = spec.outputs[member];
    for (std::size_t at = 0; action.space.discrete == discrete && at < action.size; ++at) visitor(action, at);
  }
}

std::size_t choice_of(const Members& members, const GraphTensor& action, std::size_t at) {
  return static_cast<std::size_t>(members.at(action.space.name)[at] - action.low(at));
}

}  // namespace

void encode(const Numbers& numbers, const GraphTensor& tensor, const char* role, char* bytes) {
  const auto* frame = std::get_if<1>(&numbers);
  if (frame != nullptr && tensor.type == ElementType::kUint8 && !tensor.space.discrete) {
    std::memcpy(bytes, frame->data(), tensor.bytes);
  } else {
    std::visit([&](const auto& vector) { encode_vector(vector, tensor, role, bytes); }, numbers);
  }
}

void encode(const std::vector<double>& numbers, const GraphTensor& tensor, const char* role, char* bytes) {
  encode_vector(numbers, tensor, role, bytes);
}

std::vector<double> decode(const GraphTensor& tensor, const char* bytes) {
  std::vector<double> numbers(tensor.size);
  visit_type(tensor.type, [&](auto element) {
    for (std::size_t at = 0; at < tensor.size; ++at) {
      std::memcpy(&element, &bytes[at * sizeof(element)], sizeof(element));
      numbers[at] = static_cast<double>(element);
    }
  });
  return numbers;
}

bool is_sound(const GraphTensor& tensor, const char* bytes, bool allow_infinity) {
  return visit_type(tensor.type, [&](auto element) {
    if constexpr (std::is_floating_point_v<decltype(element)>) {
      for (std::size_t at = 0; at < tensor.size; ++at) {
        std::memcpy(&element, &bytes[at * sizeof(element)], sizeof(element));
        if (allow_infinity ? std::isnan(element) : !std::isfinite(element)) return false;
      }
    }
    return true;
  });
}

void check_mask(const Spec& spec, const Observation& observation, const Members& shown) {
  const auto mask = observation.find(kActionMask);
  if (mask == observation.end()) return;
  const auto allows = [&](std::size_t index) {
    return std::visit([&](const auto& flags) { return flags[index] != 0; }, mask->second);
  };
  std::size_t first = 0;
  for_each_action(spec, true, [&](const GraphTensor& action, std::size_t at) {
    const std::size_t end = first + action.choices(at);
    std::size_t allowed = first;
    while (allowed < end && !allows(allowed)) ++allowed;
    if (allowed == end) refuse("observation", kActionMask, "allows nothing; each action needs a choice");
    if (!shown.empty() && !allows(first + choice_of(shown, action, at))) {
      refuse("action", action.space.name, "is a choice that \"" + std::string(kActionMask) + "\" forbids");
    }
    first = end;
  });
}

Members checked_action(const Spec& spec, const Members& shown) {
  Members action;
  for (std::size_t member = 0; member < spec.policy.actions.size(); ++member) {
    const GraphTensor& tensor = spec.outputs[member];
    std::vector<char> bytes(tensor.bytes);
    encode(shown.at(tensor.space.name), tensor, "action", bytes.data());
    const std::vector<double>& numbers = action[tensor.space.name] = decode(tensor, bytes.data());
    for (std::size_t at = 0; at < tensor.size; ++at) check_bounds(numbers[at], tensor, at, "action");
  }
  return action;
}

std::vector<float> action_features(const Spec& spec, const Members& action) {
  std::size_t columns = 0;
  for_each_action(spec, true,
                  [&](const GraphTensor& tensor, std::size_t at) { columns = std::max(columns, tensor.choices(at)); });
  std::vector<float> features;
  for_each_action(spec, true, [&](const GraphTensor& tensor, std::size_t at) {
    const std::size_t choice = choice_of(action, tensor, at);
    for (std::size_t column = 0; column < columns; ++column) features.push_back(column == choice ? 1 : 0);
  });
  for_each_action(spec, false, [&](const GraphTensor& tensor, std::size_t at) {
    const double low = tensor.low(at);
    const double high = tensor.high(at);
    double amount = action.at(tensor.space.name)[at];
    if (std::abs(low) < kLargestBound && std::abs(high) < kLargestBound) {
      amount = low == high ? 0 : (amount - (low + high) / 2) / ((high - low) / 2);
    }
    features.push_back(static_cast<float>(amount));
  });
  return features;
}

}  // namespace playcall::detail
