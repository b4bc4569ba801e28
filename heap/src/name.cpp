#include <gclab/heap/name.hpp>

#include <algorithm>
#include <ostream>

namespace gclab {

struct Name::OwnText : Text {
  explicit OwnText(std::string_view text) : Text{{}, true}, storage(text) { view = storage; }

  const std::string storage;
};

Name::Name(std::string_view text) {
  static constexpr Text common[] = {{"heap"},       {"eden"},        {"survivor"},
                                    {"old"},        {"young"},       {"metadata"},
                                    {"Ergonomics"}, {"System.gc()"}, {"Allocation Failure"}};
  if (text.empty()) return;
  const Text* found = std::ranges::find(common, text, &Text::view);
  text_ = found != std::end(common) ? found : new OwnText(text);
}

Name::Name(const Name& other) : text_(other.is_own() ? new OwnText(other.view()) : other.text_) {}

void Name::destroy() { delete static_cast<const OwnText*>(text_); }

std::ostream& operator<<(std::ostream& out, const Name& name) { return out << name.view(); }

}  // namespace gclab
