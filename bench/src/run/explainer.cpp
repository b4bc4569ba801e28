#include "run/explainer.hpp"

#include <algorithm>
#include <bit>
#include <utility>

#include <fmt/format.h>

#include <gclab/heap/units.hpp>

namespace gclab {
namespace {

// A space is drawn empty only if it is, and full only if it is.
std::string bar_of(const SpaceUsage& space) {
  constexpr std::size_t cells = 16;
  std::size_t filled = space.used == 0 ? 0 : cells;
  if (space.used != 0 && space.used < space.capacity) {
    const std::size_t nearest = (space.used * cells + space.capacity / 2) / space.capacity;
    filled = std::clamp<std::size_t>(nearest, 1, cells - 1);
  }
  return fmt::format("[{}{}] {:>9}", std::string(filled, '#'), std::string(cells - filled, '.'),
                     format_size(space.used));
}

std::string picture_of(const Occupancy& spaces, const Occupancy& before = {}) {
  std::string rows;
  for (const SpaceUsage& space : spaces) {
    const SpaceUsage* earlier = find_space(before, space.name);
    rows += fmt::format("  {:<9}{}{} of {}\n", space.name, earlier ? bar_of(*earlier) + " -> " : "",
                        bar_of(space), format_size(space.capacity));
  }
  return rows;
}

std::string as_sentence(const std::string& text) { return text.ends_with('.') ? text : text + '.'; }

std::string outcome_of(const Pause& pause) {
  if (pause.promotion_failed) return ", promotion failed";
  if (pause.kind == PauseKind::full || pause.promoted_bytes == 0) return "";
  return ", promoted " + format_size(pause.promoted_bytes);
}

// What is left of a sentence without its numbers and their units.
std::string wording_of(const std::string& sentence) {
  std::string wording;
  bool after_number = false;
  for (std::size_t start = 0; start < sentence.size();) {
    const std::size_t end = std::min(sentence.find(' ', start), sentence.size());
    const std::string_view word = std::string_view(sentence).substr(start, end - start);
    const bool is_number = word.find_first_of("0123456789") != std::string_view::npos;
    if (!is_number && !after_number) wording += word;
    after_number = is_number;
    start = end + 1;
  }
  return wording;
}

const char* kind_name(Notice::Kind kind) {
  switch (kind) {
    case Notice::Kind::placement:
      return "placement";
    case Notice::Kind::threshold:
      return "threshold change";
    case Notice::Kind::resize:
      return "resize";
    case Notice::Kind::policy:
      return "decision";
    case Notice::Kind::slow_safepoint:
      return "slow safepoint";
    case Notice::Kind::out_of_memory:
      break;
  }
  return "out-of-memory error";
}

}  // namespace

Explainer::Explainer(TextSink sink) : sink_(std::move(sink)) {}

void Explainer::start(const std::string& collector, const std::vector<IneffectiveFlag>& ineffective,
                      const Occupancy& spaces) {
  std::string text;
  for (const IneffectiveFlag& flag : ineffective) {
    text += as_sentence(fmt::format("{} has no effect: {}", flag.flag, flag.why)) + '\n';
  }
  show(fmt::format("{}At the start, under {}:\n{}", text, collector, picture_of(spaces)));
}

void Explainer::on_pause(const Pause& pause) {
  const bool full = pause.kind == PauseKind::full;
  const std::string sentence =
      as_sentence(fmt::format("{} collection: {}", full ? "Full" : "Young", pause.reason));
  const std::string outcome = outcome_of(pause);
  ++collections_;
  if (!is_worth_showing(sentence + outcome, full ? "full collection" : "young collection")) return;
  show(fmt::format("{}\n  #{}, {}{}\n{}", sentence, collections_, pause.cause, outcome,
                   picture_of(pause.after, pause.before)));
}

void Explainer::on_notice(const Notice& notice) {
  if (!is_worth_showing(notice.text, kind_name(notice.kind))) return;
  show(as_sentence(notice.text) + '\n' + picture_of(notice.spaces));
}

void Explainer::finish(const Occupancy& spaces) { show("At the end:\n" + picture_of(spaces)); }

bool Explainer::is_worth_showing(const std::string& sentence, const char* kind) {
  const std::size_t times = ++times_seen_[wording_of(sentence)];
  if (++decisions_[kind] <= shown_in_full || std::has_single_bit(times)) return true;
  ++passed_over_[kind];
  return false;
}

void Explainer::show(const std::string& text) {
  std::string counts;
  for (const auto& [kind, count] : std::exchange(passed_over_, {})) {
    counts +=
        fmt::format("{}{} {}{}", counts.empty() ? "" : ", ", count, kind, count == 1 ? "" : "s");
  }
  if (!counts.empty()) sink_(fmt::format("... and for reasons already shown: {}.\n\n", counts));
  sink_(text + '\n');
}

}  // namespace gclab
