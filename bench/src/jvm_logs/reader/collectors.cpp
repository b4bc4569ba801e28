#include "jvm_logs/reader/collectors.hpp"

#include <array>

namespace gclab::gc_log {
namespace {

using Space = SpaceWord::Space;
using Effect = MarkWord::Effect;

Vocabulary shared_words() {
  return {.spaces = {{"Metaspace", Space::metadata}, {"Perm ", Space::metadata}},
          .pauses = {{"Pause Young", "Pause Young", PauseKind::young},
                     {"Pause Full", "Pause Full", PauseKind::full},
                     {"Pause Mixed", "Pause Mixed", PauseKind::mixed},
                     {"Pause Remark", "Pause Remark", PauseKind::cycle},
                     {"GC", "Pause Young", PauseKind::young},
                     {"Full GC", "Pause Full", PauseKind::full}},
          .marks = {{"promotion failed", Effect::promotion_failed},
                    {"Promotion failed", Effect::promotion_failed}}};
}

Vocabulary serial_words() {
  return {.collector = "java-serial",
          .title = "Serial",
          .flags = {{"-XX:+UseSerialGC"}},
          .summaries = {{"def new generation"}, {"DefNew"}},
          .spaces = {{"DefNew", Space::young}, {"Tenured", Space::old}}};
}

Vocabulary parallel_words() {
  return {.collector = "java-parallel",
          .title = "Parallel",
          .flags = {{"-XX:+UseParallelGC"}, {"-XX:+UseParallelOldGC"}},
          .summaries = {{"PSYoungGen"}},
          .causes = {{"Ergonomics"}},
          .spaces = {{"PSYoungGen", Space::young},
                     {"ParOldGen", Space::old},
                     {"PSOldGen", Space::old},
                     {"PSPermGen", Space::metadata}}};
}

Vocabulary cms_words() {
  return {
      .collector = "java-cms",
      .title = "Concurrent Mark Sweep",
      .flags = {{"-XX:+UseConcMarkSweepGC"}},
      .summaries = {{"par new generation"}},
      .causes = {{"CMS "}},
      .spaces = {{"ParNew", Space::young},
                 {"ASParNew", Space::young},
                 {"CMS", Space::old},
                 {"ASCMS", Space::old},
                 {"CMS Perm", Space::metadata}},
      .pauses = {{"Pause Initial Mark", "CMS Initial Mark", PauseKind::cycle},
                 {"GC (CMS Initial Mark)", "CMS Initial Mark", PauseKind::cycle},
                 {"1 CMS-initial-mark", "CMS Initial Mark", PauseKind::cycle},
                 {"GC (CMS Final Remark)", "CMS Final Remark", PauseKind::cycle},
                 {"YG occupancy", "CMS Final Remark", PauseKind::cycle},
                 {"1 CMS-remark", "CMS Final Remark", PauseKind::cycle}},
      .marks = {{"concurrent mode failure", Effect::reason, "concurrent mode failure"},
                {"Concurrent mode failure", Effect::reason, "concurrent mode failure"},
                {"concurrent mode interrupted", Effect::reason, "concurrent mode interrupted"},
                {"Concurrent mode interrupted", Effect::reason, "concurrent mode interrupted"}}};
}

Vocabulary g1_words() {
  constexpr std::string_view concurrent_start = "Pause Young (Concurrent Start)";
  constexpr std::string_view mixed = "Pause Young (Mixed)";
  return {.collector = "java-g1",
          .title = "G1",
          .flags = {{"-XX:+UseG1GC"}},
          .summaries = {{"garbage-first heap"}},
          .causes = {{"G1 "}},
          .pauses = {{"Pause Young (Normal)", "Pause Young (Normal)", PauseKind::young},
                     {concurrent_start, concurrent_start, PauseKind::young},
                     {mixed, mixed, PauseKind::mixed},
                     {"Pause Initial Mark (", concurrent_start, PauseKind::young},  // JDK 9 and 10
                     {"Pause Cleanup", "Pause Cleanup", PauseKind::cycle},
                     {"GC pause", "Pause Young (Normal)", PauseKind::young},
                     {"(young)", "Pause Young (Normal)", PauseKind::young},
                     {"(initial-mark)", concurrent_start, PauseKind::young},
                     {"(mixed)", mixed, PauseKind::mixed},
                     {"(partial)", mixed, PauseKind::mixed},
                     {"GC remark", "Pause Remark", PauseKind::cycle},
                     {"GC cleanup", "Pause Cleanup", PauseKind::cycle}},
          .marks = {{"to-space exhausted", Effect::promotion_failed},
                    {"To-space exhausted", Effect::promotion_failed},
                    {"to-space overflow", Effect::promotion_failed},
                    {"Evacuation Failure", Effect::promotion_failed}},
          .cycles = {{"Concurrent Cycle"}, {"Concurrent Mark Cycle"}, {"Concurrent Undo Cycle"}},
          .inner_phases = {{"Concurrent Mark From Roots"}, {"Concurrent Preclean"}}};
}

Vocabulary zgc_words() {
  return {.collector = "java-zgc",
          .title = "The Z Garbage Collector",
          .summaries = {{"ZHeap"}},
          .pauses = {{"Pause Mark Start", "Pause Mark Start", PauseKind::cycle, false},
                     {"Pause Mark End", "Pause Mark End", PauseKind::cycle, false},
                     {"Pause Relocate Start", "Pause Relocate Start", PauseKind::cycle, false}},
          .cycles = {{"Garbage Collection"}, {"Major Collection"}, {"Minor Collection"}}};
}

Vocabulary shenandoah_words() {
  Vocabulary words{
      .collector = "java-shenandoah",
      .title = "Shenandoah",
      .flags = {{"-XX:+UseShenandoahGC"}},
      .pauses = {{"Pause Degenerated GC", "Pause Degenerated GC", PauseKind::mixed, false}},
      .marks = {{"Degenerated GC upgrading to Full GC", Effect::upgraded_to_full},
                {"Cannot finish degeneration, upgrading to Full GC", Effect::upgraded_to_full}}};
  for (const char* name : {"Pause Init Mark", "Pause Final Mark", "Pause Init Update Refs",
                           "Pause Final Update Refs", "Pause Final Evac", "Pause Final Roots"}) {
    words.pauses.push_back({name, name, PauseKind::cycle, false});
  }
  return words;
}

Vocabulary tempo_words() {
  return {.collector = "tempo",
          .title = "Tempo",
          .spaces = {{"Nursery", Space::young}, {"Mature", Space::old}}};
}

}  // namespace

std::span<const Vocabulary> vocabularies() {
  static const std::array all{shared_words(),
                              serial_words(),
                              parallel_words(),
                              cms_words(),
                              g1_words(),
                              zgc_words(),
                              shenandoah_words(),
                              tempo_words(),
                              Vocabulary{.collector = "java-epsilon", .title = "Epsilon"}};
  return all;
}

}  // namespace gclab::gc_log
