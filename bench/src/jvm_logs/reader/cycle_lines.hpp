// The unified messages that tell of concurrent work: phases, whole cycles and ZGC's tables.
#pragma once

#include <cstddef>
#include <cstdint>
#include <optional>
#include <span>
#include <string>
#include <string_view>

#include "jvm_logs/reader/event_line.hpp"
#include "jvm_logs/reader/run_builder.hpp"

namespace gclab::gc_log {

class CycleLines {
 public:
  explicit CycleLines(RunBuilder& builder) : builder_(builder) {}

  // `generation` is ZGC's 'Y', 'y' or 'O', or else 0. False if the message is none of these.
  bool read(std::optional<std::uint64_t> id, char generation, std::string_view message);

  // The number of the last phase or cycle that ended.
  std::optional<std::uint64_t> ended() const { return ended_; }

 private:
  void read_phase(std::optional<std::uint64_t> id, const EventLine& line);
  void read_cycle(std::optional<std::uint64_t> id, const EventLine& line);
  bool read_table(char generation, Cursor in);
  void give_pauses_occupancy(std::span<const std::size_t> used);

  RunBuilder& builder_;
  std::optional<std::uint64_t> ended_;
  std::optional<std::uint64_t> last_with_phases_;
  std::optional<std::uint64_t> last_cleaned_;
  std::optional<std::uint64_t> last_minor_;
  std::string major_cause_;
  std::size_t capacity_ = 0;
  std::size_t implied_capacity_ = 0;  // by percentages, where there is no table
  std::size_t young_live_ = 0;
  std::optional<std::size_t> live_;  // as the current cycle marked it
};

}  // namespace gclab::gc_log
