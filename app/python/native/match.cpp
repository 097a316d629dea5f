// Descriptor matching, and the files that it reads and writes.
#include "runnel/match.hpp"

#include <nanobind/stl/filesystem.h>

#include "adopted_array.hpp"
#include "core/host_memory.hpp"
#include "core/mapped_file.hpp"
#include "io/descriptors/match_writers.hpp"
#include "match/descriptor_data.hpp"
#include "runnel/match_io.hpp"
#include "worker.hpp"

namespace runnel::python {
namespace {

/// Of uint8, float32 or float64.
using DescriptorRows = nb::ndarray<nb::ro, nb::ndim<2>, nb::c_contig, nb::device::cpu>;
using MatchIndices = nb::ndarray<const std::int64_t, nb::ndim<2>, nb::c_contig, nb::device::cpu>;

template <typename T, typename... Others>
detail::DescriptorValues values_as_one_of(const DescriptorRows& rows) {
  if (rows.dtype() == nb::dtype<T>()) {
    return std::span(static_cast<const T*>(rows.data()), rows.size());
  }
  if constexpr (sizeof...(Others) > 0) return values_as_one_of<Others...>(rows);
  throw InputError("descriptors must be uint8, float32 or float64");
}

/// Reads the rows where they lie, so it must not outlive them.
Descriptors borrow_descriptors(const std::string& name, const DescriptorRows& rows) try {
  return detail::make_descriptors(rows.shape(0), rows.shape(1),
                                  values_as_one_of<std::uint8_t, float, double>(rows), nullptr);
} catch (const InputError& error) {
  throw InputError(name + ": " + error.what());
}

nb::tuple match_rows(const DescriptorRows& query, const DescriptorRows& train,
                     const MatchOptions& rules, const ContextOptions& options) {
  Matches found;
  run_task(options, [&](Context& context, const Monitor& monitor) {
    const Descriptors queries = borrow_descriptors("query", query);
    found =
        match(context, queries, borrow_descriptors("train", train), rules, {.monitor = monitor});
  });
  const std::vector<std::int64_t> shape{static_cast<std::int64_t>(query.shape(0)), found.k};
  return nb::make_tuple(adopted_array(std::move(found.indices), shape),
                        adopted_array(std::move(found.scores), shape), fields_of(found.run));
}

nb::tuple read_descriptor_file(const std::filesystem::path& path) {
  DescriptorFile file;
  std::variant<std::vector<std::uint8_t>, std::vector<float>, std::vector<double>> values;
  run_task(ContextOptions{}, [&](Context&, const Monitor& monitor) {
    file = read_descriptors(path, monitor);
    // The library may have mapped the file, which is free to change once this call returns.
    const auto copy = [&]<typename T>(std::span<const T> all) {
      detail::require_memory(path.string(), "on the host", static_cast<double>(all.size_bytes()),
                             detail::available_host_bytes());
      values = std::vector<T>(all.begin(), all.end());
    };
    std::visit(copy, file.descriptors.data()->values);
    detail::check_unchanged(file.descriptors.data()->owner);
  });

  const std::vector<std::int64_t> shape{file.descriptors.count(), file.descriptors.dimension()};
  std::vector<float> places;
  for (const Keypoint& point : file.keypoints) places.insert(places.end(), {point.x, point.y});
  // A file of features has keypoints even when it has no rows.
  const bool has_keypoints = !places.empty() || file.format == "colmap" || file.format == "lowe";
  return nb::make_tuple(
      std::visit([&](auto& all) { return adopted_array(std::move(all), shape); }, values),
      has_keypoints ? adopted_array(std::move(places), {std::ssize(file.keypoints), 2})
                    : nb::none(),
      file.format);
}

/// COLMAP's raw match list, which takes its name on commit().
class MatchList {
 public:
  explicit MatchList(const std::filesystem::path& path) {
    run_task(ContextOptions{},
             [&](Context&, const Monitor&) { file_.emplace(detail::io::find_destination(path)); });
  }

  void add(const nb::bytes& query_image, const nb::bytes& train_image,
           const MatchIndices& indices) {
    const detail::io::ImagePair names{{query_image.c_str(), query_image.size()},
                                      {train_image.c_str(), train_image.size()}};
    if (indices.shape(1) == 0) throw InputError("matches need a column");
    run_task(ContextOptions{}, [&](Context&, const Monitor& monitor) {
      const Matches matches{.k = static_cast<std::int64_t>(indices.shape(1)),
                            .indices = {indices.data(), indices.data() + indices.size()}};
      detail::io::MatchWriter{.file = file_.value(), .monitor = monitor}.write(
          detail::io::MatchFormat::colmap, matches, names);
    });
  }

  void commit() {
    run_task(ContextOptions{}, [&](Context&, const Monitor&) { file_.value().commit(); });
  }

  void close() { file_.reset(); }

 private:
  std::optional<detail::io::OutputFile> file_;
};

}  // namespace

void bind_match(nb::module_& module) {
  nb::class_<MatchOptions>(module, "MatchOptions")
      .def(
          "__init__",
          [](MatchOptions* self, std::string_view metric, std::int64_t k,
             std::optional<double> ratio, bool cross_check, std::optional<double> max_distance,
             bool colmap) {
            new (self) MatchOptions{
                named(metric, Metric::hamming), k, ratio, cross_check, max_distance, colmap};
          },
          "metric"_a, "k"_a, "ratio"_a.none(), "cross_check"_a, "max_distance"_a.none(),
          "colmap"_a);
  module.def("match", match_rows, "query"_a, "train"_a, "rules"_a, "options"_a);
  module.def("read_descriptors", read_descriptor_file, "path"_a);
  nb::class_<MatchList>(module, "MatchList")
      .def(nb::init<const std::filesystem::path&>(), "path"_a)
      .def("add", &MatchList::add, "query_image"_a, "train_image"_a, "indices"_a)
      .def("commit", &MatchList::commit)
      .def("close", &MatchList::close);
}

}  // namespace runnel::python
