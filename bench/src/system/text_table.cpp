#include "system/text_table.hpp"

#include <sys/ioctl.h>

#include <algorithm>
#include <iostream>
#include <ostream>
#include <sstream>
#include <utility>

#include <fmt/format.h>

namespace gclab {
namespace {

constexpr std::size_t page_width = 100;
constexpr std::size_t least_label_width = 20;  // "parallel (2 threads)"
constexpr std::size_t column_gap = 2;

std::size_t count_characters(const std::string& utf8) {
  const auto starts_character = [](char byte) { return (byte & 0xC0) != 0x80; };
  return static_cast<std::size_t>(std::count_if(utf8.begin(), utf8.end(), starts_character));
}

std::string padding(const std::string& text, std::size_t width) {
  return fmt::format("{:{}}", "", width - std::min(width, count_characters(text)));
}

constexpr const char* erase_line = "\r\x1b[K";

std::size_t terminal_columns() {
  winsize size{};
  return ioctl(STDERR_FILENO, TIOCGWINSZ, &size) == 0 && size.ws_col != 0 ? size.ws_col : 80;
}

}  // namespace

std::string printable(std::string text) {
  const auto is_control = [](unsigned char byte) { return byte < ' ' || byte == 0x7F; };
  std::replace_if(text.begin(), text.end(), is_control, '?');
  return text;
}

void print_paragraph(std::ostream& out, const std::string& lead, const std::string& text) {
  std::istringstream words(printable(text));
  std::string line = lead;
  for (std::string word; words >> word; line += word) {
    if (line.size() == lead.size()) continue;
    if (line.size() + 1 + word.size() <= page_width) {
      line += ' ';
    } else {
      out << std::exchange(line, std::string(lead.size(), ' ')) << '\n';
    }
  }
  out << line << '\n';
}

void TextTable::add_row(std::vector<std::string> cells, std::string remark) {
  for (std::string& cell : cells) cell = printable(std::move(cell));
  rows_.push_back({std::move(cells), printable(std::move(remark))});
}

std::vector<std::size_t> TextTable::column_widths() const {
  std::vector<std::size_t> widths(1);
  for (const Row& row : rows_) {
    widths.resize(std::max(widths.size(), row.cells.size()));
    for (std::size_t i = 1; i < row.cells.size(); ++i) {
      widths[i] = std::max(widths[i], count_characters(row.cells[i]) + column_gap);
    }
  }
  std::size_t room = page_width;
  for (const std::size_t width : widths) room -= std::min(room, width);
  for (const Row& row : rows_) {
    const std::size_t label = row.cells.empty() ? 0 : count_characters(row.cells.front());
    widths[0] = std::max(widths[0], std::min(label, std::max(room, least_label_width)));
  }
  return widths;
}

void TextTable::print(std::ostream& out) const {
  const std::vector<std::size_t> widths = column_widths();
  for (const Row& row : rows_) {
    std::string line = row.cells.empty() ? "" : row.cells.front();
    if (count_characters(line) > widths[0]) {
      out << line << '\n';
      line.clear();
    }
    line += padding(line, widths[0]);
    for (std::size_t i = 1; i < row.cells.size(); ++i) {
      line += padding(row.cells[i], widths[i]) + row.cells[i];
    }
    line.append(column_gap, ' ').append(row.remark);
    out << line.substr(0, line.find_last_not_of(' ') + 1) << '\n';
  }
}

void print_messages(std::span<const std::string> messages) {
  for (const std::string& message : messages) std::cerr << "gclab: " + printable(message) + '\n';
}

StatusLine::~StatusLine() {
  if (on_terminal_) std::cerr << erase_line;
}

void StatusLine::show(const std::string& text) {
  const auto now = std::chrono::steady_clock::now();
  if (on_terminal_) {
    std::cerr << erase_line + printable(text).substr(0, terminal_columns() - 1);
  } else if (now - last_shown_ >= std::chrono::seconds(10)) {
    std::cerr << printable(text) + '\n';
    last_shown_ = now;
  }
}

}  // namespace gclab
