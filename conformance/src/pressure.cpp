#include "pressure.hpp"

#include <fmt/format.h>

#include "shadow.hpp"

namespace gclab::conformance {
namespace {

bool is_like(Ref<void> object, Header header) {
  return object && object.object()->header().type() == header.type() &&
         object.object()->header().length() == header.length();
}

}  // namespace

std::size_t fill_heap(Mutator<>& mutator, std::size_t heap_bytes, std::size_t array_bytes) {
  const std::size_t length = array_bytes / sizeof(std::int64_t);
  Root<Refs<>> chain{mutator};  // each link holds the one before, and an array with its number
  std::int64_t links = 0;
  try {
    // Only a collector that loses them has room for more.
    for (; static_cast<std::size_t>(links) <= heap_bytes / array_bytes; ++links) {
      Ref<Longs> array = mutator.make_array<std::int64_t>(length);
      array->at(0) = array->at(length - 1) = links;
      const Ref<Refs<>> link = mutator.make_array<Field<void>>(2, array);
      mutator.store(link->at(0), chain.get());
      mutator.store(link->at(1), array);
      chain = link;
    }
  } catch (const OutOfMemory&) {
    // The heap must have stayed usable.
  }

  Ref<void> link = chain.get();
  for (std::int64_t number = links - 1; number >= 0; --number) {
    const Ref<void> array =
        is_like(link, Refs<>::header(2)) ? mutator.load(field(link, 1)) : nullptr;
    if (!is_like(array, Longs::header(length)) || array.as<Longs>()->at(0) != number ||
        array.as<Longs>()->at(length - 1) != number) {
      throw Mismatch(fmt::format("array {} of the {} that filled the heap is lost", number, links));
    }
    link = mutator.load(field(link, 0));
  }
  return static_cast<std::size_t>(links) *
         (Longs::header(length).size_bytes() + Refs<>::header(2).size_bytes());
}

void churn(Mutator<>& mutator, std::size_t bytes) {
  constexpr std::size_t each = 248;
  for (std::size_t done = 0; done < bytes; done += each) mutator.make_bytes(each);
}

}  // namespace gclab::conformance
