// The words by which each of HotSpot's collectors differs in a log, in either style.
#pragma once

#include <cstdint>
#include <span>
#include <string_view>
#include <vector>

#include <gclab/heap/events.hpp>

#include "jvm_logs/reader/cursor.hpp"

namespace gclab::gc_log {

struct Word {
  std::string_view text;
};

struct SpaceWord {
  enum class Space : std::uint8_t { young, old, metadata };
  std::string_view text;
  Space space;
};

struct PauseWord {
  std::string_view text;
  std::string_view name;  // in the record
  PauseKind kind;
  bool names_cause = true;  // in the parentheses that follow
};

// Words somewhere in a pause, which say more of it.
struct MarkWord {
  enum class Effect : std::uint8_t { promotion_failed, reason, upgraded_to_full };
  std::string_view text;
  Effect effect;
  std::string_view reason = {};
};

struct Vocabulary {
  std::string_view collector = {};  // as in the record; empty for the words that several share
  std::string_view title = {};      // after "Using"
  std::vector<Word> flags = {};
  std::vector<Word> summaries = {};  // how its first line of a heap summary begins
  std::vector<Word> causes = {};     // that no other has
  std::vector<SpaceWord> spaces = {};
  std::vector<PauseWord> pauses = {};
  std::vector<MarkWord> marks = {};
  std::vector<Word> cycles = {};  // lines that sum up a whole concurrent cycle
  std::vector<Word> inner_phases = {};
};

// A collector may use the words of one before it, as CMS can use Serial's young generation. So of
// those whose words a log has, the last is its collector.
std::span<const Vocabulary> vocabularies();

template <class Entry>
struct Match {
  const Entry* word = nullptr;
  const Vocabulary* vocabulary = nullptr;

  explicit operator bool() const { return word != nullptr; }
  const Entry* operator->() const { return word; }
};

// The longest word of that column, in any vocabulary, with which `text` begins.
template <class Entry>
[[gnu::flatten]] Match<Entry> look_up(std::vector<Entry> Vocabulary::*column,
                                      std::string_view text) {
  Match<Entry> best;
  for (const Vocabulary& vocabulary : vocabularies()) {
    for (const Entry& word : vocabulary.*column) {
      if (begins(text, word.text) && (!best || word.text.size() > best->text.size())) {
        best = {&word, &vocabulary};
      }
    }
  }
  return best;
}

}  // namespace gclab::gc_log
