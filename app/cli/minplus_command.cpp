// `runnel minplus`: one min-plus product of two matrices in files.
#include <fmt/format.h>

#include <memory>
#include <tuple>
#include <unordered_map>

#include "cli/command.hpp"
#include "cli/report.hpp"
#include "common/wording.hpp"
#include "core/stopwatch.hpp"
#include "runnel/error.hpp"
#include "runnel/output.hpp"
#include "runnel/shortest_paths.hpp"

namespace runnel::cli {
namespace {

struct MinPlusRequest {
  std::string left_path;
  std::string right_path;
  ReadOptions reading;
  std::string output_path;
  MatrixFormat output_format = MatrixFormat::automatic;
  Precision precision = Precision::automatic;
  std::int64_t memory_bytes = 0;
};

std::string shape_text(const Matrix& matrix) {
  return fmt::format("{} x {}", grouped(matrix.rows()), grouped(matrix.columns()));
}

/// B, with each row at the place of A's column of the same label.
Matrix rows_to_meet(const MatrixFile& a, const MatrixFile& b, Console& console) {
  const std::vector<std::string>& columns = a.labels.columns;
  const std::vector<std::string>& rows = b.labels.rows;
  if (columns.size() != rows.size() || columns == rows) return b.matrix;
  std::unordered_map<std::string_view, std::int64_t> row_of;
  for (const std::string& label : rows) row_of.emplace(label, std::ssize(row_of));
  std::vector<std::int64_t> order;
  std::string_view unmet;
  for (const std::string& label : columns) {
    if (row_of.contains(label)) {
      order.push_back(row_of.at(label));
    } else {
      unmet = label;
    }
  }
  if (!order.empty() && !unmet.empty()) {
    throw InputError(
        fmt::format("A has a column '{}', but B has no such row; they share other labels", unmet));
  }
  console.remark(
      fmt::format("runnel: A's columns and B's rows have different labels at the same places; they "
                  "meet by {}\n",
                  order.empty() ? "position, since no label is in both" : "label"));
  return order.empty() ? b.matrix : b.matrix.select_rows(std::move(order));
}

ExitCode run_minplus(const MinPlusRequest& request, const CommonOptions& common, Console& console) {
  if (request.left_path == "-" && request.right_path == "-") {
    throw InputError("only one of A and B can be standard input");
  }
  const Monitor monitor = console.monitor();
  WriteOptions writing{.format = request.output_format,
                       .inputs = {request.left_path, request.right_path},
                       .threads = common.context.threads,
                       .monitor = monitor};
  check_stdout_is_free(request.output_path, common);
  std::ignore = locate_destination(request.output_path, writing.inputs);
  writing.format = settle_format(request.output_path, writing.format);

  const detail::Stopwatch reading;
  const MatrixFile left = read_matrix(request.left_path, monitor, request.reading);
  const MatrixFile right = read_matrix(request.right_path, monitor, request.reading);
  FileSeconds seconds{.read = reading.seconds()};
  writing.labels = {.rows = left.labels.rows, .columns = right.labels.columns};
  check_matrix_output(request.output_path, writing);

  Context context(with_memory(common.context, request.memory_bytes));
  const auto [product, run] =
      min_plus(context, left.matrix, rows_to_meet(left, right, console),
               {.precision = request.precision, .variant = common.variant, .monitor = monitor});

  const detail::Stopwatch stopwatch;
  write_matrix(request.output_path, product, writing);
  seconds.write = stopwatch.seconds();

  Json::Members members = {{"rows", product.rows()}, {"columns", product.columns()}};
  add_run_members(members, run, seconds);
  const std::string shapes = fmt::format("{}, from {} and {}", shape_text(product),
                                         shape_text(left.matrix), shape_text(right.matrix));
  const std::string text =
      summary_line("Product", shapes) + run_text(run, seconds, request.output_path);
  return conclude(members, text, {request.output_path}, common, console);
}

}  // namespace

Command minplus_command() {
  const auto request = std::make_shared<MinPlusRequest>();
  return {
      .name = "minplus",
      .summary = "Compute the min-plus product of two matrices",
      .parameters = joined(
          {{
               required(operand("A", "A .npy or text matrix; inf or an empty cell is infinity",
                                request->left_path)),
               required(
                   operand("B", "Another, with a row for each column of A", request->right_path)),
               required(output_flag("Write the product: .npy, .csv, or .bin for int32",
                                    request->output_path)),
               output_format_flag(request->output_format),
               precision_flag(request->precision),
               memory_flag(request->memory_bytes),
           },
           table_flags(request->reading)}),
      .examples = {{"minplus a.npy b.npy -o c.npy", "c[i, j] is the least a[i, k] + b[k, j]"},
                   {"minplus to_hubs.csv from_hubs.csv -o via_hubs.csv",
                    "The cheapest trips that change at one hub"}},
      .run = run_with(request, run_minplus),
  };
}

}  // namespace runnel::cli
