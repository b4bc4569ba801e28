#include "jvm_logs/reader/bracket_style.hpp"

#include <algorithm>

namespace gclab::gc_log {
namespace {

struct GenerationBracket {
  std::string_view name;
  std::optional<Change> Collection::*change;
  const char* collector;  // if the name tells
};

constexpr GenerationBracket generation_brackets[] = {
    {"PSYoungGen", &Collection::young, "Parallel"}, {"DefNew", &Collection::young, "Serial"},
    {"ParOldGen", &Collection::old, "Parallel"},    {"PSOldGen", &Collection::old, "Parallel"},
    {"Tenured", &Collection::old, "Serial"},        {"Metaspace", &Collection::metadata, nullptr},
    {"PSPermGen", &Collection::metadata, nullptr},  {"Perm ", &Collection::metadata, nullptr},
};

// The collector that a bracket with this text belongs to, if not to Serial or Parallel.
const char* foreign_bracket(std::string_view text) {
  constexpr std::string_view g1[] = {"GC pause (", "GC concurrent-", "GC remark", "GC cleanup "};
  constexpr std::string_view cms[] = {"CMS-", "CMS:", "1 CMS-", "GC (CMS "};
  constexpr std::string_view shenandoah[] = {"Pause Init Mark", "Pause Final Mark"};
  if (starts_with_any(text, g1)) return "G1";
  if (starts_with_any(text, cms)) return "CMS";
  if (starts_with_any(text, shenandoah)) return "Shenandoah";
  return begins(text, "ParNew") || begins(text, "ASParNew") ? "CMS (or ParNew)" : nullptr;
}

// Reads "DATE: UPTIME: ", of which either may be missing. Uptime is preferred.
std::optional<double> read_stamps(Cursor& in) {
  std::optional<double> time_ms;
  Cursor ahead = in;
  if (const auto date = ahead.date_as_ms(); date && ahead.skip(": ")) {
    time_ms = date;
    in = ahead;
  }
  ahead = in;
  if (const auto uptime = ahead.seconds_as_ms(); uptime && ahead.skip(": ")) {
    time_ms = uptime;
    in = ahead;
  }
  return time_ms;
}

// The time in the stamps with which `text` ends, whatever stands before them.
std::optional<double> stamps_ending(std::string_view text) {
  constexpr std::size_t date_length = 28;
  if (!text.ends_with(": ")) return std::nullopt;
  text.remove_suffix(2);
  const std::size_t number = text.find_last_not_of("0123456789.,") + 1;
  const char before = number > 0 ? text[number - 1] : ' ';
  if (before == '#') {  // PrintGCID
    const std::string_view stamps = text.substr(0, number - 1);
    text = stamps.substr(stamps.size() - std::min(stamps.size(), date_length + 2));
    return contains(text, "#") ? std::nullopt : stamps_ending(text);
  }
  if (before == '+' || before == '-') {
    return Cursor{text.substr(text.size() - std::min(text.size(), date_length))}.date_as_ms();
  }
  return Cursor{text.substr(number)}.seconds_as_ms();
}

// Whether the text after "[GC" makes it a program's own tag, such as "[GC-monitor]".
bool is_program_tag(std::string_view text) {
  constexpr std::size_t longest_tag = 60;
  const std::size_t end = text.substr(0, longest_tag).find_first_of("[]>");
  return end != std::string_view::npos && text[end] == ']' &&
         !text.substr(0, end).ends_with(" secs");
}

std::string_view leading_words(std::string_view text) {
  const auto end = std::ranges::find_if(text, [](char c) { return !is_letter(c) && c != ' '; });
  return trim(text.substr(0, static_cast<std::size_t>(end - text.begin())));
}

}  // namespace

bool BracketStyle::read(std::string_view line) {
  recognised_ = open_ && collection_.read_tenuring(line);
  if (!recognised_) {
    Cursor in{line};
    while (!in.done()) {
      if (open_) {
        read_token(in, line);
      } else if (in.skip_past("[")) {
        read_bracket(in, line);
      } else {
        break;
      }
    }
  }
  if (!recognised_) return read_between_collections(line);
  if (open_) ++lines_;
  return true;
}

bool BracketStyle::read_between_collections(std::string_view line) {
  Cursor in{line};
  const auto time_ms = read_stamps(in);
  if (!common_lines_.read(in.rest())) return false;
  if (time_ms) builder_.stamp(*time_ms);
  return true;
}

void BracketStyle::read_token(Cursor& in, std::string_view line) {
  if (is_digit(in.peek())) return read_change(in);
  const char first = in.peek();
  in.advance();
  switch (first) {
    case '[':
      return read_bracket(in, line);
    case ']':
      if (depth_ > 0) --depth_;
      return;
    case ',':
      return read_duration(in);
    case '(':
      if (in.skip("promotion failed")) collection_.pause.promotion_failed = true;
      return;
    case '-':  // two of them mark Parallel's failed scavenge
      if (depth_ == 0 && in.skip("-")) collection_.pause.promotion_failed = true;
      return;
    default:
      return;
  }
}

// `in` stands just after a '[' of `line`.
void BracketStyle::read_bracket(Cursor& in, std::string_view line) {
  if (open_ && enter_generation(in)) return;
  if (in.skip("Times: ")) return read_cpu_times(in);
  if (const char* collector = foreign_bracket(in.rest())) builder_.collector_is(collector);
  if (begin(in, line.substr(0, line.size() - in.rest().size() - 1))) return;
  if (open_ && depth_++ == 0) inner_name_ = leading_words(in.rest());
}

bool BracketStyle::begin(Cursor& in, std::string_view before) {
  Cursor head = in;
  const bool full = head.skip("Full ");
  if (!head.skip("GC") || is_program_tag(head.rest())) return false;
  abandon();
  open_ = recognised_ = true;
  collection_.pause.kind = full ? PauseKind::full : PauseKind::young;
  head.skip_spaces();
  if (const auto cause = head.parenthesised()) {
    collection_.pause.cause = *cause == "System" ? "System.gc()" : *cause;
  }
  start_ms_ = stamps_ending(before);
  if (start_ms_) start_ms_ = builder_.stamp(*start_ms_);
  lines_ = depth_ = 0;
  generation_ = nullptr;
  young_ms_ = 0;
  in = head;
  return true;
}

bool BracketStyle::enter_generation(Cursor& in) {
  for (const GenerationBracket& bracket : generation_brackets) {
    if (!in.skip(bracket.name)) continue;
    if (bracket.collector != nullptr) builder_.collector_is(bracket.collector);
    if (start_ms_) builder_.is_gc_log();
    generation_ = &(collection_.*bracket.change);
    if (depth_++ == 0) inner_name_ = bracket.name;
    return recognised_ = true;
  }
  return false;
}

void BracketStyle::read_change(Cursor& in) {
  const auto change = in.change();
  if (!change) {
    while (is_digit(in.peek())) in.advance();
    return;
  }
  (generation_ != nullptr ? *generation_ : collection_.heap) = change;
  generation_ = nullptr;
  recognised_ = true;
}

// `in` stands after a comma.
void BracketStyle::read_duration(Cursor& in) {
  in.skip_spaces();
  const auto duration_ms = in.seconds_as_ms();
  if (!duration_ms || !in.skip(" secs")) return;
  recognised_ = true;
  if (!collection_.heap && (depth_ > 0 || generation_ != nullptr)) {
    if (depth_ != 1 || inner_name_ == "Tenured") return;
    if (inner_name_ == "DefNew") {
      young_ms_ = *duration_ms;
    } else {
      collection_.add_phase(inner_name_.ends_with("Reference") ? "references" : inner_name_,
                            *duration_ms);
    }
    return;
  }

  Pause& pause = collection_.pause;
  pause.duration_ms = *duration_ms;
  if (pause.kind == PauseKind::young && collection_.old) {
    using Outcome = YoungAttempt::Outcome;
    pause.kind = PauseKind::full;
    const Outcome outcome = !collection_.young       ? Outcome::not_tried
                            : pause.promotion_failed ? Outcome::failed
                            : collection_.young->before == collection_.young->after
                                ? Outcome::skipped
                                : Outcome::done;
    pause.young_attempt = YoungAttempt{outcome, young_ms_, {}};
  }
  builder_.add(collection_, start_ms_);
  open_ = false;
}

void BracketStyle::read_cpu_times(Cursor& in) {
  Pause* pause = builder_.last_pause();
  if (open_ || pause == nullptr) return;
  if (in.skip("user=")) pause->user_ms = in.seconds_as_ms().value_or(0);
  if (in.skip(" sys=")) pause->system_ms = in.seconds_as_ms().value_or(0);
  recognised_ = true;
}

void BracketStyle::abandon() {
  if (!open_) return;
  builder_.unreadable_collection(lines_);
  collection_ = {};
  open_ = false;
}

}  // namespace gclab::gc_log
