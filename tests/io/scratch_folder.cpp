#include "io/scratch_folder.hpp"

#include <fmt/core.h>

#include <cstdlib>
#include <fstream>
#include <set>
#include <sstream>

namespace runnel::file_tests {
namespace {

std::string_view kind_of(const Error& error) {
  if (dynamic_cast<const InputError*>(&error) != nullptr) return "InputError";
  if (dynamic_cast<const UnsupportedError*>(&error) != nullptr) return "UnsupportedError";
  if (dynamic_cast<const OutputError*>(&error) != nullptr) return "OutputError";
  if (dynamic_cast<const MemoryError*>(&error) != nullptr) return "MemoryError";
  if (dynamic_cast<const Cancelled*>(&error) != nullptr) return "Cancelled";
  return "Error";
}

}  // namespace

ScratchFolder::ScratchFolder(const std::filesystem::path& parent) {
  std::string name = parent / "runnel-test-XXXXXX";
  if (::mkdtemp(name.data()) == nullptr) throw OutputError("cannot make " + name);
  folder_ = name;
}

ScratchFolder::~ScratchFolder() {
  std::error_code ignored;
  std::filesystem::remove_all(folder_, ignored);
}

std::filesystem::path ScratchFolder::put(std::string_view name, std::string_view content) {
  std::filesystem::remove(path(name));  // An earlier graph may still have it mapped.
  std::ofstream(path(name), std::ios::binary) << content;
  return path(name);
}

std::string ScratchFolder::content_of(std::string_view name) const {
  std::ostringstream content;
  content << std::ifstream(path(name), std::ios::binary).rdbuf();
  return content.str();
}

std::string ScratchFolder::listing() const {
  std::set<std::string> names;
  for (const auto& entry : std::filesystem::directory_iterator(folder_)) {
    names.insert(entry.path().filename());
  }
  std::string text;
  for (const std::string& name : names) text.append(text.empty() ? "" : " ").append(name);
  return text;
}

std::string ScratchFolder::error_of(const std::function<void()>& action) const {
  try {
    action();
  } catch (const Error& error) {
    std::string text = fmt::format("{} {}", kind_of(error), error.what());
    const std::string prefix = path("");
    while (text.find(prefix) != std::string::npos) text.erase(text.find(prefix), prefix.size());
    for (const Remedy& remedy : error.remedies()) {
      text +=
          fmt::format(" [{}{}{}]", remedy.option, remedy.value.empty() ? "" : " ", remedy.value);
    }
    return text;
  }
  return "no error";
}

std::string ScratchFolder::read(std::string_view content, const ReadOptions& options,
                                std::string_view name) {
  std::string graph;
  const std::string error =
      error_of([&] { graph = describe(read_graph(put(name, content), options).graph); });
  return graph.empty() ? error : graph;
}

std::string describe(const Graph& graph) {
  std::string labels;
  std::string arcs;
  for (std::int64_t vertex = 0; vertex < graph.vertex_count(); ++vertex) {
    labels.append(vertex == 0 ? "" : " ").append(graph.label(vertex));
    for (const Edge& arc : graph.edges_from(vertex)) {
      arcs += fmt::format(" {}>{}={}", graph.label(vertex), graph.label(arc.target), arc.weight);
    }
  }
  return fmt::format("{}:{}", labels, arcs);
}

std::string describe(const Matrix& matrix) {
  std::string text;
  for (std::int64_t row = 0; row < matrix.rows(); ++row) {
    for (std::int64_t column = 0; column < matrix.columns(); ++column) {
      const std::string_view gap = column > 0 ? " " : " / ";
      text += fmt::format("{}{}", text.empty() ? "" : gap, matrix.at(row, column));
    }
  }
  return text;
}

testing::AssertionResult holds(const std::string& text, std::string_view part) {
  if (text.find(part) != std::string::npos) return testing::AssertionSuccess();
  return testing::AssertionFailure() << "got: " << text;
}

}  // namespace runnel::file_tests
