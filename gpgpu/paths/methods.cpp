#include "paths/methods.hpp"

#include <fmt/core.h>

#include <new>
#include <variant>

#include "core/stopwatch.hpp"
#include "paths/plan.hpp"
#include "paths/search/cost.hpp"
#include "paths/search/table.hpp"
#include "paths/tiles/resident.hpp"
#include "runnel/error.hpp"

namespace runnel::detail::apsp {
namespace {

using search::PairSearch;
using search::TableSearch;
using search::TableShape;

/// The dense and sparse methods, which hold every distance and so have any table at once.
class MatrixSolver final : public Solver {
 public:
  MatrixSolver(Numbers& numbers, std::shared_ptr<MatrixHome> home, RunRecord run)
      : numbers_(numbers), home_(std::move(home)) {
    run_ = std::move(run);
    is_float64_ = solve_and_prove(numbers, *home_, run_);
    home_->begin_answer(is_float64_);
  }

  void yield(const Table& table, const BandTaker& take) override {
    Band band = numbers_.band(table, home_->places());
    band.is_float64 = is_float64_;
    home_->deal(numbers_, std::move(band), take);
  }

 private:
  Numbers& numbers_;
  std::shared_ptr<MatrixHome> home_;
};

/// A search from each source, or from each target.
class SearchSolver final : public Solver {
 public:
  SearchSolver(Numbers& numbers, const Table& table, Rows rows) : numbers_(numbers), table_(table) {
    if (table.pairs != nullptr) {
      shape_.emplace<search::PairGroups>(*table.pairs);
    } else {
      shape_.emplace<TableShape>(numbers.graph(), table.paths, rows, numbers.engine().threads());
    }
  }

  /// A dense graph is only guessed at, since preparing to search it is itself a long job.
  [[nodiscard]] double expected_seconds() {
    const auto* groups = std::get_if<search::PairGroups>(&shape_);
    const std::int64_t searches =
        groups ? groups->searches() : std::get<TableShape>(shape_).searches;
    const auto rough =
        search::seconds_if_dense(numbers_.graph(), searches, numbers_.engine().threads());
    return rough ? *rough : visit([](const auto& search) { return search.seconds(); });
  }

  void start(std::string reason) {
    run_.method_reason = std::move(reason);
    visit([&](const auto& search) { note(search); });
  }

  void yield(const Table& table, const BandTaker& take) override {
    if (&table == &table_) {
      return visit([&](auto& search) {
        search.yield(take);
        note(search);
      });
    }
    TableSearch other(numbers_, table.paths, {numbers_.graph(), table.paths, Rows::kept, 1});
    other.yield(take);
    other_seconds_ = other.record().seconds.upload + other.record().seconds.compute;
    run_.seconds.compute += other_seconds_;
  }

  bool total(Totals& totals) override {
    if (!rows_) return false;
    totals = rows_->total();
    note(*rows_);
    return true;
  }

 private:
  /// Prepares the searches, the first time.
  template <typename Visit>
  std::invoke_result_t<Visit, TableSearch&> visit(Visit with) {
    if (auto* groups = std::get_if<search::PairGroups>(&shape_)) {
      return with(pairs_ ? *pairs_ : pairs_.emplace(numbers_, std::move(*groups)));
    }
    return with(rows_ ? *rows_
                      : rows_.emplace(numbers_, table_.paths, std::get<TableShape>(shape_)));
  }

  template <typename Search>
  void note(const Search& search) {
    std::string reason = std::move(run_.method_reason);
    run_ = search.record();
    run_.seconds.compute += other_seconds_;
    run_.method_reason = std::move(reason);
    is_float64_ = search.is_float64();
  }

  Numbers& numbers_;
  const Table& table_;
  std::variant<std::monostate, TableShape, search::PairGroups> shape_;
  std::optional<TableSearch> rows_;
  std::optional<PairSearch> pairs_;
  double other_seconds_ = 0;  ///< Of a table that was not planned for.
};

/// Throws if searching is asked for but ruled out.
bool may_search(Engine& engine, const JobOptions& job, Method method) {
  const bool on_host = engine.may_use(engine.host().info().backend);
  if (method != Method::dijkstra)
    return method == Method::automatic && on_host && job.variant.empty();
  if (!on_host) {
    throw UnsupportedError(fmt::format("the dijkstra method runs on cpu, not on {}",
                                       to_string(engine.options().backend)),
                           {{"backend", "cpu"}, {"method", "auto"}});
  }
  if (!job.variant.empty()) {
    throw UnsupportedError(
        fmt::format("the dijkstra method has no variants to choose from, so not '{}'", job.variant),
        {{"method", "dense"}});
  }
  return true;
}

/// Null, with the reason, where searching is the better way.
std::unique_ptr<Solver> start_by_tiles(Numbers& numbers, Method method, double search_seconds,
                                       double entries, Use use, std::string& reason) {
  const Stopwatch watch;
  // The rungs of the ladder are there to be compared on the dense method.
  const std::string& variant = numbers.job().variant;
  if (method == Method::automatic && !variant.empty() && variant != tuned_variant)
    method = Method::dense;
  MethodChoice choice =
      choose_method(numbers, method, search_seconds, use.is_fetched ? entries : 0);
  reason = choice.reason;
  if (choice.method == Method::dijkstra) return nullptr;

  const PhaseSeconds choosing{.setup = watch.seconds()};
  const auto start = [&] {
    auto home = std::make_shared<ResidentMatrix>(ResidentMatrix::Options{
        choice.plan, choice.on_gpu ? infinity : 0, use.rows == Rows::kept ? entries : 0});
    return std::make_unique<MatrixSolver>(numbers, std::move(home),
                                          RunRecord{.method = choice.plan ? "sparse" : "dense",
                                                    .seconds = choosing,
                                                    .method_reason = reason});
  };
  try {
    return start();
  } catch (const MemoryError&) {
    // The type proved wider than expected, and only the dense method can stream its matrix.
    if (!choice.plan || method != Method::automatic || !choice.on_gpu) throw;
  }
  choice.plan = nullptr;
  reason = "the sparse method's matrix does not fit on the device";
  return start();
}

}  // namespace

std::unique_ptr<Solver> start_method(Numbers& numbers, const Table& table, Use use,
                                     MatrixHome* home) {
  const Method method = table.paths.method;
  if (home != nullptr || numbers.graph().data().is_read_by_passes) {
    if (method != Method::automatic && method != Method::dense) {
      throw UnsupportedError(
          fmt::format("this matrix is solved by the dense method, not by {}", to_string(method)),
          {{"method", "dense"}});
    }
    std::shared_ptr<MatrixHome> shared(home, [](MatrixHome*) {});
    if (home == nullptr)
      shared = std::make_shared<ResidentMatrix>(ResidentMatrix::Options{.may_stream = false});
    return std::make_unique<MatrixSolver>(numbers, std::move(shared), RunRecord{.method = "dense"});
  }

  const auto count = [&](const auto& listed) {
    return listed ? std::ssize(*listed) : numbers.graph().vertex_count();
  };
  const std::int64_t rows =
      table.pairs != nullptr ? std::ssize(*table.pairs) : count(table.paths.sources);
  const std::int64_t columns = table.pairs != nullptr ? 1 : count(table.paths.targets);
  // No method can keep a result that does not fit, so no other refusal may suggest one.
  if (use.rows == Rows::kept) require_room_for_result(rows, columns, numbers.storage(0));

  std::unique_ptr<SearchSolver> searches;
  if (may_search(numbers.engine(), numbers.job(), method)) {
    searches = std::make_unique<SearchSolver>(numbers, table, use.rows);
  }
  std::string reason;
  if (method != Method::dijkstra) {
    const double search_seconds = searches ? searches->expected_seconds() : infinity;
    // The type may prove wider than expected, and a driver may take the room that there was.
    try {
      if (auto tiles =
              start_by_tiles(numbers, method, search_seconds, 1.0 * rows * columns, use, reason))
        return tiles;
    } catch (const MemoryError&) {
      if (search_seconds == infinity) throw;
      reason = no_room_reason;
    } catch (const std::bad_alloc&) {
      if (search_seconds == infinity) throw;
      reason = no_room_reason;
    }
  }
  searches->start(std::move(reason));
  return searches;
}

}  // namespace runnel::detail::apsp
