// With this library in LD_PRELOAD, a program sees pages of GCLAB_PAGE_BYTES: mappings are aligned
// to them, and the calls that take a range refuse one that is not, as such a kernel does. The C
// library's own calls do not come here, and memory still becomes resident in the kernel's real
// pages.
#include <dlfcn.h>
#include <sys/auxv.h>
#include <sys/mman.h>
#include <unistd.h>

#include <cerrno>
#include <cstdint>
#include <cstdlib>

namespace {

std::size_t real_page() { return getauxval(AT_PAGESZ); }

std::size_t page() {
  const char* bytes = std::getenv("GCLAB_PAGE_BYTES");
  return bytes != nullptr ? std::strtoul(bytes, nullptr, 10) : real_page();
}

std::size_t whole_pages(std::size_t bytes) { return (bytes + page() - 1) / page() * page(); }

bool refuses(const void* address) {
  if (reinterpret_cast<std::uintptr_t>(address) % page() == 0) return false;
  errno = EINVAL;
  return true;
}

// The definition that this library's `function` hides.
template <class Function>
Function* next(Function* /*function*/, const char* name) {
  return reinterpret_cast<Function*>(dlsym(RTLD_NEXT, name));
}

}  // namespace

// NOLINTBEGIN(readability-inconsistent-declaration-parameter-name)
extern "C" {

int getpagesize() noexcept { return static_cast<int>(page()); }

long sysconf(int name) noexcept {
  if (name == _SC_PAGESIZE) return getpagesize();
  const long value = next(sysconf, "sysconf")(name);
  const bool counts_pages = name == _SC_PHYS_PAGES || name == _SC_AVPHYS_PAGES;
  return counts_pages ? value / static_cast<long>(page() / real_page()) : value;
}

void* mmap(void* address, std::size_t bytes, int protection, int flags, int file,
           off_t offset) noexcept {
  bytes = whole_pages(bytes);
  if ((flags & MAP_FIXED) != 0) {
    if (refuses(address)) return MAP_FAILED;
  } else {  // find an aligned place in a larger mapping, and give back the rest
    auto* room = static_cast<char*>(
        next(mmap, "mmap")(address, bytes + page(), PROT_NONE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0));
    if (room == MAP_FAILED) return MAP_FAILED;
    const std::size_t gap = -reinterpret_cast<std::uintptr_t>(room) % page();
    if (gap > 0) next(munmap, "munmap")(room, gap);
    next(munmap, "munmap")(room + gap + bytes, page() - gap);
    address = room + gap;
  }
  return next(mmap, "mmap")(address, bytes, protection, flags | MAP_FIXED, file, offset);
}

int munmap(void* address, std::size_t bytes) noexcept {
  return refuses(address) ? -1 : next(munmap, "munmap")(address, whole_pages(bytes));
}

int mprotect(void* address, std::size_t bytes, int protection) noexcept {
  return refuses(address) ? -1
                          : next(mprotect, "mprotect")(address, whole_pages(bytes), protection);
}

int madvise(void* address, std::size_t bytes, int advice) noexcept {
  return refuses(address) ? -1 : next(madvise, "madvise")(address, whole_pages(bytes), advice);
}

// A page is resident if any of its real pages is.
int mincore(void* address, std::size_t bytes, unsigned char* resident) noexcept {
  if (refuses(address)) return -1;
  for (std::size_t offset = 0; offset < whole_pages(bytes); offset += real_page()) {
    unsigned char real = 0;
    if (next(mincore, "mincore")(static_cast<char*>(address) + offset, 1, &real) != 0) return -1;
    if (offset % page() == 0) resident[offset / page()] = 0;
    resident[offset / page()] |= real;
  }
  return 0;
}

}  // extern "C"
// NOLINTEND(readability-inconsistent-declaration-parameter-name)
