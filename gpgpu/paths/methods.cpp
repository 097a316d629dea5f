#include "paths/methods.hpp"

#include <fmt/core.h>

#include <new>
#include <variant>

#include "core/stopwatch.hpp"
#include "paths/cost_model.hpp"
#include "paths/hierarchy/prepared.hpp"
#include "paths/plan.hpp"
#include "paths/rows/relaxation.hpp"
#include "paths/rows/row_solver.hpp"
#include "paths/search/cost.hpp"
#include "paths/search/nearest.hpp"
#include "paths/search/table.hpp"
#include "paths/tiles/resident.hpp"
#include "runnel/error.hpp"

namespace runnel::detail::apsp {
namespace {

using search::PairSearch;
using search::TableSearch;
using search::TableShape;

/// The methods by tiles, which hold every distance and so have any table at once.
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

/// A search from each source, or from each target. Where all weights are equal, the breadth-first
/// searches are the host's Bellman-Ford too, with a bit for a source.
class SearchSolver final : public Solver {
 public:
  SearchSolver(Numbers& numbers, const Table& table, Rows rows, Method method = Method::dijkstra)
      : numbers_(numbers), table_(table), method_(method) {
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
    if (method_ == Method::bellman_ford) rows_->go_breadth_first();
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

  bool list(const ReachedTaker& take) override {
    if (!rows_ || method_ != Method::dijkstra) return false;
    rows_->list(take);
    note(*rows_);
    return true;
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
    run_.method = to_string(method_);
    run_.seconds.compute += other_seconds_;
    run_.method_reason = std::move(reason);
    is_float64_ = search.is_float64();
  }

  Numbers& numbers_;
  const Table& table_;
  Method method_;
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

std::unique_ptr<Solver> start_by_tiles(Numbers& numbers, const MethodChoice& choice,
                                       double kept_entries, RunRecord run) {
  run.method = to_string(choice.method);
  auto home = std::make_shared<ResidentMatrix>(
      ResidentMatrix::Options{choice.plan, choice.gpu != nullptr ? infinity : 0, kept_entries});
  return std::make_unique<MatrixSolver>(numbers, std::move(home), std::move(run));
}

RowMethod row_method(Numbers& numbers, const MethodChoice& choice) {
  Device& device = choice.gpu != nullptr ? *choice.gpu : numbers.engine().host();
  if (choice.method == Method::bellman_ford) return relaxation_method(numbers, device);
  return hierarchy_method(numbers, device,
                          choice.contraction ? choice.contraction->weighed(numbers)
                                             : numbers.prepared()->hierarchy->whole);
}

/// The rungs of the ladder are there to be compared on the dense method.
Method method_to_plan(const JobOptions& job, Method method) {
  const bool is_rung = !job.variant.empty() && job.variant != tuned_variant;
  return is_rung && method == Method::automatic ? Method::dense : method;
}

}  // namespace

CostEstimate estimate_method(Numbers& numbers, const Table& table, Use use) {
  const Method method = table.paths.method;
  std::function<double()> search_seconds;
  if (may_search(numbers.engine(), numbers.job(), method))
    search_seconds = [&] { return SearchSolver(numbers, table, use.rows).expected_seconds(); };
  if (method == Method::dijkstra) return {method, search_seconds()};
  const MethodChoice best =
      choose_method(numbers, method_to_plan(numbers.job(), method), table, use, search_seconds)
          .best_first.front();
  return {best.method, best.seconds * slowdown_of(numbers.job().variant, best.gpu)};
}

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
  std::function<double()> search_seconds;
  if (may_search(numbers.engine(), numbers.job(), method)) {
    searches = std::make_unique<SearchSolver>(numbers, table, use.rows);
    search_seconds = [&] {
      return use.nearest > 0 ? search::nearest_seconds(numbers, table.paths, use.nearest)
                             : searches->expected_seconds();
    };
  }
  const auto start_searches = [&](const std::string& reason) -> std::unique_ptr<Solver> {
    if (use.nearest > 0) return search::start_nearest(numbers, table.paths, use.nearest, reason);
    searches->start(reason);
    return std::move(searches);
  };
  if (method == Method::dijkstra) return start_searches("");

  const Stopwatch watch;
  auto [choices, reason] =
      choose_method(numbers, method_to_plan(numbers.job(), method), table, use, search_seconds);

  // A type may prove wider than expected, and a driver may take the room that there was.
  std::exception_ptr refusal;
  for (const MethodChoice& choice : choices) {
    if (refusal && choice.seconds == infinity) break;
    const bool has_bits = choice.method == Method::bellman_ford && choice.gpu == nullptr &&
                          table.pairs == nullptr && search::common_weight(numbers.graph());
    try {
      if (has_bits) {
        auto by_bits =
            std::make_unique<SearchSolver>(numbers, table, use.rows, Method::bellman_ford);
        by_bits->start(reason);
        return by_bits;
      }
      if (choice.method == Method::dijkstra) return start_searches(reason);
      if (choice.method == Method::dense || choice.plan) {
        return start_by_tiles(numbers, choice, use.rows == Rows::kept ? 1.0 * rows * columns : 0,
                              {.seconds = {.setup = watch.seconds()}, .method_reason = reason});
      }
      RowMethod by_rows = row_method(numbers, choice);
      return start_by_rows(numbers, table, use, std::move(by_rows),
                           {.seconds = {.setup = watch.seconds()}, .method_reason = reason});
    } catch (const MemoryError&) {
      if (!refusal) refusal = std::current_exception();
    } catch (const std::bad_alloc&) {
      if (!refusal) refusal = std::current_exception();
    }
    if (method == Method::automatic) {
      reason = choice.method == Method::dense
                   ? no_room_reason
                   : fmt::format("the {} method does not fit in memory", to_string(choice.method));
    }
  }
  std::rethrow_exception(refusal);
}

}  // namespace runnel::detail::apsp
