#include <gclab/heap/stop.hpp>

#include <algorithm>
#include <exception>
#include <functional>
#include <mutex>

#include <fmt/format.h>

#include <gclab/heap/collector_thread.hpp>
#include <gclab/heap/errors.hpp>
#include <gclab/heap/mutator_thread.hpp>

namespace gclab {

Stop::Stop(Heap& heap, Participant& requester)
    : requester_(requester),
      heap_(heap),
      start_ms_(now_ms()),
      charged_until_ms_(start_ms_),
      charged_cpu_(CpuTime::now()) {}

bool Stop::try_run(Heap& heap, Participant& requester, const std::function<void(Stop&)>& work) {
  if (heap.is_abandoned_) heap.safepoint_.throw_if_cancelled();
  Stop stop(heap, requester);
  const auto name_the_late = [&heap](const std::string& names) noexcept {
    try {
      heap.notice(Notice::Kind::slow_safepoint,
                  fmt::format("A collection has waited {} ms for {} to reach a safepoint; a thread "
                              "that does not allocate must poll, or block in a Blocking scope.",
                              heap.options().safepoint_patience.count(), names));
    } catch (...) {
      heap.cancel(std::current_exception());
    }
  };
  heap.collector().expect_stop();
  // Events arrive in order. No other stop can collect before this thread parks, and the listeners
  // are locked before the world resumes, so no thread can tell them of what follows this stop.
  std::unique_lock listeners(heap.listeners_mutex_, std::defer_lock);
  const auto run = [&] {
    stop.run(work);
    listeners.lock();
  };
  if (!requester.try_stop(heap.options().safepoint_patience, name_the_late, std::ref(run)))
    return false;

  stop.publish();
  listeners.unlock();
  stop.events_ = {};
  heap.refill_reserve();
  if (heap.collector_thread_) heap.collector_thread_->end_rest();
  if (stop.error_) std::rethrow_exception(stop.error_);
  return true;
}

void Stop::run(const std::function<void(Stop&)>& work) noexcept {
  safepoint_ms_ = now_ms() - start_ms_;
  const std::lock_guard lock(heap_.globals_.mutex());
  MutatorThread* const mutator = requester_.mutator();
  heap_.reserve_ = {};
  if (mutator != nullptr) mutator->is_stopping_ = true;
  try {
    heap_.safepoint_.for_each_mutator([](MutatorThread& each) { each.hand_over(); });
    work(*this);
    if (heap_.options().verify_after && !is_walkable_) verify_heap("after", *last_pause());
  } catch (...) {
    error_ = std::current_exception();
  }
  heap_.safepoint_.for_each_mutator([](MutatorThread& each) { each.resume_barrier(); });
  if (mutator != nullptr) mutator->is_stopping_ = false;
  // The clock stops first: a mutator that wakes may take this thread's core for a while.
  if (Pause* last = last_pause()) charge_time_to(*last);
}

std::byte* Stop::allocate(std::size_t bytes) {
  MutatorThread& mutator = *requester_.mutator();
  std::byte* room = mutator.allocate_without_collecting(bytes);
  has_allocated_ = room != nullptr;
  if (room == nullptr) mutator.retire_buffer();
  return room;
}

void Stop::collect(PauseKind kind, std::string_view cause, std::string reason,
                   const std::function<void(Collection&)>& work) {
  Pause pause;
  pause.kind = kind;
  pause.cause = cause;
  pause.reason = std::move(reason);
  pause.mutator = requester_.number();
  pause.start_ms = charged_until_ms_;
  if (last_pause() == nullptr) {
    ++heap_.stops_;
    pause.safepoint_ms = safepoint_ms_;
    pause.last_to_stop = heap_.safepoint_.last_to_park();
  }
  pause.stop = heap_.stops_ - 1;
  if (heap_.options().verify_before && is_walkable_) {
    charge_time_to(pause);
    verify_heap("before", pause);
    pause.start_ms = charged_until_ms_ - pause.duration_ms;
  }

  pause.before = occupancy();
  pause.metadata_before = heap_.metadata();
  trace_from_roots(pause, work);
  if (pause.kind == PauseKind::full || pause.kind == PauseKind::cycle)
    heap_.metadata_.unload_dead();
  if (pause.name.empty()) pause.name = default_pause_name(pause.kind);
  pause.after = occupancy();
  pause.metadata_after = heap_.metadata();
  is_walkable_ = pause.kind == PauseKind::full || !pause.promotion_failed;
  charge_time_to(pause);

  const Pause& recorded = std::get<Pause>(events_.emplace_back(std::move(pause)));
  if (heap_.options().verify_after && is_walkable_) verify_heap("after", recorded);
}

// Roots are handed over as Narrows, so that a collector has one kind of slot to deal with.
void Stop::trace_from_roots(Pause& pause, const std::function<void(Collection&)>& work) {
  const Codec codec = heap_.collector().codec();
  std::vector<Narrow>& roots = heap_.globals_.root_buffer();
  roots.clear();
  view().for_each_root(
      [&](Object* root, const MutatorThread* /*owner*/) { roots.push_back(codec.encode(root)); });
  [&]() noexcept {
    Collection collection{roots, pause, heap_.clock()};
    work(collection);
    const Narrow* next = roots.data();
    view().for_each_root(
        [&](Object*& root, const MutatorThread* /*owner*/) { root = codec.decode(*next++); });
  }();
}

void Stop::verify_heap(const char* when, const Pause& pause) {
  const std::vector<std::string> faults = verify(view());
  charged_until_ms_ = now_ms();
  charged_cpu_ = CpuTime::now();
  if (faults.empty()) return;

  std::string report =
      fmt::format("the verifier found {} fault{} {} a {} collection in stop {}:", faults.size(),
                  faults.size() == 1 ? "" : "s", when, name_of(pause.kind), pause.stop);
  if (!is_walkable_) report += "\n  its promotion failed, and no full collection followed";
  for (const std::string& fault : faults) report += "\n  " + fault;
  heap_.cancel(std::make_exception_ptr(HeapDamaged(report)));
  throw HeapDamaged(report);
}

void Stop::charge_time_to(Pause& pause) {
  const CpuTime cpu = CpuTime::now();
  const double until_ms = now_ms();
  pause.duration_ms += until_ms - charged_until_ms_;
  pause.user_ms += cpu.user_ms - charged_cpu_.user_ms;
  pause.system_ms += cpu.system_ms - charged_cpu_.system_ms;
  for (WorkerRecord& worker : pause.workers) {
    worker.idle_ms = std::max(0.0, pause.duration_ms - worker.busy_ms);
  }
  charged_until_ms_ = until_ms;
  charged_cpu_ = cpu;
}

Pause* Stop::last_pause() {
  for (auto event = events_.rbegin(); event != events_.rend(); ++event) {
    if (Pause* pause = std::get_if<Pause>(&*event)) return pause;
  }
  return nullptr;
}

void Stop::notice(Notice::Kind kind, std::string text) {
  events_.emplace_back(Notice{kind, std::move(text), now_ms(), occupancy()});
}

// Needs the listeners' mutex.
void Stop::publish() {
  for (const auto& event : events_) {
    for (Listener* listener : heap_.listeners_) {
      if (const Pause* pause = std::get_if<Pause>(&event)) {
        listener->on_pause(*pause);
      } else {
        listener->on_notice(std::get<Notice>(event));
      }
    }
  }
}

}  // namespace gclab
