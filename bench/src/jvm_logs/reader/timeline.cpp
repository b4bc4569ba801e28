#include "jvm_logs/reader/timeline.hpp"

#include <algorithm>
#include <utility>

#include "jvm_logs/reader/cursor.hpp"

namespace gclab::gc_log {

EventCounts count_events(const Run& run) {
  return {run.pauses.size(), run.concurrent.size(), run.stalls.size(), run.log->cycles.size()};
}

void Timeline::stamp(const Stamp& stamp) {
  commit_stamp();
  stamp_ = stamp;
  for (std::size_t i = 0; i < stamp.ms.size(); ++i) {
    if (stamp.ms[i]) latest_.ms[i] = stamp.ms[i];
  }
}

void Timeline::commit_stamp() {
  for (std::size_t i = 0; i < ranges_.size(); ++i) {
    if (!stamp_.ms[i]) continue;
    if (!ranges_[i].first_ms) ranges_[i].first_ms = stamp_.ms[i];
    ranges_[i].last_ms = std::max(ranges_[i].last_ms, *stamp_.ms[i]);
  }
}

// The best clock on the line of the part's first event, or failing that on any line so far.
void Timeline::choose_clock() {
  for (const Stamp* stamp : {&stamp_, &latest_}) {
    for (std::size_t i = 0; i < stamp->ms.size() && part_.clock == Part::Clock::none; ++i) {
      if (stamp->ms[i]) part_.clock = static_cast<Part::Clock>(i);
    }
  }
  if (part_.clock == Part::Clock::none || part_.date_at_zero_ms) return;
  const std::optional<double> date_ms = stamp_[Part::Clock::date];
  if (date_ms && stamp_[part_.clock]) part_.date_at_zero_ms = *date_ms - *stamp_[part_.clock];
}

double Timeline::now_ms() {
  choose_clock();
  return part_.clock == Part::Clock::none ? 0 : latest_[part_.clock].value_or(0);
}

void Timeline::jvm_starts(Part::Start certainty) {
  if (events_ > 0) end_part();
  started_twice_ = certainty == Part::Start::certain && part_.start == certainty;
  part_.start = std::max(part_.start, certainty);
}

bool Timeline::event(std::optional<std::uint64_t> id) {
  constexpr double rounding_ms = 2;
  constexpr std::size_t brief_part_events = 4;
  const Event event{now_ms(), id};
  const bool numbered = id && last_.id;
  // A date may be set back while the JVM runs.
  const bool time_steps_back = event.time_ms < last_.time_ms - rounding_ms &&
                               !(numbered && part_.clock == Part::Clock::date);
  if ((time_steps_back || (numbered && *id <= *last_.id)) && !forgive_last_event(event)) {
    const bool before_all = numbered ? id < first_.id : event.time_ms < first_.time_ms;
    const bool reversed = before_all && events_ <= brief_part_events;
    brief_steps_back_ = reversed ? brief_steps_back_ + 1 : 0;
    mixes_jvms_ |= started_twice_;
    end_part();
  }
  if (events_++ == 0) {
    part_.line = file_.log.lines;
    first_ = {now_ms(), id};
  }
  last_but_one_ = std::exchange(last_, {now_ms(), id ? id : last_.id});
  return brief_steps_back_ < 3;
}

// A rare event that alone is ahead of its place has a spoilt stamp, or was swapped with the next.
bool Timeline::forgive_last_event(const Event& event) {
  const bool follows_the_rest =
      events_ >= 8 && event.time_ms >= last_but_one_.time_ms &&
      (!event.id || (event.id > last_but_one_.id && event.id != last_.id));
  std::vector<Pause>& pauses = file_.log.run.pauses;
  if (!follows_the_rest || forgiven_ > events_ / 100 || pauses.empty()) return false;
  ++forgiven_;
  pauses.back().start_ms = std::min(pauses.back().start_ms, event.time_ms);
  for (Range& range : ranges_) range.last_ms = 0;
  return true;
}

void Timeline::completed(std::uint64_t id) {
  if (std::exchange(recent_ids_[id % recent_ids_.size()], id + 1) != id + 1) ++part_.completed_ids;
  part_.first_id = std::min(id, part_.first_id.value_or(id));
  part_.last_id = std::max(id, part_.last_id);
}

// Of a part that follows a step back, and has no line that says so.
Part::Start Timeline::start_after(const Part& previous) const {
  if (part_.clock != Part::Clock::uptime || part_.first_id) return Part::Start::unknown;
  const bool starts = part_.date_at_zero_ms && previous.date_at_zero_ms
                          ? *part_.date_at_zero_ms >= *previous.date_at_zero_ms + previous.last_ms
                          : part_.first_ms < std::min(latest_start_ms, previous.last_ms / 2);
  return starts ? Part::Start::likely : Part::Start::unknown;
}

void Timeline::end_part() {
  choose_clock();
  if (part_.clock != Part::Clock::none) {
    const Range& range = ranges_[static_cast<std::size_t>(part_.clock)];
    part_.first_ms = range.first_ms.value_or(last_.time_ms);
    part_.last_ms = std::max({range.last_ms, part_.first_ms, last_.time_ms});
  }
  if (part_.first_id == 0U) part_.start = Part::Start::certain;
  if (!file_.parts.empty()) part_.start = std::max(part_.start, start_after(file_.parts.back()));
  part_.end = count_events(file_.log.run);
  file_.parts.push_back(part_);

  part_ = {};
  part_.begin = file_.parts.back().end;
  ranges_ = {};
  latest_ = stamp_;
  events_ = forgiven_ = 0;
  last_ = {};
  recent_ids_ = {};
}

}  // namespace gclab::gc_log
