#include <gclab/collectors/layout/large_blocks.hpp>

#include <algorithm>

namespace gclab {
namespace {

constexpr std::size_t node_bytes_per_block = 128;  // a node in each tree, and the pool's own share

}  // namespace

LargeBlocks::LargeBlocks(std::size_t most_blocks)
    : nodes_(most_blocks * node_bytes_per_block + 256 * KB, {.huge_pages = false}),
      arena_(nodes_.data(), nodes_.bytes().size()),
      pool_({.max_blocks_per_chunk = 1024, .largest_required_pool_block = 64}, &arena_) {}

std::span<std::byte> LargeBlocks::best_fit(std::size_t bytes) const {
  const auto found = by_size_.lower_bound({bytes, nullptr});
  if (found == by_size_.end()) return {};
  return {found->second, found->first};
}

void LargeBlocks::insert(std::span<std::byte> block) {
  by_size_.emplace(block.size(), block.data());
  by_address_.emplace(block.data(), block.size());
  free_bytes_ += block.size();
}

void LargeBlocks::erase(std::span<std::byte> block) {
  by_size_.erase({block.size(), block.data()});
  by_address_.erase(block.data());
  free_bytes_ -= block.size();
}

std::span<std::byte> LargeBlocks::join(std::span<std::byte> range) {
  std::byte* begin = range.data();
  std::byte* end = begin + range.size();
  const auto above = by_address_.upper_bound(end);
  while (above != by_address_.begin()) {
    const auto [start, bytes] = *std::prev(above);
    if (start + bytes < begin) break;
    erase({start, bytes});
    begin = std::min(begin, start);
    end = std::max(end, start + bytes);
  }
  return {begin, end};
}

void LargeBlocks::clear() {
  by_size_.clear();
  by_address_.clear();
  free_bytes_ = 0;
}

}  // namespace gclab
