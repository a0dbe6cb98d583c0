// 192 NPCs at 60 Hz, played through the C++ client: game POLICY FRAMES POLL_MS ADDRESS...
// tests/languages/README.md gives the rules, which are the same in every language.

#include <cmath>
#include <iostream>
#include <thread>

#include "playcall/agents.h"

namespace {

using Clock = std::chrono::steady_clock;
using Milliseconds = std::chrono::duration<double, std::milli>;

constexpr int kNpcs = 192;
constexpr int kFramesPerTurn = 3;
constexpr int kObservationSize = 32;
constexpr Milliseconds kFrame{1000.0 / 60};

struct Npc {
  explicit Npc(int index) : key(index), last_frame(index + 60) {
    std::vector<float> numbers(kObservationSize);
    for (int element = 0; element < kObservationSize; ++element) {
      numbers[element] = static_cast<float>(std::sin(index + element));
    }
    observation[""] = numbers;
  }

  void take_turn(playcall::AgentGroup& group, int frame) {
    if (frame >= last_frame) {
      group.finish(key, 1);
      key += kNpcs;
      last_frame = frame + 120 + key % 180;
      waiting = false;
    }
    if (waiting) return;
    group.submit(key, observation, 0.1);
    waiting = true;
    waiting_since = frame;
  }

  int key, last_frame;
  bool waiting = false;
  int waiting_since = 0;
  playcall::Observation observation;
};

struct Frame {
  double on_time = 0, errors = 0, client_ms = 0, poll_ms = 0;
};

Frame play_frame(playcall::AgentGroup& group, std::vector<Npc>& npcs, int frame, Milliseconds timeout) {
  const auto start = Clock::now();
  for (int index = frame % kFramesPerTurn; index < kNpcs; index += kFramesPerTurn) npcs[index].take_turn(group, frame);
  const auto poll_start = Clock::now();
  const auto decisions = group.poll(timeout);
  const auto end = Clock::now();

  Frame result{0, 0, Milliseconds(end - start).count(), Milliseconds(end - poll_start).count()};
  for (const auto& [key, decision] : decisions) {
    Npc& npc = npcs[key.integer() % kNpcs];
    npc.waiting = false;
    if (frame - npc.waiting_since <= 1) ++result.on_time;
  }
  for (const auto& [key, error] : group.errors()) {
    npcs[key.integer() % kNpcs].waiting = false;
    ++result.errors;
  }
  return result;
}

void print(const char* before, const std::vector<Frame>& frames, double Frame::* figure) {
  std::cout << before << '[';
  for (const Frame& frame : frames) std::cout << (&frame == frames.data() ? "" : ",") << frame.*figure;
  std::cout << ']';
}

}  // namespace

int main(int argc, char** argv) try {
  if (argc < 5) throw std::invalid_argument("usage: game POLICY FRAMES POLL_MS ADDRESS...");
  const int frame_count = std::stoi(argv[2]);
  const Milliseconds timeout(std::stod(argv[3]));
  playcall::Options options;
  options.addresses.assign(argv + 4, argv + argc);
  options.sample = true;
  options.seed = 0;
  playcall::AgentGroup group(argv[1], options);
  std::vector<Npc> npcs;
  while (npcs.size() < kNpcs) npcs.emplace_back(static_cast<int>(npcs.size()));
  std::cout << "ready\n" << std::flush;

  std::vector<Frame> frames;
  const auto start = Clock::now();
  for (int frame = 0; frame < frame_count; ++frame) {
    std::this_thread::sleep_until(start + frame * kFrame);
    frames.push_back(play_frame(group, npcs, frame, timeout));
  }
  group.close();
  print(R"({"on_time":)", frames, &Frame::on_time);
  print(R"(,"errors":)", frames, &Frame::errors);
  print(R"(,"client_ms":)", frames, &Frame::client_ms);
  print(R"(,"poll_ms":)", frames, &Frame::poll_ms);
  std::cout << "}\n";
} catch (const std::exception& error) {
  std::cerr << error.what() << '\n';
  return 1;
}
