#include <gclab/heap/mutator_thread.hpp>

#include <algorithm>
#include <utility>

#include <fmt/format.h>

#include <gclab/heap/errors.hpp>
#include <gclab/heap/stop.hpp>

namespace gclab {
namespace {

// A mutator polls when it refills, so the upper bound also bounds the time to a safepoint.
std::size_t tlab_bytes_in(const Space& nursery) {
  return std::clamp(round_down(nursery.capacity() / 64, word_bytes), 2 * KB, 128 * KB);
}

std::string describe_spaces(const Occupancy& spaces) {
  std::string text;
  for (const SpaceUsage& space : spaces) {
    text += fmt::format("{}{} {} of {}", text.empty() ? "" : ", ", space.name,
                        format_size(space.used), format_size(space.capacity));
  }
  return text;
}

}  // namespace

MutatorThread::MutatorThread(Heap& heap, std::string name)
    : codec_(heap.collector().codec()),
      heap_(heap),
      name_(std::move(name)),
      number_(heap.safepoint_.attach(*this)) {}

MutatorThread::~MutatorThread() {
  retire_tlab();
  heap_.safepoint_.detach(*this);
}

std::string MutatorThread::name() const {
  return name_.empty() ? fmt::format("mutator {}", number_) : name_;
}

void MutatorThread::attend() {
  { const Blocking parked(*this); }
  heap_.safepoint_.throw_if_cancelled();
}

void MutatorThread::hand_over() {
  retire_tlab();
  flush_barrier();
}

void MutatorThread::retire_tlab() {
  heap_.allocated_bytes_.fetch_sub(tlab_.free(), std::memory_order_relaxed);
  tlab_.retire();
}

bool MutatorThread::try_stop(const std::function<void(Stop&)>& work) {
  epoch_.advance();
  if (before_stop_) before_stop_();
  return Stop::try_run(*this, work);
}

void MutatorThread::collect() {
  poll();
  if (!heap_.options().disable_explicit_gc) collect(Request{});
}

void MutatorThread::collect(const Request& request) {
  while (!try_stop([&](Stop& stop) { heap_.collector().collect(stop, request); })) {
  }
}

void MutatorThread::inspect(const std::function<void(const HeapView&)>& look) {
  while (!try_stop([&look](Stop& stop) { look(stop.view()); })) {
  }
}

void MutatorThread::collect_if_due() {
  const std::uint64_t period = heap_.options().collect_every;
  if (period == 0) return;
  if ((heap_.allocations_.fetch_add(1, std::memory_order_relaxed) + 1) % period != 0) return;
  collect({Request::Scope::young, "Collect Every",
           fmt::format("--collect-every asks for one every {} allocations", period)});
}

std::byte* MutatorThread::allocate_without_collecting(std::size_t bytes) {
  Collector& collector = heap_.collector();
  const std::size_t tlab_bytes = tlab_bytes_in(collector.nursery());
  // Counting allocations takes them all off the fast path.
  const bool uses_tlab = heap_.options().use_tlab && heap_.options().collect_every == 0;
  const std::size_t unused = tlab_.free();
  std::byte* room = nullptr;
  if (uses_tlab && bytes <= tlab_bytes / 8) {
    if (tlab_.refill(collector.nursery(), bytes, tlab_bytes)) room = tlab_.take(bytes);
  } else {
    tlab_.retire_if_last();
  }
  heap_.allocated_bytes_.fetch_add(tlab_.free() - unused, std::memory_order_relaxed);
  return room != nullptr ? room : collector.allocate(bytes, heap_);
}

std::byte* MutatorThread::allocate_slowly(std::size_t bytes) {
  poll();
  collect_if_due();
  std::byte* room = nullptr;
  std::string error = "Java heap space";
  const auto collect_for_room = [&](Stop& stop) {
    try {
      room = heap_.collector().collect_and_allocate(stop, bytes);
    } catch (const OutOfMemory& given_up) {
      error = given_up.what();
    }
    // In case a listener throws before the caller makes the object.
    if (room != nullptr) Object::create(room, Header::filler(bytes));
  };
  // If another mutator's stop comes first, it has probably made room for this one too.
  do {
    room = allocate_without_collecting(bytes);
  } while (room == nullptr && !try_stop(collect_for_room));

  if (room == nullptr) {
    run_out_of_memory(fmt::format("{}: no room for {} ({} in use); raise -Xmx or keep less alive",
                                  error, format_size(bytes), describe_spaces(heap_.occupancy())));
  }
  heap_.allocated_bytes_.fetch_add(bytes, std::memory_order_relaxed);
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
    heap_.collector().collect(stop, {Request::Scope::full, "Metadata GC Threshold",
                                     wanting("mark", area.usage().capacity)});
    loaded = area.try_load(bytes, owner, Limit::maximum);
    if (loaded) return;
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
  if (mutator.blocking_scopes_++ == 0) mutator.heap_.safepoint_.park(mutator);
}

Blocking::~Blocking() {
  if (--mutator_.blocking_scopes_ == 0) mutator_.heap_.safepoint_.unpark(mutator_);
}

}  // namespace gclab
