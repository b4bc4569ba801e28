#include "run/observed_heap.hpp"

#include <iostream>
#include <utility>

namespace gclab {

ObservedHeap::ObservedHeap(std::unique_ptr<Heap> heap, ParsedFlags flags, const RunRequest& request,
                           Run& run)
    : heap_(std::move(heap)),
      flags_(std::move(flags)),
      request_(request),
      run_(run),
      logs_(flags_.options, *heap_, request.console),
      inspector_(request.inspection, flags_.options, request.console),
      recorder_(*heap_, run, request.keeps_pauses) {
  run.max_heap_bytes = flags_.options.max_heap_bytes;
  if (request.explain) {
    explainer_.emplace(request.console)
        .start(flags_.options.collector, flags_.ineffective, heap_->occupancy());
  }
  heap_->add_listener(recorder_);
  heap_->add_listener(logs_);
  if (explainer_) heap_->add_listener(*explainer_);
  heap_->add_listener(inspector_);
  heap_->add_listener(*this);  // last, since it may end the run
}

void ObservedHeap::on_notice(const Notice& notice) {
  if (notice.kind == Notice::Kind::out_of_memory) out_of_memory_ = notice.text;
  if (notice.kind == Notice::Kind::slow_safepoint) std::cerr << "gclab: " + notice.text + '\n';
}

void ObservedHeap::on_out_of_memory(const HeapView& /*heap*/) {
  if (!flags_.options.exit_on_out_of_memory) return;
  const auto fatal = std::make_exception_ptr(
      FatalOutOfMemory(out_of_memory_ + " -XX:+ExitOnOutOfMemoryError ends the run here."));
  heap_->cancel(fatal);
  std::rethrow_exception(fatal);
}

void ObservedHeap::at_end(MutatorThread& mutator) {
  recorder_.stop_clocks();
  if (!request_.inspection.is_wanted()) return;
  mutator.inspect([this](const HeapView& view) {
    inspector_.at_end(view);
    if (request_.inspection.predict_speed_up) run_.predicted_speed_up = predict_speed_up(view);
  });
}

void ObservedHeap::finish() {
  recorder_.finish();
  if (explainer_) explainer_->finish(run_.final);
  logs_.finish();
  if (run_.status == RunStatus::out_of_memory) std::cerr << inspector_.out_of_memory_text();
}

}  // namespace gclab
