// Lets a test work an AgentGroup or an Agents. ../README.md describes the lines that go in and out.

#include <algorithm>
#include <filesystem>
#include <fstream>
#include <iomanip>
#include <iostream>
#include <sstream>

#include "playcall/agents.h"

namespace {

// The fields of one command, read in order.
class Fields {
 public:
  explicit Fields(const std::string& line) : line_(line) {}

  std::string text() {
    std::string field;
    std::getline(line_, field, '\t');
    return field;
  }

  double number() { return std::stod(text()); }
  bool flag() { return text() == "1"; }

  std::chrono::milliseconds milliseconds(std::chrono::milliseconds unset = {}) {
    const std::string field = text();
    return field.empty() ? unset : std::chrono::milliseconds(std::stoll(field));
  }

  template <class Item>
  std::vector<Item> list(Item (Fields::*read)()) {
    std::vector<Item> items(std::stoul(text()));
    for (Item& item : items) item = (this->*read)();
    return items;
  }

  playcall::Turn turn() { return {observation(), static_cast<float>(number()), flag(), observation()}; }
  playcall::Ending ending() { return {static_cast<float>(number()), flag(), observation()}; }

  playcall::Observation observation() {
    playcall::Observation members;
    for (auto count = std::stoul(text()); count > 0; --count) {
      playcall::Numbers& member = members[text()];
      member = flag() ? numbers<std::uint8_t>() : numbers<float>();
    }
    return members;
  }

  playcall::Members action() {
    playcall::Members members;
    for (auto count = std::stoul(text()); count > 0; --count) {
      std::vector<double>& member = members[text()];
      flag();
      member = list(&Fields::number);
    }
    return members;
  }

  playcall::Scalars scalars() {
    playcall::Scalars scalars;
    for (auto count = std::stoul(text()); count > 0; --count) {
      double& value = scalars[text()];
      value = number();
    }
    return scalars;
  }

  std::string file_contents() {
    std::ostringstream contents;
    contents << std::ifstream(text()).rdbuf();
    return contents.str();
  }

  playcall::Options options() {
    playcall::Options options;
    options.addresses = list(&Fields::text);
    if (const std::string sample = text(); !sample.empty()) options.sample = sample == "1";
    if (const std::string seed = text(); !seed.empty()) options.seed = std::stoull(seed);
    options.hang_timeout = milliseconds(options.hang_timeout);
    options.failover_timeout = milliseconds(options.failover_timeout);
    options.token = text();
    std::replace(options.token.begin(), options.token.end(), '\v', '\n');
    const playcall::Tls tls{file_contents(), file_contents(), file_contents()};
    if (!tls.ca.empty()) options.tls = tls;
    options.allow_plaintext_token = flag();
    return options;
  }

 private:
  template <class Number>
  playcall::Numbers numbers() {
    std::vector<Number> items(std::stoul(text()));
    for (Number& item : items) item = static_cast<Number>(number());
    return items;
  }

  std::istringstream line_;
};

std::string json(const std::string& text) {
  std::ostringstream out;
  for (const unsigned char byte : text) {
    if (byte < ' ' || byte == '"' || byte == '\\') {
      out << "\\u" << std::hex << std::setfill('0') << std::setw(4) << static_cast<int>(byte);
    } else {
      out << byte;
    }
  }
  return '"' + out.str() + '"';
}

std::string json(double number) {
  std::ostringstream out;
  out << std::setprecision(17) << number;
  return out.str();
}

std::string json(const playcall::Key& key) { return json(key.text()); }
std::string json(const playcall::Space& space);
std::string json(const playcall::Decision& decision);
std::string json(const playcall::Error& error);

template <class Item>
std::string json(const std::vector<Item>& items) {
  std::string out;
  for (const Item& item : items) out.append(out.empty() ? "" : ",") += json(item);
  return '[' + out + ']';
}

template <class Name, class Value>
std::string json(const std::map<Name, Value>& entries) {
  std::string out;
  for (const auto& [name, value] : entries) out.append(out.empty() ? "" : ",") += json(name) + ':' + json(value);
  return '{' + out + '}';
}

std::string json(const playcall::Error& error) {
  return R"({"reason":)" + json(error.reason) + R"(,"message":)" + json(std::string(error.what())) + R"(,"rows":)" +
         json(error.rows) + '}';
}

std::string json(const playcall::Space& space) {
  return R"({"name":)" + json(space.name) + R"(,"shape":)" + json(space.shape) + '}';
}

std::string json(const playcall::Decision& decision) {
  return R"({"action":)" + json(decision.action) + R"(,"outputs":)" + json(decision.outputs) + R"(,"version":)" +
         json(decision.version) + '}';
}

std::string json(const playcall::Policy& policy) {
  return R"({"name":)" + json(policy.name) + R"(,"version":)" + json(policy.version) + R"(,"observations":)" +
         json(policy.observations) + R"(,"actions":)" + json(policy.actions) + R"(,"outputs":)" + json(policy.outputs) +
         '}';
}

// An address that ends in ".onnx" is a file to run in this process.
template <class Client>
std::unique_ptr<Client> open(const std::string& policy, const playcall::Options& options) {
  const std::string address = options.addresses.empty() ? "" : options.addresses.front();
  if (std::filesystem::path(address).extension() != ".onnx") return std::make_unique<Client>(policy, options);
  return std::make_unique<Client>(policy, playcall::PolicyFile::load(address), options);
}

std::string call(playcall::AgentGroup& group, const std::string& command, Fields& fields) {
  if (command == "describe") return json(group.describe());
  if (command == "parameters") return R"({"parameters":)" + json(group.parameters()) + '}';
  if (command == "poll") {
    const auto decisions = group.poll(fields.milliseconds());
    return R"({"decisions":)" + json(decisions) + R"(,"errors":)" + json(group.errors()) + R"(,"skipped":)" +
           std::to_string(group.skipped()) + '}';
  }
  const std::string key = fields.text();
  if (command == "submit") {
    const auto observation = fields.observation();
    const double reward = fields.number();
    const auto outputs = fields.list(&Fields::text);
    const std::string path = fields.text();
    const auto snapshot = path.empty() ? std::nullopt : std::optional(playcall::Snapshot::load(path));
    group.submit(key, observation, reward, outputs, snapshot);
  } else if (command == "demonstrate") {
    const auto observation = fields.observation();
    const double reward = fields.number();
    const auto action = fields.action();
    group.submit(key, observation, reward, fields.list(&Fields::text), {}, action);
  } else if (command == "finish" || command == "finish_with_stats") {
    const double reward = fields.number();
    const auto final_observation = fields.observation();
    group.finish(key, reward, final_observation, command == "finish" ? playcall::Scalars() : fields.scalars());
  } else if (command == "save") {
    group.snapshot(key).save(fields.text());
  } else if (command == "close") {
    group.close();
  } else {
    throw std::invalid_argument("unknown command " + command);
  }
  return "{}";
}

}  // namespace

int main() try {
  std::unique_ptr<playcall::AgentGroup> group;
  std::unique_ptr<playcall::Agents> agents;
  for (std::string line; std::getline(std::cin, line);) {
    std::string reply = "{}";
    try {
      Fields fields(line);
      if (const std::string command = fields.text(); command == "open") {
        const std::string policy = fields.text();
        playcall::Options options = fields.options();
        if (options.addresses.empty()) options.addresses = playcall::Options().addresses;
        group = open<playcall::AgentGroup>(policy, options);
      } else if (command == "open_agents") {
        const std::string policy = fields.text();
        playcall::Options options = fields.options();
        options.count = std::stoi(fields.text());
        options.snapshot_every_step = fields.flag();
        options.timeout = fields.milliseconds();
        agents = open<playcall::Agents>(policy, options);
      } else if (command == "step") {
        const auto turns = fields.list(&Fields::turn);
        reply = json(agents->step(turns, fields.list(&Fields::text)));
      } else if (command == "close_agents") {
        agents->close(fields.list(&Fields::ending));
      } else {
        reply = call(*group, command, fields);
      }
    } catch (const playcall::Error& error) {
      reply = R"({"error":)" + json(error) + '}';
    }
    std::cout << reply << '\n' << std::flush;
  }
} catch (const std::exception& error) {
  std::cerr << error.what() << '\n';
  return 1;
}
