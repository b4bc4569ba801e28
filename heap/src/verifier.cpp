// The verifier walks each extent from end to end instead of tracing, so that it cannot share a
// collector's mistakes. An object that the collector has not found dead is held to the rules of a
// live one: it was right when it died, and a collection either frees it or treats it as a root.
#include <algorithm>
#include <string>
#include <vector>

#include <fmt/format.h>

#include <gclab/heap/heap_view.hpp>
#include <gclab/heap/mutator_thread.hpp>

namespace gclab {
namespace {

class Verifier {
 public:
  explicit Verifier(const HeapView& heap)
      : heap_(heap), collector_(heap.heap().collector()), codec_(heap.codec()) {
    for (std::size_t id = 0; id < heap.types().size(); ++id) {
      types_.push_back(&heap.types()[static_cast<TypeId>(id)]);
    }
  }

  std::vector<std::string> run() && {
    collector_.for_each_extent([this](std::string_view space, std::span<std::byte> extent) {
      if (!extent.empty()) extents_.push_back(parse(space, extent));
    });
    std::ranges::sort(extents_, {}, &Extent::begin);
    check_overlaps();
    heap_.for_each_root(
        [this](Object* root, const MutatorThread* owner) { check_root(root, owner); });
    for (const Extent& extent : extents_) {
      for_each_object_in({extent.begin, extent.parsed_end}, [&](Object* object) {
        if (!collector_.is_known_dead(object)) check_slots(object, extent);
      });
    }
    if (faults_.empty()) collector_.verify(heap_.heap(), faults_);
    return std::move(faults_);
  }

 private:
  struct Extent {
    std::string_view space;
    std::byte* begin;
    std::byte* end;
    std::byte* parsed_end;   // the end, unless a header is broken
    std::size_t first_word;  // in `starts_`

    std::size_t word_of(Object* object) const {
      return first_word + static_cast<std::size_t>(object->address() - begin) / word_bytes;
    }
  };

  Extent parse(std::string_view space, std::span<std::byte> bytes) {
    Extent extent{space, bytes.data(), bytes.data() + bytes.size(), bytes.data(), starts_.size()};
    starts_.resize(starts_.size() + bytes.size() / word_bytes);
    while (extent.parsed_end < extent.end) {
      Object* object = Object::at(extent.parsed_end);
      const Header header = object->header();
      if (!is_well_formed(header) || object->end() > extent.end) {
        faults_.push_back(fmt::format("the object at {} in {} has the broken header {:#018x}",
                                      static_cast<void*>(object), space, header.bits()));
        break;
      }
      starts_[extent.word_of(object)] = header.type() != builtin::filler;
      extent.parsed_end = object->end();
    }
    return extent;
  }

  void check_overlaps() {
    for (std::size_t index = 1; index < extents_.size(); ++index) {
      const Extent& extent = extents_[index];
      if (extent.begin >= extents_[index - 1].end) continue;
      faults_.push_back(fmt::format("{} overlaps {} at {}", extent.space, extents_[index - 1].space,
                                    static_cast<void*>(extent.begin)));
    }
  }

  // Whether the header is one that its type's allocation gives, at some age.
  bool is_well_formed(Header header) const {
    if (header.type() >= types_.size()) return false;
    Header expected = fresh_header(header);
    for (unsigned age = 0; age < header.age(); ++age) expected = expected.older();
    return header == expected;
  }

  Header fresh_header(Header like) const {
    switch (like.type()) {
      case builtin::filler:
        return Header::filler(like.size_bytes());
      case builtin::bytes:
        return Header::byte_array(like.length());
      case builtin::longs:
        return Header::long_array(like.length());
      case builtin::references:
        return Header::reference_array(like.length());
      case builtin::weak_reference:
        return Header::weak_reference();
      case builtin::soft_reference:
        return Header::soft_reference();
      default:
        const TypeDescription& type = *types_[like.type()];
        return Header::instance(like.type(), type.body_bytes(),
                                static_cast<unsigned>(type.references.size()));
    }
  }

  // Why `target` is no live object, or null if it may be one.
  const char* objection_to(Object* target) const {
    const auto above = std::ranges::upper_bound(extents_, target->address(), {}, &Extent::begin);
    if (above == extents_.begin() || target->address() >= above[-1].end)
      return "is outside the used part of every space";
    const Extent& extent = above[-1];
    if (target->address() >= extent.parsed_end) return nullptr;  // behind a reported header
    if (!starts_[extent.word_of(target)]) return "is not the start of an object";
    return collector_.is_known_dead(target) ? "the collector has found dead" : nullptr;
  }

  void check_root(Object* root, const MutatorThread* owner) {
    if (const char* objection = objection_to(root)) {
      faults_.push_back(fmt::format("{} refers to {}, which {}",
                                    owner ? "a Root of " + owner->name() : "a Global",
                                    static_cast<void*>(root), objection));
    }
  }

  void check_slots(Object* holder, const Extent& extent) {
    for (const Narrow& slot : holder->slots()) {
      if (slot == 0) continue;
      const char* objection = objection_to(codec_.decode(slot));
      if (objection == nullptr) objection = collector_.objection_to(slot);
      if (objection == nullptr) continue;
      faults_.push_back(fmt::format("{} of the {} at {} in {} refers to {}, which {}",
                                    name_of(slot, holder), types_[holder->header().type()]->name,
                                    static_cast<void*>(holder), extent.space,
                                    static_cast<void*>(codec_.decode(slot)), objection));
    }
  }

  std::string name_of(const Narrow& slot, Object* holder) const {
    const auto index = static_cast<std::size_t>(&slot - holder->first_slot());
    const std::vector<std::string>& fields = types_[holder->header().type()]->references;
    return fields.empty() ? fmt::format("element {}", index) : "field " + fields[index];
  }

  const HeapView& heap_;
  Collector& collector_;
  Codec codec_;
  std::vector<const TypeDescription*> types_;
  std::vector<Extent> extents_;
  std::vector<bool> starts_;  // by word, extent after extent
  std::vector<std::string> faults_;
};

}  // namespace

std::vector<std::string> verify(const HeapView& heap) { return Verifier{heap}.run(); }

}  // namespace gclab
