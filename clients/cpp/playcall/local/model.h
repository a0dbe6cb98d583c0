// A policy file on onnxruntime. It keeps onnxruntime's headers out of the other files.

#pragma once

#include "playcall/local/spec.h"

namespace Ort {
struct Session;
}

namespace playcall::detail {

// Any number of threads may run it at once, each with its own ModelRun.
class Model {
 public:
  // Throws BAD_INPUT unless the bytes are a policy file whose graph fits its spec.
  explicit Model(const std::string& bytes);

  [[nodiscard]] const Spec& spec() const { return spec_; }
  // The file's SHA-256 digest.
  [[nodiscard]] const std::string& digest() const { return digest_; }

 private:
  friend class ModelRun;
  void try_out() const;

  std::shared_ptr<Ort::Session> session_;
  Spec spec_;
  std::string digest_;
};

// The memory of a batch, with a row for each agent. Tensors are numbered as in the spec's `inputs` and `outputs`.
class ModelRun {
 public:
  explicit ModelRun(const Model& model);
  ~ModelRun();

  // Makes room for this many rows, and keeps those that there are.
  void reserve(std::size_t rows);

  char* input(std::size_t tensor, std::size_t row);
  char* output(std::size_t tensor, std::size_t row);

  // Runs the first rows. Throws POLICY_FAILED.
  void run(std::size_t rows);

 private:
  struct Side;

  const Model& model_;
  std::unique_ptr<Side> inputs_, outputs_;
};

}  // namespace playcall::detail
