#include "playcall/driver.h"

#include "playcall/addresses.h"

namespace playcall::detail {
namespace {

constexpr std::chrono::milliseconds kTick{25};

}  // namespace

Driver::Driver(std::string policy, const Options& options, Collect collect)
    : collect_(std::move(collect)),
      scheduler_(std::move(policy), options),
      transport_(options),
      thread_([this] { run(); }) {}

Driver::~Driver() {
  {
    const Lock held = lock();
    stopping_ = true;
  }
  transport_.wake();
  thread_.join();
  for (auto& [name, lookup] : lookups_) lookup.join();
}

bool Driver::run_until(Lock& lock, Clock::time_point deadline, const std::function<bool()>& done) {
  update();
  if (!scheduler_.pool.outbox.empty()) {
    lock.unlock();
    transport_.wake();
    lock.lock();
  }
  return done() || (Clock::now() < deadline && updated_.wait_until(lock, deadline, done));
}

void Driver::run() {
  for (std::vector<Transport::Event> events;; events = transport_.wait(kTick)) {
    std::vector<std::optional<Reply>> replies;
    replies.reserve(events.size());
    for (const auto& event : events) replies.push_back(event.failure ? std::nullopt : parse_reply(event.message));

    Lock held = lock();
    if (stopping_) return;
    for (std::size_t index = 0; index < events.size(); ++index) {
      if (auto& failure = events[index].failure) {
        scheduler_.end(events[index].stream, std::move(*failure));
      } else {
        scheduler_.receive(events[index].stream, std::move(replies[index]));
      }
    }
    update();
    const Outbox outbox = std::exchange(scheduler_.pool.outbox, {});
    held.unlock();
    updated_.notify_all();
    perform(outbox);
  }
}

void Driver::update() {
  scheduler_.pool.tick();
  collect_();
  while (scheduler_.dispatch()) collect_();
}

void Driver::perform(const Outbox& outbox) {
  for (const std::string& name : outbox.lookups) {
    std::thread& lookup = lookups_[name];
    if (lookup.joinable()) lookup.join();
    lookup = std::thread([this, name] {
      std::vector<std::string> records = look_up(name);
      {
        const Lock held = lock();
        scheduler_.pool.set_records(name, std::move(records));
      }
      transport_.wake();
    });
  }
  for (const auto& [stream, target] : outbox.dials) transport_.start_play(stream, target);
  for (const auto& [stream, request] : outbox.requests) transport_.send(stream, serialize(request));
  for (const StreamId stream : outbox.hang_ups) transport_.cancel(stream);
}

}  // namespace playcall::detail
