// Lets a test work the C++ client's Agents. ../agents_driver.py describes the lines that go in and out.

#include <iomanip>
#include <iostream>
#include <memory>
#include <sstream>

#include "playcall/agents.h"

namespace {

template <class Value>
Value read() {
  Value value;
  std::cin >> value;
  return value;
}

template <>
std::string read() {
  std::string text;
  for (int size = read<int>(); size > 0; --size) text += static_cast<char>(read<int>());
  return text;
}

template <class Read>
auto read_list(Read read_item) {
  std::vector<decltype(read_item())> items(read<std::size_t>());
  for (auto& item : items) item = read_item();
  return items;
}

playcall::Observation read_observation() {
  playcall::Observation observation;
  for (int members = read<int>(); members > 0; --members) {
    playcall::Numbers& member = observation[read<std::string>()];
    const bool bytes = read<bool>();
    const std::vector<float> numbers = read_list(read<float>);
    member = bytes ? playcall::Numbers(std::vector<std::uint8_t>(numbers.begin(), numbers.end())) : numbers;
  }
  return observation;
}

playcall::Turn read_turn() { return {read_observation(), read<float>(), read<bool>(), read_observation()}; }

playcall::Ending read_ending() { return {read<float>(), read<bool>(), read_observation()}; }

playcall::Options read_options() {
  playcall::Options options;
  options.addresses = read_list(read<std::string>);
  options.count = read<int>();
  if (const auto sample = read_list(read<int>); !sample.empty()) options.sample = sample.front() != 0;
  options.seed = std::stoull(read<std::string>());
  options.snapshot_every_step = read<bool>();
  options.timeout = std::chrono::milliseconds(read<int>());
  options.token = read<std::string>();
  if (const auto pems = read_list(read<std::string>); !pems.empty()) options.tls = {pems[0], pems[1], pems[2]};
  return options;
}

template <class Items, class Write>
std::string joined(const Items& items, Write write) {
  std::ostringstream text;
  text << std::setprecision(17);
  for (const auto& item : items) text << (text.tellp() > 0 ? "," : "") << write(item);
  return text.str();
}

template <class Number>
std::string json(const std::vector<Number>& numbers) {
  return '[' + joined(numbers, [](Number number) { return number; }) + ']';
}

std::string json(const playcall::Members& members) {
  const auto entry = [](const auto& member) { return '"' + member.first + "\":" + json(member.second); };
  return '{' + joined(members, entry) + '}';
}

std::string json(const playcall::Decision& decision) {
  return "{\"action\":" + json(decision.action) + ",\"outputs\":" + json(decision.outputs) +
         ",\"version\":" + std::to_string(decision.version) + '}';
}

}  // namespace

int main() {
  std::unique_ptr<playcall::Agents> agents;
  while ((std::cin >> std::ws).good()) {
    try {
      std::vector<playcall::Decision> decisions;
      if (const auto command = read<std::string>(); command == "open") {
        const auto policy = read<std::string>();
        agents = std::make_unique<playcall::Agents>(policy, read_options());
      } else if (command == "step") {
        const auto turns = read_list(read_turn);
        decisions = agents->step(turns, read_list(read<std::string>));
      } else {
        agents->close(read_list(read_ending));
      }
      std::cout << '[' << joined(decisions, [](const auto& decision) { return json(decision); }) << "]\n";
    } catch (const playcall::Error& error) {
      std::cout << "{\"reason\":" << std::quoted(error.reason) << ",\"message\":" << std::quoted(error.what())
                << ",\"rows\":" << json(error.rows) << "}\n";
    }
    std::cout.flush();
  }
}
