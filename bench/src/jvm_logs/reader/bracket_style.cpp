#include "jvm_logs/reader/bracket_style.hpp"

#include <algorithm>
#include <cctype>
#include <utility>

namespace gclab::gc_log {
namespace {

constexpr auto is_in_number = [](char c) { return is_digit(c) || c == '.' || c == ','; };

// Takes "DATE: UPTIME: #ID: " from the end of `text`, whatever stands before it. Any may be
// missing. Threads that write at once run their stamps together, and then none is believed.
Stamp stamps_ending(std::string_view text) {
  constexpr std::size_t date_length = 28;
  constexpr std::size_t longest_stamps = 80;
  text.remove_prefix(minus_or_zero(text.size(), longest_stamps));
  const auto take_number = [&text](auto is_wanted) -> std::string_view {
    if (!text.ends_with(": ")) return {};
    const std::string_view head = text.substr(0, text.size() - 2);
    std::size_t at = head.size();
    while (at > 0 && is_in_number(head[at - 1])) --at;
    if (!is_wanted(at > 0 ? head[at - 1] : ' ')) return {};
    text = head.substr(0, at);
    return head.substr(at);
  };
  Stamp stamp;
  if (!take_number([](char before) { return before == '#'; }).empty()) text.remove_suffix(1);
  const auto uptime = take_number([](char c) { return c != '+' && c != '-' && c != ':'; });
  if (uptime.size() > 4 && uptime.find_first_of(".,") == uptime.size() - 4) {
    stamp[Part::Clock::uptime] = Cursor{uptime}.seconds_as_ms();
  }
  if (text.ends_with(": ")) {
    stamp[Part::Clock::date] =
        Cursor{text.substr(minus_or_zero(text.size(), date_length + 2))}.date_as_ms();
  }
  return stamp;
}

// Whether the text after "[GC" makes it something other than a collection: a part of G1's, or a
// program's own tag such as "[GC-monitor]".
bool is_no_collection(std::string_view text) {
  constexpr std::size_t longest_tag = 60;
  if (begins(text, " Worker") || begins(text, " ref-proc")) return true;
  const std::string_view tag = text.substr(0, text.substr(0, longest_tag).find(']'));
  return tag.size() < std::min(text.size(), longest_tag) && !contains(tag, "[") &&
         !contains(tag, ">") && !tag.ends_with(" secs");
}

// Whether the line begins with the last digits of a duration, or with its unit.
bool is_folded_tail(std::string_view line) {
  const std::string_view rest(
      std::ranges::find_if(line, [](char c) { return !is_in_number(c) && c != ' '; }), line.end());
  return !line.starts_with(',') && begins(rest, "secs]");
}

std::string_view last_word_of(std::string_view line) {
  return line.ends_with("[GC") ? "GC" : line.ends_with("[Full") ? "Full" : "";
}

// Whether the line goes on with the words that open a bracket.
bool is_folded_head(std::string_view last_word, std::string_view line) {
  constexpr std::string_view after_gc[] = {"pause",    "remark", "cleanup", "concurrent-",
                                           "ref-proc", "Worker", "(CMS "};
  return last_word == "Full" ? begins(line, "GC")
                             : last_word == "GC" && starts_with_any(line, after_gc);
}

// "abortable-preclean" as unified logging has it: "Concurrent Abortable Preclean".
std::string concurrent_name(std::string_view words) {
  if (words == "root-region-scan") return "Concurrent Scan Root Regions";
  std::string name = "Concurrent ";
  for (const char c : words) {
    name += c == '-' ? ' ' : name.back() == ' ' ? static_cast<char>(std::toupper(c)) : c;
  }
  return name;
}

YoungAttempt::Outcome outcome_of(const Collection& collection) {
  using enum YoungAttempt::Outcome;
  const std::optional<Change>& young = collection.changes.young;
  if (!young) return not_tried;
  if (collection.pause.promotion_failed) return failed;
  return young->before == young->after ? skipped : done;
}

}  // namespace

bool BracketStyle::read(std::string_view line) {
  line_ = line;
  recognised_ = false;
  if (open_ && is_folded_tail(line)) open_->folded = true;
  if (is_folded_head(std::exchange(last_word_, last_word_of(line)), line))
    builder_.refuse_as_folded();
  for (Cursor in{line}; !in.done();) {
    if (open_) {
      read_token(in);
    } else if (in.skip_past("[")) {
      read_bracket(in);
    } else {
      break;
    }
  }
  if (!recognised_) return read_message(line);
  if (open_) ++open_->lines;
  return true;
}

// A line without brackets, which may begin at any of the first words: a prefix and stamps may
// stand before it.
bool BracketStyle::read_message(std::string_view line) {
  constexpr int most_words = 16;
  Cursor in{line};
  for (int word = 0; word < most_words && !in.done(); ++word, in.skip_spaces()) {
    if (open_ && open_->collection.read_tenuring(in.rest())) return true;
    if (!is_digit(in.peek())) {
      const std::string_view before = line.substr(0, line.size() - in.rest().size());
      const Stamp stamp = stamps_ending(before);
      if (common_lines_.read(in.rest(), stamp)) return true;
      const bool stamped = std::ranges::any_of(stamp.ms, &std::optional<double>::has_value);
      if ((word == 0 || stamped) && CommonLines::is_routine(in.rest())) {
        builder_.timeline().stamp(stamp);
        return true;
      }
    }
    if (!in.skip_past(" ")) break;
  }
  return false;
}

void BracketStyle::read_token(Cursor& in) {
  while (is_letter(in.peek()) || in.peek() == ' ') in.advance();
  if (in.done()) return;
  if (is_digit(in.peek())) return read_change(in);
  if (in.peek() == '(') return read_parenthesis(in);
  const char first = in.peek();
  in.advance();
  if (first == '[') return read_bracket(in);
  if (first == ',') return read_duration(in);
  if (first == ']' && open_->depth > 0) --open_->depth;
  // Two dashes mark Parallel's failed scavenge.
  Pause& pause = open_->collection.pause;
  if (first == '-' && open_->depth == 0 && pause.name == "Pause Young" && in.peek() == '-') {
    const bool is_rule = in.rest().starts_with("--") || line_.starts_with("--");
    pause.promotion_failed |= !is_rule || line_.starts_with("--[");
  }
}

void BracketStyle::read_parenthesis(Cursor& in) {
  if (const auto word = look_up(&Vocabulary::pauses, in.rest()); word && after_g1_pause_) {
    open_->collection.apply(*word.word);
    recognised_ = true;
  }
  in.advance();
  if (const auto mark = builder_.find(&Vocabulary::marks, in.rest())) {
    open_->collection.apply(*mark.word);
    recognised_ = true;
  }
}

// `in` stands just after a '['.
Stamp BracketStyle::stamp_before(const Cursor& in) const {
  return stamps_ending(line_.substr(0, line_.size() - in.rest().size() - 1));
}

void BracketStyle::read_bracket(Cursor& in) {
  if (in.skip("Times: ")) {
    const auto user_ms = in.skip("user=") ? in.seconds_as_ms() : std::nullopt;
    const auto system_ms = in.skip(" sys=") ? in.seconds_as_ms() : std::nullopt;
    if (!open_ && system_ms) builder_.cpu_took(user_ms.value_or(0), *system_ms);
    in.skip_past("]");
    recognised_ = true;
  } else if (in.skip("G1Ergonomics ")) {
    in.skip_past("]");
    recognised_ = true;
  } else if (read_concurrent(in) || begin(in) ||
             (open_ ? enter_generation(in) : read_g1_detail(in))) {
    recognised_ = true;
  } else if (open_ && open_->depth++ == 0) {
    open_->inner_name = Cursor{in}.words();
    open_->inner_space.reset();
  }
}

// "CMS-concurrent-mark: 0.086/0.089 secs]" or "GC concurrent-mark-end, 0.407 secs]"
bool BracketStyle::read_concurrent(Cursor& in) {
  const Cursor start = in;
  if (!open_ && (begins(in.rest(), "Pause ") || begins(in.rest(), "Concurrent "))) {
    builder_.timeline().stamp(stamp_before(start));
    unified_.read_bracketed(in.rest());
    return true;
  }
  const bool cms = in.skip("CMS-concurrent-");
  if (!cms && !in.skip("GC concurrent-")) return false;
  builder_.find(&Vocabulary::causes, cms ? "CMS " : "G1 ");
  builder_.timeline().stamp(stamp_before(start));
  std::string_view name = in.words();
  const auto cpu_ms = in.skip(": ") ? in.seconds_as_ms() : std::nullopt;
  const bool ends = cms ? in.skip("/") : name.ends_with("-end") && in.skip(", ");
  if (const auto duration_ms = ends ? in.seconds_as_ms() : std::nullopt) {
    if (!cms) name.remove_suffix(std::string_view{"-end"}.size());
    builder_.add_concurrent(concurrent_name(name), *duration_ms, cpu_ms.value_or(0));
  }
  const std::size_t end = in.rest().find_first_of("[]");
  if (end != std::string_view::npos && in.rest()[end] == ']') in.advance(end + 1);
  return true;
}

// "Eden: 7M(7M)->0B(3M) Survivors: 0B->1M Heap: 8M(80M)->8M(80M)]", or a phase of the last pause.
bool BracketStyle::read_g1_detail(Cursor& in) {
  constexpr std::string_view outermost_phases[] = {"Root Region Scan Waiting",
                                                   "Parallel Time",
                                                   "Code Root Fixup",
                                                   "Code Root Purge",
                                                   "String Dedup Fixup",
                                                   "Clear CT",
                                                   "Other"};
  Pause* pause = builder_.last_pause();
  if (pause == nullptr || builder_.timeline().at_start()) return false;
  Changes changes;
  if (in.skip("Eden: ")) {
    builder_.find(&Vocabulary::causes, "G1 ");
    changes.eden = in.change();
    std::optional<std::size_t> before;
    std::optional<std::size_t> after;
    if (in.skip(" Survivors: ")) before = in.size();
    if (in.skip_arrow()) after = in.size();
    if (before && after) changes.survivor = {*before, *after, *before, *after};
    if (in.skip(" Heap: ")) changes.heap = in.change();
    if (in.skip("], [Metaspace: ")) changes.metadata = in.change();
  } else if (after_g1_pause_ && in.skip(" ")) {  // early JDK 7 tells only of the whole heap
    changes.heap = in.change();
  } else if (const std::string_view name = in.words();
             !after_g1_pause_ || (!in.skip(": ") && !in.skip("("))) {
    return false;
  } else if (std::ranges::count(outermost_phases, name) > 0) {
    in.skip_spaces();
    if (const auto duration_ms = in.decimal()) add_phase(*pause, name, *duration_ms);
  }
  if (changes.heap) changes.apply_to(*pause);
  return true;
}

bool BracketStyle::begin(Cursor& in) {
  if (!begins(in.rest(), "GC") && !begins(in.rest(), "Full GC")) return false;
  const auto word = look_up(&Vocabulary::pauses, in.rest());
  Cursor head{in.rest().substr(word->text.size())};
  if (word->text == "GC" && is_no_collection(head.rest())) return false;
  builder_.has_words_of(*word.vocabulary);
  if (open_ && open_->collection.pause.name == "CMS Final Remark" && !open_->in_scavenge &&
      open_->collection.pause.phases.empty()) {
    return open_->in_scavenge = true;
  }
  abandon();
  open_ = Open{};
  open_->stamp = stamp_before(in);
  open_->collection.apply(*word.word);
  after_g1_pause_ = word->text == "GC pause";
  head.skip_spaces();
  const bool names_kind =
      static_cast<bool>(look_up(&Vocabulary::pauses, head.rest())) && head.peek() == '(';
  if (const auto cause = names_kind ? std::nullopt : head.parenthesised()) {
    open_->collection.pause.cause = *cause == "System" ? "System.gc()" : *cause;
  }
  in = head;
  return true;
}

bool BracketStyle::enter_generation(Cursor& in) {
  Collection& collection = open_->collection;
  // Up to JDK 7, only a bracket inside says which of CMS's pauses it is.
  if (in.peek() == '1' || in.peek() == 'Y') {
    const auto step = builder_.find(&Vocabulary::pauses, in.rest());
    if (!step) return false;
    collection.apply(*step.word);
    if (in.peek() == '1') open_->generation = &collection.changes.old;
    ++open_->depth;
    return true;
  }
  if (collection.changes.read_other_space(in)) {
    ++open_->depth;
    return true;
  }
  const auto word = builder_.find(&Vocabulary::spaces, in.rest());
  if (!word) return false;
  if (word->text == "Tenured" && builder_.run().collector == "java-cms") {
    builder_.collector_is("java-parnew");  // CMS's young generation over Serial's old
  }
  in.advance(word->text.size());
  open_->generation = &collection.changes.of(word->space);
  if (open_->depth++ == 0) open_->inner_space = word->space;
  return true;
}

void BracketStyle::read_change(Cursor& in) {
  // Most numbers are stamps and counts, which are not worth parsing.
  const auto* unit = std::ranges::find_if_not(in.rest(), is_in_number);
  if (unit == in.rest().end() || (*unit != 'K' && *unit != 'M' && *unit != 'G' && *unit != 'B')) {
    return in.advance(static_cast<std::size_t>(unit - in.rest().begin()) -
                      (unit[-1] == ',' ? 1 : 0));
  }
  Collection& collection = open_->collection;
  std::optional<Change> change = in.change();
  if (!change) {
    // A pause of a cycle tells only how full the heap is.
    Cursor ahead = in;
    change = ahead.level();
    const bool whole = ahead.peek() == ']' || ahead.peek() == ',';
    if (!change || !whole) {
      return in.advance(static_cast<std::size_t>(unit - in.rest().begin()));
    }
    in = ahead;
    Pause& pause = collection.pause;
    if (pause.kind == PauseKind::young && open_->generation == nullptr) {
      pause.kind = PauseKind::cycle;
      pause.name = pause.cause.empty() ? "CMS Mark" : std::exchange(pause.cause, {});
      builder_.find(&Vocabulary::causes, pause.name);
    }
  }
  (open_->generation != nullptr ? *open_->generation : collection.changes.heap) = change;
  open_->generation = nullptr;
  recognised_ = true;
}

// `in` stands after a comma.
void BracketStyle::read_duration(Cursor& in) {
  in.skip_spaces();
  const auto duration_ms = in.seconds_as_ms();
  if (!duration_ms || !in.skip(" secs")) return;
  recognised_ = true;
  Collection& collection = open_->collection;
  if (collection.changes.heap || (open_->depth == 0 && open_->generation == nullptr)) {
    return end(*duration_ms);
  }
  if (open_->depth != 1) return;
  if (open_->inner_space == SpaceWord::Space::young) open_->young_ms = *duration_ms;
  if (open_->inner_space) return;
  const std::string_view name = open_->inner_name;
  add_phase(collection.pause, name.ends_with("Reference") ? "references" : name, *duration_ms);
}

void BracketStyle::end(double duration_ms) {
  Collection& collection = open_->collection;
  Pause& pause = collection.pause;
  if (std::exchange(open_->in_scavenge, false)) {
    Pause scavenge;
    std::exchange(collection.changes, {}).apply_to(scavenge);
    pause.promoted_bytes = scavenge.promoted_bytes;
    open_->generation = nullptr;
    return add_phase(pause, "scavenge", duration_ms);
  }
  pause.duration_ms = duration_ms;
  if (pause.kind == PauseKind::young && collection.changes.old) {
    pause.kind = PauseKind::full;
    pause.name = "Pause Full";
    pause.young_attempt = YoungAttempt{outcome_of(collection), open_->young_ms, {}};
  }
  builder_.timeline().stamp(open_->stamp);
  builder_.add(collection, std::nullopt, 0);
  open_.reset();
}

void BracketStyle::abandon() {
  if (!open_) return;
  if (open_->folded) builder_.refuse_as_folded();
  builder_.skip_lines(open_->lines);
  builder_.unreadable_collections(1);
}

void BracketStyle::finish() {
  if (!open_) return;
  if (open_->folded) builder_.refuse_as_folded();
  builder_.skip_lines(open_->lines);
  builder_.ends_in_collection();
}

}  // namespace gclab::gc_log
