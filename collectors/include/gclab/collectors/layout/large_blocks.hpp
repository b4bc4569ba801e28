// Free blocks of 2 KB and more: a tree by size for the best fit, and one by address for joining.
#pragma once

#include <cstddef>
#include <map>
#include <memory_resource>
#include <set>
#include <span>
#include <utility>

#include <gclab/heap/virtual_memory.hpp>

namespace gclab {

// It never touches the blocks, which have no header. Its nodes come from address space that is
// reserved beforehand, so that a collection asks for no memory.
class LargeBlocks {
 public:
  using ByAddress = std::pmr::map<std::byte*, std::size_t>;

  explicit LargeBlocks(std::size_t most_blocks);

  std::size_t free_bytes() const { return free_bytes_; }
  std::size_t largest_bytes() const { return by_size_.empty() ? 0 : by_size_.rbegin()->first; }
  const ByAddress& by_address() const { return by_address_; }
  // The lowest of the smallest blocks that hold `bytes`, or nothing.
  std::span<std::byte> best_fit(std::size_t bytes) const;

  void insert(std::span<std::byte> block);
  void erase(std::span<std::byte> block);
  // Erases the blocks that touch or overlap `range`, and returns their union with it.
  std::span<std::byte> join(std::span<std::byte> range);
  void clear();

  std::size_t resident_bytes() const { return nodes_.resident_bytes(); }

 private:
  SideTable<std::byte> nodes_;
  std::pmr::monotonic_buffer_resource arena_;
  std::pmr::unsynchronized_pool_resource pool_;
  std::pmr::set<std::pair<std::size_t, std::byte*>> by_size_{&pool_};
  ByAddress by_address_{&pool_};
  std::size_t free_bytes_ = 0;
};

}  // namespace gclab
