// How far the live graph's shape lets tracing scale, after Barabash and Petrank's idealised trace
// utilisation. In a step each of p workers takes one ready object or array slice, oldest first, and
// whatever it is the first to reach is ready in the next step. Nothing else costs anything.
#include <algorithm>
#include <queue>
#include <span>

#include "run/inspect/inspector.hpp"

namespace gclab {
namespace {

// Oldest first, the tasks are taken in one order whatever the number of workers. So one trace
// serves for all: element n of its result is the number of tasks found once n are done.
class BreadthFirstTrace {
 public:
  explicit BreadthFirstTrace(const HeapView& heap) : codec_(heap.codec()) {
    heap.for_each_root([this](Object* root, const MutatorThread*) { reach(codec_.encode(root)); });
  }

  std::vector<std::size_t> found_after_each_task() && {
    std::vector<std::size_t> found{ready_.size()};
    while (!ready_.empty()) {
      scan(ready_.front());
      ready_.pop();
      found.push_back(found.size() + ready_.size());
    }
    return found;
  }

 private:
  static constexpr std::size_t slice_slots = 256;

  void reach(Narrow reference) {
    if (reference == 0) return;
    if (reference >= reached_.size()) reached_.resize(std::size_t{reference} + 1);
    if (reached_[reference]) return;
    reached_[reference] = true;
    Object* object = codec_.decode(reference);
    ready_.push(object->header().is_weak() ? std::span<Narrow>{} : object->slots());
  }

  void scan(std::span<Narrow> slots) {
    if (slots.size() <= slice_slots) {
      for (const Narrow reference : slots) reach(reference);
      return;
    }
    for (std::size_t at = 0; at < slots.size(); at += slice_slots) {
      ready_.push(slots.subspan(at, std::min(slice_slots, slots.size() - at)));
    }
  }

  Codec codec_;
  std::vector<bool> reached_;
  std::queue<std::span<Narrow>> ready_;
};

double ideal_speed_up(const std::vector<std::size_t>& found, unsigned workers) {
  const std::size_t tasks = found.back();
  std::size_t steps = 0;
  for (std::size_t done = 0; done < tasks; ++steps) done = std::min(done + workers, found[done]);
  return static_cast<double>(tasks) / static_cast<double>(steps);
}

}  // namespace

std::vector<PredictedSpeedUp> predict_speed_up(const HeapView& heap) {
  const std::vector<std::size_t> found = BreadthFirstTrace(heap).found_after_each_task();
  std::vector<PredictedSpeedUp> points;
  if (found.back() == 0) return points;
  for (const unsigned workers :
       {1U, 2U, 3U, 4U, 6U, 8U, 12U, 16U, 24U, 32U, 48U, 64U, 96U, 128U, 192U, 256U}) {
    points.push_back({workers, ideal_speed_up(found, workers)});
  }
  return points;
}

}  // namespace gclab
