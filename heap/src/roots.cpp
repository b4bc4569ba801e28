#include <gclab/heap/roots.hpp>

#include <new>

#include <gclab/heap/fork.hpp>

namespace gclab {

Object** GlobalTable::acquire(Object* value) {
  const std::lock_guard lock(mutex_);
  if (full_blocks_ == blocks_.size()) {
    blocks_.push_back(std::make_unique<Block>());
    blocks_.back()->index = full_blocks_;
    fit_root_buffer();
  }
  Block& block = *blocks_[full_blocks_];
  const auto cell = static_cast<std::size_t>(std::countr_one(block.in_use));
  block.in_use |= std::uint64_t{1} << cell;
  if (block.in_use == Block::full) ++full_blocks_;
  return &(block.cells[cell] = value);
}

void GlobalTable::release(Object** cell) {
  const std::lock_guard lock(mutex_);
  if (is_abandoned_) return;
  const std::uintptr_t address = round_down(reinterpret_cast<std::uintptr_t>(cell), sizeof(Block));
  Block& block = *reinterpret_cast<Block*>(address);
  if (block.in_use == Block::full) move_block(block, --full_blocks_);
  block.in_use &= ~(std::uint64_t{1} << (cell - block.cells.data()));
  if (block.in_use != 0 || full_blocks_ + 1 == blocks_.size()) return;
  move_block(block, blocks_.size() - 1);
  blocks_.pop_back();
  try {
    fit_root_buffer();
  } catch (const std::bad_alloc&) {
    // The larger one will do.
  }
}

void GlobalTable::move_block(Block& block, std::size_t index) {
  std::swap(blocks_[block.index], blocks_[index]);
  std::swap(blocks_[block.index]->index, block.index);
}

void GlobalTable::fit_root_buffer() {
  constexpr std::size_t stack_roots = 1 << 14;
  const std::size_t wanted = blocks_.size() * Block::size + stack_roots;
  if (wanted <= root_buffer_.capacity() && root_buffer_.capacity() <= 8 * wanted) return;
  std::vector<Narrow> fitting;
  fitting.reserve(2 * wanted);
  root_buffer_.swap(fitting);
}

void GlobalTable::abandon() {
  renew(*this);
  is_abandoned_ = true;
}

}  // namespace gclab
