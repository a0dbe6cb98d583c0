#include "playcall/replica_pool.h"

#include <algorithm>
#include <random>

#include "playcall/addresses.h"
#include "playcall/checks.h"
#include "playcall/options.h"

namespace playcall::detail {
namespace {

using namespace std::chrono_literals;

// A longer gap between ticks means that this process was held up, which is no fault of its servers.
constexpr Duration kLongestTick = 250ms;
constexpr Duration kWarmUp = 1s;
constexpr Duration kLookupInterval = 5s;
constexpr Duration kUrgentLookupInterval = 500ms;
// Often enough that a proxy does not end the stream as idle.
constexpr Duration kIdleProbeInterval = 15s;
constexpr Duration kFirstBackoff = 50ms;
constexpr Duration kLongestBackoff = 2s;
// A stream that lasted this long was no failed attempt, so the back-off starts over.
constexpr Duration kSteady = 1s;

}  // namespace

ReplicaPool::ReplicaPool(const Options& options)
    : hang_timeout_(options.hang_timeout),
      longest_wait_(std::min(options.timeout, options.failover_timeout)),
      warm_up_(std::min(kWarmUp, longest_wait_ / 2)) {
  for (const std::string& address : options.addresses) {
    if (std::any_of(names_.begin(), names_.end(), [&](const Name& name) { return name.address == address; })) continue;
    Name& name = names_.emplace_back();
    name.address = address;
    name.needs_lookup = needs_lookup(address);
    if (name.needs_lookup) continue;
    name.records = {address};
    add({address, address});
  }
}

void ReplicaPool::tick() {
  const Clock::time_point previous = std::exchange(last_tick_, Clock::now());
  now_ += std::min(last_tick_ - previous, kLongestTick);

  const auto is_gone = [&](const Replica& replica) { return !replica.connection && !is_listed(replica); };
  replicas_.erase(std::remove_if(replicas_.begin(), replicas_.end(), is_gone), replicas_.end());
  bool any_usable = false;
  for (Replica& replica : replicas_) {
    if (const auto connection = replica.connection) {
      any_usable = any_usable || connection->usable();
      check_heartbeat(*connection);
    } else if (now_ >= replica.next_dial) {
      dial(replica);
    }
  }
  for (Name& name : names_) {
    if (!name.needs_lookup || name.looking_up) continue;
    if (name.looked_up && now_ - *name.looked_up < (any_usable ? kLookupInterval : kUrgentLookupInterval)) continue;
    name.looking_up = true;
    outbox.lookups.push_back(name.address);
  }
}

void ReplicaPool::set_records(const std::string& name, std::vector<std::string> records) {
  Name& known = *std::find_if(names_.begin(), names_.end(), [&](const Name& each) { return each.address == name; });
  known.looking_up = false;
  known.looked_up = now_;
  // A failed lookup keeps the old records.
  if (records.empty()) return;
  // Ties go to the first replica, which should not be the same one for every client.
  std::shuffle(records.begin(), records.end(), std::random_device());
  for (const std::string& record : records) add({record, name});
  known.records = std::move(records);
}

void ReplicaPool::send(Connection& connection, Request request) {
  if (connection.unanswered++ == 0) connection.silent_since = now_;
  connection.probing = connection.probing || request.id == 0;
  outbox.requests.emplace_back(connection.id, std::move(request));
}

void ReplicaPool::receive(Connection& connection, const Reply& reply) const {
  connection.silent_since = now_;
  if (reply.draining || (reply.error && reply.error->reason == "DRAINING")) connection.draining = true;
  if (reply.draining) return;
  connection.accepted = connection.accepted || !connection.draining;
  connection.probing = connection.probing && reply.id != 0;
  if (connection.unanswered > 0) --connection.unanswered;
}

void ReplicaPool::end(Connection& connection, Failure failure) {
  connection.failure = std::move(failure);
  outbox.hang_ups.push_back(connection.id);
  for (Replica& replica : replicas_) {
    if (replica.connection.get() == &connection) back_off(replica, *std::exchange(replica.connection, nullptr));
  }
}

std::vector<std::shared_ptr<Connection>> ReplicaPool::connections() const {
  std::vector<std::shared_ptr<Connection>> connections;
  for (const Replica& replica : replicas_) {
    if (replica.connection) connections.push_back(replica.connection);
  }
  return connections;
}

bool ReplicaPool::settled() const {
  const auto has_answer = [](const Name& name) { return !name.needs_lookup || name.looked_up; };
  const auto is_known = [](const Replica& replica) {
    return replica.connection && replica.connection->accepted ? replica.connection->usable() : replica.down.has_value();
  };
  return std::all_of(names_.begin(), names_.end(), has_answer) &&
         std::all_of(replicas_.begin(), replicas_.end(), is_known);
}

Failure ReplicaPool::failure() const {
  std::vector<Error> causes;
  for (const Replica& replica : replicas_) {
    if (replica.down && replica.down->denied) return *replica.down;
    causes.push_back(replica.down ? replica.down->error : no_answer(replica.target.address, longest_wait_));
  }
  for (const Name& name : names_) {
    if (name.records.empty()) causes.emplace_back("UNAVAILABLE", name.address + ": the name did not resolve");
  }
  return {no_replica("took the games", causes)};
}

void ReplicaPool::add(const Target& target) {
  const auto is_target = [&](const Replica& replica) { return replica.target.address == target.address; };
  if (std::none_of(replicas_.begin(), replicas_.end(), is_target)) replicas_.emplace_back().target = target;
}

bool ReplicaPool::is_listed(const Replica& replica) const {
  return std::any_of(names_.begin(), names_.end(), [&](const Name& name) {
    return std::find(name.records.begin(), name.records.end(), replica.target.address) != name.records.end();
  });
}

void ReplicaPool::dial(Replica& replica) {
  replica.connection = std::make_shared<Connection>();
  Connection& connection = *replica.connection;
  connection.id = ++last_stream_;
  connection.address = replica.target.address;
  connection.dialled = now_;
  outbox.dials.emplace_back(connection.id, replica.target);
  send(connection, {});
}

// A server answers a probe at once however slow its policies are, which tells a hang from a long step.
void ReplicaPool::check_heartbeat(Connection& connection) {
  const Duration silence = now_ - connection.silent_since;
  if (connection.probing && silence > hang_timeout_) {
    end(connection, {no_answer(connection.address, hang_timeout_)});
  } else if (!connection.probing && silence > (connection.unanswered > 0 ? hang_timeout_ / 5 : kIdleProbeInterval)) {
    send(connection, {});
  }
}

void ReplicaPool::back_off(Replica& replica, const Connection& ended) const {
  replica.down = ended.accepted ? std::nullopt : ended.failure;
  if (ended.accepted && now_ - ended.dialled >= kSteady) {
    replica.backoff = Duration::zero();
  } else {
    replica.backoff = std::clamp(replica.backoff * 8 / 5, kFirstBackoff, kLongestBackoff);
  }
  // Shortened at random by up to half, so that many clients do not all return at once.
  replica.next_dial = now_ + replica.backoff - replica.backoff * static_cast<int>(random_number() % 50) / 100;
}

Error no_replica(const std::string& what, const std::vector<Error>& causes) {
  std::string message = "no Playcall server " + what;
  for (const Error& cause : causes) message.append(&cause == causes.data() ? ": " : "; ").append(cause.what());
  const auto is_draining = [](const Error& cause) { return cause.reason == "DRAINING"; };
  return {std::all_of(causes.begin(), causes.end(), is_draining) ? "DRAINING" : "UNAVAILABLE", message};
}

}  // namespace playcall::detail
