// Between one value for each game, and the wire's one tensor for each member. Private to agents.cc.
// Bytes are copied as they are: the wire's order is that of x86 and ARM.

#pragma once

#include <cstring>

#include "playcall/agents.h"
#include "playcall/v1/policy_spec.pb.h"

namespace playcall::detail {

using Tensors = google::protobuf::RepeatedPtrField<v1::Tensor>;

// Adds one game's row to a batch, which starts as no tensors at all.
inline void append(const v1::PolicySpec& spec, const Observation& observation, std::uint32_t row, Tensors& tensors) {
  for (int index = 0; index < spec.observations_size(); ++index) {
    const v1::Space& space = spec.observations(index);
    const auto refusal = [&](const std::string& fault) {
      const std::string what = space.name().empty() ? "the observation" : "observation \"" + space.name() + '"';
      return Error("BAD_INPUT", what + " in row " + std::to_string(row) + ' ' + fault, {row});
    };
    const auto member = observation.find(space.name());
    if (member == observation.end()) throw refusal("is missing");
    const auto dtype = member->second.index() == 0 ? v1::DATA_TYPE_FLOAT32 : v1::DATA_TYPE_UINT8;
    if (index == tensors.size()) {
      v1::Tensor& empty = *tensors.Add();
      empty.set_name(space.name());
      empty.set_dtype(dtype);
      empty.add_shape(0);
      empty.mutable_shape()->MergeFrom(space.shape());
    }
    v1::Tensor& tensor = tensors[index];
    if (dtype != tensor.dtype()) throw refusal("has another type than in the rows before it");
    std::size_t size = 1;
    for (const auto length : space.shape()) size *= length;
    const auto add_row = [&](const auto& numbers) {
      if (numbers.size() != size) {
        throw refusal("has " + std::to_string(numbers.size()) + " numbers; the policy takes " + std::to_string(size));
      }
      tensor.mutable_data()->append(reinterpret_cast<const char*>(numbers.data()), size * sizeof numbers[0]);
    };
    std::visit(add_row, member->second);
    tensor.set_shape(0, tensor.shape(0) + 1);
  }
}

template <class Number>
std::vector<double> read_row(const v1::Tensor& tensor, std::size_t row) {
  const std::size_t bytes = tensor.data().size() / tensor.shape(0);
  std::vector<Number> numbers(bytes / sizeof(Number));
  std::memcpy(numbers.data(), tensor.data().data() + row * bytes, numbers.size() * sizeof(Number));
  return {numbers.begin(), numbers.end()};
}

inline Members members_of(const Tensors& tensors, std::size_t row) {
  Members members;
  for (const v1::Tensor& tensor : tensors) {
    std::vector<double>& numbers = members[tensor.name()];
    switch (tensor.dtype()) {
      case v1::DATA_TYPE_INT32: numbers = read_row<std::int32_t>(tensor, row); break;
      case v1::DATA_TYPE_INT64: numbers = read_row<std::int64_t>(tensor, row); break;
      case v1::DATA_TYPE_FLOAT32: numbers = read_row<float>(tensor, row); break;
      case v1::DATA_TYPE_FLOAT64: numbers = read_row<double>(tensor, row); break;
      default: numbers = read_row<std::uint8_t>(tensor, row);
    }
  }
  return members;
}

}  // namespace playcall::detail
