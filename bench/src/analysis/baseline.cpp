// Whether today's runs are significantly worse than stored ones.
#include <algorithm>
#include <map>

#include <fmt/format.h>

#include "analysis/configuration.hpp"
#include "analysis/metrics.hpp"

namespace gclab {
namespace {

// What must be equal for two cells to be compared. The minimum heap may move between builds.
Configuration comparable_part(Configuration configuration) {
  configuration.flags.clear();
  configuration.build.clear();
  configuration.work.source_hash.clear();  // which results of 0.1.0 lack
  if (configuration.heap.multiple != 0) configuration.heap.bytes = 0;
  return configuration;
}

std::string cell_name(Configuration cell) {
  cell.work.source_hash.clear();
  std::string name = fmt::format("{} on {}", cell.contender, describe(cell.work));
  if (!cell.runtime.empty()) name += ", " + cell.runtime;
  if (cell.threads != 0) name += fmt::format(", {} GC threads", cell.threads);
  if (cell.heap.bytes != 0) name += ", heap " + describe(cell.heap);
  for (const std::string& flag : cell.flags) name += ' ' + flag;
  return name;
}

class BaselineChecker {
 public:
  BaselineChecker(std::span<const Run> runs, std::span<const Run> baseline, double tolerance)
      : runs_(runs), baseline_(baseline), tolerance_(tolerance) {
    for (Repetitions& group : group_repetitions(baseline)) {
      stored_[comparable_part(group.configuration)].push_back(std::move(group));
    }
  }

  BaselineCheck check() && {
    for (const Repetitions& group : group_repetitions(runs_)) {
      if (const auto stored = counterpart_of(group.configuration)) compare(group, *stored);
    }
    apply_holm();
    return std::move(check_);
  }

 private:
  struct WelchTest {
    double p_value;
    std::string sentence;
  };

  // The stored cell with the same flags or, failing that, the only one that there is.
  std::optional<Repetitions> counterpart_of(const Configuration& cell) {
    std::vector<Repetitions> found = stored_[comparable_part(cell)];
    const auto other_script = [&](const Repetitions& each) {
      const std::string& hash = each.configuration.work.source_hash;
      return !hash.empty() && hash != cell.work.source_hash;
    };
    if (std::erase_if(found, other_script) != 0 && found.empty()) {
      note(cell, "the baseline ran another script of this name");
      return std::nullopt;
    }
    const auto other_flags = [&](const Repetitions& each) {
      return each.configuration.flags != cell.flags;
    };
    if (!std::all_of(found.begin(), found.end(), other_flags)) std::erase_if(found, other_flags);
    if (found.size() != 1) {
      note(cell, found.empty() ? "not in the baseline for this machine"
                               : "the baseline has it with several builds or sets of flags");
      return std::nullopt;
    }
    if (other_flags(found.front())) note(cell, "the baseline ran with other flags");
    return found.front();
  }

  void compare(const Repetitions& now, const Repetitions& stored) {
    const std::string name = cell_name(now.configuration);
    if (!describe_failures(baseline_, stored.runs).empty()) {
      return note(now.configuration, "it failed in the baseline");
    }
    if (const std::string failure = describe_failures(runs_, now.runs); !failure.empty()) {
      ++check_.cells_compared;
      return check_.regressions.push_back(fmt::format("{}: {}.", name, failure));
    }
    if (now.runs.size() < 2 || stored.runs.size() < 2) {
      return note(now.configuration, "its times need 2 runs or more on each side");
    }
    ++check_.cells_compared;
    const Measurements after = measure(runs_, now.runs);
    const Measurements before = measure(baseline_, stored.runs);
    for (const Metric metric : {Metric::total_pause, Metric::max_pause, Metric::wall_time}) {
      if (!after.metrics.contains(metric) || !before.metrics.contains(metric)) continue;
      test_for_rise(name, info(metric), after.metrics.at(metric), before.metrics.at(metric));
    }
  }

  void test_for_rise(const std::string& name, const MetricInfo& metric, const Estimate& after,
                     const Estimate& before) {
    const Estimate allowed = scaled(before, 1 + tolerance_);
    const std::optional<Estimate> ratio = ratio_of(after, before);
    tests_.push_back({one_sided_p_value(difference_of(after, allowed)),
                      fmt::format("{} of {} rose from {} to {}{}.", metric.label, name,
                                  format_value(before.value, metric.unit),
                                  format_value(after.value, metric.unit),
                                  ratio ? ": " + format_ratio(*ratio) : "")});
  }

  // The k-th smallest of m p-values counts if it and all before it are under 5% / (m - k + 1).
  void apply_holm() {
    std::ranges::stable_sort(tests_, {}, &WelchTest::p_value);
    auto remaining = static_cast<double>(tests_.size());
    for (const WelchTest& test : tests_) {
      if (test.p_value > (1 - default_confidence) / remaining--) break;
      check_.regressions.push_back(test.sentence);
    }
  }

  void note(const Configuration& cell, std::string_view text) {
    check_.notes.push_back(fmt::format("{}: {}.", cell_name(cell), text));
  }

  std::span<const Run> runs_;
  std::span<const Run> baseline_;
  double tolerance_;
  std::map<Configuration, std::vector<Repetitions>> stored_;  // by their comparable part
  std::vector<WelchTest> tests_;
  BaselineCheck check_;
};

}  // namespace

BaselineCheck check_baseline(std::span<const Run> runs, std::span<const Run> baseline,
                             double tolerance) {
  return BaselineChecker(runs, baseline, tolerance).check();
}

}  // namespace gclab
