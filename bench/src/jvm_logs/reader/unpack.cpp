#include "jvm_logs/reader/unpack.hpp"

#include <archive.h>
#include <archive_entry.h>
#include <fmt/format.h>

#include <algorithm>
#include <exception>
#include <istream>
#include <memory>
#include <utility>

#include <gclab/heap/errors.hpp>
#include <gclab/heap/units.hpp>

namespace gclab::gc_log {
namespace {

// One layer of packing, as libarchive reads it from a source of blocks.
class Layer {
 public:
  enum class Kind : std::uint8_t { compression, archive };

  Layer(Kind kind, Blocks source, std::string name)
      : source_(std::move(source)), name_(std::move(name)) {
    // Named one by one, since "all" would start other programs, and take some text for mtree.
    const auto filters = {archive_read_support_filter_gzip, archive_read_support_filter_bzip2,
                          archive_read_support_filter_xz, archive_read_support_filter_zstd,
                          archive_read_support_filter_lz4};
    const auto formats = {archive_read_support_format_tar, archive_read_support_format_7zip,
                          archive_read_support_format_zip_streamable};
    for (const auto support : kind == Kind::compression ? filters : formats) support(get());
    archive_read_support_format_raw(get());
    archive_read_support_format_empty(get());
    check(archive_read_open(get(), this, nullptr, supply, nullptr));
  }
  Layer(const Layer&) = delete;
  Layer& operator=(const Layer&) = delete;

  // Null after the last.
  archive_entry* next_entry() {
    archive_entry* entry = nullptr;
    return check(archive_read_next_header(get(), &entry)) ? entry : nullptr;
  }

  std::string_view next_block() {
    const void* data = nullptr;
    std::size_t size = 0;
    la_int64_t offset = 0;
    while (check(archive_read_data_block(get(), &data, &size, &offset))) {
      if (size > 0) return {static_cast<const char*>(data), size};
    }
    return {};
  }

  bool is_archive() const { return archive_format(get()) != ARCHIVE_FORMAT_RAW; }

 private:
  archive* get() const { return archive_.get(); }

  // An exception must not pass through C, so it waits for check().
  static la_ssize_t supply(archive* /*unused*/, void* self, const void** data) {
    Layer& layer = *static_cast<Layer*>(self);
    try {
      const std::string_view block = layer.source_();
      *data = block.data();
      return std::ssize(block);
    } catch (...) {
      layer.source_error_ = std::current_exception();
      return ARCHIVE_FATAL;
    }
  }

  // False at the end.
  bool check(int status) const {
    if (source_error_) std::rethrow_exception(source_error_);
    if (status >= ARCHIVE_WARN && status != ARCHIVE_RETRY) return status != ARCHIVE_EOF;
    const char* why = archive_error_string(get());
    throw BadInput(fmt::format("{} cannot be unpacked: {}", name_, why ? why : "it is damaged"));
  }

  Blocks source_;
  std::string name_;
  std::exception_ptr source_error_;
  std::unique_ptr<archive, int (*)(archive*)> archive_{archive_read_new(), archive_read_free};
};

class Unpacker {
 public:
  Unpacker(std::string name, const std::function<void(const Member&)>& read)
      : name_(std::move(name)), read_(read) {}

  void unpack(const Blocks& packed) {
    const auto counted = [&] {
      const std::string_view block = packed();
      packed_bytes_ += block.size();
      return block;
    };
    unpack(counted, name_, 0);
  }

 private:
  static constexpr std::size_t free_bytes = 64 * MB;
  static constexpr std::size_t greatest_ratio = 500;  // logs reach about 30
  static constexpr std::size_t free_events = 50'000;
  static constexpr std::size_t most_zeros = 1 * GB;
  static constexpr int deepest = 3;

  // Compression and archives are two layers, since the zeros with which a truncated log begins
  // must go in between: they are also how an empty tar file looks.
  void unpack(const Blocks& packed, const std::string& name, int depth) {
    if (depth > deepest) refuse(fmt::format("has archives more than {} deep", deepest));
    charge(4 * KB);  // so that there cannot be endless empty files either
    Layer compression(Layer::Kind::compression, packed, name);
    const auto events = [this](std::size_t count) { charge_events(count); };
    const Blocks nothing = [] { return std::string_view{}; };
    if (compression.next_entry() == nullptr) return read_({name, depth > 0, nothing, events});
    const Blocks plain = [&] { return charged(compression.next_block()); };

    Layer files(Layer::Kind::archive, with_first(after_zeros(compression), plain), name);
    const Blocks content = [&] { return files.next_block(); };
    archive_entry* entry = files.next_entry();
    if (entry == nullptr || !files.is_archive()) {
      return read_({name, depth > 0, entry != nullptr ? content : nothing, events});
    }
    for (; entry != nullptr; entry = files.next_entry()) {
      if (archive_entry_filetype(entry) != AE_IFREG) continue;
      const char* path = archive_entry_pathname(entry);
      unpack(content, fmt::format("{}/{}", name, path ? path : "?"), depth + 1);
      while (!charged(content()).empty()) continue;  // what was not wanted counts too
    }
  }

  std::string_view after_zeros(Layer& layer) {
    for (std::string_view block; !(block = layer.next_block()).empty();) {
      if (is_zeros(block)) {
        charged(block);
      } else {
        return charged(block.substr(block.find_first_not_of('\0')));
      }
    }
    return {};
  }

  static bool is_zeros(std::string_view block) {
    return block.starts_with('\0') && block.substr(1) == block.substr(0, block.size() - 1);
  }

  // Zeros pack without limit, and a real log may have many, so they have an allowance of their own.
  std::string_view charged(std::string_view block) {
    if (!is_zeros(block)) {
      charge(block.size());
    } else if ((zeros_ += block.size()) > most_zeros + packed_bytes_) {
      refuse("unpacks to more than the limit of 1 GB of zero bytes");
    }
    return block;
  }

  void charge(std::size_t bytes) {
    unpacked_bytes_ += bytes;
    if (unpacked_bytes_ <= free_bytes + greatest_ratio * packed_bytes_) return;
    refuse(fmt::format("unpacks to more than the limit of {} times its size", greatest_ratio));
  }

  // An event takes far more memory than its line, and a real one's digits pack to several bytes.
  void charge_events(std::size_t count) {
    events_ += count;
    if (events_ <= free_events + packed_bytes_) return;
    refuse("unpacks to more than the limit of one event for each of its bytes");
  }

  [[noreturn]] void refuse(const std::string& why) const {
    throw BadInput(fmt::format("{} {}. If it is a log, unpack it first", name_, why));
  }

  std::string name_;
  const std::function<void(const Member&)>& read_;
  std::size_t packed_bytes_ = 0;
  std::size_t unpacked_bytes_ = 0;
  std::size_t zeros_ = 0;
  std::size_t events_ = 0;
};

}  // namespace

Blocks blocks_of(std::istream& in, const std::string& name) {
  return [&in, name, block = std::string(64 * KB, '\0')]() mutable {
    in.read(block.data(), std::ssize(block));
    if (in.bad()) throw BadInput(name + " could not be read to its end");
    return std::string_view(block.data(), static_cast<std::size_t>(in.gcount()));
  };
}

Blocks with_first(std::string_view first, const Blocks& rest) {
  return [first, &rest, ended = first.empty()]() mutable {
    if (!first.empty() || ended) return std::exchange(first, {});
    const std::string_view block = rest();
    ended = block.empty();
    return block;
  };
}

void unpack(const Blocks& packed, const std::string& name,
            const std::function<void(const Member&)>& read) {
  Unpacker(name, read).unpack(packed);
}

}  // namespace gclab::gc_log
