#include "semispace.hpp"

#include <cstring>
#include <memory>

#include <fmt/format.h>

#include <gclab/heap/stop.hpp>

using namespace gclab;

namespace {

// One collection's copying. To-space is its own work queue: the objects below `scanned_` refer only
// to copies, and those between it and `free_` may still refer to from-space.
class Evacuation {
 public:
  Evacuation(Codec codec, Space& to, bool clears_soft_references)
      : codec_(codec),
        to_(to),
        scanned_(to.allocate(to.capacity())),  // enough for anything: from-space is no larger
        free_(scanned_),
        clears_soft_references_(clears_soft_references) {}

  // Copies the object that `slot` refers to, unless that has been done, and updates the slot.
  void evacuate(Narrow& slot) {
    if (slot == 0) return;
    Object* object = codec_.decode(slot);
    const Header header = object->header();
    if (header.is_forwarded()) {
      slot = header.forwardee();
      return;
    }
    std::memcpy(free_, object, header.size_bytes());
    slot = codec_.encode(free_);
    object->set_header(Header::forwarding_to(slot));
    free_ += header.size_bytes();
    ++copied_;
  }

  void scan() {
    while (scanned_ != free_) {
      Object* copy = Object::at(scanned_);
      scanned_ = copy->end();
      if (lets_go(copy->header())) {
        undecided_.push_back(copy->first_slot());
      } else {
        for (Narrow& slot : copy->slots()) evacuate(slot);
      }
    }
  }

  // A weak reference follows its referent if something stronger has copied it, and is null if not.
  void finish() {
    for (Narrow* slot : undecided_) {
      if (*slot == 0) continue;
      const Header referent = codec_.decode(*slot)->header();
      *slot = referent.is_forwarded() ? referent.forwardee() : 0;
    }
    to_.set_top(free_);
  }

  std::uint64_t copied() const { return copied_; }

 private:
  bool lets_go(Header header) const {
    return header.is_weak() || (header.is_soft() && clears_soft_references_);
  }

  Codec codec_;
  Space& to_;
  std::byte* scanned_;
  std::byte* free_;
  bool clears_soft_references_;
  std::vector<Narrow*> undecided_;  // the slots that do not keep their referents alive
  std::uint64_t copied_ = 0;
};

}  // namespace

CollectorEntry Semispace::entry() {
  return {.name = "semispace",
          .description = "Cheney's copying collector, on one thread",
          .make = [](const Options& options) { return std::make_unique<Semispace>(options); },
          .has_threads = false};
}

Semispace::Semispace(const Options& options)
    : memory_(options.max_heap_bytes, {options.huge_pages, options.pre_touch}) {
  const std::size_t half_bytes = options.max_heap_bytes / 2;
  memory_.commit({memory_.begin(), memory_.end()});
  halves_[0].place({memory_.begin(), half_bytes});
  halves_[1].place({memory_.begin() + half_bytes, half_bytes});
}

std::vector<NamedSpace> Semispace::spaces() const {
  return {{.name = "heap", .space = &halves_[current_]},
          {.name = "to", .space = &halves_[1 - current_], .is_to_space = true}};
}

// Soft references are cleared only when the alternative is to run out of memory.
std::byte* Semispace::collect_and_allocate(Stop& stop, std::size_t bytes) {
  for (const Request::Scope scope : {Request::Scope::full, Request::Scope::maximal}) {
    collect(stop, {scope, "Allocation Failure",
                   fmt::format("the heap had {} of the {} wanted", format_size(nursery().free()),
                               format_size(bytes))});
    if (std::byte* room = nursery().allocate(bytes)) return room;
  }
  return nullptr;
}

// With one generation, even a request for a young collection gets a full one.
void Semispace::collect(Stop& stop, const Request& request) {
  stop.collect(PauseKind::full, request.cause, request.reason, [&](Collection& collection) {
    const double start_ms = collection.clock.now_ms();
    Evacuation evacuation(codec(), halves_[1 - current_], request.scope == Request::Scope::maximal);
    collection.phase("roots", [&] {
      for (Narrow& root : collection.roots) evacuation.evacuate(root);
    });
    collection.phase("copy", [&] { evacuation.scan(); });
    collection.phase("finish", [&] { evacuation.finish(); });
    halves_[current_].clear();
    current_ = 1 - current_;

    WorkerRecord& worker = collection.pause.workers.emplace_back();
    worker.objects = evacuation.copied();
    worker.busy_ms = collection.clock.now_ms() - start_ms;
    worker.spans = {{WorkerSpan::State::busy, start_ms, worker.busy_ms}};
  });
}
