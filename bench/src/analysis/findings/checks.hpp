// Each check looks for one kind of trouble. docs/findings.md gives their rules.
#pragma once

#include <cstddef>
#include <functional>
#include <optional>
#include <string>
#include <vector>

#include <gclab/bench/findings.hpp>
#include <gclab/heap/units.hpp>

#include "analysis/findings/profile.hpp"
#include "analysis/findings/sizing.hpp"

namespace gclab::findings {

// A finding, before the heap's sizes have been added to its remedy.
struct Symptom {
  Finding finding;
  Need need = Need::nothing;
};

// Of the heap's contents and size: heap_checks.cpp and leak_check.cpp.
std::optional<Symptom> out_of_memory(const Profile& profile);
std::optional<Symptom> leak(const Profile& profile);
std::optional<Symptom> thrashing(const Profile& profile);
std::optional<Symptom> heap_growth(const Profile& profile);
std::optional<Symptom> small_young(const Profile& profile);
std::optional<Symptom> premature_promotion(const Profile& profile);
std::optional<Symptom> tight_heap(const Profile& profile);
std::optional<Symptom> low_throughput(const Profile& profile);

// Of what else causes pauses, and why they take long: pause_checks.cpp.
std::optional<Symptom> explicit_collections(const Profile& profile);
std::optional<Symptom> diagnostic_collections(const Profile& profile);
std::optional<Symptom> metadata_collections(const Profile& profile);
std::optional<Symptom> code_cache_collections(const Profile& profile);
std::optional<Symptom> starved(const Profile& profile);
std::optional<Symptom> long_pauses(const Profile& profile);
std::optional<Symptom> slow_safepoints(const Profile& profile);
std::optional<Symptom> unbalanced_workers(const Profile& profile);
std::optional<Symptom> too_many_threads(const Profile& profile);

// Of concurrent collectors that fall behind: collector_checks.cpp.
std::vector<Symptom> collector_troubles(const Profile& profile);

// The pauses that are a finding's evidence.
class Evidence {
 public:
  Evidence(const History& history, const std::function<bool(const PauseRow&)>& shows_it);
  Evidence(const History& history, std::vector<std::size_t> indices);

  std::size_t count() const { return indices_.size(); }
  double total_ms() const { return total_ms_; }
  const PauseRow& longest() const;  // there must be one
  const PauseRow& last() const { return history_.pauses[indices_.back()]; }

  // "2 full collections, which took 31.0 ms, 10% of all pause time"
  std::string cost(std::string_view noun) const;
  // The finding, pointing at the longest of them.
  Symptom of(Finding finding, Need need = Need::nothing) const;

 private:
  const History& history_;
  std::vector<std::size_t> indices_;
  double total_ms_ = 0;
};

inline constexpr std::size_t most_instants = 100;

inline double share(double part, double whole) { return whole == 0 ? 0 : part / whole; }
inline std::string size_text(double bytes) { return format_size(static_cast<std::size_t>(bytes)); }
std::string time_text(double ms);  // "31.0 ms", "22.8 s"

}  // namespace gclab::findings
