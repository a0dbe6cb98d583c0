// All that the client needs of gRPC. Private to agents.cc.

#pragma once

#include <grpcpp/grpcpp.h>

#include <cstring>

#include "playcall/agents.h"
#include "playcall/v1/policy_service.grpc.pb.h"

namespace playcall::detail {

using Clock = std::chrono::system_clock;  // The only one that gRPC's deadlines take.

// One Play stream on a connection of its own. It takes one call at a time, so replies need no ids.
class Stream {
 public:
  Stream(std::string address, const Options& options) : address_(std::move(address)), timeout_(options.timeout) {
    grpc::ChannelArguments arguments;
    // The snapshots of many games outgrow the default of 4 MiB.
    arguments.SetMaxReceiveMessageSize(-1);
    // A shared connection would lead back to the replica that is draining, even through a load balancer.
    arguments.SetInt(GRPC_ARG_USE_LOCAL_SUBCHANNEL_POOL, 1);
    const auto& tls = options.tls;
    const auto credentials = tls ? grpc::SslCredentials({tls->ca, tls->key, tls->cert})
                                 : grpc::InsecureChannelCredentials();
    stub_ = v1::PolicyService::NewStub(grpc::CreateCustomChannel(address_, credentials, arguments));
    if (!options.token.empty()) context_.AddMetadata("authorization", "Bearer " + options.token);
    play_ = stub_->AsyncPlay(&context_, &events_, &writing_);
    play_->Read(&incoming_, &reading_);
  }

  // Ends the stream, and with it any games that are open on it.
  ~Stream() {
    if (!failure_) finish();
    events_.Shutdown();
    while (handle_event(Clock::time_point::max())) {}
  }

  v1::PlayResponse call(const v1::PlayRequest& request) {
    const auto deadline = Clock::now() + timeout_;
    wait_until([&] { return !writing_; }, deadline);
    reply_.reset();
    writing_ = true;
    play_->Write(request, &writing_);
    wait_until([&] { return reply_.has_value(); }, deadline);
    if (!reply_->has_error()) return std::move(*reply_);
    const v1::CallError& error = reply_->error();
    const std::string name = v1::Reason_Name(v1::Reason_IsValid(error.reason()) ? error.reason() : v1::Reason{});
    throw Error(name.substr(std::strlen("REASON_")), error.message(), {error.rows().begin(), error.rows().end()});
  }

  // Reads whatever has come unasked, without waiting.
  bool draining() {
    // Not `now`, which gRPC would round up to the next millisecond and wait for.
    while (handle_event(Clock::time_point{})) {}
    return draining_ && !failure_;
  }

 private:
  // Each operation's tag is the flag that says it is under way.
  bool handle_event(Clock::time_point deadline) {
    void* tag;
    bool ok;
    if (events_.AsyncNext(&tag, &ok, deadline) != grpc::CompletionQueue::GOT_EVENT) return false;
    *static_cast<bool*>(tag) = false;
    if (tag == &reading_ && ok) {
      if (incoming_.has_draining()) draining_ = true;
      else reply_ = std::move(incoming_);
      reading_ = true;
      play_->Read(&incoming_, &reading_);
    }
    return true;
  }

  template <class Condition>
  void wait_until(Condition met, Clock::time_point deadline) {
    while (!failure_ && !(reading_ && met())) {
      if (!reading_) {
        const grpc::Status status = finish();
        failure_.emplace(status.error_code() == grpc::UNAUTHENTICATED ? "UNAUTHENTICATED" : "UNAVAILABLE",
                         address_ + ": " + (status.ok() ? "the server ended the stream" : status.error_message()));
      } else if (!handle_event(deadline)) {
        finish();
        failure_.emplace("UNAVAILABLE", address_ + ": no answer in " + std::to_string(timeout_.count()) + " ms");
      }
    }
    if (failure_) throw *failure_;
  }

  grpc::Status finish() {
    if (reading_) context_.TryCancel();
    while (reading_ || writing_) handle_event(Clock::time_point::max());
    grpc::Status status;
    bool finishing = true;
    play_->Finish(&status, &finishing);
    while (finishing) handle_event(Clock::time_point::max());
    return status;
  }

  const std::string address_;
  const std::chrono::milliseconds timeout_;
  std::unique_ptr<v1::PolicyService::Stub> stub_;
  grpc::CompletionQueue events_;
  grpc::ClientContext context_;
  std::unique_ptr<grpc::ClientAsyncReaderWriter<v1::PlayRequest, v1::PlayResponse>> play_;
  bool writing_ = true, reading_ = true, draining_ = false;
  v1::PlayResponse incoming_;
  std::optional<v1::PlayResponse> reply_;
  std::optional<Error> failure_;
};

}  // namespace playcall::detail
