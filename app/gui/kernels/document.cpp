#include "gui/kernels/document.hpp"

#include <array>

#include "io/results/output_file.hpp"
#include "runnel/error.hpp"

namespace runnel::gui::kernels {
namespace {

constexpr std::size_t most_bytes = 1 << 20;

}  // namespace

std::span<const Example> examples() {
  static constexpr auto all = std::to_array<Example>({
#include "kernel_examples.inc"
  });
  return all;
}

bool holds_kernel(const std::filesystem::path& file) {
  // To look into a pipe would empty it.
  std::error_code ignored;
  if (!is_regular_file(file, ignored) || file_size(file, ignored) > most_bytes) return false;
  const std::string text = read_kernel(file).text;
  return text.find("kernel void") != std::string::npos || text.starts_with("reduce ") ||
         text.find("\nreduce ") != std::string::npos;
}

Document::Document(const Example& example)
    : source{std::string(example.text), std::string(example.name) + ".kernel"},
      saved_(example.text) {}

Document::Document(const std::filesystem::path& file)
    : source{read_kernel(file).text, file.filename().string()},
      path_(absolute(file)),
      saved_(source.text) {
  if (saved_.size() > most_bytes || saved_.find('\0') != std::string::npos) {
    throw InputError(file.string() + ": the editor opens text files of up to 1 MiB");
  }
}

bool Document::changed_on_disk() const {
  std::error_code ignored;
  if (!is_regular_file(path_, ignored)) return false;
  try {
    return read_kernel(path_).text != saved_;
  } catch (const InputError&) {
    return true;
  }
}

void Document::save(const std::filesystem::path& file) {
  detail::io::OutputFile output(detail::io::find_destination(file));
  output.append(source.text);
  output.commit();
  path_ = absolute(file);
  source.file = path_.filename().string();
  saved_ = source.text;
}

}  // namespace runnel::gui::kernels
