// The files inside a file that may be compressed, or an archive, or both.
#pragma once

#include <cstddef>
#include <functional>
#include <iosfwd>
#include <string>
#include <string_view>

namespace gclab::gc_log {

// Gives a file's next block, which lasts until the next call, or an empty one at the end.
using Blocks = std::function<std::string_view()>;

Blocks blocks_of(std::istream& in, const std::string& name);

struct Member {
  std::string name;  // the file's, followed by its path in each archive: "logs.zip/web/gc.log"
  bool in_archive = false;
  Blocks blocks;  // without the zero bytes that it may begin with
  // To be told of the events that are kept. Throws BadInput if the packed bytes could not hold
  // them.
  std::function<void(std::size_t)> charge_events;
};

// Streams each file to `read`. A file that is not packed is its own only member. Throws BadInput
// if the packing is damaged, or unpacks to far more than a log could.
void unpack(const Blocks& packed, const std::string& name,
            const std::function<void(const Member&)>& read);

// `first`, and then the rest. This puts back a block that was looked at.
Blocks with_first(std::string_view first, const Blocks& rest);

}  // namespace gclab::gc_log
