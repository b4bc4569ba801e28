#include <gclab/collectors/layout/blocks.hpp>

#include <algorithm>
#include <array>
#include <bit>

#include <gclab/heap/checks.hpp>

namespace gclab {
namespace {

constexpr std::size_t cell_bytes = cell_words * word_bytes;

// The top bit of each line in a cell. A longer line is looked at a cell at a time.
std::uint64_t line_tops(std::size_t line_words) {
  std::uint64_t tops = 0;
  for (std::size_t end = line_words; end <= cell_words; end += line_words)
    tops |= std::uint64_t{1} << (end - 1);
  return tops;
}

}  // namespace

double BlockUsage::fragmentation() const {
  return used == capacity ? 0
                          : static_cast<double>(wasted()) / static_cast<double>(capacity - used);
}

Blocks::Blocks(Reservation& memory, MarkBitmap& marks, std::size_t block_bytes,
               std::size_t line_bytes)
    : memory_(memory),
      marks_(marks),
      block_shift_(static_cast<unsigned>(std::countr_zero(block_bytes))),
      line_bytes_(line_bytes),
      line_words_in_cell_(static_cast<unsigned>(std::min(line_bytes / word_bytes, cell_words))),
      line_tops_(line_tops(line_words_in_cell_)),
      is_candidate_(index_of(memory.end())) {
  // So that no collection asks for memory.
  blocks_.reserve(is_candidate_.size());
  recyclable_.reserve(is_candidate_.size());
  large_objects_.reserve(4 * is_candidate_.size());
}

std::span<std::byte> Blocks::bytes_of(std::size_t block) const {
  return {memory_.begin() + (block << block_shift_), block_bytes()};
}

std::size_t Blocks::index_of(const void* address) const {
  return static_cast<std::size_t>(static_cast<const std::byte*>(address) - memory_.begin()) >>
         block_shift_;
}

BlockUsage Blocks::usage() const {
  const std::lock_guard lock(mutex_);
  return usage_;
}

std::size_t Blocks::table_bytes() const {
  const std::lock_guard lock(mutex_);
  return blocks_.size() * (sizeof(Block) + sizeof(std::uint32_t)) + is_candidate_.size() +
         large_objects_.size() * sizeof(Narrow);
}

std::span<std::byte> Blocks::take(std::size_t block) {
  Block& taken = blocks_[block];
  check(taken.state != State::taken, "a block was taken twice");
  if (taken.state == State::free) usage_.in_free_blocks -= block_bytes();
  taken.state = State::taken;
  usage_.free -= taken.free;
  usage_.used += taken.free;
  return bytes_of(block);
}

std::span<std::byte> Blocks::take_recyclable() {
  const std::lock_guard lock(mutex_);
  if (recyclable_.empty()) return {};
  const std::size_t block = recyclable_.back();
  recyclable_.pop_back();
  return take(block);
}

std::span<std::byte> Blocks::take_free() {
  const std::lock_guard lock(mutex_);
  if (usage_.in_free_blocks >> block_shift_ <= headroom_blocks_) return {};
  while (blocks_[low_].state != State::free) ++low_;
  return take(low_);
}

void Blocks::give_back(std::span<std::byte> block, bool is_spent) {
  const std::size_t index = index_of(block.data());
  const Block now =
      is_spent ? Block{static_cast<std::uint32_t>(marks_.marked_bytes(block))} : count(index);
  const std::lock_guard lock(mutex_);
  Block& entry = blocks_[index];
  check(entry.state == State::taken, "a block was given back that had not been taken");
  usage_.used = usage_.used - entry.used - entry.free + now.used;
  usage_.free += now.free;
  entry = {now.used, now.free, entry.survived, State::in_use};
  if (now.free != 0) recyclable_.push_back(static_cast<std::uint32_t>(index));
}

// The sum carries into a line's top bit if any bit below it is set.
std::uint64_t Blocks::lines_in_use(std::uint64_t cell) const {
  const std::uint64_t tops = (((cell & ~line_tops_) + ~line_tops_) | cell) & line_tops_;
  return (tops - (tops >> (line_words_in_cell_ - 1))) | tops;
}

std::span<std::byte> Blocks::next_hole(std::span<std::byte> rest) const {
  const Codec codec = memory_.codec();
  const std::size_t line_mask = line_bytes_ / word_bytes - 1;
  const std::size_t end = codec.encode(rest.data()) + rest.size() / word_bytes;
  const auto in_use = [this](std::uint64_t cell) { return lines_in_use(cell); };
  const auto is_free = [this](std::uint64_t cell) { return ~lines_in_use(cell); };
  for (std::size_t word = codec.encode(rest.data()); word < end;) {
    const std::size_t first = (marks_.find(word, end, is_free) + line_mask) & ~line_mask;
    word = marks_.find(first, end, in_use);
    if (const std::size_t words = (word & ~line_mask) - first; words != 0)
      return {codec.base() + first * word_bytes, words * word_bytes};
  }
  return {};
}

std::byte* Blocks::allocate_large(std::size_t bytes) {
  const std::lock_guard lock(mutex_);
  if (large_buffer_.size() < bytes && !extend_large_buffer(bytes)) return nullptr;
  const std::span<std::byte> room = large_buffer_.last(bytes);
  large_buffer_ = large_buffer_.first(large_buffer_.size() - bytes);
  unpoison(room.data(), room.data() + bytes);
  marks_.mark(room);
  large_objects_.push_back(memory_.codec().encode(room.data()));
  usage_.used += bytes;
  usage_.large += bytes;
  return room.data();
}

// Next fit. The buffer keeps what it has if the run lies just below it.
bool Blocks::extend_large_buffer(std::size_t bytes) {
  const auto blocks_wanted_below = [&](std::size_t end) {
    const bool adjoins = bytes_of(end).data() == large_buffer_.data();
    return divide_up(bytes - (adjoins ? large_buffer_.size() : 0), block_bytes());
  };
  for (const std::size_t start : {high_, blocks_.size()}) {
    for (std::size_t end = start, first = start; first > low_;) {
      if (blocks_[--first].state != State::free) {
        end = first;
      } else if (end - first == blocks_wanted_below(end)) {
        const std::size_t run_bytes = (end - first) << block_shift_;
        if (usage_.in_free_blocks < run_bytes + (headroom_blocks_ << block_shift_)) return false;
        for (std::size_t block = first; block < end; ++block)
          blocks_[block] = {0, 0, 0, State::in_use};
        usage_.in_free_blocks -= run_bytes;
        usage_.free -= run_bytes;
        const bool adjoins = bytes_of(end).data() == large_buffer_.data();
        large_buffer_ = {bytes_of(first).data(), run_bytes + (adjoins ? large_buffer_.size() : 0)};
        high_ = first;
        return true;
      }
    }
  }
  return false;
}

void Blocks::grow_to(std::size_t bytes) {
  const std::size_t capacity = range().size();
  if (bytes <= capacity || !memory_.try_commit({memory_.begin() + capacity, bytes - capacity}))
    return;
  blocks_.resize(bytes >> block_shift_, {0, static_cast<std::uint32_t>(block_bytes())});
  usage_.capacity = bytes;
  usage_.free += bytes - capacity;
  usage_.in_free_blocks += bytes - capacity;
  high_ = blocks_.size();
}

// A block is emptied only if all its objects find room, so the estimate errs high: all that
// survived the last collection lives on, and as much again lives among what has been allocated
// since.
std::size_t Blocks::choose_candidates() {
  std::size_t survived = 0;
  for (const Block& block : blocks_) survived += block.survived;
  const double survival = std::min(
      1.0, static_cast<double>(survived) / static_cast<double>(usage_.used - survived + 1));
  const auto expected_in = [survival](const Block& block) {
    return block.survived + static_cast<std::size_t>(survival * (block.used - block.survived));
  };
  for (const Narrow reference : large_objects_) {
    Object* object = memory_.codec().decode(reference);
    for (std::size_t block = index_of(object); block <= index_of(object->end() - 1); ++block)
      blocks_[block].survived = 0;
  }

  constexpr std::size_t bins = 64;
  const auto bin_of = [&](const Block& block) {
    return block.survived == 0 ? bins : expected_in(block) * bins >> block_shift_;
  };
  std::array<std::size_t, bins + 1> expected_by_bin = {};
  for (const Block& block : blocks_) expected_by_bin[bin_of(block)] += expected_in(block);

  constexpr std::size_t densest_bin = bins * 3 / 4;  // a fuller block is not worth moving
  std::size_t room = usage_.in_free_blocks;
  std::size_t last_bin = 0;
  for (; last_bin < densest_bin && expected_by_bin[last_bin] <= room; ++last_bin)
    room -= expected_by_bin[last_bin];

  std::size_t chosen = 0;
  for (std::size_t index = 0; index < blocks_.size(); ++index) {
    const Block& block = blocks_[index];
    if (bin_of(block) > last_bin) continue;
    if (bin_of(block) == last_bin) {
      if (expected_in(block) > room) continue;
      room -= expected_in(block);
    }
    is_candidate_[index] = 1;
    ++chosen;
  }
  return chosen;
}

Blocks::Candidates Blocks::candidates() const {
  return {is_candidate_.data(), memory_.codec().encode(memory_.begin()),
          block_shift_ - static_cast<unsigned>(std::countr_zero(word_bytes))};
}

void Blocks::clear_marks(Gang& gang) {
  const std::span<std::byte> all = range();
  gang.for_each(all.size() / huge_page_bytes, [&](unsigned /*worker*/, std::size_t index) {
    marks_.clear(all.subspan(index * huge_page_bytes, huge_page_bytes));
  });
}

std::span<Narrow> Blocks::sweep_large_objects() {
  std::erase_if(large_objects_, [this](Narrow object) { return !marks_.is_marked(object); });
  return large_objects_;
}

Blocks::Block Blocks::count(std::size_t block) const {
  const std::span<std::byte> bytes = bytes_of(block);
  const auto used = static_cast<std::uint32_t>(marks_.marked_bytes(bytes));
  if (used == 0) return {0, static_cast<std::uint32_t>(block_bytes())};
  const std::size_t line_cells = divide_up(line_bytes_, cell_bytes);
  const std::uint64_t* cell = marks_.cells() + memory_.codec().encode(bytes.data()) / cell_words;
  std::size_t words = 0;
  for (const std::uint64_t* end = cell + block_bytes() / cell_bytes; cell != end;) {
    std::uint64_t bits = *cell++;
    for (std::size_t done = 1; done < line_cells; ++done) bits |= *cell++;
    words += static_cast<std::size_t>(std::popcount(lines_in_use(bits))) * line_cells;
  }
  return {used, static_cast<std::uint32_t>(block_bytes() - words * word_bytes), used,
          State::in_use};
}

void Blocks::census(Gang& gang) {
  gang.for_each_item(std::span(blocks_), 64, [this](unsigned /*worker*/, Block& block) {
    const auto index = static_cast<std::size_t>(&block - blocks_.data());
    const bool was_free = block.state == State::free;
    block = count(index);
    if (checked_build && !was_free && block.state == State::free)
      poison(bytes_of(index).data(), bytes_of(index + 1).data());
  });
  usage_ = {.capacity = usage_.capacity};
  recyclable_.clear();
  for (std::size_t index = blocks_.size(); index-- > 0;) {
    const Block& block = blocks_[index];
    usage_.used += block.used;
    usage_.free += block.free;
    if (block.state == State::free) {
      usage_.in_free_blocks += block_bytes();
    } else if (block.free != 0) {
      recyclable_.push_back(static_cast<std::uint32_t>(index));
    }
  }
  for (const Narrow object : large_objects_)
    usage_.large += memory_.codec().decode(object)->header().size_bytes();
  std::fill_n(is_candidate_.begin(), blocks_.size(), 0);
  low_ = 0;
  high_ = blocks_.size();
  large_buffer_ = {};
}

std::byte* HoleAllocator::allocate(AllocationBuffer& tlab, std::size_t bytes) {
  if (blocks_.is_large(bytes)) return blocks_.allocate_large(bytes);
  if (bytes > blocks_.line_bytes()) {
    if (std::byte* room = allocate_in_overflow_block(bytes)) return room;
  }
  std::byte* next = tlab.end;
  close_hole(holes_, tlab);
  for (;;) {
    const std::span<std::byte> hole =
        blocks_.next_hole({next, holes_.block.data() + holes_.block.size()});
    if (hole.size() >= bytes) {
      next = hole.data() + hole.size();
      unpoison(hole.data(), next);
      holes_.hole = hole.data();
      tlab = {hole.data(), next};
      return tlab.take(bytes);
    }
    if (!hole.empty()) {
      next = hole.data() + hole.size();
      continue;
    }
    give_back(holes_, tlab, /*is_spent=*/true);
    holes_.block = blocks_.take_recyclable();
    if (holes_.block.empty()) holes_.block = blocks_.take_free();
    if (holes_.block.empty()) return nullptr;
    next = holes_.block.data();
  }
}

std::byte* HoleAllocator::allocate_in_overflow_block(std::size_t bytes) {
  if (overflow_buffer_.free() < bytes) {
    give_back(overflow_, overflow_buffer_, /*is_spent=*/false);
    const std::span<std::byte> block = blocks_.take_free();
    if (block.empty()) return nullptr;
    overflow_ = {block, block.data()};
    overflow_buffer_ = {block.data(), block.data() + block.size()};
    unpoison(overflow_buffer_.top, overflow_buffer_.end);
  }
  return overflow_buffer_.take(bytes);
}

void HoleAllocator::retire(AllocationBuffer& tlab) {
  give_back(holes_, tlab, /*is_spent=*/false);
  give_back(overflow_, overflow_buffer_, /*is_spent=*/false);
}

void HoleAllocator::close_hole(Cursor& cursor, AllocationBuffer& buffer) {
  marks_.mark_own({cursor.hole, buffer.top});
  cursor.hole = nullptr;
  buffer = {};
}

void HoleAllocator::give_back(Cursor& cursor, AllocationBuffer& buffer, bool is_spent) {
  close_hole(cursor, buffer);
  if (!cursor.block.empty()) blocks_.give_back(cursor.block, is_spent);
  cursor = {};
}

std::span<std::byte> FreeBlockDestination::allocate(std::size_t least, std::size_t most) {
  if (blocks_.is_large(least)) return {};
  const std::lock_guard lock(mutex_);
  if (rest_.size() < least) {
    const std::span<std::byte> block = blocks_.take_free();
    if (block.empty()) return {};
    rest_ = block;
  }
  const std::span<std::byte> piece = rest_.first(std::min(most, rest_.size()));
  rest_ = rest_.subspan(piece.size());
  unpoison(piece.data(), piece.data() + piece.size());
  marks_.mark(piece);
  return piece;
}

}  // namespace gclab
