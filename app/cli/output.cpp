#include "cli/output.hpp"

#include <sys/stat.h>
#include <unistd.h>

#include "runnel/error.hpp"

namespace runnel::cli {

bool is_stdout(const std::string& path) {
  if (path == "-") return true;
  struct stat output{};
  struct stat standard{};
  return stat(path.c_str(), &output) == 0 && fstat(STDOUT_FILENO, &standard) == 0 &&
         output.st_dev == standard.st_dev && output.st_ino == standard.st_ino &&
         !S_ISCHR(output.st_mode);
}

Parameter output_flag(std::string help, std::string& path) {
  return with_short_name("-o", text_flag("--output", "OUT", std::move(help), path));
}

Parameter output_format_flag(MatrixFormat& format) {
  return choice(
      "--output-format", "By default told from OUT's extension", format,
      named({MatrixFormat::npy, MatrixFormat::csv, MatrixFormat::long_csv, MatrixFormat::int32}));
}

void check_stdout_is_free(const std::string& output_path, const CommonOptions& common) {
  if (common.json && is_stdout(output_path)) {
    throw InputError("--json needs standard output to itself, so give -o a file");
  }
}

void print_summary(std::string_view text, const std::string& output_path, Console& console) {
  if (is_stdout(output_path)) {
    console.remark(text);
  } else {
    console.print(text);
  }
}

}  // namespace runnel::cli
