#include "paths/tiles/sparse_plan.hpp"

#include <algorithm>
#include <utility>

#include "runnel/monitor.hpp"

namespace runnel::detail::apsp {
namespace {

/// Appends a run that starts no earlier than the last one.
void extend(Runs& runs, Pivot run, std::int64_t gap) {
  if (!runs.empty() && run.first <= runs.back().last + gap) {
    runs.back().last = std::max(runs.back().last, run.last);
  } else {
    runs.push_back(run);
  }
}

/// Taking in more vertices changes no distance: their entries are no paths, or true ones.
Runs widened(const Runs& runs, std::int64_t step, std::int64_t gap, std::int64_t limit) {
  Runs wide;
  for (const auto [first, last] : runs) {
    extend(wide, {first / step * step, std::min(round_up(last, step), limit)}, gap);
  }
  return wide;
}

double vertices_in(const Runs& runs) {
  double count = 0;
  for (const Pivot& run : runs) count += static_cast<double>(run.depth());
  return count;
}

}  // namespace

SparsePlan::SparsePlan(const Graph& graph, std::int64_t pivot_size, const Monitor& monitor)
    : pivot_size_(pivot_size), places_(graph.vertex_count()) {
  const std::int64_t n = graph.vertex_count();
  const Links links = links_of(graph);
  order_ = tile_order(links, pivot_size, monitor);
  for (std::int32_t place = 0; place < n; ++place) places_[order_[place]] = place;

  // What is left of a pivot's border belongs to the border of the first pivot in it.
  borders_.resize(ceil_div(n, pivot_size));
  for (std::int64_t first = 0; first < n; first += pivot_size) {
    throw_if_stopped(monitor);
    const std::int64_t last = std::min(first + pivot_size, n);
    Runs& border = borders_[first / pivot_size];
    Runs met = std::exchange(border, {});
    for (std::int64_t place = first; place < last; ++place) {
      for (const std::int32_t other : links.of(order_[place])) {
        met.push_back({places_[other], places_[other] + 1});
      }
    }
    std::ranges::sort(met, {}, &Pivot::first);
    for (const Pivot& run : met) {
      if (run.last > last) extend(border, {std::max(run.first, last), run.last}, 0);
    }
    if (border.empty()) continue;
    Runs& inherited = borders_[border.front().first / pivot_size];
    inherited.insert(inherited.end(), border.begin(), border.end());
  }
}

void SparsePlan::sweep(std::int64_t gap, Symmetry symmetry, const SparseSteps& steps) const {
  const std::int64_t n = std::ssize(places_);
  const auto pivot_at = [&](std::int64_t index) {
    return Runs{{index * pivot_size_, std::min((index + 1) * pivot_size_, n)}};
  };

  for (std::int64_t index = 0; index < std::ssize(borders_); ++index) {
    const Runs pivot = pivot_at(index);
    steps.close(pivot.front());
    if (borders_[index].empty()) continue;
    const Runs border = widened(borders_[index], alignment, gap, n);
    steps.relax({pivot, border, pivot});
    steps.relax({border, pivot, pivot});
    steps.relax({border, border, pivot});
  }

  for (std::int64_t index = std::ssize(borders_) - 1; index >= 0; --index) {
    if (borders_[index].empty()) continue;
    const Runs pivot = pivot_at(index);
    const Runs later{{pivot.front().last, n}};
    const Runs border = widened(borders_[index], 1, gap, n);
    steps.relax({pivot, later, border});
    if (symmetry == Symmetry::symmetric) {
      steps.mirror_row(pivot.front());
    } else {
      steps.relax({later, pivot, border});
    }
    steps.relax({pivot, pivot, border});
  }
}

SparsePlan::Cost SparsePlan::cost(std::int64_t gap, Symmetry symmetry) const {
  Cost cost;
  const auto close = [&](Pivot pivot) {
    const auto depth = static_cast<double>(pivot.depth());
    cost.relaxations += depth * depth * depth;
    cost.launches += 6 * depth / alignment;
  };
  const auto relax = [&](const SparseProduct& product) {
    const auto& [rows, columns, through] = product;
    cost.relaxations += vertices_in(rows) * vertices_in(columns) * vertices_in(through);
    cost.copied_entries += (vertices_in(rows) + vertices_in(columns)) * vertices_in(through);
    cost.launches += static_cast<double>((rows.size() + columns.size()) * through.size() +
                                         ceil_div(std::ssize(rows) * std::ssize(columns), 4));
  };
  const auto mirror_row = [&](Pivot pivot) {
    cost.copied_entries += static_cast<double>(pivot.depth() * (std::ssize(places_) - pivot.last));
    ++cost.launches;
  };
  sweep(gap, symmetry, {close, relax, mirror_row});
  return cost;
}

void Schedule::solve_sparse(View matrix, const SparsePlan& plan, Symmetry symmetry,
                            const Monitor& monitor) {
  const std::int64_t gap = (device_.capabilities().is_host ? cpu_grain : gpu_grain).gap;
  Pacer pacer(device_, kernels_, monitor, "solving", plan.cost(gap, symmetry).relaxations);
  const auto close_pivot = [&](Pivot pivot) {
    close(matrix.part(pivot.first, pivot.first, pivot.depth(), pivot.depth()), tiling_.close_size,
          symmetry, pacer);
  };
  const auto mirror_row = [&](Pivot pivot) {
    const std::int64_t after = matrix.rows - pivot.last;
    queue_.copy(matrix.part(pivot.last, pivot.first, after, pivot.depth()),
                matrix.part(pivot.first, pivot.last, pivot.depth(), after), Transpose::yes);
  };
  plan.sweep(
      gap, symmetry,
      {close_pivot, [&](const SparseProduct& product) { relax_runs(matrix, product, pacer); },
       mirror_row});
  pacer.finish();
}

/// The runs of `through` are packed end to end, as many vertices at a time as a panel is deep.
void Schedule::relax_runs(View matrix, const SparseProduct& product, Pacer& pacer) {
  std::vector<Region> regions;
  for (const Pivot& rows : product.rows) {
    for (const Pivot& columns : product.columns) {
      regions.push_back({rows.first, columns.first, rows.depth(), columns.depth()});
    }
  }
  const View a = column_panel_->view();
  const View b = row_panel_->view();
  std::int64_t packed = 0;
  for (Pivot rest : product.through) {
    while (rest.depth() > 0) {
      const std::int64_t count = std::min(rest.depth(), a.rows - packed);
      for (const Pivot& rows : product.rows) {
        queue_.copy(a.part(packed, rows.first, count, rows.depth()),
                    matrix.part(rows.first, rest.first, rows.depth(), count), Transpose::yes);
      }
      for (const Pivot& columns : product.columns) {
        queue_.copy(b.part(packed, columns.first, count, columns.depth()),
                    matrix.part(rest.first, columns.first, count, columns.depth()), Transpose::no);
      }
      packed += count;
      rest.first += count;
      if (packed < a.rows && rest.first < product.through.back().last) continue;
      relax(matrix, a.part(0, 0, packed, a.columns), b.part(0, 0, packed, b.columns), regions,
            pacer);
      packed = 0;
    }
  }
}

}  // namespace runnel::detail::apsp
