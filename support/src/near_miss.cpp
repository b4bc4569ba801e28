#include <gclab/support/near_miss.hpp>

#include <algorithm>
#include <cctype>
#include <numeric>
#include <utility>

namespace gclab {
namespace {

bool same_letter(char a, char b) {
  return std::tolower(static_cast<unsigned char>(a)) == std::tolower(static_cast<unsigned char>(b));
}

// Levenshtein's, one row of the matrix at a time.
std::size_t edit_distance(std::string_view a, std::string_view b) {
  std::vector<std::size_t> row(b.size() + 1);
  std::iota(row.begin(), row.end(), 0);
  for (const char letter : a) {
    std::size_t diagonal = row[0]++;
    for (std::size_t j = 1; j <= b.size(); ++j) {
      const std::size_t replace = diagonal + (same_letter(letter, b[j - 1]) ? 0 : 1);
      diagonal = std::exchange(row[j], std::min({replace, row[j] + 1, row[j - 1] + 1}));
    }
  }
  return row.back();
}

}  // namespace

std::optional<std::string> near_miss(std::string_view typed,
                                     const std::vector<std::string>& names) {
  std::optional<std::string> best;
  std::size_t too_far = typed.size() < 5 ? 2 : std::max<std::size_t>(3, typed.size() / 4 + 1);
  for (const std::string& name : names) {
    if (typed.size() >= name.size() + too_far) continue;
    if (const std::size_t distance = edit_distance(typed, name); distance < too_far) {
      too_far = distance;
      best = name;
    }
  }
  return best;
}

}  // namespace gclab
