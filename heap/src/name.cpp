#include <gclab/heap/name.hpp>

#include <array>
#include <functional>
#include <mutex>
#include <ostream>
#include <set>

namespace gclab {
namespace {

const std::string* find_or_store_name(std::string_view text) {
  struct Vocabulary {
    std::mutex mutex;
    std::set<std::string, std::less<>> texts;
  };
  static Vocabulary& known = *new Vocabulary;  // never destroyed: names are read during exit too
  const std::lock_guard lock(known.mutex);
  return &*known.texts.emplace(text).first;
}

}  // namespace

// A thread remembers the names it made last, so that it seldom takes the lock.
Name::Name(std::string_view text) {
  thread_local std::array<const std::string*, 256> recent{};
  const std::string*& stored = recent[std::hash<std::string_view>{}(text) % recent.size()];
  if (stored == nullptr || *stored != text) stored = find_or_store_name(text);
  text_ = stored;
}

std::ostream& operator<<(std::ostream& out, Name name) { return out << name.view(); }

}  // namespace gclab
