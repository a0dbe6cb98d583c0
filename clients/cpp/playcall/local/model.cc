// All that the client needs of onnxruntime.

#include "playcall/local/model.h"

#include <onnxruntime_cxx_api.h>

#include <algorithm>

#include "playcall/local/hashes.h"
#include "playcall/local/values.h"

namespace playcall::detail {
namespace {

constexpr const char* kSpecKey = "playcall.spec";

// onnxruntime counts references to its one environment, which must outlive every session.
struct OwnedSession {
  explicit OwnedSession(const std::string& bytes) {
    environment.DisableTelemetryEvents();
    Ort::SessionOptions options;
    // A game has its own plans for the other cores, on which onnxruntime's threads would spin.
    options.SetIntraOpNumThreads(1);
    // Whatever it would log as an error it also throws.
    options.SetLogSeverityLevel(ORT_LOGGING_LEVEL_FATAL);
    // A policy is one file. By default, a model that is given as bytes takes external weights from the working
    // directory.
    options.AddConfigEntry("session.model_external_initializers_file_folder_path", "/dev/null");
    session = Ort::Session(environment, bytes.data(), bytes.size(), options);
  }

  Ort::Env environment{ORT_LOGGING_LEVEL_FATAL, "playcall"};
  Ort::Session session{nullptr};
};

std::string one_line(const Ort::Exception& error) {
  std::string message = error.what();
  std::replace(message.begin(), message.end(), '\n', ' ');
  return message.erase(message.find_last_not_of(' ') + 1);
}

std::shared_ptr<Ort::Session> start_session(const std::string& bytes) try {
  const auto owned = std::make_shared<OwnedSession>(bytes);
  return {owned, &owned->session};
} catch (const Ort::Exception& error) {
  throw Error("BAD_INPUT", "it is not an ONNX model that can be run: " + one_line(error));
}

std::string spec_json(const Ort::Session& session) {
  const Ort::AllocatorWithDefaultOptions allocator;
  const auto json = session.GetModelMetadata().LookupCustomMetadataMapAllocated(kSpecKey, allocator);
  if (json) return json.get();
  throw Error("BAD_INPUT", "it has no \"" + std::string(kSpecKey) + "\" metadata, so it is not a policy file");
}

}  // namespace

Model::Model(const std::string& bytes)
    : session_(start_session(bytes)), spec_(spec_json(*session_)), digest_(sha256(bytes)) {
  try_out();
}

// onnxruntime checks every name, type and shape when it runs. The first run is also much slower than a frame should be.
void Model::try_out() const try {
  constexpr std::size_t kRows = 2;
  ModelRun run(*this);
  run.reserve(kRows);
  for (std::size_t tensor = 0; tensor < spec_.policy.observations.size(); ++tensor) {
    const GraphTensor& input = spec_.inputs[tensor];
    // Ones, because a mask of zeros allows nothing.
    std::vector<double> values(input.size);
    for (std::size_t at = 0; at < input.size; ++at) values[at] = std::clamp(1.0, input.low(at), input.high(at));
    for (std::size_t row = 0; row < kRows; ++row) encode(values, input, "observation", run.input(tensor, row));
  }
  run.run(kRows);
} catch (const Error& error) {
  throw Error("BAD_INPUT", std::string("its graph does not fit its spec: ") + error.what());
}

// The inputs or the outputs.
struct ModelRun::Side {
  explicit Side(const std::vector<GraphTensor>& tensors) : tensors(tensors), buffers(tensors.size()) {
    for (const GraphTensor& tensor : tensors) names.push_back(tensor.name.c_str());
  }

  void reserve(std::size_t rows) {
    if (rows <= capacity) return;
    for (std::size_t index = 0; index < tensors.size(); ++index) buffers[index].resize(rows * tensors[index].bytes);
    capacity = rows;
    viewed_rows = 0;
  }

  char* at(std::size_t tensor, std::size_t row) { return &buffers[tensor][row * tensors[tensor].bytes]; }

  // Views of the first rows, which are kept for as long as batches have the same size.
  Ort::Value* view(std::size_t rows) {
    if (rows == viewed_rows) return values.data();
    const auto memory = Ort::MemoryInfo::CreateCpu(OrtDeviceAllocator, OrtMemTypeDefault);
    viewed_rows = 0;
    values.clear();
    for (const GraphTensor& tensor : tensors) {
      std::vector<std::int64_t> shape{static_cast<std::int64_t>(rows)};
      shape.insert(shape.end(), tensor.space.shape.begin(), tensor.space.shape.end());
      values.push_back(Ort::Value::CreateTensor(memory, at(values.size(), 0), rows * tensor.bytes, shape.data(),
                                                shape.size(), static_cast<ONNXTensorElementDataType>(tensor.type)));
    }
    viewed_rows = rows;
    return values.data();
  }

  const std::vector<GraphTensor>& tensors;
  std::vector<std::vector<char>> buffers;
  std::vector<const char*> names;
  std::vector<Ort::Value> values;
  std::size_t capacity = 0, viewed_rows = 0;
};

ModelRun::ModelRun(const Model& model)
    : model_(model),
      inputs_(std::make_unique<Side>(model.spec_.inputs)),
      outputs_(std::make_unique<Side>(model.spec_.outputs)) {}

ModelRun::~ModelRun() = default;

void ModelRun::reserve(std::size_t rows) {
  inputs_->reserve(rows);
  outputs_->reserve(rows);
}

char* ModelRun::input(std::size_t tensor, std::size_t row) { return inputs_->at(tensor, row); }
char* ModelRun::output(std::size_t tensor, std::size_t row) { return outputs_->at(tensor, row); }

void ModelRun::run(std::size_t rows) try {
  model_.session_->Run(Ort::RunOptions(nullptr), inputs_->names.data(), inputs_->view(rows), inputs_->names.size(),
                       outputs_->names.data(), outputs_->view(rows), outputs_->names.size());
} catch (const Ort::Exception& error) {
  throw Error("POLICY_FAILED", "the model failed: " + one_line(error));
}

}  // namespace playcall::detail
