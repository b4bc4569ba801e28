#include <gclab/heap/stop.hpp>

#include <algorithm>
#include <exception>

#include <fmt/format.h>

#include <gclab/heap/errors.hpp>
#include <gclab/heap/mutator_thread.hpp>

namespace gclab {

Stop::Stop(MutatorThread& requester)
    : requester_(requester),
      heap_(requester.heap()),
      start_ms_(now_ms()),
      charged_until_ms_(start_ms_),
      charged_cpu_(CpuTime::now()) {}

bool Stop::try_run(MutatorThread& requester, const std::function<void(Stop&)>& work) {
  Stop stop(requester);
  Heap& heap = stop.heap_;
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
  if (!heap.safepoint_.try_stop(requester, heap.options().safepoint_patience, name_the_late)) {
    requester.poll();
    return false;
  }

  std::exception_ptr error;
  try {
    stop.run(work);
  } catch (...) {
    error = std::current_exception();
  }
  // The clock stops first: a mutator that wakes may take this thread's core for a while.
  if (Pause* last = stop.last_pause()) stop.charge_time_to(*last);
  heap.safepoint_.resume();
  // No other stop can collect before this thread parks, so events arrive in order.
  stop.publish();
  if (error) std::rethrow_exception(error);
  return true;
}

void Stop::run(const std::function<void(Stop&)>& work) {
  safepoint_ms_ = now_ms() - start_ms_;
  const std::lock_guard lock(heap_.globals_.mutex());
  heap_.safepoint_.for_each_mutator([](MutatorThread& mutator) { mutator.hand_over(); });
  work(*this);
  if (heap_.options().verify_after && !is_walkable_) verify_heap("after", *last_pause());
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
  if (pause.kind == PauseKind::full) heap_.metadata_.unload_dead(requester_);
  if (pause.name.empty()) pause.name = default_pause_name(pause.kind);
  pause.after = occupancy();
  pause.metadata_after = heap_.metadata();
  is_walkable_ = pause.kind == PauseKind::full || !pause.promotion_failed;
  charge_time_to(pause);

  const Pause& recorded = std::get<Pause>(events_.emplace_back(std::move(pause)));
  if (heap_.options().verify_after && is_walkable_) verify_heap("after", recorded);
}

// Roots are handed over as Narrows, so that a collector has one kind of slot to deal with.
void Stop::trace_from_roots(Pause& pause, const std::function<void(Collection&)>& work) noexcept {
  const Codec codec = heap_.collector().codec();
  std::vector<Object**> cells;
  std::vector<Narrow> roots;
  view().for_each_root([&](Object*& root, const MutatorThread* /*owner*/) {
    cells.push_back(&root);
    roots.push_back(codec.encode(root));
  });
  Collection collection{roots, pause, heap_.clock()};
  work(collection);
  for (std::size_t i = 0; i < cells.size(); ++i) *cells[i] = codec.decode(roots[i]);
}

void Stop::verify_heap(const char* when, const Pause& pause) {
  const std::vector<std::string> faults = verify(view());
  charged_until_ms_ = now_ms();
  charged_cpu_ = CpuTime::now();
  if (faults.empty()) return;

  std::string report =
      fmt::format("the verifier found {} fault{} {} a {} collection in stop {}:", faults.size(),
                  faults.size() == 1 ? "" : "s", when,
                  pause.kind == PauseKind::full ? "full" : "young", pause.stop);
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

void Stop::publish() {
  for (const auto& event : events_) {
    heap_.tell_listeners([&event](Listener& listener) {
      if (const Pause* pause = std::get_if<Pause>(&event)) {
        listener.on_pause(*pause);
      } else {
        listener.on_notice(std::get<Notice>(event));
      }
    });
  }
}

}  // namespace gclab
