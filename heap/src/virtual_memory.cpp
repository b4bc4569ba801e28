#include <gclab/heap/virtual_memory.hpp>

#include <sys/mman.h>
#include <unistd.h>

#include <algorithm>
#include <array>
#include <cerrno>
#include <cstdint>
#include <system_error>

#include <fmt/format.h>

#include <gclab/heap/checks.hpp>
#include <gclab/heap/errors.hpp>

namespace gclab {
namespace {

constexpr int populate_write = 23;  // MADV_POPULATE_WRITE, which glibc names only from 2.35

std::size_t small_page_bytes() {
  static const auto bytes = static_cast<std::size_t>(sysconf(_SC_PAGESIZE));
  return bytes;
}

[[noreturn]] void throw_refusal(const char* verb, std::size_t bytes) {
  throw SystemRefusal(fmt::format(
      "the system refused to {} {} ({}); lower -Xmx, or raise the process's memory limit", verb,
      format_size(bytes), std::generic_category().message(errno)));
}

void touch_pages(std::byte* begin, std::size_t bytes) {
  for (std::size_t offset = 0; offset < bytes; offset += small_page_bytes()) {
    *static_cast<volatile std::byte*>(begin + offset) = std::byte{0};
  }
}

std::size_t mapping_bytes_for_heap(std::size_t bytes) {
  if (bytes > max_heap_bytes) {
    throw BadInput(
        fmt::format("a heap of {} MB is past the limit of {} MB that 32-bit references reach",
                    bytes / MB, max_heap_bytes / MB));
  }
  return huge_page_bytes + round_up(bytes + Reservation::readable_slack_bytes, huge_page_bytes);
}

}  // namespace

void populate(std::span<std::byte> pages) { madvise(pages.data(), pages.size(), populate_write); }

void discard(std::span<std::byte> range) {
  const auto address = reinterpret_cast<std::uintptr_t>(range.data());
  const std::uintptr_t first = round_up(address, small_page_bytes());
  const std::uintptr_t end = round_down(address + range.size(), small_page_bytes());
  if (first < end) madvise(reinterpret_cast<void*>(first), end - first, MADV_DONTNEED);
}

Mapping::Mapping(std::size_t bytes, Access access, PageOptions options)
    : size_(round_up(std::max<std::size_t>(bytes, 1), small_page_bytes())) {
  // mmap aligns only to small pages, so ask for more and trim. MAP_NORESERVE is left out: with it
  // a commit cannot fail, and the process is killed later instead.
  const int protection = access == Access::none ? PROT_NONE : PROT_READ | PROT_WRITE;
  void* raw =
      mmap(nullptr, size_ + huge_page_bytes, protection, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
  if (raw == MAP_FAILED) throw_refusal("reserve", size_);
  const auto address = reinterpret_cast<std::uintptr_t>(raw);
  const std::size_t lead = round_up(address, huge_page_bytes) - address;
  begin_ = static_cast<std::byte*>(raw) + lead;
  if (lead != 0) munmap(raw, lead);
  munmap(begin_ + size_, huge_page_bytes - lead);

  madvise(begin_, size_, options.huge_pages ? MADV_HUGEPAGE : MADV_NOHUGEPAGE);  // only advice
  if (options.pre_touch && access == Access::read_write) touch_pages(begin_, size_);
}

Mapping::~Mapping() { munmap(begin_, size_); }

std::size_t Mapping::resident_bytes() const {
  std::array<unsigned char, 4096> states;
  const std::size_t page_bytes = small_page_bytes();
  std::size_t resident = 0;
  for (std::size_t done = 0; done < size_; done += states.size() * page_bytes) {
    const std::size_t pages = std::min(states.size(), (size_ - done) / page_bytes);
    mincore(begin_ + done, pages * page_bytes, states.data());
    for (const unsigned char state : std::span(states).first(pages)) resident += state & 1U;
  }
  return resident * page_bytes;
}

Reservation::Reservation(std::size_t bytes, PageOptions options)
    : bytes_(bytes),
      options_(options),
      mapping_(mapping_bytes_for_heap(bytes), Mapping::Access::none, options),
      committed_(mapping_.size() / huge_page_bytes - 1) {}

// Releasing lifts AddressSanitizer's poison, which the next mapping here would inherit.
Reservation::~Reservation() {
  if (sanitized_build) release_all_but({});
}

Reservation::Pages Reservation::pages_of(std::span<std::byte> range) const {
  const auto offset = static_cast<std::size_t>(range.data() - begin());
  return {offset / huge_page_bytes,
          divide_up(offset + range.size() + readable_slack_bytes, huge_page_bytes)};
}

bool Reservation::try_commit(std::span<std::byte> range) {
  const Pages pages = pages_of(range);
  for (std::size_t first = pages.first, end = 0; first < pages.end; first = end + 1) {
    for (end = first; end < pages.end && !committed_[end];) ++end;
    if (end == first) continue;
    std::byte* start = begin() + first * huge_page_bytes;
    const std::size_t bytes = (end - first) * huge_page_bytes;
    if (mprotect(start, bytes, PROT_READ | PROT_WRITE) != 0) return false;
    if (options_.pre_touch) touch_pages(start, bytes);
    for (std::size_t page = first; page < end; ++page) committed_[page] = true;
  }
  return true;
}

void Reservation::commit(std::span<std::byte> range) {
  if (!try_commit(range)) throw_refusal("commit", range.size());
}

std::vector<std::byte*> Reservation::release_all_but(std::span<const std::span<std::byte>> ranges) {
  std::vector<bool> unwanted = committed_;
  for (const std::span<std::byte> range : ranges) {
    const Pages pages = pages_of(range);
    for (std::size_t page = pages.first; page < pages.end; ++page) unwanted[page] = false;
  }
  std::vector<std::byte*> released;
  for (std::size_t page = 0; page < unwanted.size(); ++page) {
    if (!unwanted[page]) continue;
    std::byte* start = begin() + page * huge_page_bytes;
    unpoison(start, start + huge_page_bytes);
    mprotect(start, huge_page_bytes, PROT_NONE);  // first, or populate() could bring it back
    madvise(start, huge_page_bytes, MADV_DONTNEED);
    committed_[page] = false;
    released.push_back(start);
  }
  return released;
}

}  // namespace gclab
