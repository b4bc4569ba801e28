#include "experiment/progress.hpp"

#include <sys/ioctl.h>
#include <unistd.h>

#include <cmath>
#include <iostream>

#include <fmt/format.h>

#include "system/text_table.hpp"

namespace gclab {
namespace {

constexpr const char* erase_line = "\r\x1b[K";

std::size_t terminal_columns() {
  winsize size{};
  return ioctl(STDERR_FILENO, TIOCGWINSZ, &size) == 0 && size.ws_col != 0 ? size.ws_col : 80;
}

std::string duration_in_words(double seconds) {
  if (seconds < 100) return fmt::format("{} s", std::ceil(seconds));
  if (seconds < 100 * 60) return fmt::format("{:.0f} min", seconds / 60);
  return fmt::format("{:.1f} h", seconds / 3600);
}

}  // namespace

StatusLine::StatusLine()
    : on_terminal_(isatty(STDERR_FILENO) == 1), last_shown_(std::chrono::steady_clock::now()) {}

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

Progress::Progress(const std::vector<Job>& jobs) : all_{static_cast<unsigned>(jobs.size())} {
  for (const Job& job : jobs) ++cells_[job.trial.position].wanted;
}

void Progress::begin_run(const Job& job) {
  constexpr std::size_t bar_width = 24;
  std::string text;
  if (line_.on_terminal()) {
    text =
        fmt::format("[{:.<{}}] ", std::string(bar_width * all_.done / all_.wanted, '#'), bar_width);
  }
  text += fmt::format("run {} of {}", all_.done + 1, all_.wanted);
  if (all_.done != 0) text += fmt::format(", {} left", duration_in_words(seconds_left()));
  line_.show(fmt::format("{}: {} under {}", text, job.target.name, job.trial.contender));
  run_began_ = std::chrono::steady_clock::now();
}

void Progress::end_run(const Job& job) {
  const std::chrono::duration<double> taken = std::chrono::steady_clock::now() - run_began_;
  for (CellTime* time : {&cells_[job.trial.position], &all_}) {
    ++time->done;
    time->seconds += taken.count();
  }
}

double Progress::seconds_left() const {
  double seconds = 0;
  for (const auto& [position, cell] : cells_) {
    const CellTime& known = cell.done != 0 ? cell : all_;
    seconds += (cell.wanted - cell.done) * known.seconds / known.done;
  }
  return seconds;
}

}  // namespace gclab
