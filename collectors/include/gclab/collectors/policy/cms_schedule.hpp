// When CMS begins a cycle, and when it stops precleaning and remarks.
#pragma once

#include <cstddef>
#include <cstdint>
#include <optional>
#include <string>

#include <gclab/collectors/policy/averages.hpp>

namespace gclab {

class CmsTrigger {
 public:
  struct Rules {
    double initiating_percent = 92;
    bool occupancy_only = false;
    double bootstrap_percent = 50;
    std::optional<double> interval_ms = {};
  };

  struct Outlook {
    std::size_t old_used = 0;
    std::size_t old_capacity = 0;
    std::size_t expected_bytes = 0;  // that the next young collection will promote
    bool young_is_safe = true;
    bool has_expanded = false;  // old has, for a direct allocation, since the last cycle
    double ms_since_cycle = 0;  // since the last one began
  };

  enum class Cause : std::uint8_t { none, occupancy, unsafe, interval, expansion, bootstrap, pace };

  explicit CmsTrigger(const Rules& rules) : rules_(rules) {}

  // A young collection, and the bytes that have entered old since the one before.
  void record_young(double now_ms, std::size_t entered_bytes);
  void record_cycle(double duration_ms) { cycle_ms_.sample(duration_ms); }
  double young_period_ms() const { return young_period_ms_.average(); }  // 0 until there is one

  // It is asked at every refill of a TLAB, so the reason is put into words apart.
  Cause cause(const Outlook& outlook) const;
  std::string reason(const Outlook& outlook) const;

 private:
  static constexpr unsigned weight_percent = 50;

  double ms_until_full(const Outlook& outlook) const;

  Rules rules_;
  double last_young_ms_ = 0;
  PaddedAverage young_period_ms_{weight_percent, 0};
  PaddedAverage entered_bytes_{weight_percent, 0};
  PaddedAverage cycle_ms_{weight_percent, 0};
};

// A remark scans all of young, and one that is next to a young collection makes one long pause of
// two. So abortable precleaning goes on until about halfway between two young collections.
struct RemarkRules {
  std::size_t eden_threshold_bytes = 0;
  unsigned penetration_percent = 50;
  double max_ms = 0;
  std::size_t max_rounds = 0;  // 0 for no limit
};

struct PrecleanProgress {
  std::size_t eden_used = 0;
  std::size_t eden_capacity = 0;
  bool watches_eden = false;  // it was nearly empty at first, or has been collected since
  bool young_is_safe = true;
  double elapsed_ms = 0;
  std::size_t rounds = 0;
};

// Whether eden is empty enough that the remark need not wait for a young collection.
bool is_early_in_eden(const RemarkRules& rules, std::size_t eden_used, std::size_t eden_capacity);

// Why abortable precleaning ends now, if it does.
std::optional<std::string> why_preclean_ends(const RemarkRules& rules,
                                             const PrecleanProgress& progress);

}  // namespace gclab
