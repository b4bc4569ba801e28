#include <gclab/collectors/options/log_dialect.hpp>

namespace gclab {

Occupancy LogDialect::generations(const Occupancy& spaces) const {
  if (young.name.empty()) return spaces;
  Occupancy both{{young.name}, {old.name}};
  for (const SpaceUsage& space : spaces) {
    SpaceUsage& generation = both[space.name == "eden" || space.name == "survivor" ? 0 : 1];
    generation.used += space.used;
    generation.capacity += space.capacity;
  }
  return both;
}

std::string name_in(const LogNames& names, const std::string& name, const std::string& otherwise) {
  const auto found = names.find(name);
  return found == names.end() ? otherwise : found->second;
}

LogDialect serial_dialect() {
  return {.style = LogDialect::Style::serial,
          .title = "Serial",
          .young = {"DefNew", "def new generation"},
          .old = {"Tenured", "tenured generation"},
          .full_phases = {{"mark", "Phase 1: Mark live objects"},
                          {"summary", "Phase 2: Compute new object addresses"},
                          {"roots", "Phase 3: Adjust pointers"},
                          {"compact", "Phase 4: Move objects"}}};
}

LogDialect parallel_dialect() {
  return {.style = LogDialect::Style::parallel,
          .title = "Parallel",
          .young = {"PSYoungGen", "PSYoungGen"},
          .old = {"ParOldGen", "ParOldGen"},
          .full_phases = {{"mark", "Marking Phase"},
                          {"summary", "Summary Phase"},
                          {"roots", "Adjust Roots"},
                          {"compact", "Compaction Phase"},
                          {"finish", "Post Compact"}},
          .operations = {{"System.gc()", "ParallelGCSystemGC"}},
          .usual_operation = "ParallelGCFailedAllocation"};
}

LogDialect parallel_serial_old_dialect() {
  LogDialect dialect = parallel_dialect();
  dialect.old = {"PSOldGen", "PSOldGen"};
  dialect.full_phases = serial_dialect().full_phases;
  return dialect;
}

LogDialect cms_dialect() {
  return {.style = LogDialect::Style::serial,
          .title = "Concurrent Mark Sweep",
          .young = {"ParNew", "par new generation"},
          .old = {"CMS", "concurrent mark-sweep generation"},
          .cycle = {.last_phase = "Concurrent Reset"},
          .full_phases = serial_dialect().full_phases,
          .unified_names = {{"CMS Initial Mark", "Pause Initial Mark"},
                            {"CMS Final Remark", "Pause Remark"}},
          .classic_names = {{"CMS Initial Mark", "1 CMS-initial-mark"},
                            {"Concurrent Mark", "CMS-concurrent-mark"},
                            {"Concurrent Preclean", "CMS-concurrent-preclean"},
                            {"Concurrent Abortable Preclean", "CMS-concurrent-abortable-preclean"},
                            {"Abortable precleaning has run out of time.",  // a notice
                             " CMS: abort preclean due to time "},
                            {"CMS Final Remark", "1 CMS-remark"},
                            {"rescan", "Rescan (parallel) "},
                            {"references", "weak refs processing"},
                            {"Concurrent Sweep", "CMS-concurrent-sweep"},
                            {"Concurrent Reset", "CMS-concurrent-reset"}},
          .promotion_failed = " (promotion failed)",
          .operations = {{"System.gc()", "GenCollectFull"},
                         {"CMS Initial Mark", "CMS_Initial_Mark"},
                         {"CMS Final Remark", "CMS_Final_Remark"}}};
}

LogDialect g1_dialect() {
  return {.style = LogDialect::Style::regions,
          .title = "G1",
          .old = {.at_exit = "garbage-first heap"},
          .cycle = {.last_phase = "Concurrent Cleanup for Next Mark",
                    .title = "Concurrent Mark Cycle",
                    .undone_title = "Concurrent Undo Cycle"},
          .full_phases = {{"mark", "Phase 1: Mark live objects"},
                          {"summary", "Phase 2: Prepare for compaction"},
                          {"roots", "Phase 3: Adjust pointers"},
                          {"compact", "Phase 4: Compact heap"}},
          .young_phases = {{"prepare", "Pre Evacuate Collection Set"},
                           {"roots", "Merge Heap Roots"},
                           {"copy", "Evacuate Collection Set"},
                           {"finish", "Post Evacuate Collection Set"}},
          .classic_names = {{"Pause Young (Concurrent Start)", "(young) (initial-mark)"},
                            {"Pause Young (Mixed)", "(mixed)"},
                            {"Concurrent Scan Root Regions", "root-region-scan"},
                            {"Concurrent Mark From Roots", "mark"},
                            {"Concurrent Cleanup for Next Mark", "cleanup"}},
          .operations = {{"System.gc()", "G1CollectFull"},
                         {"Pause Remark", "G1PauseRemark"},
                         {"Pause Cleanup", "G1PauseCleanup"}},
          .usual_operation = "G1CollectForAllocation"};
}

}  // namespace gclab
