// All that the client needs of protobuf. Numbers are copied as they are: the wire's byte order is that of x86 and ARM.

#include "playcall/messages.h"

#include <algorithm>
#include <cstring>

#include "playcall/v1/policy_service.pb.h"

namespace playcall {
namespace {

namespace protobuf = google::protobuf;
using Tensors = protobuf::RepeatedPtrField<v1::Tensor>;

void write(const Snapshot::Game& game, v1::Snapshot& message) {
  message.set_version(game.version);
  message.set_seed(game.seed);
  message.set_step_number(game.step_number);
  message.set_episode_return(game.episode_return);
  message.set_state(game.state);
}

Snapshot::Game read(const v1::Snapshot& message) {
  return {message.version(), message.seed(), message.step_number(), message.episode_return(), message.state()};
}

template <class Number>
void append(const std::vector<Number>& numbers, std::string& data) {
  data.append(reinterpret_cast<const char*>(numbers.data()), numbers.size() * sizeof(Number));
}

v1::Tensor& add_tensor(const Space& space, v1::DataType dtype, std::size_t rows, Tensors& tensors) {
  v1::Tensor& tensor = *tensors.Add();
  tensor.set_name(space.name);
  tensor.set_dtype(dtype);
  tensor.add_shape(static_cast<std::uint32_t>(rows));
  tensor.mutable_shape()->Add(space.shape.begin(), space.shape.end());
  return tensor;
}

void write(const std::vector<const Observation*>& observations, const Policy& policy, Tensors& tensors) {
  for (const Space& space : policy.observations) {
    const auto has_floats = [&](const Observation* observation) { return observation->at(space.name).index() == 0; };
    const bool as_floats = std::any_of(observations.begin(), observations.end(), has_floats);
    const v1::DataType dtype = as_floats ? v1::DATA_TYPE_FLOAT32 : v1::DATA_TYPE_UINT8;
    std::string& data = *add_tensor(space, dtype, observations.size(), tensors).mutable_data();
    data.reserve(observations.size() * space.size() * (as_floats ? sizeof(float) : 1));
    for (const Observation* observation : observations) {
      const Numbers& numbers = observation->at(space.name);
      const auto* bytes = std::get_if<1>(&numbers);
      if (bytes == nullptr) {
        append(std::get<0>(numbers), data);
      } else if (as_floats) {
        append(std::vector<float>(bytes->begin(), bytes->end()), data);
      } else {
        append(*bytes, data);
      }
    }
  }
}

void write(const Scalars& statistics, std::uint32_t row, v1::Statistics& message) {
  for (const auto& [name, value] : statistics) {
    message.add_rows(row);
    message.add_names(name);
    message.add_values(value);
  }
}

void write_demonstrations(const detail::Request& request, v1::StepRequest& step) {
  std::vector<const Members*> actions;
  for (std::uint32_t row = 0; row < request.rows.size(); ++row) {
    if (request.rows[row].input->action.empty()) continue;
    step.mutable_demonstrations()->add_rows(row);
    actions.push_back(&request.rows[row].input->action);
  }
  if (actions.empty()) return;
  Tensors& tensors = *step.mutable_demonstrations()->mutable_actions();
  for (const Space& space : request.policy->actions) {
    std::string& data = *add_tensor(space, v1::DATA_TYPE_FLOAT64, actions.size(), tensors).mutable_data();
    for (const Members* action : actions) append(action->at(space.name), data);
  }
}

// What the last actions came to, which a step and a close tell alike.
template <class Message>
void write_results(const detail::Request& request, Message& message) {
  const bool replay = request.kind == detail::RequestKind::kReplay || request.kind == detail::RequestKind::kSnapshot;
  std::vector<const Observation*> final_observations;
  for (const auto& row : request.rows) {
    const auto number = static_cast<std::uint32_t>(message.handles_size());
    if (!replay && !row.input->final_observation.empty()) {
      message.mutable_truncations()->add_rows(number);
      final_observations.push_back(&row.input->final_observation);
    }
    if (!replay && !row.input->statistics.empty()) write(row.input->statistics, number, *message.mutable_statistics());
    message.add_handles(row.handle);
    message.add_rewards(static_cast<float>(row.input->reward));
  }
  if (final_observations.empty()) return;
  write(final_observations, *request.policy, *message.mutable_truncations()->mutable_final_observations());
}

void write(const detail::Request& request, v1::StepRequest& step) {
  write_results(request, step);
  std::vector<const Observation*> observations;
  for (const auto& row : request.rows) {
    observations.push_back(&row.input->observation);
    step.add_episode_starts(row.input->episode_boundary);
    step.add_step_numbers(row.step_number);
  }
  write(observations, *request.policy, *step.mutable_observations());
  write_demonstrations(request, step);
  step.set_want_snapshots(request.want_snapshots);
  step.set_replay(request.kind != detail::RequestKind::kStep);
  if (step.replay()) return;
  for (const std::string& output : request.rows.front().input->outputs) step.add_outputs(output);
}

template <class Number>
std::vector<double> read_row(const std::string& data, std::size_t row, std::size_t rows) {
  std::vector<double> numbers(data.size() / rows / sizeof(Number));
  for (std::size_t index = 0; index < numbers.size(); ++index) {
    Number number{};
    std::memcpy(&number, &data[(row * numbers.size() + index) * sizeof(Number)], sizeof(Number));
    numbers[index] = static_cast<double>(number);
  }
  return numbers;
}

Members read_row(const Tensors& tensors, std::size_t row, std::size_t rows) {
  Members members;
  for (const v1::Tensor& tensor : tensors) {
    std::vector<double>& numbers = members[tensor.name()];
    switch (tensor.dtype()) {
      case v1::DATA_TYPE_INT32: numbers = read_row<std::int32_t>(tensor.data(), row, rows); break;
      case v1::DATA_TYPE_INT64: numbers = read_row<std::int64_t>(tensor.data(), row, rows); break;
      case v1::DATA_TYPE_FLOAT32: numbers = read_row<float>(tensor.data(), row, rows); break;
      case v1::DATA_TYPE_FLOAT64: numbers = read_row<double>(tensor.data(), row, rows); break;
      default: numbers = read_row<std::uint8_t>(tensor.data(), row, rows);
    }
  }
  return members;
}

std::vector<Space> read(const protobuf::RepeatedPtrField<v1::Space>& messages) {
  std::vector<Space> spaces;
  for (const v1::Space& message : messages) {
    Space& space = spaces.emplace_back();
    space.name = message.name();
    const v1::DataType dtype = v1::DataType_IsValid(message.dtype()) ? message.dtype() : v1::DATA_TYPE_UNSPECIFIED;
    for (const unsigned char letter : v1::DataType_Name(dtype).substr(std::strlen("DATA_TYPE_"))) {
      space.dtype += static_cast<char>(letter >= 'A' ? letter - 'A' + 'a' : letter);
    }
    space.shape.assign(message.shape().begin(), message.shape().end());
    space.low.assign(message.low().begin(), message.low().end());
    space.high.assign(message.high().begin(), message.high().end());
    space.discrete = message.discrete();
    space.count = message.count();
  }
  return spaces;
}

Policy read(const v1::Policy& message) {
  const v1::PolicySpec& spec = message.spec();
  return {message.name(),          message.version(),  read(spec.observations()),
          read(spec.actions()),    read(spec.state()), read(spec.outputs()),
          spec.noise_size() > 0,   spec.uses_reward(), {spec.about().begin(), spec.about().end()},
          read(spec.critic_only())};
}

Error read(const v1::CallError& error) {
  const v1::Reason reason = v1::Reason_IsValid(error.reason()) ? error.reason() : v1::REASON_UNSPECIFIED;
  return {v1::Reason_Name(reason).substr(std::strlen("REASON_")),
          error.message(),
          {error.rows().begin(), error.rows().end()}};
}

}  // namespace

std::string detail::serialize(const Request& request) {
  v1::PlayRequest message;
  message.set_id(request.id);
  if (request.kind == RequestKind::kOpen) {
    v1::OpenRequest& open = *message.mutable_open();
    open.set_policy(request.policy_name);
    open.set_sample(request.sample.value_or(false));
    open.set_sample_as_scored(!request.sample.has_value());
    for (const Snapshot::Game& game : request.games) write(game, *open.add_snapshots());
    for (const std::string& key : request.keys) open.add_keys(key);
  } else if (request.kind == RequestKind::kClose) {
    v1::CloseRequest& close = *message.mutable_close();
    write_results(request, close);
    for (const auto& row : request.rows) close.add_episode_ends(row.input->episode_boundary);
  } else {
    write(request, *message.mutable_step());
  }
  return message.SerializeAsString();
}

std::optional<detail::Reply> detail::parse_reply(const std::string& bytes) {
  v1::PlayResponse message;
  if (!message.ParseFromString(bytes)) return std::nullopt;
  Reply reply;
  reply.id = message.id();
  reply.draining = message.has_draining();
  if (message.has_error()) reply.error = read(message.error());
  if (message.has_open()) {
    reply.handles.assign(message.open().handles().begin(), message.open().handles().end());
    reply.policy = std::make_shared<Policy>(read(message.open().policy()));
    reply.max_message_bytes = message.open().max_message_bytes();
  }
  const v1::StepResponse& step = message.step();
  const auto rows = static_cast<std::size_t>(step.versions_size());
  for (const std::uint32_t version : step.versions()) {
    const std::size_t row = reply.decisions.size();
    reply.decisions.push_back({read_row(step.actions(), row, rows), read_row(step.outputs(), row, rows), version});
  }
  reply.digest_prefixes.assign(step.digest_prefixes().begin(), step.digest_prefixes().end());
  reply.digest_prefixes.resize(rows);
  for (const v1::Snapshot& snapshot : step.snapshots()) reply.snapshots.push_back(read(snapshot));
  const auto& parameters = message.has_open() ? message.open().parameters() : step.parameters();
  reply.parameters = {parameters.begin(), parameters.end()};
  return reply;
}

std::string detail::serialize_get_policy(const std::string& name) {
  v1::GetPolicyRequest request;
  request.set_policy(name);
  return request.SerializeAsString();
}

std::optional<detail::Description> detail::parse_get_policy(const std::string& bytes) {
  v1::GetPolicyResponse response;
  if (!response.ParseFromString(bytes) || !response.has_policy()) return std::nullopt;
  return Description{read(response.policy()), {response.parameters().begin(), response.parameters().end()}};
}

}  // namespace playcall
