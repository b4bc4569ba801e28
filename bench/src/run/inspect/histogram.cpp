#include "run/inspect/histogram.hpp"

#include <algorithm>

#include <fmt/format.h>

namespace gclab {

Histogram histogram_of(const HeapView& heap) {
  Histogram rows(heap.types().size());
  heap.for_each_object([&rows](Object* object) {
    TypeCount& row = rows[object->header().type()];
    ++row.objects;
    row.bytes += object->header().size_bytes();
  });
  for (std::size_t id = 0; id < rows.size(); ++id) {
    rows[id].type = heap.types()[static_cast<TypeId>(id)].name;
  }
  std::erase_if(rows, [](const TypeCount& row) { return row.objects == 0; });
  std::ranges::stable_sort(rows, std::greater{}, &TypeCount::bytes);
  return rows;
}

std::string histogram_text(const Histogram& histogram, std::size_t max_rows) {
  std::string text =
      " num     #instances         #bytes  class name\n" + std::string(46, '-') + '\n';
  TypeCount total;
  std::size_t rank = 0;
  for (const TypeCount& row : histogram) {
    total.objects += row.objects;
    total.bytes += row.bytes;
    if (++rank > max_rows) continue;
    text += fmt::format("{:4}: {:13} {:14}  {}\n", rank, row.objects, row.bytes, row.type);
  }
  if (rank > max_rows) text += fmt::format("      and {} more types\n", rank - max_rows);
  return text + fmt::format("Total {:13} {:14}\n", total.objects, total.bytes);
}

}  // namespace gclab
