#include "cli/kernel_request.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <filesystem>

#include "runnel/error.hpp"

namespace runnel::cli {
namespace {

using common::name_in;

/// A value may leave out its name, but no source looks like one.
bool is_source(const std::string& word) {
  return name_in(word).empty() && word != "-" && !word.ends_with(".npy") && !common::is_png(word) &&
         !word.starts_with("iter:") && common::parse_numbers(word).empty();
}

Parameter word_flag(std::string name, std::string value_name, std::string help,
                    std::function<void(const std::string&)> store) {
  return {.name = std::move(name),
          .value_names = {std::move(value_name)},
          .help = std::move(help),
          .store = [store = std::move(store)](std::span<const std::string> words) {
            std::ranges::for_each(words, store);
          }};
}

std::vector<Parameter> noted(KernelRequest& request, std::vector<Parameter> parameters) {
  for (Parameter& parameter : parameters) {
    parameter.store = [&request, name = parameter.name, store = parameter.store](auto words) {
      request.given_flag = name;
      store(words);
    };
  }
  return parameters;
}

}  // namespace

bool KernelRequest::has_files() const {
  return !operands.empty() && operands.front().find_first_of("./=") != std::string::npos;
}

std::string KernelRequest::built_in_job() const {
  if (!given_flag.empty())
    throw InputError(given_flag + " is for a file of your own, and none is named");
  if (operands.size() > 1)
    throw InputError(fmt::format("unexpected argument '{}': name one job, or files", operands[1]));
  return operands.empty() ? "" : operands.front();
}

std::vector<std::filesystem::path> KernelRequest::paths() const {
  std::vector<std::filesystem::path> all;
  for (const std::vector<std::string>* words : {&operands, &expected}) {
    for (const std::string& word : *words)
      all.emplace_back(word.substr(name_in(word).empty() ? 0 : name_in(word).size() + 1));
  }
  return all;
}

std::vector<Parameter> job_flags(KernelRequest& request) {
  KernelJob& job = request.settings;
  const auto sizes_flag = [](const char* name, const char* help, Extents& sizes) {
    return word_flag(name, "X[,Y,Z]", help, [name, &sizes](const std::string& word) {
      sizes = common::parse_shape(word, name);
    });
  };
  return noted(
      request,
      {
          word_flag("--shape", "[NAME=]N,...",
                    "Of the outputs, or of one; by default the inputs' largest",
                    [&job](const std::string& word) { common::add_shape(job, word); }),
          text_flag("--kernel", "NAME,...", "Run only this function, or these in turn",
                    request.names),
          integer_parameter("--axis", "Reduce along this axis, not to one value", 0,
                            most_stream_axes - 1,
                            [&job](std::int64_t axis) { job.axis = static_cast<int>(axis); }),
          integer_flag("--steps", "Run the kernels this many times on the device", job.steps, 1),
          word_flag("--feed", "OUT=IN", "Make a step's output the next step's input",
                    [&job](const std::string& word) { common::add_feed(job, word); }),
          sizes_flag("--groups", "The work groups or blocks of a .comp or .cu file", job.groups),
          sizes_flag("--block", "The threads in a block of a .cu file", job.block),
          integer_flag("--shared-bytes", "The size of a .cu file's extern __shared__ array",
                       job.shared_bytes, 1),
      });
}

std::vector<Parameter> check_flags(KernelRequest& request) {
  return noted(
      request,
      {
          list_flag("--expect", {"NAME=ARRAY.npy"},
                    "What an output must be; by default what the cpu gives", request.expected),
          number_flag("--rtol", "R", "A float passes within A + R x its size; 1e-4 by default",
                      request.relative, 0),
          number_flag("--atol", "A", "1e-6 by default", request.absolute, 0),
      });
}

detail::measure::KernelWorkload workload_of(const KernelRequest& request,
                                            const CommonOptions& common, const Monitor& monitor) {
  if (!common.variant.empty()) throw InputError("--variant does not apply to your own kernels");
  std::vector<KernelSource> sources;
  std::vector<std::string> words;
  for (const std::string& word : request.operands) {
    if (is_source(word)) {
      sources.push_back(read_kernel(word));
    } else {
      words.push_back(word);
    }
  }
  if (sources.empty()) throw InputError("name a .kernel, .comp or .cu file for these values");
  std::vector<KernelProgram> rivals = common::choose_rivals(sources, request.names);
  const common::KernelValues values{
      common::bind_inputs(rivals, words), {}, common.context.threads, monitor};
  return workload_of(request, std::move(rivals), values);
}

detail::measure::KernelWorkload workload_of(const KernelRequest& request,
                                            std::vector<KernelProgram> rivals,
                                            const common::KernelValues& values) {
  common::KernelValues expected{.threads = values.threads, .monitor = values.monitor};
  for (const std::string& word : request.expected) {
    const std::string name = name_in(word);
    const common::Bindings one = name.empty()
                                     ? common::bind_outputs(rivals.front(), {&word, 1})
                                     : common::Bindings{{name, word.substr(name.size() + 1)}};
    if (!expected.bindings.insert(*one.begin()).second)
      throw InputError(fmt::format("'{}' is expected twice", one.begin()->first));
  }
  detail::measure::KernelWorkload workload =
      common::make_workload(std::move(rivals), request.settings, values, expected);
  workload.relative = request.relative.value_or(workload.relative);
  workload.absolute = request.absolute.value_or(workload.absolute);
  return workload;
}

std::string example_folder() {
  std::error_code ignored;
  const std::filesystem::path installed =
      std::filesystem::read_symlink("/proc/self/exe", ignored).parent_path().parent_path() /
      "share/runnel/assets/kernels";
  return std::filesystem::is_directory(installed, ignored) ? installed.string() : "assets/kernels";
}

}  // namespace runnel::cli
