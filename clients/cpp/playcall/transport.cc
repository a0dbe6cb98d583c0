// All that the client needs of gRPC.

#include "playcall/transport.h"

#include <grpcpp/alarm.h>
#include <grpcpp/create_channel.h>
#include <grpcpp/generic/generic_stub.h>
#include <grpcpp/security/credentials.h>

#include <atomic>
#include <deque>

#include "playcall/addresses.h"

namespace playcall::detail {
namespace {

// gRPC reports every failure to connect as UNAVAILABLE, so only its words tell a refused certificate apart.
bool is_tls_refusal(const std::string& message) {
  const auto has = [&](const char* words) { return message.find(words) != std::string::npos; };
  return has("CERTIFICATE_VERIFY_FAILED") || has("Hostname Verification") || has("WRONG_VERSION_NUMBER");
}

Failure failure_of(const std::string& address, const grpc::Status& status) {
  const std::string message = address + ": " + (status.ok() ? "the server ended the stream" : status.error_message());
  switch (status.error_code()) {
    case grpc::UNAUTHENTICATED:
    case grpc::PERMISSION_DENIED: return {{"UNAUTHENTICATED", message}, true};
    case grpc::NOT_FOUND: return {{"UNKNOWN_POLICY", status.error_message()}};
    case grpc::INVALID_ARGUMENT: return {{"BAD_INPUT", status.error_message()}};
    case grpc::UNIMPLEMENTED: return {{"UNAVAILABLE", address + ": the server is not Playcall's"}};
    default: return {{"UNAVAILABLE", message}, is_tls_refusal(message)};
  }
}

std::string to_string(const grpc::ByteBuffer& buffer) {
  std::string bytes;
  bytes.reserve(buffer.Length());
  if (std::vector<grpc::Slice> slices; buffer.Dump(&slices).ok()) {
    for (const grpc::Slice& slice : slices) bytes.append(reinterpret_cast<const char*>(slice.begin()), slice.size());
  }
  return bytes;
}

}  // namespace

// One call. It must live until its `finish` has completed.
struct Stream {
  // A completion queue's tag.
  struct Operation {
    Stream* stream;
    bool pending = false;

    void* start() {
      pending = true;
      return this;
    }
  };

  void push(const std::string& message) {
    const grpc::Slice slice(message);
    unsent.emplace_back(&slice, 1);
  }

  // Starts whichever operation is now possible.
  void advance() {
    if (write.pending) return;
    if (!read.pending) {
      if (!finish.pending) call->Finish(&status, finish.start());
    } else if (!unsent.empty() && writable) {
      call->Write(unsent.front(), unary ? grpc::WriteOptions().set_last_message() : grpc::WriteOptions(),
                  write.start());
      unsent.pop_front();
    }
  }

  StreamId id = 0;
  std::string address;
  bool unary = false;
  bool writable = true;
  grpc::ClientContext context;
  std::unique_ptr<grpc::GenericClientAsyncReaderWriter> call;
  Operation read{this}, write{this}, finish{this};
  grpc::ByteBuffer incoming;
  std::deque<grpc::ByteBuffer> unsent;
  grpc::Status status;
};

struct Transport::Impl {
  Stream& start(StreamId id, const Target& target, const std::string& method) {
    grpc::ChannelArguments arguments;
    // The snapshots of many games outgrow the default of 4 MiB.
    arguments.SetMaxReceiveMessageSize(-1);
    // A shared connection would lead back to the replica that is draining, even through a load balancer.
    arguments.SetInt(GRPC_ARG_USE_LOCAL_SUBCHANNEL_POOL, 1);
    // Failover does the retrying.
    arguments.SetInt(GRPC_ARG_ENABLE_RETRIES, 0);
    // A proxy would take the token off this machine.
    if (local_only) arguments.SetInt(GRPC_ARG_ENABLE_HTTP_PROXY, 0);
    if (!server_name.empty() || target.name != target.address) {
      arguments.SetString(GRPC_ARG_DEFAULT_AUTHORITY, server_name.empty() ? target.name : server_name);
    }
    Stream& stream = streams[id];
    stream.id = id;
    stream.address = target.address;
    if (!token.empty()) stream.context.AddMetadata("authorization", "Bearer " + token);
    grpc::GenericStub stub(grpc::CreateCustomChannel(target.address, credentials, arguments));
    stream.call = stub.PrepareCall(&stream.context, "/playcall.v1.PolicyService/" + method, &queue);
    stream.call->StartCall(stream.write.start());
    stream.call->Read(&stream.incoming, stream.read.start());
    return stream;
  }

  void complete(Stream::Operation& operation, bool ok, std::vector<Event>& events) {
    Stream& stream = *operation.stream;
    operation.pending = false;
    if (&operation == &stream.finish) {
      events.push_back({stream.id, "", failure_of(stream.address, stream.status)});
      streams.erase(events.back().stream);
      return;
    }
    if (&operation == &stream.write) {
      stream.writable = ok;
    } else if (ok) {
      events.push_back({stream.id, to_string(stream.incoming), std::nullopt});
      stream.call->Read(&stream.incoming, stream.read.start());
    }
    stream.advance();
  }

  grpc::CompletionQueue queue;
  grpc::Alarm alarm;
  std::atomic<bool> alarm_set = false;
  std::shared_ptr<grpc::ChannelCredentials> credentials;
  std::string token, server_name;
  bool local_only = false;
  std::map<StreamId, Stream> streams;
};

Transport::Transport(const Options& options) : impl_(std::make_unique<Impl>()) {
  const auto& tls = options.tls;
  impl_->credentials = tls ? grpc::SslCredentials({tls->ca, tls->key, tls->cert}) : grpc::InsecureChannelCredentials();
  impl_->server_name = tls ? tls->server_name : "";
  impl_->token = options.token;
  impl_->local_only = token_must_stay_local(options);
}

Transport::~Transport() {
  for (auto& [id, stream] : impl_->streams) stream.context.TryCancel();
  while (!impl_->streams.empty() || impl_->alarm_set) wait(std::chrono::seconds(1));
  impl_->queue.Shutdown();
  wait(Duration::zero());
}

void Transport::start_play(StreamId stream, const Target& target) { impl_->start(stream, target, "Play"); }

void Transport::start_get_policy(StreamId stream, const Target& target, const std::string& request) {
  impl_->start(stream, target, "GetPolicy").unary = true;
  send(stream, request);
}

void Transport::send(StreamId stream, const std::string& message) {
  if (const auto found = impl_->streams.find(stream); found != impl_->streams.end()) {
    found->second.push(message);
    found->second.advance();
  }
}

void Transport::cancel(StreamId stream) {
  if (const auto found = impl_->streams.find(stream); found != impl_->streams.end()) found->second.context.TryCancel();
}

std::vector<Transport::Event> Transport::wait(Duration timeout) {
  const auto nanoseconds = std::chrono::nanoseconds(timeout).count();
  gpr_timespec deadline = gpr_time_add(gpr_now(GPR_CLOCK_MONOTONIC), gpr_time_from_nanos(nanoseconds, GPR_TIMESPAN));
  std::vector<Event> events;
  void* tag = nullptr;
  bool ok = false;
  while (impl_->queue.AsyncNext(&tag, &ok, deadline) == grpc::CompletionQueue::GOT_EVENT) {
    if (tag == &impl_->alarm) {
      impl_->alarm_set = false;
    } else {
      impl_->complete(*static_cast<Stream::Operation*>(tag), ok, events);
    }
    // Not `now`, which gRPC would round up to the next millisecond and wait for.
    deadline = gpr_inf_past(GPR_CLOCK_MONOTONIC);
  }
  return events;
}

void Transport::wake() {
  if (!impl_->alarm_set.exchange(true)) impl_->alarm.Set(&impl_->queue, gpr_time_0(GPR_CLOCK_MONOTONIC), &impl_->alarm);
}

}  // namespace playcall::detail
