// A word from a small vocabulary, such as a space's name or a collection's cause. It reads like a
// string and costs a pointer, which matters in the records of a log with millions of pauses.
#pragma once

#include <concepts>
#include <iosfwd>
#include <string>
#include <string_view>

namespace gclab {

// Each distinct text is stored once and never freed, so free-form text belongs in a std::string.
class Name {
 public:
  Name() = default;
  Name(std::string_view text);  // on any thread
  Name(const std::string& text) : Name(std::string_view{text}) {}
  Name(const char* text) : Name(std::string_view{text}) {}

  std::string_view view() const { return text_ != nullptr ? *text_ : std::string_view{""}; }
  operator std::string_view() const { return view(); }
  bool empty() const { return view().empty(); }

  friend bool operator==(Name name, const std::convertible_to<std::string_view> auto& text) {
    return name.view() == std::string_view{text};
  }
  friend std::string operator+(std::string text, Name name) { return text += name.view(); }
  friend std::string_view format_as(Name name) { return name.view(); }  // for fmt

 private:
  const std::string* text_ = nullptr;
};

std::ostream& operator<<(std::ostream& out, Name name);

}  // namespace gclab
