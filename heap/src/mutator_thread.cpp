#include <gclab/heap/mutator_thread.hpp>

#include <utility>

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <gclab/heap/collector_thread.hpp>
#include <gclab/heap/errors.hpp>
#include <gclab/heap/stop.hpp>

namespace gclab {
namespace {

std::string describe_spaces(const Occupancy& spaces) {
  std::vector<std::string> each;
  for (const SpaceUsage& space : spaces) {
    each.push_back(fmt::format("{} {} of {}", space.name, format_size(space.used),
                               format_size(space.capacity)));
  }
  return fmt::format("{}", fmt::join(each, ", "));
}

// Before a poll: a cycle's pause must not take for roots what a scenario has dropped.
void prepare_if_wanted(const Participant& participant, const std::function<void()>& before_stop) {
  if (before_stop && participant.is_wanted()) before_stop();
}

}  // namespace

MutatorThread::MutatorThread(Heap& heap, std::string name, bool has_fast_path)
    : codec_(heap.collector().codec()),
      heap_(heap),
      participant_(heap.safepoint_, std::move(name), this),
      buffer_(has_fast_path && heap.options().uses_tlabs() ? tlab_ : slow_buffer_) {
  if (is_heap_abandoned()) heap.safepoint_.throw_if_cancelled();
  allocator_ = heap.collector().make_allocator(*this);
  if (heap.collector_thread_) heap.collector_thread_->add_mutator();
}

MutatorThread::~MutatorThread() {
  if (is_heap_abandoned()) return;
  retire_buffer();
  allocator_.reset();
  participant_.leave();
  if (heap_.collector_thread_) heap_.collector_thread_->remove_mutator();
}

void MutatorThread::hand_over() {
  retire_buffer();
  flush_barrier();
}

void MutatorThread::retire_buffer() {
  if (!std::exchange(is_refilling_, false)) uncounted_bytes_ -= buffer_.free();
  count_allocated_bytes();
  allocator_->retire(buffer_);
  check(buffer_.free() == 0, "an allocator left room in a retired TLAB");
}

// Callers pass std::ref() where a std::function would allocate: memory may be short until the stop
// frees the reserve.
bool MutatorThread::try_stop(const std::function<void(Stop&)>& work) {
  epoch_.advance();
  if (before_stop_) before_stop_();
  return Stop::try_run(heap_, participant_, work);
}

void MutatorThread::settle() {
  if (before_stop_ && !heap_.collector().cycle_phase().name.empty()) before_stop_();
  poll();
  if (!heap_.collector_thread_) return;
  heap_.collector_thread_->await(participant_, [] { return false; });
}

bool MutatorThread::step_cycle() {
  poll();
  return heap_.collector_thread_ && heap_.collector_thread_->try_step(participant_);
}

void MutatorThread::stall_until(const std::function<bool()>& has_room) {
  if (is_stopping_ || !heap_.collector_thread_) return;
  if (heap_.collector().cycle_phase().name.empty()) return;
  Stall stall{heap_.clock().now_ms()};
  heap_.collector_thread_->await(participant_, has_room);
  stall.duration_ms = heap_.clock().now_ms() - stall.start_ms;
  heap_.tell_listeners([&stall](Listener& listener) { listener.on_stall(stall); });
}

void MutatorThread::collect() {
  prepare_if_wanted(participant_, before_stop_);
  poll();
  if (!heap_.options().disable_explicit_gc) collect(heap_.system_gc_);
}

void MutatorThread::collect(const Request& request) {
  bool awaits_cycle = false;
  const auto serve = [&](Stop& stop) {
    heap_.collector().collect(stop, request);
    awaits_cycle = stop.awaits_cycle_;
  };
  while (!try_stop(std::ref(serve))) {
  }
  if (awaits_cycle) settle();
}

void MutatorThread::inspect(const std::function<void(const HeapView&)>& look) {
  while (!try_stop([&look](Stop& stop) { look(stop.view()); })) {
  }
}

void MutatorThread::collect_if_due() {
  const std::uint64_t period = heap_.options().collect_every;
  if ((heap_.allocations_.fetch_add(1, std::memory_order_relaxed) + 1) % period != 0) return;
  collect({Request::Scope::young, "Collect Every",
           fmt::format("--collect-every asks for one every {} allocations", period)});
}

// An allocator that refills every few objects cannot afford an atomic addition each time.
std::byte* MutatorThread::allocate_without_collecting(std::size_t bytes) {
  if (bytes <= buffer_.free()) return buffer_.take(bytes);
  uncounted_bytes_ -= buffer_.free();
  is_refilling_ = true;
  std::byte* room = allocator_->allocate(buffer_, bytes);
  is_refilling_ = false;
  uncounted_bytes_ += buffer_.free() + (room != nullptr ? bytes : 0);
  if (static_cast<std::ptrdiff_t>(uncounted_bytes_) >= 32 * 1024) count_allocated_bytes();
  if (heap_.collector_thread_) heap_.collector_thread_->wake_if_due();
  return room;
}

void MutatorThread::count_allocated_bytes() {
  heap_.allocated_bytes_.fetch_add(std::exchange(uncounted_bytes_, 0), std::memory_order_relaxed);
}

std::byte* MutatorThread::allocate_slowly(std::size_t bytes) {
  prepare_if_wanted(participant_, before_stop_);
  poll();
  if (heap_.options().collect_every != 0) collect_if_due();
  std::byte* room = allocate_without_collecting(bytes);
  return room != nullptr ? room : collect_and_allocate(bytes);
}

[[gnu::noinline]] std::byte* MutatorThread::collect_and_allocate(std::size_t bytes) {
  std::byte* room = nullptr;
  std::string error = "Java heap space";
  const auto collect_for_room = [&](Stop& stop) {
    try {
      room = heap_.collector().collect_and_allocate(stop, bytes);
    } catch (const SystemRefusal&) {
      throw;
    } catch (const OutOfMemory& given_up) {
      error = given_up.what();
    }
    // In case a listener throws before the caller makes the object.
    if (room != nullptr) Object::create(room, Header::filler(bytes));
    if (room != nullptr && !stop.has_allocated_) uncounted_bytes_ += bytes;
  };
  // If another mutator's stop comes first, it has probably made room for this one too.
  while (room == nullptr && !try_stop(std::ref(collect_for_room)))
    room = allocate_without_collecting(bytes);

  if (room == nullptr) {
    run_out_of_memory(fmt::format("{}: no room for {} ({} in use); raise -Xmx or keep less alive",
                                  error, format_size(bytes), describe_spaces(heap_.occupancy())));
  }
  return room;
}

void MutatorThread::charge_metadata(std::size_t bytes, Global<Weak<void>> owner) {
  using Limit = MetadataArea::Limit;
  MetadataArea& area = heap_.metadata_;
  const auto wanting = [&](const char* limit_name, std::size_t limit) {
    return fmt::format("{} of metadata on top of {} would pass the {} of {}", format_size(bytes),
                       format_size(area.usage().used), limit_name, format_size(limit));
  };
  bool loaded = false;
  const auto collect_and_load = [&](Stop& stop) {
    const auto try_after = [&](Request::Scope scope) {
      heap_.collector().collect(
          stop, {scope, "Metadata GC Threshold", wanting("mark", area.usage().capacity)});
      return loaded = area.try_load(bytes, owner, Limit::maximum);
    };
    // The program does not wait for a cycle, as long as the area can grow.
    if (heap_.collector().is_concurrent() && try_after(Request::Scope::cycle)) return;
    if (try_after(Request::Scope::full)) return;
    heap_.collector().collect(stop, {Request::Scope::maximal, "Last ditch collection",
                                     wanting("maximum", area.max_bytes())});
    loaded = area.try_load(bytes, owner, Limit::maximum);
  };
  do {
    loaded = area.try_load(bytes, owner, Limit::mark);
  } while (!loaded && !try_stop(collect_and_load));

  if (!loaded) {
    run_out_of_memory(fmt::format("Metaspace: {}; raise -XX:MaxMetaspaceSize",
                                  wanting("maximum", area.max_bytes())));
  }
}

void MutatorThread::refuse_array(std::size_t length) {
  throw BadInput(
      fmt::format("an array of {} elements is past the limit of {}", length, max_array_length));
}

void MutatorThread::run_out_of_memory(const std::string& message) {
  heap_.notice(Notice::Kind::out_of_memory, message + ".");
  inspect([this](const HeapView& view) {
    heap_.tell_listeners([&view](Listener& listener) { listener.on_out_of_memory(view); });
  });
  throw OutOfMemory(message);
}

Blocking::Blocking(MutatorThread& mutator) : mutator_(mutator) {
  mutator.epoch_.advance();
  mutator.participant_.block();
}

Blocking::~Blocking() { mutator_.participant_.unblock(); }

}  // namespace gclab
