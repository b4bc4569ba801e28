#include <gclab/collectors/policy/cms_schedule.hpp>

#include <algorithm>
#include <utility>

#include <fmt/format.h>

#include <gclab/heap/units.hpp>

namespace gclab {
namespace {

double percent_in_use(std::size_t used, std::size_t capacity) {
  return 100 * static_cast<double>(used) / static_cast<double>(std::max<std::size_t>(capacity, 1));
}

}  // namespace

void CmsTrigger::record_young(double now_ms, std::size_t entered_bytes) {
  young_period_ms_.sample(now_ms - std::exchange(last_young_ms_, now_ms));
  entered_bytes_.sample_bytes(entered_bytes);
}

// Less the room that the next young collection needs, and a tenth for safety.
double CmsTrigger::ms_until_full(const Outlook& outlook) const {
  const std::size_t free = outlook.old_capacity - outlook.old_used;
  const auto spare = static_cast<double>(free - std::min(free, outlook.expected_bytes));
  return 0.9 * spare * young_period_ms_.average() / (entered_bytes_.average() + 1);
}

CmsTrigger::Cause CmsTrigger::cause(const Outlook& outlook) const {
  const double percent = percent_in_use(outlook.old_used, outlook.old_capacity);
  if (percent > rules_.initiating_percent) return Cause::occupancy;
  if (!outlook.young_is_safe) return Cause::unsafe;
  if (rules_.interval_ms && outlook.ms_since_cycle >= *rules_.interval_ms) return Cause::interval;
  if (rules_.occupancy_only) return Cause::none;
  if (outlook.has_expanded) return Cause::expansion;
  if (cycle_ms_.samples() == 0 || young_period_ms_.samples() == 0)
    return percent >= rules_.bootstrap_percent ? Cause::bootstrap : Cause::none;
  const double needed_ms = cycle_ms_.average() + young_period_ms_.average();
  return needed_ms > ms_until_full(outlook) ? Cause::pace : Cause::none;
}

std::string CmsTrigger::reason(const Outlook& outlook) const {
  std::string level = fmt::format("old holds {} of {}, or {:.1f}%", format_size(outlook.old_used),
                                  format_size(outlook.old_capacity),
                                  percent_in_use(outlook.old_used, outlook.old_capacity));
  switch (cause(outlook)) {
    case Cause::occupancy:
      return fmt::format("{}, and a cycle begins above {:g}%", level, rules_.initiating_percent);
    case Cause::unsafe:
      return level + ", and may have no room for what a young collection would promote";
    case Cause::interval:
      return fmt::format("{:.0f} ms have passed without a cycle, and CMSTriggerInterval is {:g}",
                         outlook.ms_since_cycle, rules_.interval_ms.value_or(0));
    case Cause::expansion:
      return level + ", and had to grow for an object that was allocated in it";
    case Cause::bootstrap:
      return fmt::format("{}, and until there are timings to go by a cycle begins at {:g}%", level,
                         rules_.bootstrap_percent);
    case Cause::pace:
      return fmt::format(
          "{}, and would be full in {:.1f} ms, while a cycle takes {:.1f} ms and young "
          "collections are {:.1f} ms apart",
          level, ms_until_full(outlook), cycle_ms_.average(), young_period_ms_.average());
    default:
      return level;
  }
}

bool is_early_in_eden(const RemarkRules& rules, std::size_t eden_used, std::size_t eden_capacity) {
  return percent_in_use(eden_used, eden_capacity) < rules.penetration_percent / 5.0;
}

std::optional<std::string> why_preclean_ends(const RemarkRules& rules,
                                             const PrecleanProgress& progress) {
  const double percent = percent_in_use(progress.eden_used, progress.eden_capacity);
  if (progress.watches_eden && percent > rules.penetration_percent) {
    return fmt::format("old is marked, and eden is {:.0f}% full, which is past the {}% awaited",
                       percent, rules.penetration_percent);
  }
  if (!progress.young_is_safe) return "old is marked, and a young collection would not be safe";
  if (rules.max_rounds != 0 && progress.rounds >= rules.max_rounds) {
    return fmt::format("old is marked, and precleaning has had the {} rounds that it may",
                       rules.max_rounds);
  }
  if (progress.elapsed_ms > rules.max_ms) {
    return fmt::format("old is marked, and precleaning has had the {:g} ms that it may",
                       rules.max_ms);
  }
  return std::nullopt;
}

}  // namespace gclab
