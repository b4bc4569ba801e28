#include <gclab/workloads/team.hpp>

#include <system_error>
#include <thread>
#include <utility>
#include <vector>

#include <fmt/format.h>

#include <gclab/heap/errors.hpp>

namespace gclab {

std::int64_t Member::argument(const char* name) const { return team.arguments().at(name); }

Team::Team(Arguments arguments, Heap* heap, Epilogue epilogue)
    : arguments_(std::move(arguments)),
      size_(static_cast<unsigned>(arguments_.at("mutators"))),
      heap_(heap),
      epilogue_(std::move(epilogue)) {}

WorkloadResult Team::run(const Program& program) {
  clock_ = {};
  cpu_at_start_ = CpuTime::now();
  std::vector<std::thread> others = start_others(program);
  run_member(program, 0);
  for (std::thread& thread : others) thread.join();
  if (error_) std::rethrow_exception(error_);
  return std::move(result_);
}

// No member begins until all have started, so none waits for one that the system refuses.
std::vector<std::thread> Team::start_others(const Program& program) {
  const std::lock_guard lock(mutex_);
  std::vector<std::thread> others;
  others.reserve(size_);
  try {
    for (unsigned index = 1; index < size_; ++index) {
      others.emplace_back([this, &program, index] { run_member(program, index); });
    }
  } catch (const std::system_error& refusal) {
    error_ = std::make_exception_ptr(SystemRefusal(
        fmt::format("the system refused to start mutator {} of {} ({}); use fewer, or "
                    "raise the process's limits",
                    others.size() + 2, size_, refusal.what())));
  }
  return others;
}

void Team::run_member(const Program& program, unsigned index) noexcept {
  if (const std::lock_guard lock(mutex_); error_) return;
  try {
    program({*this, index});
  } catch (...) {
    fail(std::current_exception());
  }
}

void Team::fail(const std::exception_ptr& error) {
  const std::lock_guard lock(mutex_);
  if (error_) return;
  error_ = error;
  if (heap_ != nullptr && size_ > 1) heap_->cancel(error);
  met_.notify_all();
}

void Team::wait_for_all() {
  std::unique_lock lock(mutex_);
  const std::uint64_t meeting = meetings_;
  if (++waiting_ == size_) {
    waiting_ = 0;
    ++meetings_;
    met_.notify_all();
  }
  met_.wait(lock, [&] { return meetings_ != meeting || error_; });
  if (error_) std::rethrow_exception(error_);
}

void Team::note_latencies(std::vector<double> latencies_ms) {
  const std::lock_guard lock(mutex_);
  result_.latencies_ms = std::move(latencies_ms);
}

void Team::note_finish(std::uint64_t checksum) {
  const std::lock_guard lock(mutex_);
  const CpuTime cpu = CpuTime::now();
  result_.checksum += checksum;
  result_.wall_ms = clock_.now_ms();
  result_.cpu_ms = cpu.user_ms + cpu.system_ms - cpu_at_start_.user_ms - cpu_at_start_.system_ms;
}

}  // namespace gclab
