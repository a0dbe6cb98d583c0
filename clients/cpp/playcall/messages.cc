// All that the client needs of protobuf. Numbers are copied as they are: the wire's byte order is that of x86 and ARM.

#include "playcall/messages.h"

#include <google/protobuf/struct.pb.h>
#include <google/protobuf/util/json_util.h>

#include <algorithm>
#include <cstring>

#include "playcall/v1/policy_service.pb.h"

namespace playcall {
namespace {

namespace protobuf = google::protobuf;
using Tensors = protobuf::RepeatedPtrField<v1::Tensor>;

constexpr const char* kSnapshotFormat = "playcall.snapshot";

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

void write(const std::vector<const Observation*>& observations, const Policy& policy, Tensors& tensors) {
  for (const Space& space : policy.observations) {
    const auto has_floats = [&](const Observation* observation) { return observation->at(space.name).index() == 0; };
    const bool as_floats = std::any_of(observations.begin(), observations.end(), has_floats);
    v1::Tensor& tensor = *tensors.Add();
    tensor.set_name(space.name);
    tensor.set_dtype(as_floats ? v1::DATA_TYPE_FLOAT32 : v1::DATA_TYPE_UINT8);
    tensor.add_shape(static_cast<std::uint32_t>(observations.size()));
    tensor.mutable_shape()->Add(space.shape.begin(), space.shape.end());
    std::string& data = *tensor.mutable_data();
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

// What the last actions came to, which a step and a close tell alike.
template <class Message>
void write_results(const detail::Request& request, Message& message) {
  const bool replay = request.kind == detail::RequestKind::kReplay || request.kind == detail::RequestKind::kSnapshot;
  std::vector<const Observation*> final_observations;
  for (const auto& row : request.rows) {
    if (!replay && !row.input->final_observation.empty()) {
      message.mutable_truncations()->add_rows(static_cast<std::uint32_t>(message.handles_size()));
      final_observations.push_back(&row.input->final_observation);
    }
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
  }
  return spaces;
}

Policy read(const v1::Policy& message) {
  const v1::PolicySpec& spec = message.spec();
  return {message.name(),        message.version(),  read(spec.observations()),
          read(spec.actions()),  read(spec.state()), read(spec.outputs()),
          spec.noise_size() > 0, spec.uses_reward(), {spec.about().begin(), spec.about().end()}};
}

Error read(const v1::CallError& error) {
  const v1::Reason reason = v1::Reason_IsValid(error.reason()) ? error.reason() : v1::REASON_UNSPECIFIED;
  return {v1::Reason_Name(reason).substr(std::strlen("REASON_")),
          error.message(),
          {error.rows().begin(), error.rows().end()}};
}

std::string to_json(const protobuf::Message& message) {
  protobuf::util::JsonPrintOptions options;
  options.preserve_proto_field_names = true;
  std::string json;
  const auto status = protobuf::util::MessageToJsonString(message, &json, options);
  if (!status.ok()) throw Error("BAD_INPUT", "the snapshot is damaged: " + std::string(status.message()));
  return json;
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
  return reply;
}

std::string detail::serialize_get_policy(const std::string& name) {
  v1::GetPolicyRequest request;
  request.set_policy(name);
  return request.SerializeAsString();
}

std::optional<Policy> detail::parse_get_policy(const std::string& bytes) {
  v1::GetPolicyResponse response;
  if (!response.ParseFromString(bytes) || !response.has_policy()) return std::nullopt;
  return read(response.policy());
}

bool detail::is_utf8(const std::string& text) {
  // Parsing is protobuf's only public check.
  const auto is_ascii = [](unsigned char byte) { return byte < 0x80; };
  return std::all_of(text.begin(), text.end(), is_ascii) ||
         v1::GetPolicyRequest().ParseFromString(serialize_get_policy(text));
}

std::size_t Space::size() const {
  std::size_t size = 1;
  for (const std::uint32_t length : shape) size *= length;
  return size;
}

std::string Snapshot::to_bytes() const {
  protobuf::Value name;
  name.set_string_value(policy);
  protobuf::Value sampling;
  sampling.set_null_value(protobuf::NULL_VALUE);
  if (sample.has_value()) sampling.set_bool_value(*sample);
  std::string json = R"({"format":")" + std::string(kSnapshotFormat) + R"(","format_version":2,"policy":)" +
                     to_json(name) + R"(,"sample":)" + to_json(sampling) + R"(,"games":[)";
  for (const Game& game : games) {
    v1::Snapshot message;
    write(game, message);
    if (&game != games.data()) json += ',';
    json += to_json(message);
  }
  return json + "]}\n";
}

Snapshot Snapshot::from_bytes(const std::string& bytes) {
  protobuf::Struct saved;
  const bool parsed = protobuf::util::JsonStringToMessage(bytes, &saved).ok();
  auto& fields = *saved.mutable_fields();
  if (!parsed || fields["format"].string_value() != kSnapshotFormat) {
    throw Error("BAD_INPUT", "the snapshot is damaged, or is not a Playcall snapshot");
  }
  const protobuf::Value version = fields["format_version"];
  if (version.number_value() != 1 && version.number_value() != 2) {
    const std::string found = version.has_number_value() ? "format version " + to_json(version) : "no format version";
    throw Error("BAD_INPUT", "the snapshot has " + found + ", but this Playcall reads 1 and 2");
  }
  const bool as_scored = version.number_value() == 2 && fields["sample"].has_null_value();
  if (!fields["policy"].has_string_value() || !(as_scored || fields["sample"].has_bool_value()) ||
      fields["games"].list_value().values().empty()) {
    throw Error("BAD_INPUT", "the snapshot is damaged: it needs a policy, a sampling flag and at least one game");
  }
  Snapshot snapshot;
  snapshot.policy = fields["policy"].string_value();
  if (!as_scored) snapshot.sample = fields["sample"].bool_value();
  for (const protobuf::Value& game : fields["games"].list_value().values()) {
    v1::Snapshot message;
    const auto status = protobuf::util::JsonStringToMessage(to_json(game), &message);
    if (!status.ok()) throw Error("BAD_INPUT", "the snapshot is damaged: " + std::string(status.message()));
    snapshot.games.push_back(read(message));
  }
  return snapshot;
}

}  // namespace playcall
