// The workloads' random numbers and checksums, bit for bit those of their Java twins.
#pragma once

#include <cstddef>
#include <cstdint>

namespace gclab {

// SplitMix64.
class Random {
 public:
  explicit Random(std::uint64_t seed) : state_(seed) {}

  [[gnu::always_inline]] std::uint64_t next() {
    std::uint64_t z = state_ += 0x9E3779B97F4A7C15;
    z = (z ^ z >> 30) * 0xBF58476D1CE4E5B9;
    z = (z ^ z >> 27) * 0x94D049BB133111EB;
    return z ^ z >> 31;
  }
  // `bound` is at most 2^32.
  [[gnu::always_inline]] std::size_t below(std::size_t bound) {
    return (next() >> 32) * bound >> 32;
  }

 private:
  std::uint64_t state_;
};

constexpr std::uint64_t mix(std::uint64_t sum, std::uint64_t value) { return sum * 31 + value; }

}  // namespace gclab
