#include "run/explainer.hpp"

#include <algorithm>
#include <array>
#include <bit>
#include <cctype>
#include <sstream>
#include <utility>

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <gclab/bench/experiment.hpp>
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
  std::size_t name_width = 8;
  for (const SpaceUsage& space : spaces) name_width = std::max(name_width, space.name.size());
  std::string rows;
  for (const SpaceUsage& space : spaces) {
    const SpaceUsage* earlier = find_space(before, space.name);
    rows += fmt::format("  {:<{}} {}{} of {}{}\n", space.name, name_width,
                        earlier ? bar_of(*earlier) + " -> " : "", bar_of(space),
                        format_size(space.capacity),
                        space.wasted == 0 ? "" : ", " + format_size(space.wasted) + " wasted");
  }
  return rows;
}

// The regions and the gauges, if the collector has any.
std::string figures_after(const Pause& pause) {
  std::vector<std::string> figures;
  for (const RegionCount& count : pause.regions_after) {
    figures.push_back(fmt::format("{} regions: {}", count.role, count.regions));
  }
  for (const Gauge& gauge : pause.gauges)
    figures.push_back(gauge.name + ": " + format_value(gauge));
  return figures.empty() ? "" : fmt::format("  {}\n", fmt::join(figures, ", "));
}

std::string as_sentence(const std::string& text) { return text.ends_with('.') ? text : text + '.'; }

std::string time_of(double ms) { return format_value(ms, Unit::milliseconds); }

// "young collection", "cycle pause".
std::string noun_for(PauseKind kind) {
  return std::string(name_of(kind)) + (kind == PauseKind::cycle ? " pause" : " collection");
}

// The pause's own name, where that says more than its kind.
std::string heading_of(const Pause& pause) {
  if (!pause.name.empty() && pause.name != default_pause_name(pause.kind)) return pause.name;
  std::string noun = noun_for(pause.kind);
  noun.front() = static_cast<char>(std::toupper(noun.front()));
  return noun;
}

std::string outcome_of(const Pause& pause) {
  if (pause.promotion_failed) return ", promotion failed";
  if (pause.kind == PauseKind::full || pause.promoted_bytes == 0) return "";
  return ", promoted " + format_size(pause.promoted_bytes);
}

// What is left of a sentence without its numbers and their units.
std::string wording_of(const std::string& sentence) {
  std::string wording;
  bool after_number = false;
  std::istringstream words(sentence);
  for (std::string word; words >> word;) {
    const bool is_number = word.find_first_of("0123456789") != std::string::npos;
    if (!is_number && !after_number) wording += word;
    after_number = is_number;
  }
  return wording;
}

const char* noun_for(Notice::Kind kind) {
  constexpr std::array nouns{"placement",           "threshold change", "resize",
                             "out-of-memory error", "slow safepoint",   "decision"};
  return nouns.at(static_cast<std::size_t>(kind));
}

}  // namespace

void Explainer::start(const std::string& collector, const std::vector<IneffectiveFlag>& ineffective,
                      const Occupancy& spaces) {
  std::string text;
  for (const IneffectiveFlag& flag : ineffective) {
    text += as_sentence(fmt::format("{} has no effect: {}", flag.flag, flag.why)) + '\n';
  }
  show(fmt::format("{}At the start, under {}:\n{}", text, collector, picture_of(spaces)));
}

void Explainer::on_pause(const Pause& pause) {
  const std::string sentence =
      as_sentence(heading_of(pause) + (pause.reason.empty() ? "" : ": " + pause.reason));
  const std::string outcome = outcome_of(pause);
  ++collections_;
  if (!is_worth_showing(sentence + outcome, noun_for(pause.kind))) return;
  show(fmt::format("{}\n  #{}{}{}\n{}{}", sentence, collections_,
                   pause.cause.empty() ? "" : ", " + pause.cause, outcome,
                   picture_of(pause.after, pause.before), figures_after(pause)));
}

void Explainer::on_concurrent_phase(const ConcurrentPhase& phase) {
  if (!is_worth_showing(phase.name, "concurrent phase")) return;
  show(fmt::format("{} ran beside the program for {}, and took {} of CPU time.\n", phase.name,
                   time_of(phase.duration_ms), time_of(phase.cpu_ms)));
}

void Explainer::on_stall(const Stall& stall) {
  if (!is_worth_showing("stall", "stall")) return;
  show(fmt::format("A mutator stalled for {}, waiting for memory.\n", time_of(stall.duration_ms)));
}

void Explainer::on_notice(const Notice& notice) {
  if (!is_worth_showing(notice.text, noun_for(notice.kind))) return;
  show(as_sentence(notice.text) + '\n' + picture_of(notice.spaces));
}

void Explainer::finish(const Occupancy& spaces) { show("At the end:\n" + picture_of(spaces)); }

bool Explainer::is_worth_showing(const std::string& sentence, const std::string& kind) {
  const std::size_t times = ++times_seen_[wording_of(sentence)];
  if (++decisions_[kind] <= shown_in_full || std::has_single_bit(times)) return true;
  ++passed_over_[kind];
  return false;
}

void Explainer::show(const std::string& text) {
  std::vector<std::string> counts;
  for (const auto& [kind, count] : std::exchange(passed_over_, {})) {
    counts.push_back(fmt::format("{} {}{}", count, kind, count == 1 ? "" : "s"));
  }
  if (!counts.empty())
    sink_(fmt::format("... and for reasons already shown: {}.\n\n", fmt::join(counts, ", ")));
  sink_(text + '\n');
}

}  // namespace gclab
