// The only file that includes oneTBB. See collectors/CMakeLists.txt.
#include <gclab/collectors/work/launcher.hpp>

#include <pthread.h>

#include <atomic>
#include <map>
#include <mutex>
#include <optional>
#include <queue>
#include <system_error>
#include <vector>

#include <fmt/format.h>
#include <oneapi/tbb/global_control.h>
#include <oneapi/tbb/info.h>
#include <oneapi/tbb/task_arena.h>

#include <gclab/heap/errors.hpp>
#include <gclab/heap/fork.hpp>

namespace gclab {
namespace {

// TBB ends the process when it cannot start a worker, so try as many threads like its own first.
void require_room_for(unsigned workers) {
  pthread_attr_t attributes;
  pthread_attr_init(&attributes);
  pthread_attr_setstacksize(
      &attributes, tbb::global_control::active_value(tbb::global_control::thread_stack_size));
  const auto wait_for_rest = [](void* gate) -> void* {
    const std::lock_guard passed(*static_cast<std::mutex*>(gate));
    return nullptr;
  };
  std::vector<pthread_t> threads(workers);
  unsigned started = 0;
  int refusal = 0;
  std::mutex gate;
  gate.lock();
  while (started < workers && refusal == 0) {
    refusal = pthread_create(&threads[started], &attributes, wait_for_rest, &gate);
    started += refusal == 0;
  }
  gate.unlock();
  for (unsigned index = 0; index < started; ++index) pthread_join(threads[index], nullptr);
  pthread_attr_destroy(&attributes);
  if (refusal == 0) return;
  throw SystemRefusal(fmt::format(
      "the system refused to start GC thread {} of {} ({}); lower -XX:ParallelGCThreads, or raise "
      "the process's limits",
      started + 2, workers + 1, std::generic_category().message(refusal)));
}

// Calls wait here and not in TBB's tasks, where a leak checker could not see their arguments.
class CallArena {
 public:
  explicit CallArena(unsigned threads) : arena_(static_cast<int>(threads), 0) {}

  void initialize() { arena_.initialize(); }
  void launch(Launcher::Entry entry, void* argument) {
    {
      const std::lock_guard lock(mutex_);
      calls_.emplace(entry, argument);
    }
    try {
      arena_.enqueue([this] { make_oldest_call(); });
    } catch (const std::bad_alloc&) {
      // The call is queued, so it is only late: a later task makes it.
    }
  }

 private:
  void make_oldest_call() {
    std::unique_lock lock(mutex_);
    const auto [entry, argument] = calls_.front();
    calls_.pop();
    lock.unlock();
    entry(argument);
  }

  // Static, since ThreadSanitizer cannot see that a worker's first lock follows the construction.
  static inline std::mutex mutex_;

  tbb::task_arena arena_;
  std::queue<std::pair<Launcher::Entry, void*>> calls_;
};

// Guards the spare arenas. It is held for every call into TBB too, since ThreadSanitizer cannot
// see how TBB orders its own lazy start-up between two heaps' threads.
std::mutex tbb_mutex;

// A dropped arena holds on to its workers until they tire of spinning, which takes long on a busy
// machine. Heaps that come and go would pile up hundreds of threads, so they reuse arenas. These
// are never destroyed: a static heap may end later, and a late call still needs its arena.
auto& spare_arenas() {
  static auto* const by_threads = new std::multimap<unsigned, std::unique_ptr<CallArena>>;
  return *by_threads;
}

std::unique_ptr<CallArena> take_arena(unsigned threads) {
  if (auto spare = spare_arenas().extract(threads)) return std::move(spare.mapped());
  require_room_for(threads);
  return std::make_unique<CallArena>(threads);
}

// Calls are enqueued and never waited for, so the collecting thread runs no TBB task: it may
// itself be in one, even a cancelled one.
class TbbLauncher final : public Launcher {
 public:
  explicit TbbLauncher(unsigned threads) : threads_(threads) {
    const std::lock_guard lock(tbb_mutex);
    arena_ = take_arena(threads);
    // TBB keeps to one thread a core unless told otherwise. The lowest such setting in a process
    // wins, so every heap asks for the same: TBB's own most.
    constexpr std::size_t most_threads = 257;
    if (static_cast<int>(threads) >= tbb::info::default_concurrency()) {
      oversubscription_.emplace(tbb::global_control::max_allowed_parallelism, most_threads);
    }
    arena_->initialize();
  }

  ~TbbLauncher() override {
    const std::lock_guard lock(tbb_mutex);
    spare_arenas().emplace(threads_, std::move(arena_));
    oversubscription_.reset();
  }

  void launch(Entry entry, void* argument) override {
    const std::lock_guard lock(tbb_mutex);
    arena_->launch(entry, argument);
  }

 private:
  std::optional<tbb::global_control> oversubscription_;
  unsigned threads_;
  std::unique_ptr<CallArena> arena_;
};

}  // namespace

std::shared_ptr<Launcher> make_tbb_launcher(unsigned threads) {
  static std::atomic<bool> has_forked = false;
  static const AfterFork after_fork{[] { has_forked = true; }};
  return has_forked ? nullptr : std::make_shared<TbbLauncher>(threads);
}

}  // namespace gclab
