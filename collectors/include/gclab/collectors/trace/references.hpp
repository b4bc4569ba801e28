// The weak and soft references that a trace has met, whose referents it judges once it is over.
#pragma once

#include <algorithm>
#include <array>
#include <atomic>
#include <cstddef>
#include <utility>
#include <vector>

#include <gclab/collectors/work/gang.hpp>
#include <gclab/heap/object.hpp>

namespace gclab {

enum class SoftReferences : bool { keep, clear };

// Whether a trace leaves the object's one slot alone.
inline bool holds_weakly(Header header, SoftReferences soft) {
  return header.is_weak() || (header.is_soft() && soft == SoftReferences::clear);
}

// The lists run through the references' own links, so they take no memory.
class DiscoveredReferences {
 public:
  DiscoveredReferences(Codec codec, unsigned workers) : codec_(codec), workers_(workers) {}

  // Does nothing if the reference is listed already. Relaxed: the end of the trace publishes it.
  void add(unsigned worker, Object* reference) {
    Lists& own = workers_[worker];
    Narrow& head = own.heads[own.count++ / run_length % own.heads.size()];
    Narrow unlisted = 0;
    if (std::atomic_ref(reference->link())
            .compare_exchange_strong(unlisted, head == 0 ? end_of_list : head,
                                     std::memory_order_relaxed)) {
      head = codec_.encode(reference);
    }
  }

  // Calls `visit(worker, slot)` once for each, on all of the gang, and empties the lists.
  template <class Visit>
  void take_each(Gang& gang, Visit visit) {
    if (std::ranges::none_of(workers_, [](const Lists& own) { return own.count != 0; })) return;
    gang.for_each(workers_.size() * list_count, [&](unsigned worker, std::size_t list) {
      for (Narrow next = workers_[list / list_count].heads[list % list_count];
           next > end_of_list;) {
        Object* reference = codec_.decode(next);
        next = std::exchange(reference->link(), 0);
        visit(worker, reference->first_slot());
      }
    });
    std::ranges::fill(workers_, Lists{});
  }

 private:
  static constexpr Narrow end_of_list = 1;  // in the guard page
  static constexpr std::size_t list_count = 14;
  static constexpr std::size_t run_length = 1024;

  // Several, so that all workers can share what one has found.
  struct alignas(cache_line_bytes) Lists {
    std::array<Narrow, list_count> heads = {};
    std::size_t count = 0;
  };

  Codec codec_;
  std::vector<Lists> workers_;
};

}  // namespace gclab
