#include "measure/kernels/size_sweep.hpp"

#include <algorithm>
#include <cstring>

#include "runnel/array_io.hpp"
#include "runnel/error.hpp"

namespace runnel::detail::measure {
namespace {

/// Each side that is one of the domain's takes the new size.
Extents swept(Extents extents, std::size_t axes, const Extents& domain, std::int64_t size) {
  for (std::size_t axis = 0; axis < axes; ++axis) {
    if (extents[axis] > 1 && std::ranges::count(domain, extents[axis]) > 0) extents[axis] = size;
  }
  return extents;
}

/// Repeated or cut along each axis.
Array resized(const Array& array, const Extents& extents) {
  if (extents == array.extents()) return array;
  const Array result = zeros(array.type(), extents);
  const std::int64_t bytes = element_size(array.type());
  const std::int64_t columns = array.extents().back();
  for (std::int64_t row = 0; row < result.size() / extents.back(); ++row) {
    std::int64_t from = 0;
    for (std::int64_t axis = std::ssize(extents) - 2, rest = row; axis >= 0;
         rest /= extents[axis--]) {
      from += rest % extents[axis] % array.extents()[axis] * array.strides()[axis];
    }
    for (std::int64_t column = 0; column < extents.back(); column += columns) {
      std::memcpy(static_cast<char*>(result.data()) + (row * extents.back() + column) * bytes,
                  static_cast<const char*>(array.data()) + from * bytes,
                  std::min(columns, extents.back() - column) * bytes);
    }
  }
  return result;
}

}  // namespace

void resize_job(const KernelProgram& program, KernelJob& job, const Extents& domain,
                std::int64_t size) {
  if (!job.groups.empty()) {
    throw InputError("a launch must follow the size of a sweep, so give a shape and no groups");
  }
  if (job.shape) job.shape = swept(*job.shape, job.shape->size(), domain, size);
  for (auto& [name, shape] : job.shapes) shape = swept(shape, shape.size(), domain, size);
  for (std::size_t i = 0; i < job.inputs.size(); ++i) {
    std::vector<Array>& arrays = job.inputs[i].arrays;
    if (job.inputs[i].is_iterator || program.inputs[i].role == KernelParameter::Role::constant)
      continue;
    for (std::size_t field = 0; field < arrays.size(); ++field) {
      const Extents& extents = arrays[field].extents();
      const Extents& own = program.inputs[i].type.fields[field].axes;
      const bool has_own =
          extents.size() >= own.size() && std::equal(own.rbegin(), own.rend(), extents.rbegin());
      arrays[field] = resized(
          arrays[field], swept(extents, extents.size() - (has_own ? own.size() : 0), domain, size));
    }
  }
}

}  // namespace runnel::detail::measure
