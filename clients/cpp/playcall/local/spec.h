// A policy file's spec, with what the steps of a local policy work out from it.

#pragma once

#include "playcall/agents.h"

namespace playcall::detail {

// The values are ONNX's.
enum class ElementType : std::uint8_t { kFloat32 = 1, kUint8 = 2, kInt32 = 6, kInt64 = 7, kBool = 9, kFloat64 = 11 };

// Calls `visitor` with a zero of the C++ type in which such elements are stored.
template <class Visitor>
auto visit_type(ElementType type, Visitor&& visitor) {
  switch (type) {
    case ElementType::kFloat32: return visitor(0.0F);
    case ElementType::kFloat64: return visitor(0.0);
    case ElementType::kInt32: return visitor(std::int32_t{0});
    case ElementType::kInt64: return visitor(std::int64_t{0});
    default: return visitor(std::uint8_t{0});
  }
}

// One of the graph's inputs or outputs, without the batch axis.
struct GraphTensor {
  GraphTensor(const std::string& prefix, Space space);

  [[nodiscard]] double low(std::size_t element) const;
  [[nodiscard]] double high(std::size_t element) const;
  [[nodiscard]] std::size_t choices(std::size_t element) const;

  Space space;
  // Its name in the graph, such as "observation.screen".
  std::string name;
  ElementType type;
  std::size_t size, bytes;
};

struct Spec {
  // Throws BAD_INPUT if the JSON is not a spec that can be run.
  explicit Spec(const std::string& json);

  Policy policy;
  std::size_t noise_size = 0;
  bool scored_by_sampling = false;
  // The observations, the state, and then whichever of "reward", "sample" and "noise" the policy takes.
  std::vector<GraphTensor> inputs;
  // The actions, the next state, and the extra outputs.
  std::vector<GraphTensor> outputs;
  std::size_t state_bytes = 0;
};

constexpr const char* kActionMask = "action_mask";

}  // namespace playcall::detail
