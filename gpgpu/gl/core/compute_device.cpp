#include "gl/core/compute_device.hpp"

#include <array>
#include <cmath>
#include <limits>
#include <map>
#include <utility>

#include "core/host_memory.hpp"
#include "gl/core/large_pages.hpp"
#include "gl/core/panels.hpp"
#include "runnel/error.hpp"

namespace runnel::detail::gl {
namespace {

/// Every tile that close() takes divides this, so none straddles two panels.
constexpr std::int64_t side_step = 128;
/// Rows are padded to this many entries, so shaders may move whole quads up to a row's end.
constexpr std::int64_t stride_step = 32;
constexpr std::int64_t staging_bytes = 32 << 20;
constexpr std::int64_t copy_side = 32;
/// Large pages take 0.1 s to start using, which a job repays only if it allocates this much.
constexpr std::int64_t bytes_before_large_pages = 192 << 20;
constexpr std::int64_t least_in_large_pages = 32 << 20;

struct StoragePanel {
  std::optional<MemoryObject> pages;
  BufferObject buffer;
  std::int64_t columns;
  std::int64_t stride;
};
using StorageBuffer = PanelledBuffer<StoragePanel>;

ShaderSource copy_shader(int element_bytes, Transpose transpose) {
  return {Stage::compute,
          "core/compute/copy.glsl",
          {{"ENTRY_BYTES", element_bytes}, {"TRANSPOSE", transpose == Transpose::yes ? 1 : 0}}};
}

ShaderSource pass_shader(std::string_view file, ElementType entry) {
  return {Stage::compute,
          file,
          {{"FLOAT_ENTRIES", entry == ElementType::f32 ? 1 : 0}},
          shader_text("core/compute/pass.glsl")};
}

/// A band of rows of one panel, as bytes. Its rows keep the panel's pitch in the staging buffer.
struct Band {
  GLuint buffer;
  std::int64_t first_row;  ///< Within the piece.
  std::int64_t rows;
  std::int64_t offset;
  std::int64_t pitch;
  std::int64_t row_bytes;
  bool whole_rows;

  [[nodiscard]] std::int64_t bytes() const { return (rows - 1) * pitch + row_bytes; }
};

std::vector<Band> bands_of(const View& view) {
  const auto piece = StorageBuffer::locate(view);
  const int bytes = view.buffer->shape().element_bytes;
  const std::int64_t pitch = piece.panel.stride * bytes;
  std::vector<Band> bands;
  for (const Run rows : split(view.rows, {{0, std::max<std::int64_t>(1, staging_bytes / pitch)}})) {
    bands.push_back({piece.panel.buffer.name(), rows.first, rows.count,
                     (piece.row + rows.first) * pitch + piece.column * bytes, pitch,
                     view.columns * bytes, view.columns == piece.panel.columns});
  }
  return bands;
}

std::byte* map(const Api& gl, GLenum target, std::int64_t bytes, GLbitfield access) {
  void* memory = gl.MapBufferRange(target, 0, bytes, access);
  check_finished(gl, "map a buffer");
  if (memory == nullptr) throw DeviceError("OpenGL could not map a buffer");
  return static_cast<std::byte*>(memory);
}

void unmap(const Api& gl, GLenum target) {
  if (gl.UnmapBuffer(target) == GL_FALSE) throw DeviceError("OpenGL lost the contents of a buffer");
}

}  // namespace

/// Transfers pass through a staging buffer: a driver that sees the host read a panel directly may
/// move it to host memory for good.
struct ComputeDevice::Objects {
  BufferObject upload_staging;
  BufferObject download_staging;
  BufferObject pass_arguments;
  std::map<std::pair<int, Transpose>, Program> copy_programs;
  std::map<std::pair<std::string_view, ElementType>, Program> pass_programs;
};

ComputeDevice::ComputeDevice(std::unique_ptr<GlContext> context, const DeviceRequest& request)
    : GlDevice(std::move(context), Backend::gl_compute, request) {
  const DeviceScope scope(*this);
  constexpr std::int64_t most_addressable = std::numeric_limits<GLint>::max();
  buffer_bytes_ = query_limit("storage_buffer_bytes", GL_MAX_SHADER_STORAGE_BLOCK_SIZE,
                              std::min(request.caps.buffer_bytes, most_addressable));
  shared_bytes_ = query_limit("shared_memory_bytes", GL_MAX_COMPUTE_SHARED_MEMORY_SIZE,
                              request.caps.shared_bytes);
  storage_bindings_ = query_limit("storage_buffers", GL_MAX_COMPUTE_SHADER_STORAGE_BLOCKS);
  objects_ = std::make_unique<Objects>(
      Objects{BufferObject(api()), BufferObject(api()), BufferObject(api())});
}

ComputeDevice::~ComputeDevice() {
  destroy_on(*this, objects_);
}

std::vector<ShaderSource> ComputeDevice::shaders() {
  std::vector shaders{copy_shader(4, Transpose::no), copy_shader(4, Transpose::yes),
                      copy_shader(8, Transpose::no), copy_shader(8, Transpose::yes)};
  for (const auto& [file, text] : embedded_shaders()) {
    if (text.find("\nFUNCTION void run()") == std::string::npos) continue;
    shaders.push_back(pass_shader(file, ElementType::f64));
    if (text.find(" Entry ") != std::string::npos)
      shaders.push_back(pass_shader(file, ElementType::f32));
  }
  return shaders;
}

Capabilities ComputeDevice::capabilities() const {
  Capabilities able = GlDevice::capabilities();
  able.runs_passes = true;
  able.largest_buffer = buffer_bytes_;
  return able;
}

std::optional<std::int64_t> ComputeDevice::panel_side(int element_bytes) const {
  const auto side = static_cast<std::int64_t>(std::sqrt(buffer_bytes_ / element_bytes));
  if (side < stride_step)
    throw UnsupportedError("an element is too large for this device's buffers");
  const std::int64_t step = side < side_step ? stride_step : side_step;
  return side / step * step;
}

std::unique_ptr<Buffer> ComputeDevice::allocate(Shape shape) {
  const Api& gl = api();
  const std::int64_t side = shape.in_one_piece ? std::numeric_limits<int>::max()
                                               : panel_side(shape.element_bytes).value();
  return std::make_unique<StorageBuffer>(shape, side, [&](std::int64_t rows, std::int64_t columns) {
    StoragePanel panel{{}, BufferObject(gl), columns, round_up(columns, stride_step)};
    const std::int64_t bytes = rows * panel.stride * shape.element_bytes;
    require_driver_headroom(bytes);
    bytes_allocated_ += bytes;
    if (bytes >= least_in_large_pages && bytes_allocated_ > bytes_before_large_pages)
      panel.pages = store_in_large_pages(*this, panel.buffer, bytes);
    if (!panel.pages) {
      gl.BindBuffer(GL_SHADER_STORAGE_BUFFER, panel.buffer.name());
      gl.BufferData(GL_SHADER_STORAGE_BUFFER, bytes, nullptr, GL_STATIC_COPY);
    }
    check(gl, "allocate a storage buffer");
    return panel;
  });
}

/// A third of a second on an old integrated GPU. A large one is many times faster.
std::int64_t ComputeDevice::batch_work() const {
  return batch_work_for(std::int64_t{1} << (is_large() ? 37 : 33));
}

void ComputeDevice::upload(View to, const void* from, std::int64_t pitch) {
  for_each_piece(to, pitch, [&](View piece, std::int64_t offset) {
    upload_piece(piece, static_cast<const std::byte*>(from) + offset, pitch);
  });
}

void ComputeDevice::download(void* to, std::int64_t pitch, View from) {
  for_each_piece(from, pitch, [&](View piece, std::int64_t offset) {
    download_piece(static_cast<std::byte*>(to) + offset, pitch, piece);
  });
}

void ComputeDevice::upload_piece(View to, const std::byte* from, std::int64_t pitch) {
  const Api& gl = api();
  gl.MemoryBarrier(GL_BUFFER_UPDATE_BARRIER_BIT);
  gl.BindBuffer(GL_COPY_READ_BUFFER, objects_->upload_staging.name());
  for (const Band& band : bands_of(to)) {
    require_driver_headroom(band.bytes());
    gl.BufferData(GL_COPY_READ_BUFFER, band.bytes(), nullptr, GL_STREAM_DRAW);
    copy_rows({map(gl, GL_COPY_READ_BUFFER, band.bytes(), GL_MAP_WRITE_BIT), band.pitch},
              {from + band.first_row * pitch, pitch}, band.rows, band.row_bytes, request().threads);
    unmap(gl, GL_COPY_READ_BUFFER);
    // Between whole rows there is only padding, so they can go in one copy.
    gl.BindBuffer(GL_COPY_WRITE_BUFFER, band.buffer);
    for (std::int64_t i = 0; i < (band.whole_rows ? 1 : band.rows); ++i) {
      gl.CopyBufferSubData(GL_COPY_READ_BUFFER, GL_COPY_WRITE_BUFFER, i * band.pitch,
                           band.offset + i * band.pitch,
                           band.whole_rows ? band.bytes() : band.row_bytes);
    }
    check(gl, "upload a buffer");
  }
}

void ComputeDevice::download_piece(std::byte* to, std::int64_t pitch, View from) {
  const Api& gl = api();
  gl.MemoryBarrier(GL_BUFFER_UPDATE_BARRIER_BIT);
  gl.BindBuffer(GL_COPY_WRITE_BUFFER, objects_->download_staging.name());
  for (const Band& band : bands_of(from)) {
    require_driver_headroom(band.bytes());
    gl.BufferData(GL_COPY_WRITE_BUFFER, band.bytes(), nullptr, GL_STREAM_READ);
    gl.BindBuffer(GL_COPY_READ_BUFFER, band.buffer);
    gl.CopyBufferSubData(GL_COPY_READ_BUFFER, GL_COPY_WRITE_BUFFER, band.offset, 0, band.bytes());
    copy_rows({to + band.first_row * pitch, pitch},
              {map(gl, GL_COPY_WRITE_BUFFER, band.bytes(), GL_MAP_READ_BIT), band.pitch}, band.rows,
              band.row_bytes, request().threads);
    unmap(gl, GL_COPY_WRITE_BUFFER);
    check_finished(gl, "download a buffer");
  }
}

void ComputeDevice::copy(View to, View from, Transpose transpose) {
  const int bytes = to.buffer->shape().element_bytes;
  const Program& program =
      objects_->copy_programs.try_emplace({bytes, transpose}, api(), copy_shader(bytes, transpose))
          .first->second;
  program.use();
  for_each_copy_piece(to, from, transpose, LimitCaps::none, [&](View to_piece, View from_piece) {
    bind(program, "to", 0, to_piece);
    bind(program, "from", 1, from_piece);
    dispatch(program,
             ceil_div(from_piece.rows, copy_side) * ceil_div(from_piece.columns, copy_side));
  });
}

void ComputeDevice::launch(const Pass& pass) {
  if (pass.blocks == 0) return;
  auto& programs = objects_->pass_programs;
  const std::pair key(pass.file, pass.entry);
  if (!programs.contains(key)) programs.try_emplace(key, api(), pass_shader(pass.file, pass.entry));
  const Program& program = programs.at(key);
  program.use();
  std::array<GLint, std::size_t{4} * Pass::most_operands> views{};
  std::array<GLint, Pass::most_operands> types{};
  for (std::size_t i = 0; i < pass.operands.size(); ++i) {
    const auto& [view, type] = pass.operands[i];
    if (view.empty()) continue;
    bind(i, view);
    const auto piece = StorageBuffer::locate(view);
    const int entries = view.buffer->shape().element_bytes / element_size(type);  // Of an element.
    std::ranges::copy(std::array{(piece.row * piece.panel.stride + piece.column) * entries,
                                 piece.panel.stride * entries, view.rows, view.columns},
                      &views.at(4 * i));
    types.at(i) = static_cast<GLint>(type);
  }
  program.set_ivec4_array("operand_views", views);
  program.set_ivec4_array("operand_types", types);
  std::vector arguments(pass.arguments.begin(), pass.arguments.end());
  arguments.resize(round_up(std::ssize(arguments), 16));  // As std140 pads a struct.
  api().BindBufferBase(GL_UNIFORM_BUFFER, 0, objects_->pass_arguments.name());
  api().BufferData(GL_UNIFORM_BUFFER, std::ssize(arguments), arguments.data(), GL_STREAM_DRAW);
  dispatch(program, pass.blocks);
}

void ComputeDevice::hand_over() {
  api().MemoryBarrier(GL_BUFFER_UPDATE_BARRIER_BIT);
  GlDevice::hand_over();
}

std::array<std::int64_t, 3> ComputeDevice::limit_by_axis(GLenum which) const {
  std::array<std::int64_t, 3> limit{};
  for (GLuint axis = 0; axis < 3; ++axis) api().GetInteger64i_v(which, axis, &limit.at(axis));
  return limit;
}

void ComputeDevice::bind(GLuint binding, View view, std::int64_t bytes) const {
  const GLuint buffer = StorageBuffer::locate(view).panel.buffer.name();
  if (bytes == 0) return api().BindBufferBase(GL_SHADER_STORAGE_BUFFER, binding, buffer);
  api().BindBufferRange(GL_SHADER_STORAGE_BUFFER, binding, buffer, 0, bytes);
}

void ComputeDevice::bind(const Program& program, const char* uniform, GLuint binding,
                         View view) const {
  const auto piece = StorageBuffer::locate(view);
  bind(binding, view);
  program.set(uniform, {piece.row * piece.panel.stride + piece.column, piece.panel.stride,
                        view.rows, view.columns});
}

void ComputeDevice::dispatch(const Program& program, std::int64_t blocks) const {
  constexpr std::int64_t most_an_axis = 65535;
  const std::int64_t rows = ceil_div(blocks, most_an_axis);
  program.set("block_count", {blocks});
  dispatch({ceil_div(blocks, rows), rows, 1});
}

void ComputeDevice::dispatch(const std::array<std::int64_t, 3>& groups) const {
  require_driver_headroom();
  api().DispatchCompute(groups[0], groups[1], groups[2]);
  api().MemoryBarrier(GL_SHADER_STORAGE_BARRIER_BIT);
  check(api(), "run a compute shader");
}

}  // namespace runnel::detail::gl
