#include <gclab/heap/types.hpp>

#include <fmt/format.h>

#include <gclab/heap/errors.hpp>
#include <gclab/heap/fork.hpp>

namespace gclab {
namespace {

void require_describable(const TypeDescription& type) {
  if (type.references.size() >= Header::irregular) {
    throw BadInput(fmt::format("type {} has {} references and the limit is {}; use an array",
                               type.name, type.references.size(), Header::irregular - 1));
  }
  if (type.data_bytes > max_array_length) {
    throw BadInput(fmt::format("type {} has {} bytes of data and the limit is {}", type.name,
                               type.data_bytes, max_array_length));
  }
}

}  // namespace

TypeTable::TypeTable() {
  for (const char* name :
       {"filler", "byte[]", "long[]", "Object[]", "WeakReference", "SoftReference"}) {
    types_.push_back({name, {}, 0});
  }
}

std::size_t TypeTable::size() const {
  const std::lock_guard lock(mutex_);
  return types_.size();
}

const TypeDescription& TypeTable::operator[](TypeId id) const {
  const std::lock_guard lock(mutex_);
  return types_.at(id);
}

void TypeTable::abandon() {
  if (!is_idle()) renew(*this);
}

void TypeTable::require_packed(const std::string& name, const std::vector<std::size_t>& offsets) {
  for (std::size_t index = 0; index < offsets.size(); ++index) {
    if (offsets[index] == index * sizeof(Narrow)) continue;
    throw BadInput(fmt::format(
        "type {} has padding before its Field number {}, which lies at byte {} and not {}; put all "
        "Fields first in the outer struct, without alignas",
        name, index + 1, offsets[index], index * sizeof(Narrow)));
  }
}

Header TypeTable::intern(TypeDescription description) {
  require_describable(description);
  for (std::size_t i = 0; i < description.references.size(); ++i) {
    if (description.references[i].empty()) description.references[i] = fmt::format("ref{}", i);
  }
  const auto header_for = [&description](TypeId id) {
    return Header::instance(id, description.body_bytes(),
                            static_cast<unsigned>(description.references.size()));
  };

  const std::lock_guard lock(mutex_);
  for (auto [known, end] = by_name_.equal_range(description.name); known != end; ++known) {
    if (types_[known->second] == description) return header_for(known->second);
  }
  if (types_.size() == max_types) {
    throw BadInput(fmt::format("cannot define type {}: a heap holds at most {} types",
                               description.name, types_.size()));
  }
  const auto id = static_cast<TypeId>(types_.size());
  types_.push_back(description);
  by_name_.emplace(description.name, id);
  return header_for(id);
}

}  // namespace gclab
