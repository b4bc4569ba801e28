// Strings laid out as a JVM's are, and the made-up words that fill them.
#pragma once

#include <algorithm>
#include <array>
#include <bit>
#include <cstdint>
#include <string>
#include <string_view>

#include <gclab/workloads/model.hpp>

namespace gclab::programs {

// Each number has a word of its own. Words.java is the twin of these two functions.
inline void append_word(std::string& text, std::size_t number) {
  constexpr std::string_view consonants = "bcdfghklmnprstvz";
  constexpr std::string_view vowels = "aeiou";
  constexpr std::array<std::string_view, 8> endings{"",      "er",  "ing", "able",
                                                    "ation", "ism", "ous", "ulence"};
  std::size_t rest = number / endings.size();
  do {
    text += consonants[rest % consonants.size()];
    rest /= consonants.size();
    text += vowels[rest % vowels.size()];
    rest /= vowels.size();
  } while (rest != 0);
  text += endings[number % endings.size()];
}

// A number under `bound`, with each magnitude as likely as the next: roughly Zipf's law.
inline std::size_t zipf_below(Random& random, std::size_t bound) {
  const std::size_t halvings = random.below(std::bit_width(bound));
  return random.below(bound >> halvings);
}

template <class M>
class Strings {
 public:
  struct String {
    FieldIn<M, BytesIn<M>> value;
    std::uint32_t hash;  // 0 until it is asked for
  };
  using StringRef = RefIn<M, String>;

  explicit Strings(M& model) : m_(model) {}

  // `text` lies outside the heap.
  StringRef make(std::string_view text) {
    const auto value = m_.template make_array<std::uint8_t>(text.size());
    std::ranges::copy(text, characters(value));
    return m_.make(string_, value);
  }

  StringRef word(std::size_t number) {
    word_.clear();
    append_word(word_, number);
    return make(word_);
  }

  StringRef substring(StringRef whole, std::size_t begin, std::size_t end) {
    const auto value = m_.template make_array<std::uint8_t>(end - begin, whole);
    std::ranges::copy(view(whole).substr(begin, end - begin), characters(value));
    return m_.make(string_, value);
  }

  StringRef concat(StringRef first, StringRef second) {
    const RootIn<M, String> head{m_, first};
    const std::size_t length = view(first).size() + view(second).size();
    const auto value = m_.template make_array<std::uint8_t>(length, second);
    std::ranges::copy(view(second), std::ranges::copy(view(head.get()), characters(value)).out);
    return m_.make(string_, value);
  }

  // Valid for as long as a Ref is.
  std::string_view view(StringRef string) const {
    const auto value = m_.load(string->value);
    return {characters(value), value->size()};
  }

  // Java's String.hashCode().
  std::uint32_t hash(StringRef string) const {
    if (string->hash == 0) {
      std::uint32_t hash = 0;
      for (const char letter : view(string)) hash = 31 * hash + static_cast<std::uint8_t>(letter);
      string->hash = hash;
    }
    return string->hash;
  }

  void release(StringRef string) {
    if (!M::frees) return;
    m_.release(m_.load(string->value));
    m_.release(string);
  }

 private:
  static char* characters(RefIn<M, BytesIn<M>> value) {
    return reinterpret_cast<char*>(value->begin());
  }

  M& m_;
  const TypeIn<M, String> string_ = m_.template define<String>("String", {"value"});
  std::string word_;
};

template <class M>
using StringIn = typename Strings<M>::String;

}  // namespace gclab::programs
