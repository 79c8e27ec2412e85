#include "search/evaluation_pool.h"

#include <algorithm>
#include <chrono>

namespace agon {
namespace {

// While one thread's batch is on the device, another gathers or hands back its own.
constexpr int kLanes = 2;
constexpr std::chrono::milliseconds kPatience{1};

}  // namespace

struct EvaluationPool::Model {
  size_t encoding_size = 0;
  size_t output_size = 0;
  std::function<Forward()> load;
  // Guarded by the pool.
  int evaluators = 0;
};

// An evaluator's batch. All but `encodings` and `outputs` is guarded by the pool.
struct EvaluationPool::Request {
  std::shared_ptr<Model> model;
  std::vector<uint8_t> encodings;
  std::span<float> outputs;
  size_t positions = 0;
  size_t taken = 0;
  size_t answered = 0;
  std::exception_ptr failure;
  std::condition_variable_any done;
};

// Those of a request's positions that are in one batch.
struct EvaluationPool::Part {
  Request* request = nullptr;
  size_t first = 0;
  size_t count = 0;
};

class EvaluationPool::Client final : public Evaluator {
 public:
  Client(EvaluationPool& pool, std::shared_ptr<Model> model) : pool_(pool) {
    request_.model = std::move(model);
  }

  ~Client() override {
    Await();
    const MutexLock lock(pool_.mutex_);
    --request_.model->evaluators;
    pool_.asked_.notify_all();
  }

  void Evaluate(std::span<const State* const> positions, std::span<float> outputs) override {
    Begin(positions, outputs);
    Finish();
  }

  void Begin(std::span<const State* const> positions, std::span<float> outputs) override {
    if (positions.empty()) return;
    const size_t width = request_.model->encoding_size;
    request_.encodings.resize(positions.size() * width);
    for (size_t i = 0; i < positions.size(); ++i) {
      positions[i]->Encode(std::span(request_.encodings).subspan(i * width, width));
    }
    request_.outputs = outputs;
    const MutexLock lock(pool_.mutex_);
    request_.positions = positions.size();
    request_.taken = request_.answered = 0;
    pool_.waiting_.push_back(&request_);
    pool_.asked_.notify_all();
  }

  void Finish() override {
    if (const std::exception_ptr failure = Await()) std::rethrow_exception(failure);
  }

 private:
  std::exception_ptr Await() {
    const MutexLock lock(pool_.mutex_);
    request_.done.wait(pool_.mutex_, [&] { return request_.answered == request_.positions; });
    return std::exchange(request_.failure, nullptr);
  }

  EvaluationPool& pool_;
  Request request_;
};

// One of the pool's threads, with a network of its own for each model that is in use.
class EvaluationPool::Lane {
 public:
  void Run(const std::vector<Part>& batch) {
    const std::shared_ptr<Model> model = batch[0].request->model;
    std::erase_if(networks_, [](const auto& loaded) { return loaded.first.expired(); });
    Forward& forward = networks_[model];
    if (!forward) forward = model->load();

    encodings_.clear();
    for (const auto& [request, first, count] : batch) {
      const auto own = std::span(request->encodings)
                           .subspan(first * model->encoding_size, count * model->encoding_size);
      encodings_.insert(encodings_.end(), own.begin(), own.end());
    }
    outputs_.resize(encodings_.size() / model->encoding_size * model->output_size);
    forward(encodings_, outputs_);
    const float* output = outputs_.data();
    for (const auto& [request, first, count] : batch) {
      std::copy_n(output, count * model->output_size,
                  &request->outputs[first * model->output_size]);
      output += count * model->output_size;
    }
  }

 private:
  std::map<std::weak_ptr<Model>, Forward, std::owner_less<>> networks_;
  std::vector<uint8_t> encodings_;
  std::vector<float> outputs_;
};

EvaluationPool::EvaluationPool(size_t batch_size) : batch_size_(batch_size), lanes_(kLanes) {
  for (std::jthread& thread : lanes_) {
    thread = std::jthread([this](const std::stop_token& stop) {
      Lane lane;
      for (std::vector<Part> batch; !(batch = TakeBatch(stop)).empty();) {
        std::exception_ptr failure;
        try {
          lane.Run(batch);
        } catch (...) {
          failure = std::current_exception();
        }
        Answer(batch, failure);
      }
    });
  }
}

// One lane may be waiting for the other to finish gathering.
EvaluationPool::~EvaluationPool() {
  for (std::jthread& lane : lanes_) lane.request_stop();
}

std::unique_ptr<Evaluator> EvaluationPool::NewEvaluator(const std::string& model_name,
                                                        const GameInfo& info,
                                                        std::function<Forward()> load) {
  const MutexLock lock(mutex_);
  std::erase_if(models_, [](const auto& entry) { return entry.second.expired(); });
  std::shared_ptr<Model> model = models_[model_name].lock();
  if (model == nullptr) {
    model = std::make_shared<Model>(
        Model{static_cast<size_t>(info.encoding_size()), EvaluationSize(info), std::move(load)});
    models_[model_name] = model;
  }
  ++model->evaluators;
  return std::make_unique<Client>(*this, std::move(model));
}

EvaluationPool::Counts EvaluationPool::counts() const {
  const MutexLock lock(mutex_);
  return counts_;
}

std::vector<EvaluationPool::Part> EvaluationPool::TakeBatch(const std::stop_token& stop) {
  const MutexLock turn(gathering_);
  const MutexLock lock(mutex_);
  if (!asked_.wait(mutex_, stop,
                   [this]() ABSL_NO_THREAD_SAFETY_ANALYSIS { return !waiting_.empty(); })) {
    return {};
  }
  // The oldest request's model goes first, so that none is starved.
  const Model& model = *waiting_.front()->model;
  asked_.wait_for(mutex_, kPatience,
                  [&]() ABSL_NO_THREAD_SAFETY_ANALYSIS { return IsReady(model); });

  std::vector<Part> batch;
  size_t room = batch_size_;
  for (Request* request : waiting_) {
    if (request->model.get() != &model || room == 0) continue;
    const size_t count = std::min(room, request->positions - request->taken);
    batch.push_back({request, request->taken, count});
    request->taken += count;
    room -= count;
  }
  std::erase_if(waiting_,
                [](const Request* request) { return request->taken == request->positions; });
  ++counts_.batches;
  counts_.positions += static_cast<int64_t>(batch_size_ - room);
  return batch;
}

bool EvaluationPool::IsReady(const Model& model) const {
  size_t positions = 0;
  int evaluators = 0;
  for (const Request* request : waiting_) {
    if (request->model.get() != &model) continue;
    positions += request->positions - request->taken;
    ++evaluators;
  }
  return positions >= batch_size_ || evaluators == model.evaluators;
}

void EvaluationPool::Answer(const std::vector<Part>& batch, const std::exception_ptr& failure) {
  const MutexLock lock(mutex_);
  for (const auto& [request, first, count] : batch) {
    if (failure) request->failure = failure;
    request->answered += count;
    request->done.notify_one();
  }
}

}  // namespace agon
