// The heap that a run should have had, worked out from its live data and its allocation rate.
#pragma once

#include <cstddef>
#include <cstdint>
#include <string>
#include <string_view>
#include <vector>

#include "analysis/findings/profile.hpp"

namespace gclab::findings {

// What a finding wants of the heap. All of a run's findings get the same sizes, so that their
// flags can be pasted together.
enum class Need : std::uint8_t { nothing, larger_start, larger_young, larger_heap };

inline constexpr std::string_view unknown_maximum =
    "The log does not tell -Xmx; keep yours if it is larger.";

struct Sizing {
  std::size_t heap_bytes = 0;
  std::vector<std::string> flags;  // none if the record tells too little
  std::string reasoning;           // a sentence
};

Sizing size_heap(const Profile& profile, const std::vector<Need>& needs);

// Rounded up to a size that people would write: "96m", "1280m".
std::string rounded_flag(double bytes);

}  // namespace gclab::findings
