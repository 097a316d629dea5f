// The sample goes through the ordinary reader, by way of a file in memory, so that every reading
// flag works on it too.
#include "cli/sample.hpp"

#include <sys/mman.h>
#include <unistd.h>

#include <cerrno>
#include <cstdio>
#include <memory>
#include <string>
#include <system_error>

#include "runnel/error.hpp"

namespace runnel::cli {
namespace {

constexpr const char* sample_text =
#include "ski_area.inc"
    ;

struct CloseFile {
  void operator()(std::FILE* file) const { std::fclose(file); }
};

}  // namespace

GraphFile read_sample(const ReadOptions& options) {
  const std::unique_ptr<std::FILE, CloseFile> file(fdopen(memfd_create("sample", 0), "w"));
  if (!file || std::fputs(sample_text, file.get()) < 0 || std::fflush(file.get()) != 0) {
    throw std::system_error(errno, std::generic_category(), "cannot load the built-in sample");
  }

  const std::string path = "/proc/self/fd/" + std::to_string(fileno(file.get()));
  try {
    return read_graph(path, options);
  } catch (const InputError& error) {
    std::string message = error.what();
    if (message.starts_with(path)) message.replace(0, path.size(), sample_name);
    throw InputError(message, error.remedies());
  }
}

}  // namespace runnel::cli
