// A string that is usually one of a few, such as a space's name or a collection's cause. Those cost
// only a pointer, which matters in the records of a log with millions of pauses.
#pragma once

#include <concepts>
#include <iosfwd>
#include <string>
#include <string_view>
#include <utility>

namespace gclab {

class Name {
 public:
  Name() = default;
  Name(std::string_view text);
  Name(const std::string& text) : Name(std::string_view{text}) {}
  Name(const char* text) : Name(std::string_view{text}) {}
  Name(const Name& other);
  Name(Name&& other) noexcept : text_(std::exchange(other.text_, nullptr)) {}
  ~Name() {
    if (is_own()) destroy();
  }
  Name& operator=(Name other) noexcept {
    std::swap(text_, other.text_);
    return *this;
  }

  std::string_view view() const { return text_ != nullptr ? text_->view : ""; }
  operator std::string_view() const { return view(); }
  bool empty() const { return text_ == nullptr; }

  friend bool operator==(const Name& name, const std::convertible_to<std::string_view> auto& text) {
    return name.view() == std::string_view{text};
  }
  friend std::string operator+(std::string text, const Name& name) { return text += name.view(); }
  friend std::string_view format_as(const Name& name) { return name.view(); }  // for fmt

 private:
  struct Text {
    std::string_view view;
    bool is_own = false;  // and not one of the common constants
  };
  struct OwnText;

  bool is_own() const { return text_ != nullptr && text_->is_own; }
  void destroy();

  const Text* text_ = nullptr;
};

std::ostream& operator<<(std::ostream& out, const Name& name);

}  // namespace gclab
