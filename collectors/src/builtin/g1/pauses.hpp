// G1's pauses. Each asks the policy what to do, does it, tells the policy how it went, and leaves a
// record with the reasons.
#pragma once

#include <atomic>
#include <functional>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include "builtin/g1/cycle.hpp"
#include "builtin/g1/evacuation.hpp"
#include "builtin/g1/policy.hpp"

namespace gclab::g1 {

inline constexpr const char* for_humongous = "G1 Humongous Allocation";

std::string regions_text(std::size_t count);  // "1 region", "2 regions"

class Pauses {
 public:
  Pauses(const Options& options, RegionHeap& heap, Cycle& cycle, Policy& policy);

  void begin_stop() { has_aborted_ = false; }

  void collect_young(Stop& stop, std::string_view cause, std::string reason);  // of the kind due
  void remark(Stop& stop);
  void cleanup(Stop& stop);
  // A maximal one clears soft references in any case.
  void collect_full(Stop& stop, const Request& request, SoftReferences soft = SoftReferences::keep);

  // Between pauses.
  void want_cycle_if_over();
  void drop_candidates();
  void resize(Stop& stop, const Decision<std::size_t>& capacity);

  // Any running thread may ask.
  std::size_t survivor_limit() const { return survivor_limit_; }  // of the latest young pause
  double last_end_ms() const { return last_end_ms_; }
  std::size_t table_bytes() const { return evacuation_.table_bytes(); }

 private:
  void pause(Stop& stop, PauseKind kind, const char* name, std::string_view cause,
             std::string reason, const std::function<void(Collection&)>& work);
  // Notices wait for the end of their pause.
  void note(Notice::Kind kind, std::string text) { untold_.emplace_back(kind, std::move(text)); }
  void tell(Stop& stop);
  void resize(const Decision<std::size_t>& capacity);
  void note_resizing(std::size_t before, std::string_view reason);

  std::size_t promotion_allowance();
  void run_young(Collection& collection, YoungKind kind, const CollectionSet& set);
  void note_outcome(const CollectionSet& set, const Evacuated& done);
  void begin_or_undo_cycle(Collection& collection, const Evacuated& done);
  std::string choose_candidates();
  void untrack_from(std::size_t rank);

  const Options& options_;
  RegionHeap& heap_;
  Regions& regions_;
  Cycle& cycle_;
  Policy& policy_;
  Evacuation evacuation_;

  std::vector<Region*> candidates_;  // by rank, with those that have been collected
  std::vector<std::pair<Notice::Kind, std::string>> untold_;
  std::size_t survivor_limit_;
  std::uint64_t young_pauses_ = 0;
  bool has_aborted_ = false;  // a cycle, in this stop
  std::atomic<double> last_end_ms_ = 0;
};

}  // namespace gclab::g1
