// A verified G1 heap of 1 MB regions, whose cycle advances only when a test says so.
#pragma once

#include <algorithm>
#include <array>
#include <optional>
#include <string>

#include <gmock/gmock.h>

#include "support/rig.hpp"

namespace gclab {

inline constexpr const char* scanning_roots = "Concurrent Scan Root Regions";
inline constexpr const char* marking = "Concurrent Mark From Roots";
inline constexpr const char* before_remark = "Pause Remark";
inline constexpr const char* rebuilding = "Concurrent Rebuild Remembered Sets";
inline constexpr const char* before_cleanup = "Pause Cleanup";
inline constexpr std::array g1_phases{"Concurrent Clear Claimed Marks",
                                      scanning_roots,
                                      marking,
                                      "Concurrent Preclean",
                                      before_remark,
                                      rebuilding,
                                      before_cleanup,
                                      "Concurrent Cleanup for Next Mark"};

class G1Rig {
 public:
  explicit G1Rig(const std::string& flags = "")
      : rig("-XX:+UseG1GC -Xms32m -Xmx32m -Xmn8m -XX:InitiatingHeapOccupancyPercent=100 "
            "-XX:-G1UseAdaptiveIHOP -XX:G1HeapWastePercent=0 -XX:ParallelGCThreads=3 " +
            flags) {}

  std::string_view phase() const { return rig.heap.collector().cycle_phase().name; }
  void advance_to(std::string_view name) {
    while (phase() != name) ASSERT_TRUE(m.step_cycle()) << "the cycle ended before " << name;
  }
  void start_cycle(std::string_view until = g1_phases[0]) {
    m.collect({Request::Scope::cycle});
    advance_to(until);
  }
  // Returns how many of the pauses were mixed.
  std::size_t collect_candidates() {
    const std::size_t before = count("Pause Young (Mixed)");
    do {
      collect_young(m);
    } while (regions_marked('C') != 0);
    return count("Pause Young (Mixed)") - before;
  }

  Ref<TestNode> node(std::int64_t value) { return m.make(rig.node, nullptr, nullptr, value); }
  std::int64_t value_in(const Field<void>& field) { return m.load(field).as<TestNode>()->value; }
  // An array whose nodes fill that many old regions, of which every other one is then dropped. Each
  // has ballast, so that the verifier has few objects to walk.
  Ref<Refs<>> sparse_old(std::size_t regions) {
    const Root<Refs<>> array{m, m.make_refs(regions * MB / KB)};
    for (std::size_t i = 0; i < array->size(); ++i) {
      const Ref<Bytes> ballast = m.make_bytes(KB - test_node_bytes - sizeof(Object));
      const Ref<TestNode> made = m.make(rig.node, nullptr, ballast, static_cast<std::int64_t>(i));
      m.store(array->at(i), made);
    }
    m.collect();
    for (std::size_t i = 1; i < array->size(); i += 2) m.store(array->at(i), nullptr);
    return array.get();
  }

  std::string_view where(Ref<void> object) const {
    return rig.heap.collector().space_of(object.object());
  }
  const Pause& last() const { return rig.pauses.back(); }
  std::size_t count(std::string_view name) const {
    return static_cast<std::size_t>(std::ranges::count(rig.pauses, name, &Pause::name));
  }
  std::size_t regions_marked(char role) const {
    return static_cast<std::size_t>(std::ranges::count(last().region_map.roles, role));
  }

  Rig rig;
  Mutator<> m{with_cycles_held(rig.heap)};
};

}  // namespace gclab
