// Policies that run inside the game.

#include <cerrno>
#include <fstream>
#include <sstream>
#include <system_error>

#include "playcall/checks.h"
#include "playcall/local/runner.h"

namespace playcall {
namespace detail {
namespace {

class LoadedFile : public Source {
 public:
  // `origin` says in an error where the bytes came from.
  LoadedFile(const std::string& bytes, const std::string& origin) try : model_(std::make_shared<Model>(bytes)) {
  } catch (const Error& error) {
    throw Error(error.reason, origin + " cannot be loaded: " + error.what());
  }

  [[nodiscard]] std::unique_ptr<Backend> start(const std::string& policy, const Options& options,
                                               Backend::Collect collect) const override {
    return std::make_unique<Runner>(model_, describe(policy, options).policy, std::move(collect));
  }

  [[nodiscard]] Description describe(const std::string& policy, const Options& /*options*/) const override {
    Description description{model_->spec().policy, {}};
    const std::string& name = description.policy.name = without_version(policy);
    if (policy == name || policy == name + "@1") return description;
    throw Error("UNKNOWN_POLICY",
                "a local policy has only version 1, so ask for \"" + name + "\", not \"" + policy + '"');
  }

 private:
  std::shared_ptr<const Model> model_;
};

}  // namespace
}  // namespace detail

PolicyFile PolicyFile::load(const std::string& path) {
  const std::ifstream file(path, std::ios::binary);
  if (!file) {
    throw Error("BAD_INPUT", "the policy file " + path + " cannot be read: " + std::generic_category().message(errno));
  }
  std::ostringstream bytes;
  bytes << file.rdbuf();
  return PolicyFile(std::make_shared<detail::LoadedFile>(bytes.str(), "the policy file " + path));
}

PolicyFile PolicyFile::from_bytes(const std::string& bytes) {
  return PolicyFile(std::make_shared<detail::LoadedFile>(bytes, "the policy file"));
}

}  // namespace playcall
