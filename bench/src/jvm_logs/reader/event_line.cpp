#include "jvm_logs/reader/event_line.hpp"

namespace gclab::gc_log {
namespace {

// "8M(12%)->32M(50%)". A large enough share tells the capacity, and a small one leaves it 0.
std::optional<Change> read_change_in_shares(Cursor& in) {
  constexpr std::uint64_t least_percent = 20;
  Cursor ahead = in;
  const auto before = ahead.size();
  const auto percent = ahead.parenthesised();
  const auto after = percent && ahead.skip_arrow() ? ahead.size() : std::nullopt;
  if (!before || !after || !ahead.parenthesised()) return std::nullopt;
  in = ahead;
  const std::uint64_t share = Cursor{*percent}.integer().value_or(0);
  const std::size_t capacity = share < least_percent ? 0 : *before * 100 / share;
  return Change{*before, *after, capacity, capacity};
}

}  // namespace

EventLine::EventLine(std::string_view message) {
  Cursor in{message};
  name = in.words();
  while (const auto remark = in.parenthesised()) {
    if (remark_count_ < remarks_.size()) remarks_[remark_count_++] = *remark;
    in.skip_spaces();
  }
  heap = in.change();
  if (!heap) heap = read_change_in_shares(in);
  in.skip(",");  // as JDK 8's Shenandoah has it
  in.skip_spaces();
  rest = in.rest();
  const auto number = in.decimal();
  in.skip_spaces();
  if (!number) return;
  if (in.skip("ms")) {
    duration_ms = number;
  } else if (in.skip("s") && !name.starts_with("Pause")) {
    duration_ms = *number * 1000;
  }
  if (duration_ms) rest = in.rest();
}

}  // namespace gclab::gc_log
