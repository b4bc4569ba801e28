#include "jvm_logs/reader/unified_style.hpp"

#include <algorithm>
#include <utility>

namespace gclab::gc_log {
namespace {

struct Decorators {
  std::optional<double> time_ms;
  bool any = false;
  bool tagged = false;   // with the JVM's tags, as opposed to a program's "[main]"
  bool clocked = false;  // with one of the JVM's clocks, as opposed to a date
  bool info = true;
  bool phases = false;
};

// "0.065s", "65ms" or "65000000ns".
std::optional<double> clock_reading_ms(std::string_view text) {
  if (text.size() < 2 || text.back() != 's') return std::nullopt;
  const char prefix = text[text.size() - 2];
  Cursor in{text.substr(0, text.size() - (is_digit(prefix) ? 1 : 2))};
  const auto value = in.decimal(prefix == 'm' ? 1 : prefix == 'n' ? 1e-6 : 1000);
  return in.done() && (is_digit(prefix) || prefix == 'm' || prefix == 'n') ? value : std::nullopt;
}

Decorators read_decorators(Cursor& in) {
  Decorators found;
  std::string_view date;
  while (in.peek() == '[') {
    const std::size_t end = in.rest().find(']');
    if (end == std::string_view::npos) break;
    const std::string_view text = trim(in.rest().substr(1, end - 1));
    in.advance(end + 1);
    found.any = true;
    if (text.empty()) continue;
    if (!is_digit(text.front())) {
      if (text == "debug" || text == "trace") found.info = false;
      found.phases |= text == "gc,phases";
      found.tagged |= text == "gc" || begins(text, "gc,") || text == "safepoint";
    } else if (const auto reading = clock_reading_ms(text)) {
      // Uptime is the least of the clocks.
      found.time_ms = std::min(*reading, found.time_ms.value_or(*reading));
      found.clocked = true;
    } else if (contains(text, "T")) {
      date = text;
    }
  }
  if (!found.time_ms && !date.empty()) found.time_ms = Cursor{date}.date_as_ms();
  in.skip_spaces();
  return found;
}

std::optional<std::uint64_t> read_collection_id(Cursor& in) {
  Cursor ahead = in;
  const auto id = ahead.skip("GC(") ? ahead.integer() : std::nullopt;
  if (!id || !ahead.skip(")")) return std::nullopt;
  ahead.skip(" ");
  in = ahead;
  return id;
}

// Where a collection's line begins, if other text stands before it.
std::size_t start_after_prefix(std::string_view line) {
  std::size_t at = line.find("GC(");
  if (at == std::string_view::npos) return at;
  if (!line.substr(0, at).ends_with("] ")) {
    return contains(line.substr(at), ") Pause ") ? at : std::string_view::npos;
  }
  while (at != std::string_view::npos) {
    at = line.rfind('[', at);
    if (at == std::string_view::npos || at == 0 || line[at - 1] != ']') break;
    --at;
  }
  return at;
}

// The collector that such a message belongs to, if not to Serial or Parallel.
const char* foreign_message(std::string_view text) {
  constexpr std::string_view zgc[] = {"Garbage Collection (", "Minor Collection (",
                                      "Major Collection (", "Pause Mark ", "Pause Relocate"};
  constexpr std::string_view shenandoah[] = {"Pause Init Mark", "Pause Final ", "Pause Degenerated",
                                             "Concurrent reset"};
  constexpr std::string_view g1[] = {"Eden regions:", "Pause Cleanup", "Concurrent Cycle",
                                     "Concurrent Mark Cycle"};
  if (starts_with_any(text, zgc)) return "ZGC";
  if (starts_with_any(text, shenandoah)) return "Shenandoah";
  if (starts_with_any(text, g1) || (begins(text, "Pause ") && contains(text, "(G1 "))) {
    return "G1";
  }
  return begins(text, "ParNew:") || begins(text, "Pause Initial Mark") ? "CMS" : nullptr;
}

}  // namespace

bool UnifiedStyle::read(std::string_view line) {
  if (read_from_start(line)) return true;
  const std::size_t start = start_after_prefix(line);
  return start != std::string_view::npos && start > 0 && read_from_start(line.substr(start));
}

bool UnifiedStyle::read_from_start(std::string_view line) {
  if (begins(line, "[GC") || begins(line, "[Full GC")) return false;
  Cursor in{line};
  const Decorators decorators = read_decorators(in);
  const auto id = read_collection_id(in);
  if (!id && !(decorators.any && common_lines_.read(in.rest())) && !decorators.tagged) {
    return decorators.clocked;  // probably the JVM's, but not surely enough to set the clock by
  }
  now_ms_ = decorators.time_ms;
  if (now_ms_) now_ms_ = builder_.stamp(*now_ms_);
  if (id) read_message(*id, in, decorators.phases && decorators.info);
  return true;
}

void UnifiedStyle::read_message(std::uint64_t id, Cursor in, bool tagged_as_phase) {
  ++lines_;
  if (!first_id_) first_id_ = id;
  several_ids_ |= id != *first_id_;
  if (const char* collector = foreign_message(in.rest())) builder_.collector_is(collector);

  if (in.skip("Pause ")) return read_pause(id, in);
  if (builder_.reading_g1() || read_spaces(in) || collection_.read_tenuring(in.rest())) return;
  if (in.skip("User=")) {
    Pause* pause = builder_.last_pause();
    if (pause == nullptr || id != ended_) return;
    pause->user_ms = in.seconds_as_ms().value_or(0);
    if (in.skip("s Sys=")) pause->system_ms = in.seconds_as_ms().value_or(0);
  } else if (in.skip("Promotion failed")) {
    collection_.pause.promotion_failed = true;
  } else {
    read_phase(in.rest(), tagged_as_phase);
  }
}

// "Young (Allocation Failure)" at the start, and "... 6M->6M(19M) 5.894ms" at the end.
void UnifiedStyle::read_pause(std::uint64_t id, Cursor in) {
  const PauseKind kind = in.skip("Full") ? PauseKind::full : PauseKind::young;
  std::string_view cause;
  if (kind == PauseKind::young && !in.skip("Young")) {
    if (!builder_.reading_g1()) {
      if (in.skip("Remark")) builder_.collector_is("G1 or CMS");
      return;
    }
    cause = trim(in.rest().substr(0, in.rest().find_first_of("(0123456789")));
    in.skip_past(cause);
  }
  in.skip_spaces();
  // G1 has up to three: the kind of young collection, the cause, and a failure.
  for (int group = 0; const auto text = in.parenthesised(); ++group, in.skip_spaces()) {
    if (group < 2) cause = *text;
  }
  const auto heap = in.change();
  in.skip_spaces();
  const auto duration_ms = in.decimal();
  in.skip_spaces();
  if (!duration_ms || !in.skip("ms")) return start(id, kind);

  const Pause* last = builder_.last_pause();
  if (last != nullptr && id == ended_ && *duration_ms == last->duration_ms &&
      cause == last->cause) {
    return builder_.skip_lines();  // the same line from a second -Xlog output
  }
  Pause& pause = collection_.pause;
  pause.kind = kind;
  pause.cause = cause;
  pause.duration_ms = *duration_ms;
  collection_.heap = heap;
  const bool encloses_last = last != nullptr && last->kind == PauseKind::full &&
                             kind == PauseKind::young && ended_ == id + 1 &&
                             *duration_ms >= last->duration_ms;
  if (encloses_last) absorb_nested_full();
  builder_.add(collection_, now_ms_ ? std::optional{*now_ms_ - *duration_ms} : std::nullopt);
  started_.reset();
  ended_ = id;
  lines_ = 0;
}

void UnifiedStyle::start(std::uint64_t id, PauseKind kind) {
  const bool nested = kind == PauseKind::full && started_ && *started_ + 1 == id;
  if (!nested && started_ != id) {
    --lines_;
    abandon();
    lines_ = 1;
  }
  started_ = id;
  collection_.pause.kind = kind;
}

// Early unified logs of Serial end a full collection inside the young one that turned into it.
void UnifiedStyle::absorb_nested_full() {
  Pause full = builder_.take_last_pause();
  Pause& pause = collection_.pause;
  pause.kind = PauseKind::full;
  pause.promotion_failed |= full.promotion_failed;
  pause.phases = std::move(full.phases);
  if (full.tenuring) pause.tenuring = std::move(full.tenuring);
}

bool UnifiedStyle::read_spaces(Cursor in) {
  const bool serial = in.skip("DefNew: ");
  if (serial || in.skip("PSYoungGen: ")) {
    builder_.collector_is(serial ? "Serial" : "Parallel");
    collection_.young = in.change();
    if (in.skip(" Eden: ")) collection_.eden = in.change();
    if (in.skip(" From: ")) collection_.survivor = in.change();
  } else if (in.skip("Tenured: ") || in.skip("ParOldGen: ") || in.skip("PSOldGen: ")) {
    collection_.old = in.change();
  } else if (in.skip("Metaspace: ")) {
    collection_.metadata = in.change();
  } else {
    return false;
  }
  return true;
}

// "Marking Phase 8.887ms". Only the outermost phases are kept, so that they add up.
void UnifiedStyle::read_phase(std::string_view message, bool tagged_as_phase) {
  constexpr std::string_view of_full[] = {"Phase ",       "Marking Phase",    "Summary Phase",
                                          "Adjust Roots", "Adjust Pointers",  "Forward ",
                                          "Pre Compact",  "Compaction Phase", "Post Compact"};
  constexpr std::string_view of_young[] = {"Scavenge ", "Reference Processing", "Weak Processing"};
  if (!message.ends_with("ms") || message.starts_with(' ')) return;
  const bool young = started_ && collection_.pause.kind == PauseKind::young;
  if (!tagged_as_phase && !starts_with_any(message, of_full) &&
      !(young && starts_with_any(message, of_young))) {
    return;
  }
  const std::size_t space = message.rfind(' ');
  if (space == std::string_view::npos) return;
  if (const auto duration_ms = clock_reading_ms(message.substr(space + 1))) {
    collection_.add_phase(message.substr(0, space), *duration_ms);
  }
}

void UnifiedStyle::abandon() {
  if (!started_) return;
  builder_.unreadable_collection(lines_);
  collection_ = {};
  started_.reset();
}

void UnifiedStyle::finish() {
  const bool pause_began = started_.has_value();
  abandon();
  if (several_ids_ && !ended_ && !pause_began) {
    builder_.refuse(
        "tells of collections but not how long they took. Its lines were folded, or it lacks the "
        "tag gc: use -Xlog:gc*");
  }
}

}  // namespace gclab::gc_log
