// The only file that includes oneTBB. See collectors/CMakeLists.txt.
#include <gclab/collectors/work/launcher.hpp>

#include <optional>

#include <oneapi/tbb/global_control.h>
#include <oneapi/tbb/info.h>
#include <oneapi/tbb/task_arena.h>

namespace gclab {
namespace {

// Calls are enqueued and never waited for, so the collecting thread runs no TBB task: it may
// itself be in one, even a cancelled one.
class TbbLauncher final : public Launcher {
 public:
  explicit TbbLauncher(unsigned threads) : arena_(static_cast<int>(threads), 0) {
    // TBB keeps to one thread a core unless told otherwise. The lowest such setting in a process
    // wins, so every heap asks for the same: TBB's own most.
    constexpr std::size_t most_threads = 257;
    if (static_cast<int>(threads) >= tbb::info::default_concurrency()) {
      oversubscription_.emplace(tbb::global_control::max_allowed_parallelism, most_threads);
    }
    arena_.initialize();
  }

  void launch(Entry entry, void* argument) override {
    arena_.enqueue([entry, argument] { entry(argument); });
  }

 private:
  std::optional<tbb::global_control> oversubscription_;
  tbb::task_arena arena_;
};

}  // namespace

std::shared_ptr<Launcher> make_tbb_launcher(unsigned threads) {
  return std::make_shared<TbbLauncher>(threads);
}

}  // namespace gclab
