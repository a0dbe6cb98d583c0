#include "playcall/local/spec.h"

#include <algorithm>
#include <array>
#include <cmath>
#include <limits>

#include "playcall/json.h"

namespace playcall::detail {
namespace {

// The server's limits, which keep every size far from overflowing.
constexpr double kMostElements = 1 << 26;
constexpr double kInfinity = std::numeric_limits<double>::infinity();

struct TypeNames {
  const char* in_spec;
  const char* in_numpy;
  ElementType type;
};

constexpr std::array<TypeNames, 6> kTypes{{{"DATA_TYPE_BOOL", "bool", ElementType::kBool},
                                           {"DATA_TYPE_UINT8", "uint8", ElementType::kUint8},
                                           {"DATA_TYPE_INT32", "int32", ElementType::kInt32},
                                           {"DATA_TYPE_INT64", "int64", ElementType::kInt64},
                                           {"DATA_TYPE_FLOAT32", "float32", ElementType::kFloat32},
                                           {"DATA_TYPE_FLOAT64", "float64", ElementType::kFloat64}}};

ElementType type_of(const Space& space) {
  const auto has_name = [&](const TypeNames& names) { return space.dtype == names.in_numpy; };
  return std::find_if(kTypes.begin(), kTypes.end(), has_name)->type;
}

void require(bool holds, const std::string& name, const char* fault) {
  if (!holds) throw BadJson("space " + to_json(name) + ' ' + fault);
}

Space read_space(const Json& json) {
  Space space;
  space.name = json["name"].string();
  for (const TypeNames& names : kTypes) {
    if (json["dtype"].text == names.in_spec) space.dtype = names.in_numpy;
  }
  require(!space.dtype.empty(), space.name, "has no known dtype");
  double elements = 1;
  for (const Json& length : json["shape"].array()) elements *= space.shape.emplace_back(length.uint32());
  require(elements > 0 && elements <= kMostElements, space.name, "is empty or too large");
  for (const Json& bound : json["low"].array()) space.low.push_back(bound.number());
  for (const Json& bound : json["high"].array()) space.high.push_back(bound.number());
  space.discrete = json["discrete"].boolean();
  for (const std::vector<double>* bounds : {&space.low, &space.high}) {
    require(bounds->size() <= 1 || bounds->size() == space.size(), space.name, "has the wrong number of bounds");
    const auto is_whole = [](double bound) { return std::fmod(bound, 1) == 0; };
    const bool are_whole = !bounds->empty() && std::all_of(bounds->begin(), bounds->end(), is_whole);
    require(are_whole || !space.discrete, space.name, "is discrete, so it needs whole numbers as bounds");
  }
  space.count = json["count"].string();
  require(space.count.empty() || !space.shape.empty(), space.name, "is a list with no axis for its rows");
  return space;
}

std::vector<Space> read_spaces(const Json& list) {
  std::vector<Space> spaces;
  for (const Json& json : list.array()) spaces.push_back(read_space(json));
  return spaces;
}

void add_tensors(const char* prefix, const std::vector<Space>& spaces, std::vector<GraphTensor>& tensors) {
  for (const Space& space : spaces) tensors.emplace_back(prefix, space);
}

void check_mask(const Spec& spec) {
  double choices = 0;
  for (std::size_t member = 0; member < spec.policy.actions.size(); ++member) {
    const GraphTensor& action = spec.outputs[member];
    for (std::size_t at = 0; action.space.discrete && at < action.size; ++at) {
      choices += action.high(at) - action.low(at) + 1;
    }
  }
  for (const Space& space : spec.policy.observations) {
    const bool fits = space.name != kActionMask || static_cast<double>(space.size()) == choices;
    require(fits, space.name, "does not have one element for each choice");
  }
}

double bound_at(const std::vector<double>& bounds, std::size_t element, double none) {
  return bounds.empty() ? none : bounds[std::min(element, bounds.size() - 1)];
}

}  // namespace

GraphTensor::GraphTensor(const std::string& prefix, Space space)
    : space(std::move(space)),
      name(this->space.name.empty() ? prefix : prefix + '.' + this->space.name),
      type(type_of(this->space)),
      size(this->space.size()),
      bytes(size * visit_type(type, [](auto zero) { return sizeof(zero); })) {
  for (std::size_t at = 0; at < size; ++at) require(low(at) <= high(at), this->space.name, "has its bounds reversed");
}

double GraphTensor::low(std::size_t element) const { return bound_at(space.low, element, -kInfinity); }
double GraphTensor::high(std::size_t element) const { return bound_at(space.high, element, kInfinity); }

std::size_t GraphTensor::choices(std::size_t element) const {
  return static_cast<std::size_t>(std::min(high(element) - low(element) + 1, kMostElements));
}

Spec::Spec(const std::string& json) try {
  const Json spec = Json::parse(json);
  if (const std::uint32_t format = spec["format_version"].uint32(); format != 1 && format != 2) {
    throw Error("BAD_INPUT", "it has format version " + std::to_string(format) + ", but this Playcall reads 1 and 2");
  }
  noise_size = spec["noise_size"].uint32();
  if (static_cast<double>(noise_size) > kMostElements) throw BadJson("it takes too much noise");
  policy = {"",
            1,
            read_spaces(spec["observations"]),
            read_spaces(spec["actions"]),
            read_spaces(spec["state"]),
            read_spaces(spec["outputs"]),
            noise_size > 0,
            spec["uses_reward"].boolean(),
            {},
            read_spaces(spec["critic_only"])};
  if (policy.observations.empty() || policy.actions.empty()) throw BadJson("it needs an observation and an action");
  for (const Json& entry : spec["about"].object()) policy.about[entry.key] = entry.string();
  scored_by_sampling = policy.can_sample && spec["about"]["sample"].text == "true";

  add_tensors("observation", policy.observations, inputs);
  add_tensors("state", policy.state, inputs);
  if (policy.uses_reward) inputs.emplace_back("reward", Space{"", "float32", {}, {}, {}});
  if (policy.can_sample) {
    inputs.emplace_back("sample", Space{"", "bool", {}, {}, {}});
    inputs.emplace_back("noise", Space{"", "float32", {static_cast<std::uint32_t>(noise_size)}, {}, {}});
  }
  add_tensors("action", policy.actions, outputs);
  add_tensors("next_state", policy.state, outputs);
  add_tensors("output", policy.outputs, outputs);
  for (const Space& space : policy.state) state_bytes += GraphTensor("state", space).bytes;
  check_mask(*this);
} catch (const BadJson& error) {
  throw Error("BAD_INPUT", std::string("its spec cannot be read: ") + error.what());
}

}  // namespace playcall::detail
