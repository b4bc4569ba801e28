#include "run/inspect/inspector.hpp"

#include <unistd.h>

#include <algorithm>
#include <filesystem>
#include <iostream>
#include <queue>
#include <span>
#include <utility>

#include <fmt/format.h>

#include <gclab/bench/files.hpp>
#include <gclab/heap/errors.hpp>

namespace gclab {
namespace {

constexpr std::size_t rows_on_out_of_memory = 10;

// As on a JVM, a dump that cannot be made does not stop the run, and never replaces an older one.
// Unlike there, the user learns so at the start.
std::string jvm_dump_path(const Options& options) {
  if (!options.heap_dump_on_out_of_memory) return "";
  std::filesystem::path path = expand_file_name(options.heap_dump_path);
  std::error_code ignored;
  if (!path.has_filename() || std::filesystem::is_directory(path, ignored)) {
    path /= fmt::format("java_pid{}.hprof", getpid());
    if (std::filesystem::exists(path, ignored)) path = with_suffix(path, unique_word());
  }
  try {
    if (std::filesystem::exists(path, ignored) || is_standard_output(path)) {
      throw BadInput(fmt::format("'{}' exists", path.string()));
    }
    check_writable(path);
    return path;
  } catch (const BadInput& error) {
    std::cerr << fmt::format(
        "gclab: no heap dump will be written: {}; give another -XX:HeapDumpPath\n", error.what());
    return "";
  }
}

void dump_to(const std::string& path, const HeapView& heap) {
  write_file(path, [&heap](std::ostream& out) { write_hprof(out, heap); });
}

// How far the live graph's shape lets tracing scale, after Barabash and Petrank's idealised trace
// utilisation. In a step each of p workers takes one ready object or array slice, oldest first, and
// whatever it is the first to reach is ready in the next step. Nothing else costs anything.
//
// Oldest first, the tasks are taken in one order whatever the number of workers. So one trace
// serves for all: element n of its result is the number of tasks found once n are done.
class BreadthFirstTrace {
 public:
  explicit BreadthFirstTrace(const HeapView& heap) : codec_(heap.codec()) {
    heap.for_each_root([this](Object* root, const MutatorThread*) { reach(codec_.encode(root)); });
  }

  std::vector<std::size_t> found_after_each_task() && {
    std::vector<std::size_t> found{ready_.size()};
    while (!ready_.empty()) {
      scan(ready_.front());
      ready_.pop();
      found.push_back(found.size() + ready_.size());
    }
    return found;
  }

 private:
  static constexpr std::size_t slice_slots = 256;

  void reach(Narrow reference) {
    if (reference == 0) return;
    if (reference >= reached_.size()) reached_.resize(std::size_t{reference} + 1);
    if (reached_[reference]) return;
    reached_[reference] = true;
    Object* object = codec_.decode(reference);
    ready_.push(object->header().is_weak() ? std::span<Narrow>{} : object->slots());
  }

  void scan(std::span<Narrow> slots) {
    if (slots.size() <= slice_slots) {
      for (const Narrow reference : slots) reach(reference);
      return;
    }
    for (std::size_t at = 0; at < slots.size(); at += slice_slots) {
      ready_.push(slots.subspan(at, std::min(slice_slots, slots.size() - at)));
    }
  }

  Codec codec_;
  std::vector<bool> reached_;
  std::queue<std::span<Narrow>> ready_;
};

double ideal_speed_up(const std::vector<std::size_t>& found, unsigned workers) {
  const std::size_t tasks = found.back();
  std::size_t steps = 0;
  for (std::size_t done = 0; done < tasks; ++steps) done = std::min(done + workers, found[done]);
  return static_cast<double>(tasks) / static_cast<double>(steps);
}

}  // namespace

Histogram histogram_of(const HeapView& heap) {
  Histogram rows(heap.types().size());
  heap.for_each_object([&rows](Object* object) {
    TypeCount& row = rows[object->header().type()];
    ++row.objects;
    row.bytes += object->header().size_bytes();
  });
  for (std::size_t id = 0; id < rows.size(); ++id) {
    rows[id].type = heap.types()[static_cast<TypeId>(id)].name;
  }
  std::erase_if(rows, [](const TypeCount& row) { return row.objects == 0; });
  std::ranges::stable_sort(rows, std::greater{}, &TypeCount::bytes);
  return rows;
}

std::string histogram_text(const Histogram& histogram, std::size_t max_rows) {
  std::string text =
      " num     #instances         #bytes  class name\n" + std::string(46, '-') + '\n';
  TypeCount total;
  std::size_t rank = 0;
  for (const TypeCount& row : histogram) {
    total.objects += row.objects;
    total.bytes += row.bytes;
    if (++rank > max_rows) continue;
    text += fmt::format("{:4}: {:13} {:14}  {}\n", rank, row.objects, row.bytes, row.type);
  }
  if (rank > max_rows) text += fmt::format("      and {} more types\n", rank - max_rows);
  return text + fmt::format("Total {:13} {:14}\n", total.objects, total.bytes);
}

Inspector::Inspector(Inspection wanted, const Options& options, TextSink console)
    : wanted_(std::move(wanted)),
      jvm_dump_path_(jvm_dump_path(options)),
      console_(std::move(console)) {}

void Inspector::on_out_of_memory(const HeapView& heap) {
  const bool is_first = !at_out_of_memory_;
  at_out_of_memory_ = histogram_of(heap);
  if (is_first && wanted_.histogram) {
    console_("The heap when memory ran out:\n" + histogram_text(*at_out_of_memory_) + '\n');
  }
  dump_once(heap);
  dump_as_a_jvm_does(heap);
}

void Inspector::at_end(const HeapView& heap) {
  if (wanted_.histogram) console_(histogram_text(histogram_of(heap)) + '\n');
  dump_once(heap);
}

std::string Inspector::out_of_memory_text() const {
  if (!at_out_of_memory_ || at_out_of_memory_->empty() || wanted_.histogram) return "";
  return "The heap when memory ran out:\n" +
         histogram_text(*at_out_of_memory_, rows_on_out_of_memory) + '\n';
}

void Inspector::dump_once(const HeapView& heap) {
  if (!wanted_.heap_dump.empty()) dump_to(std::exchange(wanted_.heap_dump, ""), heap);
}

void Inspector::dump_as_a_jvm_does(const HeapView& heap) {
  if (jvm_dump_path_.empty()) return;
  std::string path = std::exchange(jvm_dump_path_, "");
  try {
    if (!create_new_file(path)) path = with_suffix(path, unique_word());  // taken since the start
    console_(fmt::format("Dumping heap to {} ...\n", path));
    dump_to(path, heap);
    console_(fmt::format("Heap dump file created [{} bytes]\n", std::filesystem::file_size(path)));
  } catch (const std::runtime_error& error) {
    unlink(path.c_str());
    std::cerr << fmt::format("gclab: no heap dump was written: {}\n", error.what());
  }
}

std::vector<PredictedSpeedUp> predict_speed_up(const HeapView& heap) {
  const std::vector<std::size_t> found = BreadthFirstTrace(heap).found_after_each_task();
  std::vector<PredictedSpeedUp> points;
  if (found.back() == 0) return points;
  for (const unsigned workers :
       {1U, 2U, 3U, 4U, 6U, 8U, 12U, 16U, 24U, 32U, 48U, 64U, 96U, 128U, 192U, 256U}) {
    points.push_back({workers, ideal_speed_up(found, workers)});
  }
  return points;
}

}  // namespace gclab
