// Plays CartPole with the bundled policy, and prints each episode's return: cartpole [HOST:PORT]...

#include <cmath>
#include <iostream>
#include <random>

#include "playcall/agents.h"

namespace {

constexpr int kEpisodes = 3;

double near_zero() {
  static std::mt19937 random;  // NOLINT(bugprone-random-generator-seed): every run plays the same episodes.
  return std::uniform_real_distribution(-0.05, 0.05)(random);
}

// One episode by CartPole-v1's rules: push a cart left or right to keep a pole upright for 500 steps.
struct CartPole {
  static constexpr double kGravity = 9.8, kPoleMass = 0.1, kTotalMass = 1.1, kHalfPole = 0.5, kForce = 10;
  static constexpr double kStepSeconds = 0.02, kMaxPosition = 2.4, kMaxAngle = 0.20944;
  static constexpr int kMaxSteps = 500;

  double position = near_zero(), velocity = near_zero(), angle = near_zero(), spin = near_zero();
  int steps = 0;

  [[nodiscard]] bool fallen() const { return std::abs(position) > kMaxPosition || std::abs(angle) > kMaxAngle; }
  [[nodiscard]] bool out_of_time() const { return steps >= kMaxSteps; }

  void push(bool right) {
    const double sin = std::sin(angle);
    const double cos = std::cos(angle);
    const double thrust = ((right ? kForce : -kForce) + kPoleMass * kHalfPole * spin * spin * sin) / kTotalMass;
    const double spin_up =
        (kGravity * sin - cos * thrust) / (kHalfPole * (4.0 / 3 - kPoleMass * cos * cos / kTotalMass));
    position += kStepSeconds * velocity;
    velocity += kStepSeconds * (thrust - kPoleMass * kHalfPole * spin_up * cos / kTotalMass);
    angle += kStepSeconds * spin;
    spin += kStepSeconds * spin_up;
    ++steps;
  }
};

// This policy sees no velocities, and has to remember its way to them.
playcall::Observation observe(const CartPole& game) {
  return {{"", std::vector<float>{static_cast<float>(game.position), 0, static_cast<float>(game.angle), 0}}};
}

void play(playcall::Agents& agents) {
  playcall::Ending last;
  for (int episode = 1; episode <= kEpisodes; ++episode) {
    CartPole game;
    playcall::Turn turn{observe(game), last.reward, /*episode_start=*/true, last.final_observation};
    while (!game.fallen() && !game.out_of_time()) {
      const playcall::Decision decision = agents.step({turn}).front();
      game.push(decision.action.at("").front() == 1);
      turn = {observe(game), /*reward=*/1};
    }
    last = {turn.reward, /*episode_end=*/true, game.fallen() ? playcall::Observation{} : turn.observation};
    std::cout << "episode " << episode << ": return " << game.steps << '\n';
  }
  agents.close({last});
}

}  // namespace

int main(int argc, char** argv) try {
  playcall::Options options;
  if (argc > 1) options.addresses.assign(argv + 1, argv + argc);
  playcall::Agents agents("cartpole-memory", options);
  play(agents);
} catch (const playcall::Error& error) {
  std::cerr << error.what() << '\n';
  return 1;
}
