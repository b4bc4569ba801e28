#include <fmt/format.h>

#include <algorithm>
#include <utility>

#include "analysis/findings/checks.hpp"
#include "system/counted.hpp"

namespace gclab::findings {
namespace {

std::vector<std::size_t> indices_where(const History& history,
                                       const std::function<bool(const PauseRow&)>& wanted) {
  std::vector<std::size_t> indices;
  for (std::size_t i = 0; i < history.pauses.size(); ++i) {
    if (wanted(history.pauses[i])) indices.push_back(i);
  }
  return indices;
}

}  // namespace

std::string time_text(double ms) {
  return ms < 10'000 ? fmt::format("{:.1f} ms", ms) : fmt::format("{:.1f} s", ms / 1000);
}

Evidence::Evidence(const History& history, const std::function<bool(const PauseRow&)>& shows_it)
    : Evidence(history, indices_where(history, shows_it)) {}

Evidence::Evidence(const History& history, std::vector<std::size_t> indices)
    : history_(history), indices_(std::move(indices)) {
  for (const std::size_t i : indices_) total_ms_ += history_.pauses[i].duration_ms;
}

const PauseRow& Evidence::longest() const {
  const auto duration_ms = [this](std::size_t i) { return history_.pauses[i].duration_ms; };
  return history_.pauses[std::ranges::max(indices_, {}, duration_ms)];
}

std::string Evidence::cost(std::string_view noun) const {
  return fmt::format("{}, which took {}, {:.0f}% of all pause time", counted(count(), noun),
                     time_text(total_ms_), 100 * share(total_ms_, history_.paused_ms));
}

Symptom Evidence::of(Finding finding, Need need) const {
  finding.pauses.resize(std::min(count(), most_instants));
  const auto by_length = [this](std::size_t i) {
    return std::pair(-history_.pauses[i].duration_ms, i);
  };
  std::ranges::partial_sort_copy(indices_, finding.pauses, {}, by_length, by_length);
  std::ranges::sort(finding.pauses);
  for (const std::size_t i : finding.pauses) {
    finding.instants_ms.push_back(history_.pauses[i].start_ms);
  }
  return {std::move(finding), need};
}

}  // namespace gclab::findings
