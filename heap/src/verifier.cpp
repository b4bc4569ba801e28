// The verifier walks each space from bottom to top instead of tracing, so that it cannot share a
// collector's mistakes. Dead objects are held to the same rules as live ones: they were right when
// they died, and a collection either frees them or treats them as roots.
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
      : heap_(heap), codec_(heap.codec()), remembered_(heap.remembered_set()) {
    for (std::size_t id = 0; id < heap.types().size(); ++id) {
      types_.push_back(&heap.types()[static_cast<TypeId>(id)]);
    }
  }

  std::vector<std::string> run() && {
    for (const NamedSpace& named : heap_.spaces()) spaces_.push_back(parse(named));
    heap_.for_each_root(
        [this](Object* root, const MutatorThread* owner) { check_root(root, owner); });
    for (const ParsedSpace& space : spaces_) {
      for (std::byte* next = space.bottom; next < space.parsed_end;
           next = Object::at(next)->end()) {
        check_slots(Object::at(next), space);
      }
    }
    return std::move(faults_);
  }

 private:
  struct ParsedSpace {
    std::string_view name;
    std::byte* bottom;
    std::byte* parsed_end;  // the top, unless a header is broken
    std::vector<bool> starts;

    std::size_t word_of(const void* address) const {
      return static_cast<std::size_t>(static_cast<const std::byte*>(address) - bottom) / word_bytes;
    }
  };

  ParsedSpace parse(const NamedSpace& named) {
    std::byte* const top = named.space->top();
    ParsedSpace space{named.name, named.space->bottom(), named.space->bottom(), {}};
    space.starts.resize(space.word_of(top));
    while (space.parsed_end < top) {
      Object* object = Object::at(space.parsed_end);
      const Header header = object->header();
      if (!is_well_formed(header) || object->end() > top) {
        faults_.push_back(fmt::format("the object at {} in {} has the broken header {:#018x}",
                                      static_cast<void*>(object), space.name, header.bits()));
        break;
      }
      space.starts[space.word_of(object)] = header.type() != builtin::filler;
      space.parsed_end = object->end();
    }
    return space;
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

  // Why `target` is no object, or null if it is one.
  const char* objection_to(Object* target) const {
    for (const ParsedSpace& space : spaces_) {
      if (target->address() < space.bottom || space.word_of(target) >= space.starts.size())
        continue;
      if (target->address() >= space.parsed_end)
        return nullptr;  // unknown, behind a reported header
      return space.starts[space.word_of(target)] ? nullptr : "is not the start of an object";
    }
    return "is outside the used part of every space";
  }

  void check_root(Object* root, const MutatorThread* owner) {
    if (const char* objection = objection_to(root)) {
      faults_.push_back(fmt::format("{} refers to {}, which {}",
                                    owner ? "a Root of " + owner->name() : "a Global",
                                    static_cast<void*>(root), objection));
    }
  }

  void check_slots(Object* holder, const ParsedSpace& space) {
    for (const Narrow& slot : holder->slots()) {
      if (slot == 0) continue;
      const char* objection = objection_to(codec_.decode(slot));
      if (objection == nullptr && is_forgotten(slot)) {
        objection = "is young, but the remembered set lacks the slot";
      }
      if (objection == nullptr) continue;
      faults_.push_back(fmt::format("{} of the {} at {} in {} refers to {}, which {}",
                                    name_of(slot, holder), types_[holder->header().type()]->name,
                                    static_cast<void*>(holder), space.name,
                                    static_cast<void*>(codec_.decode(slot)), objection));
    }
  }

  bool is_forgotten(const Narrow& slot) const {
    return remembered_ != nullptr && remembered_->boundary().is_crossed_by(&slot, slot) &&
           !remembered_->contains(&slot);
  }

  std::string name_of(const Narrow& slot, Object* holder) const {
    const auto index = static_cast<std::size_t>(&slot - holder->first_slot());
    const std::vector<std::string>& fields = types_[holder->header().type()]->references;
    return fields.empty() ? fmt::format("element {}", index) : "field " + fields[index];
  }

  const HeapView& heap_;
  Codec codec_;
  const RememberedSet* remembered_;
  std::vector<const TypeDescription*> types_;
  std::vector<ParsedSpace> spaces_;
  std::vector<std::string> faults_;
};

}  // namespace

std::vector<std::string> verify(const HeapView& heap) { return Verifier{heap}.run(); }

}  // namespace gclab
