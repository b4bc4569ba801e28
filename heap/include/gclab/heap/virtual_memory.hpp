// Address space for a heap and for its side tables.
#pragma once

#include <cstddef>
#include <span>
#include <vector>

#include <gclab/heap/object.hpp>
#include <gclab/heap/units.hpp>

namespace gclab {

inline constexpr std::size_t huge_page_bytes = 2 * MB;

// What 32-bit references reach, less a guard page at each end.
inline constexpr std::size_t max_heap_bytes = 32 * GB - 2 * huge_page_bytes;

struct PageOptions {
  bool huge_pages = true;  // UseTransparentHugePages
  bool pre_touch = false;  // AlwaysPreTouch
};

// Takes the page faults of a range now, without changing a byte, so other threads may be using it.
// It does nothing to pages that are not committed, or before Linux 5.14.
void populate(std::span<std::byte> pages);

// Returns the whole pages within a range to the system. They read as zeros afterwards.
void discard(std::span<std::byte> range);

// An anonymous mapping that starts on a huge page. Throws SystemRefusal.
class Mapping {
 public:
  enum class Access { none, read_write };

  Mapping(std::size_t bytes, Access access, PageOptions options);
  ~Mapping();
  Mapping(const Mapping&) = delete;
  Mapping& operator=(const Mapping&) = delete;

  std::byte* begin() const { return begin_; }
  std::size_t size() const { return size_; }
  std::size_t resident_bytes() const;

 private:
  std::byte* begin_;
  std::size_t size_;
};

// An array that starts as zeros and takes memory only where it is touched.
template <class T>
class SideTable {
 public:
  SideTable(std::size_t length, PageOptions options)
      : mapping_(length * sizeof(T), Mapping::Access::read_write, options) {}

  T* data() const { return reinterpret_cast<T*>(mapping_.begin()); }
  T& operator[](std::size_t index) const { return data()[index]; }
  std::span<std::byte> bytes() const { return {mapping_.begin(), mapping_.size()}; }
  std::size_t resident_bytes() const { return mapping_.resident_bytes(); }

 private:
  Mapping mapping_;
};

// The address range of a heap, committed a huge page at a time. Below it lies a guard page, so
// that no object's reference is 0. One thread at a time may commit or release.
class Reservation {
 public:
  // Collectors may read this far past a committed range, to copy objects in whole vectors.
  static constexpr std::size_t readable_slack_bytes = 128;

  // Throws BadInput past max_heap_bytes.
  Reservation(std::size_t bytes, PageOptions options);
  ~Reservation();

  std::byte* begin() const { return mapping_.begin() + huge_page_bytes; }
  std::byte* end() const { return begin() + bytes_; }
  Codec codec() const { return Codec{mapping_.begin()}; }

  // Fresh memory is not promised to be zero. commit() throws SystemRefusal.
  [[nodiscard]] bool try_commit(std::span<std::byte> range);
  void commit(std::span<std::byte> range);

  // Returns to the system every huge page that none of `ranges` needs, and lists them.
  std::vector<std::byte*> release_all_but(std::span<const std::span<std::byte>> ranges);

 private:
  struct Pages {
    std::size_t first;
    std::size_t end;
  };
  Pages pages_of(std::span<std::byte> range) const;

  std::size_t bytes_;
  PageOptions options_;
  Mapping mapping_;
  std::vector<bool> committed_;  // by huge page, from begin()
};

}  // namespace gclab
