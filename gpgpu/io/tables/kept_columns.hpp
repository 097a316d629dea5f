// The further columns of a table of edges, as they are read.
#pragma once

#include <cmath>
#include <vector>

#include "io/tables/column_names.hpp"

namespace runnel::detail::io {

/// A column that was named must hold numbers. Any other is emptied once it turns out not to.
class KeptColumns {
 public:
  KeptColumns(const Heading& heading, const EdgeColumns& columns, const WeightParser& numbers)
      : named_(columns.named), parsers_(columns.kept.size(), numbers) {
    columns_.reserve(columns.kept.size());
    for (const std::size_t column : columns.kept) columns_.push_back({heading.name_of(column), {}});
  }

  template <typename Row>
  void add(const EdgeColumns& places, const Row& row, const Lines& lines, bool is_link = true) {
    for (std::size_t i = 0; i < columns_.size(); ++i) {
      attempt(i, [&] {
        columns_[i].values.push_back(parsers_[i].parse_or_nan(row[places.kept[i]], lines));
        if (is_link && std::isnan(columns_[i].values.back()) && columns_[i].first_gap.empty()) {
          columns_[i].first_gap = lines.file().name() + ":" + std::to_string(lines.number());
        }
      });
    }
    ++rows_;
  }

  [[nodiscard]] std::vector<LinkColumn> finish(const InputFile& file) && {
    for (std::size_t i = 0; i < columns_.size(); ++i) attempt(i, [&] { parsers_[i].finish(file); });
    return std::move(columns_);
  }

 private:
  void attempt(std::size_t i, const auto& work) try {
    if (columns_[i].values.size() == rows_) work();
  } catch (const InputError&) {
    if (i < named_) throw;
    columns_[i].values = std::vector<double>();
  }

  std::size_t named_;
  std::size_t rows_ = 0;
  std::vector<WeightParser> parsers_;
  std::vector<LinkColumn> columns_;
};

}  // namespace runnel::detail::io
