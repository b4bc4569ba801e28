// Workers that are real threads, come late, or never come.
#pragma once

#include <chrono>
#include <future>
#include <mutex>
#include <thread>
#include <utility>
#include <vector>

#include <gclab/collectors/work/launcher.hpp>

namespace gclab {

// A new thread for every call, so that all that are summoned do turn up.
class ThreadLauncher final : public Launcher {
 public:
  explicit ThreadLauncher(std::chrono::microseconds delay = {}) : delay_(delay) {}

  void launch(Entry entry, void* argument) override {
    const std::lock_guard lock(mutex_);
    std::erase_if(calls_, [](const std::future<void>& call) {
      return call.wait_for(std::chrono::seconds(0)) == std::future_status::ready;
    });
    calls_.push_back(std::async(std::launch::async, [entry, argument, delay = delay_] {
      std::this_thread::sleep_for(delay);
      entry(argument);
    }));
  }

 private:
  std::chrono::microseconds delay_;
  std::mutex mutex_;
  std::vector<std::future<void>> calls_;
};

// oneTBB's workers, but the caller dozes after each call. On a busy machine a small collection
// would otherwise be over before any helper had a CPU.
class CourteousLauncher final : public Launcher {
 public:
  explicit CourteousLauncher(unsigned threads) : tbb_(make_tbb_launcher(threads)) {}

  void launch(Entry entry, void* argument) override {
    tbb_->launch(entry, argument);
    std::this_thread::sleep_for(std::chrono::microseconds(50));
  }

 private:
  std::shared_ptr<Launcher> tbb_;
};

// Makes its calls only when told to, or as it ends itself, when their gang is long gone.
class AbsentLauncher final : public Launcher {
 public:
  ~AbsentLauncher() override { make_calls(); }
  void make_calls() {
    for (const auto& [entry, argument] : std::exchange(calls_, {})) entry(argument);
  }
  void launch(Entry entry, void* argument) override { calls_.emplace_back(entry, argument); }
  std::size_t calls() const { return calls_.size(); }

 private:
  std::vector<std::pair<Entry, void*>> calls_;
};

}  // namespace gclab
