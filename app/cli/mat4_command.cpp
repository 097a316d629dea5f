// `runnel mat4`: products of the 4 × 4 matrices in two files.
#include <fmt/format.h>

#include <array>
#include <memory>

#include "cli/command.hpp"
#include "cli/report.hpp"
#include "common/wording.hpp"
#include "core/stopwatch.hpp"
#include "runnel/array_io.hpp"
#include "runnel/error.hpp"
#include "runnel/host.hpp"
#include "runnel/mat4.hpp"
#include "runnel/output.hpp"

namespace runnel::cli {
namespace {

constexpr std::size_t matrix_floats = 16;

struct Mat4Request {
  std::string left_path;
  std::string right_path;
  std::string output_path;
  bool pretransposed = false;
  std::int64_t memory_bytes = 0;
};

std::string shape_text(const Array& array) {
  return fmt::format("({})", fmt::join(array.extents(), ", "));
}

Destination npy_destination(const Mat4Request& request) {
  const MatrixFormat format = matrix_format_of(request.output_path);
  if (format != MatrixFormat::npy && format != MatrixFormat::automatic) {
    throw UnsupportedError(fmt::format("{}: mat4 writes only .npy", request.output_path));
  }
  const std::array<std::filesystem::path, 2> inputs{request.left_path, request.right_path};
  return find_destination(request.output_path, inputs);
}

Array read_matrices(const std::string& path, int threads, const Monitor& monitor) {
  Array array = read_array(path, ElementType::f32, threads, monitor);
  const std::size_t rank = array.extents().size();
  if (rank < 2 || array.extents()[rank - 2] != 4 || array.extents()[rank - 1] != 4) {
    throw InputError(fmt::format("{}: its shape is {}, not (..., 4, 4)", path, shape_text(array)));
  }
  return array;
}

/// The factor whose shape the products take. Copies of an array share its words.
Array larger_factor(const Array& left, const Array& right, const Mat4Request& request) {
  const bool left_is_single = left.size() == matrix_floats;
  const bool right_is_single = right.size() == matrix_floats;
  if (left_is_single && right_is_single) {
    return left.extents().size() >= right.extents().size() ? left : right;
  }
  if (left_is_single) return right;
  if (right_is_single || left.extents() == right.extents()) return left;
  throw InputError(
      fmt::format("{} has shape {} and {} has {}; they need the same shape, or one a single matrix",
                  request.left_path, shape_text(left), request.right_path, shape_text(right)));
}

ExitCode run_mat4(const Mat4Request& request, const CommonOptions& common, Console& console) {
  if (request.left_path == "-" && request.right_path == "-") {
    throw InputError("only one of A and B can be standard input");
  }
  const Monitor monitor = console.monitor();
  const int threads = common.context.threads;
  check_stdout_is_free(request.output_path, common);
  const Destination destination = npy_destination(request);

  const detail::Stopwatch reading;
  const Array left = read_matrices(request.left_path, threads, monitor);
  const Array right = read_matrices(request.right_path, threads, monitor);
  FileSeconds seconds{.read = reading.seconds()};

  const Array like = larger_factor(left, right, request);
  require_host_memory("the result", static_cast<double>(like.size()) * sizeof(float));
  Context host;
  Array products(host, ElementType::f32, like.extents());

  Context context(with_memory(common.context, request.memory_bytes));
  const RunRecord run =
      mat4_products(context, left, right, products,
                    request.pretransposed ? Mat4Form::pretransposed : Mat4Form::plain,
                    {.variant = common.variant, .monitor = monitor});

  const detail::Stopwatch writing;
  write_array(destination, products, threads, monitor);
  seconds.write = writing.seconds();

  const auto count = static_cast<std::int64_t>(products.size() / matrix_floats);
  Json::Members members = {{"products", count},
                           {"shape", Json::array({like.extents().begin(), like.extents().end()})},
                           {"pretransposed", request.pretransposed}};
  add_run_members(members, run, seconds);
  const std::string shapes =
      fmt::format("{}, from {} and {}{}", grouped(count), shape_text(left), shape_text(right),
                  request.pretransposed ? ", pretransposed" : "");
  const std::string text =
      summary_line("Products", shapes) + run_text(run, seconds, request.output_path);
  return conclude(members, text, {request.output_path}, common, console);
}

}  // namespace

Command mat4_command() {
  const auto request = std::make_shared<Mat4Request>();
  return {
      .name = "mat4",
      .summary = "Multiply arrays of 4x4 matrices, pair by pair",
      .parameters =
          {
              required(operand("A", "A .npy of shape (..., 4, 4)", request->left_path)),
              required(operand("B", "Another of that shape; either may be a single matrix",
                               request->right_path)),
              required(output_flag("Write the products, as a float32 .npy", request->output_path)),
              switch_flag("--pretransposed", "B holds the transposes of the right factors",
                          request->pretransposed),
              memory_flag(request->memory_bytes),
          },
      .examples = {{"mat4 a.npy b.npy -o c.npy", "c[i] is a[i] times b[i]"},
                   {"mat4 camera.npy poses.npy -o views.npy", "One matrix times each of many"},
                   {"mat4 a.npy b.npy -o c.npy --backend gl-fragment --variant fourway",
                    "Four passes that each draw one row"}},
      .run = run_with(request, run_mat4),
  };
}

}  // namespace runnel::cli
