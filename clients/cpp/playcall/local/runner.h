// Takes the agents' steps on the game's own thread, by the rules of a server. All that are due share one run of the
// model.

#pragma once

#include "playcall/backend.h"
#include "playcall/local/model.h"

namespace playcall::detail {

// An open agent is wholly described by its history's origin. The state there lacks only a saved game's checksum.
class Runner : public Backend {
 public:
  Runner(std::shared_ptr<const Model> model, Policy policy, Collect collect);

  void add(std::shared_ptr<Agent> agent) override { agents_.push_back(std::move(agent)); }
  // Does all of the work, however long that takes.
  bool run_until(Lock& lock, Clock::time_point deadline, const std::function<bool()>& done) override;
  [[nodiscard]] std::shared_ptr<const Policy> policy() const override { return policy_; }
  std::optional<Scalars>& parameters() override { return parameters_; }
  [[nodiscard]] Snapshot::Game save(const Agent& agent) const override;

 private:
  bool advance();
  void open(Agent& agent) const;
  void check_saved(const Snapshot::Game& game) const;
  void check_input(Agent& agent, RequestKind kind) const;
  void step(const std::vector<Agent*>& agents);
  void gather(Agent& agent, std::size_t row);
  std::unique_ptr<Answer> answer(const Agent& agent, std::size_t row);
  [[nodiscard]] std::size_t output_tensor(const std::string& name) const;
  [[nodiscard]] std::string title() const { return "policy \"" + policy_->name + '"'; }

  std::shared_ptr<const Model> model_;
  const Spec& spec_;
  std::shared_ptr<const Policy> policy_;
  Collect collect_;
  ModelRun run_;
  std::size_t max_rows_;
  AgentList agents_;
  std::optional<Scalars> parameters_ = Scalars();
};

}  // namespace playcall::detail
