// Writes a whole source around a user's kernel: where each thread is, and a `main` that feeds the
// kernel and stores its results. `runnel kernel FILE --emit BACKEND` shows what comes of it.
#include <algorithm>
#include <ranges>

#include "stream/pass_text.hpp"

namespace runnel::detail::stream {
namespace {

std::string indented(std::string_view lines) {
  std::string text;
  for (bool starts_line = true; const char letter : lines) {
    if (starts_line && letter != '\n' && letter != '#') text += "  ";
    text += letter;
    starts_line = letter == '\n';
  }
  return text;
}

/// Much of the time that NVRTC takes goes to the prelude, and so would a reader's.
bool needs_prelude(std::string_view text) {
  return std::ranges::any_of(
      std::array{"glsl::", "vec2", "vec3", "vec4", "mat2", "mat3", "mat4", "BitsTo"},
      [&](const char* word) { return text.find(word) != std::string_view::npos; });
}

class PassWriter {
 public:
  PassWriter(const KernelFile& file, const EntryPoint& kernel, const PassPlan& plan,
             const StreamLimits& limits, Audience audience)
      : file_(file),
        kernel_(kernel),
        plan_(plan),
        threads_(plan.threads),
        rank_(plan.rank),
        text_(file.names(audience), limits) {}

  WrittenPass write() && {
    std::vector<std::string> names;
    names.reserve(kernel_.parameters.size());
    for (const KernelParameter& parameter : kernel_.parameters) {
      names.push_back(text_.names.claim(parameter.name));
    }
    const Translation translation = translate();
    name_domain();
    for (std::size_t index = 0; index < names.size(); ++index) {
      parameters_.emplace_back(text_, kernel_, plan_, index, names[index], clamped_);
    }
    const std::string main = main_body(translation);
    const std::string accessors = std::exchange(text_.functions, "");
    define_positions();
    const std::string body =
        fmt::format("{}\n{}{}{}\n{}void {}() {{\n{}}}\n", translation.declarations, text_.functions,
                    accessors, translation.functions, text_.cpp() ? "__device__ " : "",
                    text_.cpp() ? text_.say("$run") : "main", indented(main));

    ProgramSource& source = text_.pass.source;
    source.has_loops = kernel_.needs.loops || !kernel_.needs.shared.empty();
    source.is_precise = kernel_.needs.precise;
    source.entry = text_.names.own(kernel_.name + ".main");
    source.text = text_.cpp() ? as_cpp(body) : as_glsl(body);
    if (text_.names.is_for_reader()) source.text.insert(0, heading());
    return std::move(text_.pass);
  }

 private:
  Translation translate() {
    // Our own code takes a few levels: `main`, built-in functions, and a gather's choice of panel.
    constexpr int own_levels = 6;
    std::optional<FlowLimits> flow = text_.limits.flow;
    if (flow) {
      flow->most_nested -=
          own_levels + std::ranges::max(plan_.parameters, {}, &ParameterPlan::panels).panels;
    }
    return file_.translate(kernel_, text_.names, text_.limits.dialect, flow);
  }

  /// Whether the kernel runs for places past the edge too.
  [[nodiscard]] bool overshoots() const { return threads_.elements > 1 || !kernel_.group.empty(); }

  /// The domain's sizes are named after a stream that has its shape.
  void name_domain() {
    std::string owner;
    for (const Role role : {Role::input, Role::output}) {
      const auto found = std::ranges::find(kernel_.parameters, role, &KernelParameter::role);
      if (found != kernel_.parameters.end()) owner = found->name + ".";
    }
    for (std::size_t axis = 0; axis < rank_; ++axis) {
      const std::string size(size_name(rank_, axis));
      const std::string name = rank_ == 1 ? "position" : size.substr(0, size.size() - 1);
      position_.push_back(text_.names.own(name));
      extents_.push_back(
          text_.integers(owner + size, {[axis](const Site& site) { return site.domain[axis]; }}));
      starts_.emplace_back();
      ends_.push_back(extents_.back());
      if (plan_.is_cut) {
        starts_.back() = text_.integers(
            "first." + name, {[axis](const Site& site) { return site.box.first.at(axis); }});
        ends_.back() = text_.integers(
            "end." + name, {[axis](const Site& site) { return site.box.last.at(axis) + 1; }});
      }
      clamped_.push_back(overshoots()
                             ? fmt::format("min({}, {} - 1)", position_.back(), ends_.back())
                             : position_.back());
    }
  }

  [[nodiscard]] std::string from_start(std::size_t axis, const std::string& offset) const {
    return plan_.is_cut ? starts_[axis] + " + " + offset : offset;
  }
  [[nodiscard]] std::string box_extent(std::size_t axis) const {
    return plan_.is_cut ? fmt::format("({} - {})", ends_[axis], starts_[axis]) : ends_[axis];
  }
  [[nodiscard]] std::string thread() const {
    return text_.cpp() ? "threadIdx.x" : "gl_LocalInvocationIndex";
  }

  /// As groups_of() lays the blocks out.
  [[nodiscard]] std::string block_on(std::size_t axis) const {
    const std::size_t from_last = rank_ - 1 - axis;
    std::string block =
        fmt::format("int({}.{})", text_.cpp() ? "blockIdx" : "gl_WorkGroupID", "xyzz"[from_last]);
    if (rank_ < 4 || axis > 1 || threads_.tile.empty()) return block;
    return fmt::format("({} {} (({} + {}) / {}))", block, axis == 0 ? '/' : '%', box_extent(1),
                       threads_.span(1) - 1, threads_.span(1));
  }

  [[nodiscard]] std::string thread_on(std::size_t axis) const {
    const std::vector<int>& tile = threads_.tile;
    if (tile[axis] == 1) return "0";
    int inner = 1;
    for (std::size_t later = axis + 1; later < rank_; ++later) inner *= tile[later];
    return fmt::format("int({}{} % {}u)", thread(), inner == 1 ? "" : fmt::format(" / {}u", inner),
                       tile[axis]);
  }

  std::string locate_in_tile() {
    std::string body;
    std::vector<std::string> tests;
    for (std::size_t axis = 0; axis < rank_; ++axis) {
      std::string offset = block_on(axis);
      if (threads_.span(axis) > 1)
        offset += fmt::format(" * {} + {}", threads_.span(axis), thread_on(axis));
      if (threads_.span(axis) > threads_.tile[axis]) {
        offset += rank_ == 1 ? text_.say(" + $i * {}", threads_.threads())
                             : text_.say(" * {} + $i", threads_.elements);
      }
      body += fmt::format("  {} = {};\n", position_[axis], from_start(axis, offset));
      tests.push_back(position_[axis] + " < " + ends_[axis]);
    }
    return body + fmt::format("  return {};\n", fmt::join(tests, " && "));
  }

  /// From a place in the box, in row-major order.
  std::string locate_in_run(const std::string& place) {
    std::string body = text_.say("  int $rest = {};\n", place);
    for (std::size_t axis = rank_ - 1; axis > 0; --axis) {
      body += text_.say("  {} = {};\n  $rest /= {};\n", position_[axis],
                        from_start(axis, "$rest % " + box_extent(axis)), box_extent(axis));
    }
    return body + text_.say("  {0} = {1};\n  return {0} < {2};\n", position_[0],
                            from_start(0, "$rest"), ends_[0]);
  }

  /// A pass covers whole rows of texels, so a fragment works out whether its own is in the box.
  std::string locate_texel() {
    std::size_t target = 0;
    while (kernel_.parameters[target].role != Role::output || plan_.parameters[target].planes == 0)
      ++target;
    const std::string texel =
        fmt::format("int(gl_FragCoord.y) * {} + int(gl_FragCoord.x)", text_.limits.texture_width);
    if (!plan_.is_cut && plan_.parameters[target].addressing == Addressing::packed)
      return locate_in_run(texel);
    const auto corner = [target](const Site& site) {
      const Operand& output = site.operands[target];
      return output.address(site.box.first) % output.stream->storage().panel_elements();
    };
    std::string body = text_.say("  int $rest = {} - {};\n  if ($rest < 0) return false;\n", texel,
                                 text_.integers("first.texel", {corner}));
    std::vector<std::string> tests;
    for (std::size_t axis = 0; axis < rank_; ++axis) {
      const std::string stride = text_.integers(
          fmt::format("target.stride{}", axis), {[=](const Site& site) {
            return std::max<std::int64_t>(site.operands[target].axes.at(axis).stride, 1);
          }});
      body += text_.say("  {} = {};\n  $rest %= {};\n", position_[axis],
                        from_start(axis, "$rest / " + stride), stride);
      tests.push_back(position_[axis] + " < " + ends_[axis]);
    }
    return body + fmt::format("  return {};\n", fmt::join(tests, " && "));
  }

  void define_positions() {
    const bool has_several = threads_.elements > 1;
    text_.functions +=
        fmt::format("int {};\n// Sets {} to {}, and says whether it lies inside.\n",
                    fmt::join(position_, ", "), rank_ == 1 ? "it" : "them",
                    has_several ? "one of the thread's elements" : "the thread's element");
    text_.define(text_.say("bool $locate({})", has_several ? "int $i" : ""),
                 text_.limits.draws() ? locate_texel()
                 : threads_.tile.empty()
                     ? locate_in_run(fmt::format("({} * {}{}) * {} + int({})", block_on(rank_ - 1),
                                                 threads_.elements, has_several ? " + $i" : "",
                                                 threads_.threads(), thread()))
                     : locate_in_tile());
    if (text_.names.uses("place")) {
      std::string place = clamped_[0];
      for (std::size_t axis = 1; axis < rank_; ++axis) {
        if (axis > 1) place = fmt::format("({})", place);
        place = fmt::format("{} * {} + {}", place, extents_[axis], clamped_[axis]);
      }
      text_.define(text_.say("int $place()"), fmt::format("  return {};\n", place));
    }
    text_.define_by_axis("index", position_, 0);
    text_.define_by_axis("extent", extents_, 1);
    if (text_.names.uses("step_index")) {
      const std::string step =
          text_.integers("step.number", {[](const Site& site) { return site.step; }});
      text_.define(text_.say("int $step_index()"), fmt::format("  return {};\n", step));
    }
    std::vector<std::string> threads;
    std::vector<std::string> groups;
    for (std::size_t axis = 0; axis < kernel_.group.size(); ++axis) {
      threads.push_back(thread_on(axis));
      groups.push_back(plan_.is_cut ? fmt::format("{} / {} + {}", starts_[axis],
                                                  kernel_.group[axis], block_on(axis))
                                    : block_on(axis));
    }
    text_.define_by_axis("local_index", threads, 0);
    text_.define_by_axis("group_index", groups, 0);
  }

  /// The host runs the threads of a group one after another, so its first does it all.
  std::string clear_shared(const Translation& translation) {
    if (translation.shared.empty() || !plan_.clears_shared) return {};
    const bool is_host = text_.limits.dialect == Dialect::host;
    std::string statements;
    for (const auto& [name, sizes, zero] : translation.shared) {
      std::string indices;
      std::int64_t count = 1;
      for (const int size : std::views::reverse(sizes)) {
        indices.insert(0, fmt::format("[$i{}{}]", count == 1 ? "" : fmt::format(" / {}u", count),
                                      &size == sizes.data() ? "" : fmt::format(" % {}u", size)));
        count *= size;
      }
      statements += text_.say("for (uint $i = {}; $i < {}u; $i += {}u) {}{} = {};\n", thread(),
                              count, is_host ? 1 : threads_.threads(), name, indices, zero);
    }
    if (is_host) return fmt::format("if ({} == 0) {{\n{}}}\n", thread(), indented(statements));
    return statements + (text_.cpp() ? "__syncthreads();" : "barrier();") +
           "  // Shared memory starts at zero.\n";
  }

  /// A thread with several elements holds their stores back to the end, so that the compiler is
  /// free to start all their loads at once.
  std::string main_body(const Translation& translation) {
    const bool has_several = threads_.elements > 1;
    std::string declarations;
    std::string work;
    std::string stores;
    std::vector<std::string> arguments;
    for (std::size_t index = 0; index < parameters_.size(); ++index) {
      const KernelParameter& parameter = kernel_.parameters[index];
      ParameterText& reach = parameters_[index];
      if (parameter.rank > 0) continue;
      if (parameter.role != Role::output) {
        arguments.push_back(reach.value());
        continue;
      }
      const std::string& held = text_.names.own(parameter.name + ".held");
      arguments.push_back(has_several ? text_.say("{}[$i]", held) : held);
      if (has_several)
        declarations += fmt::format("{} {}[{}];\n", reach.type(), held, threads_.elements);
      work += fmt::format("{}{} = {};\n", has_several ? "" : reach.type() + " ", arguments.back(),
                          reach.zero());
      if (const std::string store = reach.store(arguments.back()); !store.empty())
        stores += store + "\n";
    }
    work += fmt::format("{}({});\n", translation.kernel, fmt::join(arguments, ", "));

    if (has_several) {
      const std::string loop = text_.say(
          "{}for (int $i = 0; $i < {}; ++$i) {{\n",
          text_.limits.dialect == Dialect::cuda ? "#pragma unroll\n" : "", threads_.elements);
      return text_.say(
          "// Nothing is stored until all is computed, so all the loads can be in flight at once.\n"
          "{0}{1}  $locate($i);\n{2}}}\n{1}  if ($locate($i)) {{\n{3}  }}\n}}\n",
          declarations, loop, indented(work), indented(indented(stores)));
    }
    if (kernel_.group.empty()) {
      return text_.say("if (!$locate()) {};\n{}{}", text_.limits.draws() ? "discard" : "return",
                       work, stores);
    }
    if (stores.empty()) return text_.say("{}$locate();\n{}", clear_shared(translation), work);
    return text_.say("{}bool $is_inside = $locate();\n{}if ($is_inside) {{\n{}}}\n",
                     clear_shared(translation), work, indented(stores));
  }

  std::string as_glsl(const std::string& body) {
    const Needs& needs = kernel_.needs;
    const bool draws = text_.limits.draws();
    std::string text = draws ? "#version 330 core\n" : "#version 430 core\n";
    if (draws && (needs.precise || needs.later_functions))
      text += "#extension GL_ARB_gpu_shader5 : require\n";
    if (needs.float_atomics) text += "#extension GL_NV_shader_atomic_float : require\n";
    if (!draws) text += fmt::format("layout(local_size_x = {}) in;\n", threads_.threads());
    return fmt::format("{}\n{};\n{}", text, fmt::join(text_.declarations, ";\n"), body);
  }

  /// A struct gives each thread the private globals that GLSL has.
  std::string as_cpp(const std::string& body) {
    const ProgramSource& source = text_.pass.source;
    const bool is_host = text_.limits.dialect == Dialect::host;
    std::vector<std::string> values;
    values.reserve(source.arguments.size());
    for (const ProgramArgument& argument : source.arguments) {
      values.push_back(!is_host ? argument.name
                                : text_.say("*static_cast<decltype($Thread::{})*>($arguments[{}])",
                                            argument.name, values.size()));
    }
    const std::string members =
        fmt::format("{};\n{}{}", fmt::join(text_.declarations, ";\n"),
                    is_host ? "struct { uint x, y, z; } threadIdx, blockIdx;\n" : "", body);
    std::string text =
        fmt::format("struct {} {{\n{}}};\n\n", text_.say("$Thread"), indented(members));
    if (is_host) {
      text += text_.say(
          "extern \"C\" void {}(void* const* $arguments, const long* $groups, long $first, long "
          "$end) {{\n"
          "  $Thread $thread{{{}}};\n"
          "  for (long $i = $first; $i < $end; ++$i) {{\n"
          "    $thread.blockIdx = {{uint($i % $groups[0]), uint($i / $groups[0] % $groups[1]),\n"
          "                       uint($i / $groups[0] / $groups[1])}};\n"
          "    for ($thread.threadIdx.x = 0; $thread.threadIdx.x < {}; ++$thread.threadIdx.x) "
          "$thread.$run();\n"
          "  }}\n}}\n",
          source.entry, fmt::join(values, ",\n                "), threads_.threads());
    } else {
      text += text_.say(
          "extern \"C\" __global__ void __launch_bounds__({}) {}(\n    {}) {{\n  "
          "$Thread{{{}}}.$run();\n}}\n",
          threads_.threads(), source.entry, fmt::join(text_.declarations, ",\n    "),
          fmt::join(values, ", "));
    }
    if (!is_host && !needs_prelude(text)) return "using uint = unsigned int;\n\n" + text;
    return fmt::format(
        "// The kernel itself is at the end, after GLSL's types and functions in C++.\n\n{}\n{}",
        cpp_prelude(text_.limits.dialect), text);
  }

  /// What a reader needs to run it elsewhere.
  std::string heading() {
    std::string text = fmt::format(
        "// {}, written out by Runnel to run over {} {}. Arrays are in row-major order.\n",
        kernel_.name, rank_, rank_ == 1 ? "axis" : "axes");
    if (text_.limits.draws()) {
      text += fmt::format(
          "// Each is folded into the rows of a texture {} wide. Draw over all of the targets.\n",
          text_.limits.texture_width);
    } else {
      std::vector<std::string> groups;
      for (std::size_t axis = rank_; axis-- > 0;) {
        const std::string blocks =
            threads_.span(axis) == 1
                ? extents_[axis]
                : fmt::format("ceil({} / {})", extents_[axis], threads_.span(axis));
        if (groups.size() == 3) {
          groups.back() += " * " + blocks;
        } else {
          groups.push_back(blocks);
        }
      }
      text += fmt::format("// Launch {} groups of {} threads.\n", fmt::join(groups, " by "),
                          threads_.threads());
    }
    if (kernel_.scatters()) text += "// Set the arrays that it scatters to zero first.\n";
    if (text_.cpp()) {
      text += fmt::format("// Compile it as C++20{}.\n",
                          !kernel_.needs.precise ? ""
                          : text_.limits.dialect == Dialect::cuda
                              ? ", with -fmad=false for `precise`"
                              : ", with -ffp-contract=off for `precise`");
    }
    return text;
  }

  const KernelFile& file_;
  const EntryPoint& kernel_;
  const PassPlan& plan_;
  const ThreadPlan& threads_;
  std::size_t rank_;
  PassText text_;
  std::vector<ParameterText> parameters_;
  // For each axis, the names of the thread's place, of the domain's size, and of the box's ends.
  std::vector<std::string> position_;
  std::vector<std::string> extents_;
  std::vector<std::string> starts_;
  std::vector<std::string> ends_;
  std::vector<std::string> clamped_;  ///< The place, kept inside the box.
};

}  // namespace

WrittenPass write_pass(const KernelFile& file, const EntryPoint& kernel, const PassPlan& plan,
                       const StreamLimits& limits, Audience audience) {
  return PassWriter(file, kernel, plan, limits, audience).write();
}

}  // namespace runnel::detail::stream
