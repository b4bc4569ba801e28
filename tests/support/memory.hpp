// What the system tells of a process's memory, and whether it limits it.
#pragma once

#include <sys/mman.h>
#include <sys/resource.h>
#include <unistd.h>

#include <cerrno>
#include <cstddef>
#include <span>

#include <gtest/gtest.h>

namespace gclab {

// It asks page by page, since qemu refuses a range in which any page is inaccessible.
inline std::size_t resident_bytes_in(std::span<std::byte> range) {
  const auto page_bytes = static_cast<std::size_t>(getpagesize());
  std::size_t resident = 0;
  for (std::size_t offset = 0; offset < range.size(); offset += page_bytes) {
    unsigned char state = 0;
    EXPECT_TRUE(mincore(&range[offset], page_bytes, &state) == 0 || errno == ENOMEM);
    resident += (state & 1U) * page_bytes;
  }
  return resident;
}

// qemu accepts a limit on memory, and ignores it.
inline bool limits_on_memory_hold() {
  rlimit before{};
  getrlimit(RLIMIT_AS, &before);
  const rlimit lower{before.rlim_cur - 1, before.rlim_max};
  setrlimit(RLIMIT_AS, &lower);
  rlimit after{};
  getrlimit(RLIMIT_AS, &after);
  setrlimit(RLIMIT_AS, &before);
  return after.rlim_cur == lower.rlim_cur;
}

}  // namespace gclab
