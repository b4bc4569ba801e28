// The fixture of the stress cases, which docs/testing.md lists.
#pragma once

#include <numeric>

#include <gmock/gmock.h>

#include "support/launchers.hpp"
#include "support/rig.hpp"

namespace gclab {

struct Variant {
  const char* name;
  const char* flags;
  bool is_shared;
};

class Stress : public ::testing::TestWithParam<Variant> {
 protected:
  static std::string with(const std::string& flags) {
    return std::string("-XX:-UseAdaptiveSizePolicy ") + GetParam().flags + " " + flags;
  }

  // Runs `round` once, or until several workers have shared a collection of that kind.
  template <class Round>
  static void until_shared(PauseKind kind, const std::string& flags, Round round) {
    EXPECT_TRUE(eventually([&] {
      Rig rig(with(flags), std::make_shared<CourteousLauncher>(3));
      Mutator mutator(rig.heap);
      round(rig, mutator);
      return HasFailure() || !GetParam().is_shared || rig.has_shared(kind);
    }));
  }
};

inline Ref<Bytes> make_patterned(Mutator<>& mutator, std::size_t object_bytes) {
  const Ref<Bytes> bytes = mutator.make_bytes(object_bytes - sizeof(Object));
  std::iota(bytes->begin(), bytes->end(), static_cast<std::uint8_t>(object_bytes / word_bytes));
  return bytes;
}

}  // namespace gclab
