#include "jvm_logs/reader/unified_style.hpp"

#include <algorithm>
#include <cctype>
#include <string>
#include <utility>

namespace gclab::gc_log {
namespace {

std::optional<std::uint64_t> read_collection_id(Cursor& in) {
  Cursor ahead = in;
  const auto id = ahead.skip("GC(") ? ahead.integer() : std::nullopt;
  if (!id || !ahead.skip(")")) return std::nullopt;
  ahead.skip(" ");
  in = ahead;
  return id;
}

// ZGC's "Y: ", "y: " or "O: ".
char read_generation(Cursor& in) {
  const char generation = in.peek();
  return in.skip("Y: ") || in.skip("y: ") || in.skip("O: ") ? generation : '\0';
}

bool may_open_decorators(std::string_view line, std::size_t at) {
  const char first = at + 1 < line.size() ? line[at + 1] : '\0';
  return (at == 0 || line[at - 1] != ']') && (is_digit(first) || (first >= 'a' && first <= 'z'));
}

std::size_t occurrences(std::string_view text, std::string_view part) {
  std::size_t count = 0;
  for (Cursor in{text}; in.skip_past(part);) ++count;
  return count;
}

}  // namespace

struct UnifiedStyle::Decorators {
  Stamp stamp;
  std::string_view tags;  // the JVM's, as opposed to a program's "[main]"
  bool any = false;
  bool info = true;

  [[gnu::flatten]] explicit Decorators(Cursor& in) {
    while (in.peek() == '[') {
      const std::size_t end = in.rest().find(']');
      if (end == std::string_view::npos) break;
      read(trim(in.rest().substr(1, end - 1)));
      in.advance(end + 1);
      any = true;
    }
    in.skip_spaces();
  }

  void read(std::string_view text) {
    if (text.empty()) return;
    if (!is_digit(text.front())) {
      if (text == "debug" || text == "trace") info = false;
      if (text == "gc" || begins(text, "gc,") || text == "safepoint") tags = text;
    } else if (text.back() == 's') {
      read_clock(Cursor{text});
    } else if (const auto date_ms = Cursor{text}.date_as_ms()) {
      stamp[Part::Clock::date] = date_ms;
    }
  }

  // "0.065s", "65ms" or "65000000ns". Of two in one unit, the uptime is the lesser.
  void read_clock(Cursor in) {
    constexpr double earliest_date_ms = 1e12;  // in 2001
    const bool nanoseconds = in.rest().ends_with("ns");
    const bool milliseconds = in.rest().ends_with("ms");
    const auto ms = in.decimal(nanoseconds ? 1e-6 : milliseconds ? 1 : 1000);
    if (!ms || in.rest().size() != (nanoseconds || milliseconds ? 2U : 1U)) return;
    std::optional<double>& clock = stamp[nanoseconds              ? Part::Clock::nanoseconds
                                         : *ms > earliest_date_ms ? Part::Clock::date
                                                                  : Part::Clock::uptime];
    clock = std::min(*ms, clock.value_or(*ms));
  }
};

bool UnifiedStyle::read(std::string_view line) {
  constexpr std::size_t longest_prefix = 400;
  const bool after_unfinished = std::exchange(last_line_unfinished_, false);
  const std::string_view head = line.substr(0, longest_prefix);
  for (std::size_t at = head.find('['); at != head.npos; at = head.find('[', at + 1)) {
    if (may_open_decorators(line, at) && read_from_start(line.substr(at))) return true;
  }
  const std::size_t at = line.find("GC(");
  if (at != line.npos && read_from_start(line.substr(at))) return true;
  if (after_unfinished && line.ends_with('s')) {
    const EventLine tail(line.substr(line.rfind(' ') + 1));
    if (tail.duration_ms || line == "ms") builder_.refuse_as_folded();
  }
  return false;
}

bool UnifiedStyle::read_from_start(std::string_view line) {
  Cursor in{line};
  Decorators decorators(in);
  if (const auto id = read_collection_id(in)) {
    builder_.timeline().stamp(decorators.stamp);
    read_message(*id, in, decorators);
    return true;
  }
  if (!decorators.any || in.peek() == '[') return false;
  return read_unnumbered(in, decorators);
}

bool UnifiedStyle::read_unnumbered(Cursor in, Decorators& decorators) {
  const std::string_view message = in.rest();
  if (common_lines_.read(message, decorators.stamp)) return true;
  if (looks_like_collection(message)) return false;
  // Without the JVM's tags the line may be the program's, whose stamps must not set the clock.
  if (decorators.tags.empty()) {
    return decorators.stamp[Part::Clock::uptime] || decorators.stamp[Part::Clock::nanoseconds];
  }
  builder_.timeline().stamp(decorators.stamp);
  if (decorators.tags == "gc" && in.skip("Using ") && std::ranges::all_of(in.rest(), is_letter)) {
    std::string name{in.rest()};  // of a collector of gclab's that HotSpot lacks
    for (char& c : name) c = static_cast<char>(std::tolower(c));
    builder_.collector_is(name);
    builder_.is_gc_log();
    builder_.timeline().jvm_starts(Part::Start::certain);
  }
  return true;
}

void UnifiedStyle::read_bracketed(std::string_view message) {
  if (!begins(message, "Pause ")) {
    cycle_lines_.read(std::nullopt, '\0', message);
  } else if (EventLine(message).duration_ms) {
    read_pause(std::nullopt, message);
  }
}

void UnifiedStyle::read_message(std::uint64_t id, Cursor in, const Decorators& decorators) {
  if (!first_id_) first_id_ = id;
  several_ids_ |= id != *first_id_;
  const char generation = read_generation(in);
  const std::string_view message = in.rest();
  if (begins(message, "Pause ") || message == "Pause") {
    if (decorators.info) read_pause(id, message);
  } else if (in.skip("User=")) {
    const auto user_ms = in.seconds_as_ms();
    const auto system_ms = in.skip("s Sys=") ? in.seconds_as_ms() : std::nullopt;
    if (id != ended_ && id != cycle_lines_.ended()) return;
    builder_.cpu_took(user_ms.value_or(0), system_ms.value_or(0));
  } else if (const auto mark = builder_.find(&Vocabulary::marks, message)) {
    collection_.apply(*mark.word);
  } else if (collection_.read_tenuring(message) || !decorators.info || read_spaces(in)) {
    return;
  } else if (contains(message.substr(0, 18), " Stall (")) {
    common_lines_.read(message, decorators.stamp);
  } else if (!cycle_lines_.read(id, generation, message)) {
    read_phase(message, decorators.tags == "gc,phases");
  }
}

void UnifiedStyle::read_pause(Id id, std::string_view message) {
  const EventLine line(message);
  const auto word = builder_.find(&Vocabulary::pauses, message);
  if (!word && builder_.run().collector == "java-zgc") return;  // a step inside a pause
  if (!line.duration_ms) {
    last_line_unfinished_ = true;
    return start(id, word ? word->kind : PauseKind::cycle, line.is_start());
  }
  builder_.unreadable_collections(occurrences(line.rest, ") Pause "));  // whose newlines are lost
  if (started_ && started_ != id) abandon();
  name_pause(line, word.word);
  if (repeats_last_pause(id, *line.duration_ms)) {
    collection_ = {};
    return builder_.skip_lines();
  }
  collection_.pause.duration_ms = *line.duration_ms;
  collection_.changes.heap = line.heap;
  absorb_nested_pause(id);
  builder_.add(collection_, id, id ? *line.duration_ms : 0);
  started_.reset();
  ended_ = id;
}

// Of the remarks the last is the cause, and one before it is a part of the name.
void UnifiedStyle::name_pause(const EventLine& line, const PauseWord* word) {
  Pause& pause = collection_.pause;
  collection_.apply(word != nullptr ? *word : PauseWord{"", line.name, PauseKind::cycle});
  if (word != nullptr && !word->names_cause) return;
  for (const std::string_view remark : line.remarks()) {
    if (const auto mark = builder_.find(&Vocabulary::marks, remark)) {
      collection_.apply(*mark.word);
      continue;
    }
    if (!pause.cause.empty() && !pause.name.ends_with(')')) pause.name += " (" + pause.cause + ")";
    pause.cause = remark;
  }
}

// As when a second -Xlog output goes to the same file.
bool UnifiedStyle::repeats_last_pause(Id id, double duration_ms) {
  const Pause* last = builder_.last_pause();
  return last != nullptr && id && id == ended_ && duration_ms == last->duration_ms &&
         last->name == collection_.pause.name;
}

// Serial up to JDK 11 and CMS end a full collection inside the young one that turned into it, and
// CMS may scavenge inside a remark.
void UnifiedStyle::absorb_nested_pause(Id id) {
  Pause& pause = collection_.pause;
  const Pause* last = builder_.last_pause();
  if (last == nullptr || builder_.timeline().at_start() || ended_ <= id ||
      pause.duration_ms < last->duration_ms) {
    return;
  }
  if (pause.kind == PauseKind::cycle && last->cause == "CMS Final Remark") {
    pause.promoted_bytes = builder_.take_last_pause().promoted_bytes;
  } else if (pause.kind == PauseKind::young && last->kind == PauseKind::full &&
             *ended_ <= *id + 2) {
    Pause full = builder_.take_last_pause();
    pause.kind = PauseKind::full;
    pause.name = std::move(full.name);
    pause.reason = std::move(full.reason);
    pause.promotion_failed |= full.promotion_failed;
    pause.phases = std::move(full.phases);
    if (full.tenuring) pause.tenuring = std::move(full.tenuring);
  }
}

// A spoilt end counts like a start: unless the file ends there, nothing will end its collection.
void UnifiedStyle::start(Id id, PauseKind kind, bool intact) {
  const PauseKind outer = collection_.pause.kind;
  const bool nested = intact && start_intact_ && started_ < id &&
                      ((outer == PauseKind::young && kind == PauseKind::full) ||
                       (outer == PauseKind::cycle && kind == PauseKind::young));
  if (started_ && started_ != id && !nested) abandon();
  started_ = id;
  start_intact_ = intact;
  collection_.pause.kind = kind;
}

void UnifiedStyle::abandon() {
  builder_.unreadable_collections(1);
  collection_ = {};
}

bool UnifiedStyle::read_spaces(Cursor in) {
  Changes& changes = collection_.changes;
  if (collection_.read_regions(in) || changes.read_other_space(in)) return true;
  const auto word = look_up(&Vocabulary::spaces, in.rest());
  if (!word) return false;
  in.advance(word->text.size());
  const auto change = in.skip(": ") ? in.change() : std::nullopt;
  if (!change) return true;
  builder_.has_words_of(*word.vocabulary);
  changes.of(word->space) = change;
  if (in.skip(" Eden: ")) changes.eden = in.change();
  if (in.skip(" From: ")) changes.survivor = in.change();
  return true;
}

// "Marking Phase 8.887ms". Only the outermost phases are kept, so that they add up.
void UnifiedStyle::read_phase(std::string_view message, bool tagged_as_phase) {
  constexpr std::string_view known[] = {
      "Phase ",          "Marking Phase",  "Summary Phase",      "Adjust Roots",
      "Adjust Pointers", "Forward ",       "Pre Compact",        "Compaction Phase",
      "Post Compact",    "  Pre Evacuate", "  Merge Heap Roots", "  Evacuate Collection",
      "  Post Evacuate", "  Other:"};
  if (!message.ends_with("ms") || message.starts_with("   ")) return;
  if (!tagged_as_phase && !starts_with_any(message, known)) return;
  const std::size_t space = message.rfind(' ');
  if (space == std::string_view::npos) return;
  std::string_view name = trim(message.substr(0, space));
  if (name.ends_with(':')) name.remove_suffix(1);
  if (const auto duration_ms = Cursor{message.substr(space + 1)}.decimal()) {
    add_phase(collection_.pause, name, *duration_ms);
  }
}

void UnifiedStyle::finish() {
  const Run& run = builder_.run();
  if (started_) builder_.ends_in_collection();
  if (several_ids_ && !ended_ && !started_ && run.concurrent.empty() && run.log->cycles.empty()) {
    builder_.lacks_pause_lines();
  }
}

}  // namespace gclab::gc_log
