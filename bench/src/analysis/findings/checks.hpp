// Each check looks for one kind of trouble. docs/reports.md lists their thresholds.
#pragma once

#include <cstddef>
#include <optional>
#include <string>

#include <gclab/bench/findings.hpp>

namespace gclab::findings {

// Of the heap's contents: heap_checks.cpp.
std::optional<Finding> leak(const Run& run);
std::optional<Finding> thrashing(const Run& run);
std::optional<Finding> premature_promotion(const Run& run);

// Of what causes pauses and who works in them: pause_checks.cpp.
std::optional<Finding> explicit_collections(const Run& run);
std::optional<Finding> metadata_collections(const Run& run);
std::optional<Finding> slow_safepoints(const Run& run);
std::optional<Finding> unbalanced_workers(const Run& run);
std::optional<Finding> too_many_threads(const Run& run);

// Full collections that no lack of heap caused.
bool is_explicit(const Pause& pause);
bool is_for_metadata(const Pause& pause);

inline double share(std::size_t part, std::size_t whole) {
  return whole == 0 ? 0 : static_cast<double>(part) / static_cast<double>(whole);
}

}  // namespace gclab::findings
