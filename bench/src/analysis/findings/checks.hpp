// Each check looks for one kind of trouble. docs/reports.md lists their thresholds.
#pragma once

#include <cstddef>
#include <optional>
#include <string>

#include <gclab/bench/findings.hpp>
#include <gclab/heap/units.hpp>

#include "analysis/findings/history.hpp"

namespace gclab::findings {

// Of the heap's contents: heap_checks.cpp.
std::optional<Finding> leak(const Run& run, const History& history);
std::optional<Finding> thrashing(const Run& run, const History& history);
std::optional<Finding> premature_promotion(const Run& run, const History& history);

// Of what causes pauses and who works in them: pause_checks.cpp.
std::optional<Finding> explicit_collections(const Run& run, const History& history);
std::optional<Finding> metadata_collections(const Run& run, const History& history);
std::optional<Finding> slow_safepoints(const Run& run, const History& history);
std::optional<Finding> unbalanced_workers(const Run& run, const History& history);
std::optional<Finding> too_many_threads(const Run& run, const History& history);

inline double share(double part, double whole) { return whole == 0 ? 0 : part / whole; }
inline std::string size_text(double bytes) { return format_size(static_cast<std::size_t>(bytes)); }

}  // namespace gclab::findings
