// A user's own compute shader. The driver is asked what it declares, so macros and layout rules
// need no reading of ours.
#include <fmt/core.h>

#include <algorithm>
#include <array>
#include <filesystem>
#include <map>

#include "gl/stream/programs.hpp"
#include "runnel/error.hpp"
#include "stream/source_words.hpp"

namespace runnel::detail::gl {
namespace {

using ArgumentKind = stream::ProgramArgument::Kind;

struct GlslType {
  std::string name;
  ElementType number = ElementType::f32;
  int size = 1;  ///< Of a vector, or of a matrix's side.
  bool is_matrix = false;
};

/// Empty for an image, a sampler, an atomic counter, and a matrix of doubles or that is not square.
std::optional<GlslType> glsl_type(GLenum type) {
  struct Family {
    GLenum scalar;
    GLenum first_vector;  ///< The others follow it.
    const char* name;
    const char* prefix;
    ElementType number;
  };
  using enum ElementType;
  for (const Family& family : {Family{GL_FLOAT, GL_FLOAT_VEC2, "float", "", f32},
                               Family{GL_DOUBLE, GL_DOUBLE_VEC2, "double", "d", f64},
                               Family{GL_INT, GL_INT_VEC2, "int", "i", i32},
                               Family{GL_UNSIGNED_INT, GL_UNSIGNED_INT_VEC2, "uint", "u", u32},
                               Family{GL_BOOL, GL_BOOL_VEC2, "bool", "b", i32}}) {
    if (type == family.scalar) return GlslType{family.name, family.number};
    if (type < family.first_vector || type > family.first_vector + 2) continue;
    const auto size = static_cast<int>(type - family.first_vector) + 2;
    return GlslType{fmt::format("{}vec{}", family.prefix, size), family.number, size};
  }
  if (type < GL_FLOAT_MAT2 || type > GL_FLOAT_MAT4) return std::nullopt;
  const auto size = static_cast<int>(type - GL_FLOAT_MAT2) + 2;
  return GlslType{fmt::format("mat{}", size), f32, size, true};
}

/// One thing that a program declares.
class Resource {
 public:
  Resource(const Api& gl, GLuint program, GLenum interface, GLuint index)
      : gl_(gl), program_(program), interface_(interface), index_(index) {}

  [[nodiscard]] GLuint index() const { return index_; }
  [[nodiscard]] GLint operator[](GLenum property) const {
    GLint value = 0;
    gl_.GetProgramResourceiv(program_, interface_, index_, 1, &property, 1, nullptr, &value);
    return value;
  }
  [[nodiscard]] std::string name() const {
    std::string text((*this)[GL_NAME_LENGTH], '\0');
    gl_.GetProgramResourceName(program_, interface_, index_, static_cast<GLsizei>(text.size()),
                               nullptr, text.data());
    return text.substr(0, text.find('\0'));
  }

 private:
  const Api& gl_;
  GLuint program_;
  GLenum interface_;
  GLuint index_;
};

class ShaderReader {
 public:
  ShaderReader(ComputeDevice& device, const KernelSource& source)
      : gl_(device.api()), file_(source.file), words_(stream::source_words(source.text)) {
    const auto is_loop = [](std::string_view word) {
      return word == "for" || word == "while" || word.find("define") != std::string_view::npos;
    };
    program_ =
        std::make_unique<ComputeProgram>(device, source.text, std::ranges::any_of(words_, is_loop));
    name_ = program_->program().name();
    own_.name = std::filesystem::path(file_).filename();
    own_.most_block = device.limit_by_axis(GL_MAX_COMPUTE_WORK_GROUP_SIZE);
  }

  stream::OwnProgram read() && {
    std::array<GLint, 3> block{};
    gl_.GetProgramiv(name_, GL_COMPUTE_WORK_GROUP_SIZE, block.data());
    own_.block = {block[0], block[1], block[2]};
    own_.most_threads = std::int64_t{block[0]} * block[1] * block[2];
    own_.uses_y = block[1] > 1 || stream::reads_y(words_, "gl_GlobalInvocationID") ||
                  stream::reads_y(words_, "gl_WorkGroupID");
    add_blocks(GL_SHADER_STORAGE_BLOCK, GL_BUFFER_VARIABLE);
    add_blocks(GL_UNIFORM_BLOCK, GL_UNIFORM);
    for (const Resource& uniform : resources(GL_UNIFORM)) {
      if (uniform[GL_BLOCK_INDEX] < 0 && uniform.name() != "rn_unset") add_uniform(uniform);
    }
    tell_members_apart();
    check(gl_, "describe a shader");
    own_.program = std::move(program_);
    return std::move(own_);
  }

 private:
  [[nodiscard]] std::vector<Resource> resources(GLenum interface) const {
    GLint count = 0;
    gl_.GetProgramInterfaceiv(name_, interface, GL_ACTIVE_RESOURCES, &count);
    std::vector<Resource> all;
    all.reserve(count);
    for (GLint index = 0; index < count; ++index) all.emplace_back(gl_, name_, interface, index);
    return all;
  }

  [[nodiscard]] GlslType type_of(const Resource& variable) const {
    if (const std::optional<GlslType> type = glsl_type(variable[GL_TYPE])) return *type;
    throw InputError(fmt::format(
        "{}: '{}' cannot be bound to an array: only numbers, vectors and square matrices can, in "
        "buffers and uniforms",
        file_, variable.name()));
  }

  /// A driver does not say, so this looks at the qualifiers before the block's name.
  [[nodiscard]] bool is_read_only(std::string_view block) const {
    const std::array<std::string_view, 2> opening{block, "{"};
    const auto name = std::ranges::search(words_, opening).begin();
    for (auto word = std::reverse_iterator(name);
         name != words_.end() && word != words_.rend() && *word != ";"; ++word) {
      if (*word == "readonly") return true;
    }
    return false;
  }

  /// The name after a block's closing brace, or else the block's own.
  [[nodiscard]] std::string instance_of(const std::string& block) const {
    const std::array<std::string_view, 2> opening{block, "{"};
    const auto brace = std::find(std::ranges::search(words_, opening).begin(), words_.end(), "}");
    return words_.end() - brace > 1 && brace[1] != ";" ? std::string(brace[1]) : block;
  }

  /// `a.data` and `b.data` become a_data and b_data.
  void tell_members_apart() {
    const std::vector<stream::SourceValue> given = own_.values;
    const auto variable = [](const std::string& name) { return name.substr(0, name.find('.')); };
    for (std::size_t i = 0; i < instances_.size(); ++i) {
      const bool is_shared = std::ranges::any_of(given, [&](const stream::SourceValue& other) {
        return other.argument != given[i].argument &&
               variable(other.name) == variable(given[i].name);
      });
      if (is_shared) own_.values[i].name.insert(0, instances_[i] + "_");
    }
  }

  /// Each block gets a binding of our choice, so the shader's own may be missing or repeated.
  void add_blocks(GLenum blocks, GLenum variables) {
    const bool is_storage = blocks == GL_SHADER_STORAGE_BLOCK;
    std::vector<Resource> members = resources(variables);
    for (GLint binding = 0; const Resource& block : resources(blocks)) {
      const std::string name = block.name();
      if (name == "rn_report") continue;
      if (name.ends_with(']'))
        throw InputError(fmt::format("{}: the array of blocks '{}' cannot be bound", file_, name));
      (is_storage ? gl_.ShaderStorageBlockBinding : gl_.UniformBlockBinding)(name_, block.index(),
                                                                             binding);
      program_->slots.push_back(
          {is_storage ? Slot::Kind::storage : Slot::Kind::uniform_block, binding++});
      std::multimap<GLint, const Resource*> in_order;
      for (const Resource& member : members) {
        if (member[GL_BLOCK_INDEX] == static_cast<GLint>(block.index()))
          in_order.emplace(member[GL_OFFSET], &member);
      }
      for (const auto& [offset, member] : in_order) add_member(*member, name + ".", is_storage);
      // The driver's least size is padded, which would add to the length() of a short array.
      const bool is_open_ended = !in_order.empty() && own_.values.back().length == 0;
      own_.arguments.push_back({!is_storage          ? ArgumentKind::constant
                                : is_read_only(name) ? ArgumentKind::read
                                                     : ArgumentKind::written,
                                is_open_ended ? 0 : block[GL_BUFFER_DATA_SIZE]});
    }
  }

  /// A matrix is given row by row.
  [[nodiscard]] stream::SourceValue value_of(const GlslType& type, std::int64_t offset,
                                             std::int64_t matrix_stride, bool is_row_major) const {
    stream::SourceValue value{.field = {.type = type.name, .word_type = type.number},
                              .argument = own_.arguments.size()};
    if (type.size > 1) value.field.axes.assign(type.is_matrix ? 2 : 1, type.size);
    const std::int64_t bytes = element_size(type.number);
    for (std::int64_t row = 0; row < type.size; ++row) {
      for (std::int64_t column = 0; column < (type.is_matrix ? type.size : 1); ++column) {
        value.offsets.push_back(offset + (is_row_major ? row * matrix_stride + column * bytes
                                                       : column * matrix_stride + row * bytes));
      }
    }
    return value;
  }

  void add_member(const Resource& member, const std::string& block_prefix, bool is_storage) {
    const GlslType type = type_of(member);
    stream::SourceValue value = value_of(type, member[GL_OFFSET], member[GL_MATRIX_STRIDE],
                                         type.is_matrix && member[GL_IS_ROW_MAJOR] != 0);
    std::string name = member.name();
    if (name.starts_with(block_prefix)) name.erase(0, block_prefix.size());
    if (name.ends_with("[0]")) name.resize(name.size() - 3);
    value.length = member[GL_ARRAY_SIZE];
    value.stride = member[GL_ARRAY_STRIDE];

    // In an array of structs or of arrays, only the first element is listed.
    const std::size_t first_part = std::min(name.find_first_of(".["), name.size());
    if (is_storage && name.substr(first_part).starts_with("[0]")) {
      name.erase(first_part, 3);
      const std::vector<std::int64_t> one = value.offsets;
      for (std::int64_t element = 1; element < value.length; ++element) {
        for (const std::int64_t offset : one)
          value.offsets.push_back(offset + element * value.stride);
      }
      if (value.length > 1) value.field.axes.insert(value.field.axes.begin(), value.length);
      value.length = member[GL_TOP_LEVEL_ARRAY_SIZE];
      value.stride = member[GL_TOP_LEVEL_ARRAY_STRIDE];
    }
    value.name = name;
    instances_.push_back(instance_of(block_prefix.substr(0, block_prefix.size() - 1)));
    own_.values.push_back(std::move(value));
  }

  void add_uniform(const Resource& uniform) {
    const GlslType type = type_of(uniform);
    const std::int64_t bytes = element_size(type.number);
    stream::SourceValue value = value_of(type, 0, type.size * bytes, false);
    value.name = uniform.name();
    if (value.name.ends_with("[0]")) value.name.resize(value.name.size() - 3);
    value.length = uniform[GL_ARRAY_SIZE];
    value.stride = std::ssize(value.offsets) * bytes;
    program_->slots.push_back({Slot::Kind::uniform, uniform[GL_LOCATION],
                               bytes == 8 ? 'd' : to_string(type.number).front(), type.size,
                               type.is_matrix, static_cast<int>(value.length)});
    const std::array<std::string_view, 2> initialised{value.name, "="};
    const auto first_use = std::ranges::find(words_, initialised[0]);
    if (value.length == 1 && !type.is_matrix && first_use != words_.end() &&
        first_use == std::ranges::search(words_, initialised).begin()) {
      value.initial.resize(type.size);
      gl_.GetUniformdv(name_, uniform[GL_LOCATION], value.initial.data());
    }
    own_.arguments.emplace_back();
    own_.values.push_back(std::move(value));
  }

  const Api& gl_;
  const std::string& file_;
  stream::SourceWords words_;
  std::unique_ptr<ComputeProgram> program_;
  GLuint name_ = 0;
  stream::OwnProgram own_;
  std::vector<std::string> instances_;  ///< For each value that is a block's member.
};

}  // namespace

stream::OwnProgram compile_own_shader(ComputeDevice& device, const KernelSource& source,
                                      std::string_view /*name*/) {
  return ShaderReader(device, source).read();
}

}  // namespace runnel::detail::gl
