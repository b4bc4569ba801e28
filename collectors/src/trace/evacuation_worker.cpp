#include <gclab/collectors/trace/evacuation_worker.hpp>

namespace gclab {

// An array of more than one piece has at most twice as many as it has whole ones.
BulkCopies::BulkCopies(std::size_t heap_bytes) : pieces_(2 * heap_bytes / piece_bytes) {}

// Relaxed: it only deals out places, and the end of the trace publishes what is written there.
void BulkCopies::add(std::byte* to, std::span<const std::byte> from) {
  std::size_t index =
      count_.fetch_add(divide_up(from.size(), piece_bytes), std::memory_order_relaxed);
  for (std::size_t done = 0; done < from.size(); done += piece_bytes)
    pieces_[index++] = {to + done, from.subspan(done, std::min(piece_bytes, from.size() - done))};
}

void BulkCopies::run(Gang& gang) {
  gang.for_each(count_.exchange(0, std::memory_order_relaxed),
                [this](unsigned /*worker*/, std::size_t index) {
                  const Piece& piece = pieces_[index];
                  std::memcpy(piece.to, piece.from.data(), piece.from.size());
                });
}

EvacuationShared::EvacuationShared(const Reservation& heap, unsigned workers,
                                   const Techniques& chosen)
    : techniques(chosen),
      granules(heap.codec().encode(heap.end()), chosen.uses_leases),
      references(heap.codec(), workers),
      kept(heap.codec().encode(heap.end())),
      bulk_copies(static_cast<std::size_t>(heap.end() - heap.begin())) {}

}  // namespace gclab
