#include <gclab/heap/fork.hpp>

#include <pthread.h>

#include <mutex>
#include <utility>
#include <vector>

namespace gclab {
namespace {

std::mutex repairs_mutex;  // held across a fork, so that the child has a whole list

// Never destroyed, since a static heap may end later.
std::vector<std::function<void()>*>& repairs() {
  static auto* const all = new std::vector<std::function<void()>*>;
  return *all;
}

void repair_child() {
  for (const auto* repair : repairs()) (*repair)();
  repairs_mutex.unlock();
}

}  // namespace

AfterFork::AfterFork(std::function<void()> repair) : repair_(std::move(repair)) {
  [[maybe_unused]] static const int once =
      pthread_atfork([] { repairs_mutex.lock(); }, [] { repairs_mutex.unlock(); }, repair_child);
  const std::lock_guard lock(repairs_mutex);
  repairs().push_back(&repair_);
}

AfterFork::~AfterFork() {
  const std::lock_guard lock(repairs_mutex);
  std::erase(repairs(), &repair_);
}

}  // namespace gclab
