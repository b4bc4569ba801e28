// The mutator threads of one run of a workload.
#pragma once

#include <condition_variable>
#include <cstdint>
#include <exception>
#include <functional>
#include <memory>
#include <mutex>
#include <thread>
#include <type_traits>
#include <vector>

#include <gclab/heap/clock.hpp>
#include <gclab/heap/heap.hpp>
#include <gclab/heap/mutator_thread.hpp>
#include <gclab/workloads/random.hpp>
#include <gclab/workloads/workload.hpp>

namespace gclab {

class Team;

// One mutator's part in a run.
struct Member {
  Team& team;
  unsigned index;

  std::int64_t argument(const char* name) const;
  std::size_t count(const char* name) const { return static_cast<std::size_t>(argument(name)); }
  Random random() const { return Random{static_cast<std::uint64_t>(argument("seed")) + index}; }
};

struct WorkloadResult {
  std::uint64_t checksum = 0;  // the sum of the mutators'
  double wall_ms = 0;          // until the last one finished
  double cpu_ms = 0;
  std::vector<double> latencies_ms;  // of its requests, if it serves any
};

class Team {
 public:
  // Runs on one mutator once all have finished, outside the measured time and while their data
  // still lives: the moment for a histogram or a dump.
  using Epilogue = std::function<void(MutatorThread&)>;

  // `heap` is null for a memory model that brings its own.
  Team(Arguments arguments, Heap* heap, Epilogue epilogue = {});

  // Runs `program` on this thread and on `mutators` - 1 more. The first exception of any of them
  // ends the others, cancelling the heap if need be, and is thrown here.
  WorkloadResult run(const Program& program);

  // For programs and memory models:

  const Arguments& arguments() const { return arguments_; }
  unsigned size() const { return size_; }
  Heap& heap() const { return *heap_; }

  // The one T that all members share. It outlives them.
  template <class T>
  T& shared() {
    const std::lock_guard lock(mutex_);
    if (!shared_) shared_ = std::make_shared<T>();
    return *static_cast<T*>(shared_.get());
  }

  void note_latencies(std::vector<double> latencies_ms);  // once

  // Waits for all members. Throws if one has failed.
  template <class Model>
  void meet(Model& model) {
    [[maybe_unused]] const typename Model::Blocking blocking{model};
    wait_for_all();
  }

  template <class Model>
  void finish(const Member& member, Model& model, std::uint64_t checksum) {
    note_finish(checksum);
    meet(model);
    if constexpr (std::is_base_of_v<MutatorThread, Model>) {
      if (member.index == 0 && epilogue_) epilogue_(model);
      meet(model);
    }
  }

 private:
  std::vector<std::thread> start_others(const Program& program);
  void run_member(const Program& program, unsigned index) noexcept;
  void fail(const std::exception_ptr& error);
  void wait_for_all();
  void note_finish(std::uint64_t checksum);

  Arguments arguments_;
  unsigned size_;
  Heap* heap_;
  Epilogue epilogue_;
  Clock clock_;
  CpuTime cpu_at_start_;

  std::mutex mutex_;  // guards the rest
  std::condition_variable met_;
  unsigned waiting_ = 0;
  std::uint64_t meetings_ = 0;
  std::exception_ptr error_;
  std::shared_ptr<void> shared_;
  WorkloadResult result_;
};

}  // namespace gclab
