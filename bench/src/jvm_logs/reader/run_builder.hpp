// Gathers what the readers of both log styles find in one file.
#pragma once

#include <cstddef>
#include <cstdint>
#include <optional>
#include <string>
#include <string_view>

#include "jvm_logs/reader/collection.hpp"
#include "jvm_logs/reader/collectors.hpp"
#include "jvm_logs/reader/log_file.hpp"
#include "jvm_logs/reader/timeline.hpp"

namespace gclab::gc_log {

class RunBuilder {
 public:
  explicit RunBuilder(const std::string& name);

  Run& run() { return file_.log.run; }
  LogFacts& facts() { return *run().log; }
  Timeline& timeline() { return timeline_; }
  Pause* last_pause() { return run().pauses.empty() ? nullptr : &run().pauses.back(); }

  // look_up(), which also notes whose word it is.
  template <class Entry>
  Match<Entry> find(std::vector<Entry> Vocabulary::*column, std::string_view text) {
    const Match<Entry> match = look_up(column, text);
    if (match) has_words_of(*match.vocabulary);
    return match;
  }
  void has_words_of(const Vocabulary& vocabulary);
  // The log names its collector outright.
  void collector_is(std::string collector);
  // Prose may name a collector too, so that alone is no proof.
  void is_gc_log() { is_gc_log_ = true; }

  // Moves the collection's pause into the run and leaves `collection` empty for the next. The
  // timeline's latest stamp is `before_stamp_ms` after its start.
  void add(Collection& collection, std::optional<std::uint64_t> id, double before_stamp_ms);
  Pause take_last_pause();
  // Each ends at the latest stamp.
  void add_concurrent(std::string_view name, double duration_ms, double cpu_ms = 0);
  void add_stall(double duration_ms, bool for_relocation);
  void event(std::optional<std::uint64_t> id);

  // For collectors that free memory between pauses, whose allocation the pauses cannot tell.
  void heap_changed(const Change& heap, bool in_pause);
  void allocated(std::size_t bytes) { allocated_bytes_ += bytes; }

  // The safepoint that has just ended, which may have held no collection.
  void safepoint_took(double wait_ms, double total_ms);
  // The CPU time of the pause or concurrent phase that was added last.
  void cpu_took(double user_ms, double system_ms);
  void ran_out_of(std::string_view what);

  void count_line() { ++file_.log.lines; }
  void skip_lines(std::size_t count = 1) { file_.log.skipped_lines += count; }
  void unreadable_collections(std::size_t count);
  void escaped_collection();
  // It may be the program's. If there are no collections, it is more likely all that is left of
  // one.
  void unreadable_stamped_line() { ++stamped_lines_; }
  void lacks_pause_lines() { lacks_pause_lines_ = true; }
  void ends_in_collection() { file_.ends_in_collection = true; }

  // Throws BadInput, naming the log and the line.
  [[noreturn]] void refuse(std::string_view why) const;
  [[noreturn]] void refuse_long_line() const;
  [[noreturn]] void refuse_as_folded() const;

  LogFile finish() &&;

  std::size_t region_bytes = 0;  // of G1, if the log says
  std::string trigger;           // the cause of the cycle that ZGC or Shenandoah is in

 private:
  void check_readable() const;
  void fold_young_attempt();
  [[noreturn]] void refuse_as_mixed() const;

  LogFile file_;
  Timeline timeline_{file_};
  const Vocabulary* vocabulary_ = nullptr;
  bool collector_named_ = false;
  std::string other_collector_;  // of a JVM that started just before, and logged no event
  bool is_gc_log_ = false;
  bool lacks_pause_lines_ = false;
  bool phase_was_last_ = false;
  std::size_t stamped_lines_ = 0;
  std::size_t first_unreadable_line_ = 0;
  std::size_t first_pause_of_safepoint_ = 0;
  std::optional<std::size_t> heap_used_;
  std::size_t allocated_bytes_ = 0;
  bool frees_between_pauses_ = false;
};

}  // namespace gclab::gc_log
