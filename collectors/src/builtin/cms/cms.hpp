// HotSpot's ParNew and CMS. Young follows Serial's rules, and is copied by all workers. Old is a
// free-list space, which cycles mark and sweep beside the program; see cycle.hpp.
//
// Whether a cycle is due is looked at after every pause, and otherwise every CMSWaitDuration. If
// old cannot take an object, because a cycle came too late or because no free block is large
// enough, Serial's full collection compacts it, and any cycle under way is thrown away.
//
// cms.cpp has the pauses that the program causes, and cms_steps.cpp those of the collector's
// thread.
#pragma once

#include <atomic>
#include <cstddef>
#include <cstdint>
#include <optional>
#include <string>

#include <gclab/collectors/policy/cms_schedule.hpp>
#include <gclab/collectors/serial_collector.hpp>

#include "builtin/cms/cycle.hpp"

namespace gclab::cms {

class Cms final : public SerialCollector {
 public:
  Cms(const Options& options, const GenerationsOptions& layout);

  Cycle& cycle() { return cycle_; }

  BarrierChoice barrier() const override;
  std::unique_ptr<Allocator> make_allocator(MutatorThread& mutator) override;
  void for_each_extent(const VisitExtent& visit) override;
  void verify(Heap& heap, std::vector<std::string>& faults) override;
  std::size_t side_table_bytes() const override;

  std::byte* collect_and_allocate(Stop& stop, std::size_t bytes) override;
  void collect(Stop& stop, const Request& request) override;

  bool is_concurrent() const override { return true; }
  void start(Heap& heap) override { clock_ = heap.clock(); }
  CyclePhase cycle_phase() const override;
  std::optional<double> idle_check_ms() const override;
  void step(CycleStep& step) override;

 private:
  class SamplingAllocator;
  using State = Cycle::State;

  // Where it departs from Serial.
  std::optional<std::string> why_young_was_not_enough(std::size_t bytes,
                                                      std::size_t old_capacity) const override;
  void collect_old(Collection& collection, SoftReferences soft) override;
  Decision<std::size_t> old_capacity_after_full(std::size_t grown_for_promotion) override;
  void after_collection(Collection& collection) override;

  void note_allocation(std::byte* room, std::size_t bytes);
  std::byte* regrow_old_for(std::size_t bytes, Stop& stop);
  bool only_sweeps(const Pause& pause) const;
  void add_gauges(Pause& pause) const;

  bool is_young_safe() const;
  CmsTrigger::Outlook cycle_outlook() const;
  bool is_cycle_due() const;
  void look_after_pause(Stop& stop);
  void begin_cycle(Stop& stop, std::string reason);
  void begin_due_cycle(Stop& stop);
  void cycle_pause(Stop& stop, const char* name, std::string reason,
                   void (Cycle::*work)(Collection&));

  void look_when_it_is_time(CycleStep& step);
  void count_look_for(std::uint64_t wait);
  void end_preclean();
  void preclean_until_remark(CycleStep& step);
  void remark(Stop& stop);
  void end_sweep(CycleStep& step);
  bool tell_of_sweep(CycleStep& step);
  void grow_after_sweep(CycleStep& step);

  FreeLists& lists_;
  Cycle cycle_;
  Clock clock_;
  const RemarkRules remark_rules_;
  std::atomic<std::size_t> direct_bytes_ = 0;  // allocated in old since the last young collection

  // Running threads read these while there is no cycle. They change only in a stop or in a cycle.
  CmsTrigger trigger_;
  std::optional<std::string> requested_;  // why a cycle must begin as soon as one can
  bool has_expanded_ = false;
  double cycle_start_ms_ = 0;

  // The rest belongs to stops and steps, which never overlap.
  double last_look_ms_ = 0;
  std::optional<double> next_look_ms_;
  std::uint64_t served_wait_ = 0;  // the waits up to this one have had their last cycle begun
  std::uint64_t counted_wait_ = 0;
  unsigned looks_for_wait_ = 0;  // for that one
  bool is_requested_cycle_ = false;
  bool has_ended_cycle_ = false;      // this stop has
  bool young_has_failed_ = false;     // or was skipped, in this pause
  std::size_t full_collections_ = 0;  // since the last cycle
  PrecleanProgress preclean_;
  double preclean_start_ms_ = 0;
  std::optional<std::string> why_remark_;
};

}  // namespace gclab::cms
