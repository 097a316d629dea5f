// NumPy's .npz: a zip archive of arrays. The matrices grow side by side, so each goes to a scratch
// file until all are complete.
#include <unicode/unistr.h>
#include <unistd.h>
#include <zip.h>

#include <algorithm>
#include <cstdio>
#include <list>
#include <memory>

#include "core/host_memory.hpp"
#include "io/bytes/npy.hpp"
#include "io/results/matrix_writers.hpp"

namespace runnel::detail::io {
namespace {

std::string labels_as_npy(std::span<const std::string> labels) {
  std::string bytes;
  if (const auto numbers = whole_labels(labels)) {
    for (const std::int64_t number : *numbers) append_bytes(bytes, number);
    return npy_header("<i8", {std::ssize(labels)}) + bytes;
  }
  // No label has more letters than bytes.
  const std::size_t width =
      std::max<std::size_t>(std::ranges::max(labels, {}, &std::string::size).size(), 1);
  require_host_memory("the labels", 16.0 * width * labels.size());
  std::vector<UChar32> letters(width);
  for (const std::string& label : labels) {
    UErrorCode status = U_ZERO_ERROR;
    std::ranges::fill(letters, 0);
    icu::UnicodeString::fromUTF8(label).toUTF32(letters.data(), static_cast<int>(width), status);
    for (const UChar32 letter : letters) append_bytes(bytes, letter);
  }
  return npy_header("<U" + std::to_string(width), {std::ssize(labels)}) + bytes;
}

/// An output as libzip's new archive.
struct ZipTarget {
  static zip_int64_t obey(void* self, void* data, zip_uint64_t bytes, zip_source_cmd_t command) {
    auto& target = *static_cast<ZipTarget*>(self);
    try {
      return target.run(data, bytes, command);
    } catch (...) {
      target.failure = std::current_exception();
      return -1;
    }
  }

  zip_int64_t run(void* data, zip_uint64_t bytes, zip_source_cmd_t command) {
    switch (command) {
      case ZIP_SOURCE_SUPPORTS: return ZIP_SOURCE_SUPPORTS_WRITABLE;
      case ZIP_SOURCE_STAT: return -1;  // There is no older archive.
      case ZIP_SOURCE_ERROR: return zip_error_to_data(&absent, data, bytes);
      case ZIP_SOURCE_TELL_WRITE: return place;
      case ZIP_SOURCE_SEEK_WRITE:
        place = zip_source_seek_compute_offset(place, file.size(), data, bytes, nullptr);
        return std::min<zip_int64_t>(place, 0);
      case ZIP_SOURCE_WRITE: {
        throw_if_stopped(monitor);
        const std::string_view piece(static_cast<const char*>(data), bytes);
        place == file.size() ? file.append(piece) : file.write_at(place, piece);
        place += std::ssize(piece);
        return std::ssize(piece);
      }
      default: return 0;
    }
  }

  OutputFile& file;
  const Monitor& monitor;
  zip_int64_t place = 0;
  zip_error_t absent{ZIP_ER_READ, ENOENT, nullptr};
  std::exception_ptr failure;
};

class NpzWriter {
 public:
  NpzWriter(OutputFile& file, MatrixShape shape, std::vector<std::string> names,
            const WriteOptions& options)
      : file_(file), shape_(shape), names_(std::move(names)), options_(options) {
    while (scratch_.size() < names_.size()) {
      writers_.push_back(npy_writer(scratch_.emplace_back(file.destination()),
                                    {shape.rows, shape.columns}, options));
    }
  }

  void write(std::int64_t first, std::span<const Matrix> tables) {
    for (std::size_t i = 0; i < tables.size(); ++i) writers_.at(i)(first, tables[i]);
    if (first + tables[0].rows() == shape_.rows) pack();
  }

 private:
  void pack() {
    ZipTarget target{file_, options_.monitor};
    const std::unique_ptr<zip_source_t, decltype(&zip_source_free)> source(
        zip_source_function_create(ZipTarget::obey, &target, nullptr), zip_source_free);
    std::unique_ptr<zip_t, decltype(&zip_discard)> zip(
        zip_open_from_source(source.get(), ZIP_CREATE, nullptr), zip_discard);
    const auto require = [&](bool is_done) {
      if (target.failure) std::rethrow_exception(target.failure);
      if (!is_done)
        file_.destination().fail(zip ? zip_strerror(zip.get()) : "no archive could be started");
    };
    require(zip != nullptr);
    zip_source_keep(source.get());
    const auto add = [&](const std::string& name, zip_source_t* content) {
      const zip_int64_t index =
          zip_file_add(zip.get(), (name + ".npy").c_str(), content, ZIP_FL_ENC_UTF_8);
      require(index >= 0 && zip_set_file_compression(zip.get(), index, ZIP_CM_STORE, 0) == 0);
    };
    for (std::size_t i = 0; const OutputFile& part : scratch_) {
      std::FILE* const stream = ::fdopen(::dup(part.descriptor()), "rb");
      add(names_[i++], zip_source_filep(zip.get(), stream, 0, -1));
    }
    std::list<std::string> arrays;
    for (const auto& [name, labels] :
         {std::pair("sources", &options_.labels.rows), {"targets", &options_.labels.columns}}) {
      if (labels->empty()) continue;
      const std::string& array = arrays.emplace_back(labels_as_npy(*labels));
      add(name, zip_source_buffer(zip.get(), array.data(), array.size(), 0));
    }
    require(zip_close(zip.get()) == 0);
    std::ignore = zip.release();
  }

  OutputFile& file_;
  MatrixShape shape_;
  std::vector<std::string> names_;
  WriteOptions options_;
  std::list<OutputFile> scratch_;
  std::vector<PartWriter> writers_;
};

}  // namespace

TablesWriter npz_writer(OutputFile& file, MatrixShape shape, const std::vector<std::string>& names,
                        const WriteOptions& options) {
  return std::bind_front(&NpzWriter::write,
                         std::make_shared<NpzWriter>(file, shape, names, options));
}

}  // namespace runnel::detail::io
