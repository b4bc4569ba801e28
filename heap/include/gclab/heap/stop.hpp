// One stop of the world, and the collections within it.
#pragma once

#include <exception>
#include <functional>
#include <span>
#include <string>
#include <string_view>
#include <variant>
#include <vector>

#include <gclab/heap/clock.hpp>
#include <gclab/heap/collector.hpp>
#include <gclab/heap/events.hpp>
#include <gclab/heap/heap_view.hpp>

namespace gclab {

// What a collector works on during one collection.
struct Collection {
  // Every root that is not null. The collector updates these, and the heap writes them back.
  std::span<Narrow> roots;
  // The heap fills in times and occupancy. The collector adds the rest, and may change the kind
  // and the reason of a young collection that turns full.
  Pause& pause;
  const Clock& clock;

  template <class Work>
  void phase(std::string name, Work work) {
    const double start_ms = clock.now_ms();
    work();
    pause.phases.push_back({std::move(name), start_ms, clock.now_ms() - start_ms});
  }
};

// While it lasts, all other threads are parked, TLABs are retired and barriers are flushed.
// Its time runs from the request to stop until mutators may run again, less any verification.
class Stop final : public Notices {
 public:
  // Stops the world, runs `work`, resumes, and then tells the listeners what happened. Returns
  // false, having done nothing, if another thread's stop came first.
  static bool try_run(Heap& heap, Participant& requester, const std::function<void(Stop&)>& work);

  // Runs and records one collection. `work` must not throw: a half-moved heap cannot be unwound.
  // The heap need not be walkable after a young collection whose promotion failed, provided that
  // a full one comes next.
  void collect(PauseKind kind, std::string_view cause, std::string reason,
               const std::function<void(Collection&)>& work);

  void notice(Notice::Kind kind, std::string text) override;

  // Room from the Allocator of the mutator that asked for the stop, or null. It comes after the
  // stop's collections, or else is followed by one only if it failed.
  std::byte* allocate(std::size_t bytes);
  // Has a mutator that requested a collection wait, after the stop, for the cycle to end.
  void await_cycle() { awaits_cycle_ = true; }

  Occupancy occupancy() const { return heap_.occupancy(); }
  double now_ms() const { return heap_.clock().now_ms(); }
  HeapView view() const { return HeapView{heap_}; }

 private:
  friend class MutatorThread;
  Stop(Heap& heap, Participant& requester);

  void run(const std::function<void(Stop&)>& work) noexcept;
  void trace_from_roots(Pause& pause, const std::function<void(Collection&)>& work);
  void verify_heap(const char* when, const Pause& pause);
  void charge_time_to(Pause& pause);
  Pause* last_pause();
  void publish();

  Participant& requester_;
  Heap& heap_;
  double start_ms_;
  double safepoint_ms_ = 0;
  double charged_until_ms_;  // earlier time belongs to a pause, or to verification
  CpuTime charged_cpu_;
  bool is_walkable_ = true;
  bool awaits_cycle_ = false;
  bool has_allocated_ = false;
  std::exception_ptr error_;
  std::vector<std::variant<Pause, Notice>> events_;
};

}  // namespace gclab
