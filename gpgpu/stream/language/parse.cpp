#include "stream/language/parse.hpp"

#include <algorithm>
#include <set>

#include "stream/language/bounds.hpp"
#include "stream/language/outline.hpp"
#include "stream/language/typing.hpp"

namespace runnel::detail::stream {
namespace {

/// For `for (int i = A; i < B; ...)` and its like, whatever the step.
std::optional<std::int64_t> most_trips(const Statements& start, const Expression* test) {
  if (start.size() != 1 || start[0].action != Action::declare || start[0].value == nullptr ||
      !start[0].value->bits || test == nullptr || test->form != Form::binary ||
      !test->token.is_any({"<", "<=", ">", ">="}) || test->operands[0]->form != Form::variable ||
      !test->operands[0]->token.is(start[0].token.text) || !test->operands[1]->bits) {
    return std::nullopt;
  }
  return std::abs(folded_value(*test->operands[1]) - folded_value(*start[0].value)) + 1;
}

void count_jumps(Statement& statement) {
  Jumps& jumps = statement.jumps;
  jumps = jumps_of(statement.body);
  for (const Arm& arm : statement.arms) jumps.add(jumps_of(arm.body));
  if (statement.action == Action::select || statement.action == Action::loop) jumps.breaks = 0;
  if (statement.action == Action::loop) jumps.continues = 0;
  if (statement.action == Action::jump) {
    const Token& word = statement.token;
    ++(word.is("break") ? jumps.breaks : word.is("continue") ? jumps.continues : jumps.returns);
  }
}

class ModuleParser {
 public:
  explicit ModuleParser(Module& module) : module_(module), typing_(module) {}

  void parse(const Outline& outline) {
    // A constant cannot call these, but should be told so.
    for (const Function& function : outline.functions) {
      if (function.kind != FunctionKind::kernel) scope_.overloads[function.name.text];
      scope_.has_groups |= !function.group.empty();
    }
    open_block();
    const auto add_constants = [&](std::size_t end) {
      while (module_.constants.size() < end) {
        module_.constants.push_back(declaration(outline.constants[module_.constants.size()], true));
      }
    };
    for (const Structure& structure : outline.structures) {
      add_constants(structure.constants_before);
      add_structure(structure);
    }
    add_constants(outline.constants.size());
    for (const SharedDeclaration& shared : outline.shared) add_shared(shared);
    for (const Function& function : outline.functions) add_signature(function);
    for (std::size_t which = 0; which < outline.functions.size(); ++which) {
      add_body(outline.functions[which].body, module_.routines[which]);
    }
  }

 private:
  // Names.

  void open_block() { blocks_.emplace_back(); }

  void close_block() {
    for (const std::string& name : blocks_.back()) scope_.variables[name].pop_back();
    blocks_.pop_back();
  }

  void declare(const Token& name) {
    std::vector<Scope::Meaning>& meanings = scope_.variables[name.text];
    if (!meanings.empty() && meanings.back().block == blocks_.size()) {
      refuse(name, "'{}' is declared twice", name.text);
    }
    meanings.push_back({nullptr, blocks_.size()});
    blocks_.back().push_back(name.text);
  }

  void define(Expression use) {
    if (use.form == Form::shared || use.form == Form::scatter) {
      use.reads = memory_bit;
    } else if (!use.is_constant) {
      use.reads = std::uint64_t{1} << (variables_++ % 63);
    }
    const Expression* kept = typing_.add(std::move(use));
    scope_.variables[kept->token.text].back().use = kept;
  }

  void count(const Token& where, std::int64_t operations) {
    if (scope_.routine != nullptr) scope_.routine->operations += operations;
    count_in_file(where, operations);
  }

  void count_in_file(const Token& where, std::int64_t operations) {
    operations_ += operations;
    if (operations_ > most_file_operations) {
      refuse(where, "the file has more than {} operations", most_file_operations);
    }
  }

  // Declarations.

  Type value_type(TokenSpan tokens, std::size_t length = 0) {
    if (tokens.front().is("void")) refuse(tokens.front(), "only a function can be void");
    return parse_type(tokens, scope_, typing_, length);
  }

  void add_structure(const Structure& source) {
    StructType& structure = module_.structures.emplace_back(
        StructType{.name = source.name, .last_line = source.last_line});
    for (const Variable& member : source.members) {
      const Type type = value_type(member.type);
      structure.members.push_back({member.name, type});
      structure.words += type.words();
      if (type.structure != nullptr) {
        structure.depth = std::max(structure.depth, type.structure->depth + 1);
      }
    }
    if (structure.words > most_variable_words) {
      refuse(source.name, "'{}' holds more than {} numbers", source.name.text, most_variable_words);
    }
    if (structure.depth > deepest_nesting) {
      refuse(source.name, "structs are nested more than {} deep", deepest_nesting);
    }
    scope_.structures[source.name.text] = &structure;
  }

  /// Refuses sizes whose product is too large to count.
  std::vector<int> sizes_of(const std::vector<TokenSpan>& written, const Token& name) {
    if (written.size() > 4) refuse(name, "'{}' has more than four dimensions", name.text);
    std::vector<int> sizes;
    std::int64_t count = 1;
    for (const TokenSpan tokens : written) {
      const std::int64_t size = parse_size(tokens, name, scope_, typing_);
      count *= size;
      if (count > most_in_a_group) {
        refuse(name, "the sizes of '{}' come to more than {}", name.text, most_in_a_group);
      }
      sizes.push_back(static_cast<int>(size));
    }
    return sizes;
  }

  void add_shared(const SharedDeclaration& source) {
    const bool is_global = scope_.routine == nullptr;
    if (!is_global && (scope_.routine->kind != FunctionKind::kernel || blocks_.size() > 2)) {
      refuse(source.name,
             "declare the shared '{}' outside functions, or in a kernel's outermost block",
             source.name.text);
    }
    std::vector<TokenSpan> sizes;
    sizes.reserve(source.sizes.size());
    for (const Tokens& size : source.sizes) sizes.push_back(without_brackets(size));
    const Type type = value_type({&source.type, 1});
    module_.shared.push_back({source.name, type, sizes_of(sizes, source.name), is_global});
    declare(source.name);
    define({.form = Form::shared,
            .token = source.name,
            .type = type,
            .number = static_cast<int>(module_.shared.size()) - 1});
  }

  void add_signature(const Function& function) {
    Routine& routine = module_.routines.emplace_back(
        Routine{function.kind, function.name, parse_type(function.result, scope_, typing_)});
    for (const FunctionParameter& parameter : function.parameters) {
      const Type type = value_type(parameter.type);
      routine.parameters.push_back(
          {parameter.qualifier, parameter.name, type, parameter.rank, parameter.is_precise});
      routine.needs.precise |= parameter.is_precise;
      routine.needs.words += type.words();
      if (function.kind != FunctionKind::helper) count_in_file(parameter.name, type.words());
    }
    routine.needs.words += routine.result.words();
    routine.first_line = function.first_line;
    routine.last_line = function.body.back().line;
    if (!function.group.empty()) {
      routine.group = sizes_of(split(without_brackets(function.group), ","), function.name);
      if (routine.group.empty()) refuse(function.name, "a group needs a size, as in group(64)");
    }
    if (function.kind != FunctionKind::kernel) {
      scope_.overloads[function.name.text].push_back(&routine);
    }
  }

  void add_body(TokenSpan tokens, Routine& routine) {
    scope_.routine = &routine;
    open_block();
    for (const RoutineParameter& parameter : routine.parameters) {
      const Form element = parameter.is_written() ? Form::scatter : Form::gather;
      declare(parameter.name);
      define({.form = parameter.rank > 0 ? element : Form::variable,
              .token = parameter.name,
              .type = parameter.type,
              .number = routine.variables++,
              .array = parameter.rank > 0 ? &parameter : nullptr});
    }
    for (Reader reader(without_brackets(tokens), tokens.front()); !reader.done();) {
      add_statement(reader, routine.body);
    }
    close_block();
    const Jumps strays = jumps_of(routine.body);
    if (strays.breaks + strays.continues > 0) {
      refuse(routine.name, "'{}' has a {} outside any loop", routine.name.text,
             strays.breaks > 0 ? "break" : "continue");
    }
    if (routine.body.empty() || !routine.body.back().token.is("return")) {
      count_zeroing(routine.name, routine.result);
    }
  }

  void count_zeroing(const Token& where, const Type& type) {
    count(where, type.length > 0 ? std::min(type.words(), most_words_spelt_out)
                                 : std::min(type.words(), 16 * most_words_spelt_out));
    scope_.routine->needs.loops |= type.words() > most_words_spelt_out;
  }

  /// A `const` whose value is known only at run time, which GLSL 3.30 forbids, becomes a variable.
  Statement declaration(const Variable& variable, bool marked_const) {
    const Token& name = variable.name;
    if (marked_const && variable.value.empty()) refuse(name, "'{}' needs a value", name.text);
    Statement made{.action = Action::declare, .token = name};
    declare(name);
    if (variable.value.empty()) {
      made.type = value_type(variable.type);
      count_zeroing(name, made.type);
    } else {
      const Expression* value = parse_expression(variable.value, name, scope_, typing_);
      made.type = value_type(variable.type, value->type.length);
      made.value = finished(typing_.stored(value, made.type));
      made.is_constant = marked_const && made.value->is_constant;
    }
    if (Routine* const routine = scope_.routine) {
      made.number = routine->variables++;
      made.is_precise = variable.is_precise && !made.is_constant;
      routine->needs.precise |= variable.is_precise;
    }
    typing_.needs(scope_.routine).words += made.type.words();
    define({.form = Form::variable,
            .token = name,
            .type = made.type,
            .number = made.number,
            .is_constant = made.is_constant,
            .bits = made.is_constant ? made.value->bits : std::nullopt});
    return made;
  }

  // Statements.

  const Expression* finished(const Expression* value) {
    // A table of constants costs a compiler little.
    if (value->is_constant) count_in_file(value->token, value->operations);
    count(value->token, value->is_constant ? 1 : value->operations);
    return scope_.routine == nullptr ? value : in_order(value, module_, *scope_.routine);
  }

  const Expression* expression(TokenSpan tokens, const Token& before,
                               const std::optional<Type>& type = std::nullopt) {
    const Expression* value = parse_expression(tokens, before, scope_, typing_);
    return finished(type ? typing_.stored(value, *type) : value);
  }

  const Expression* test_in_brackets(Reader& reader) {
    const TokenSpan group = reader.group("(");
    return expression(without_brackets(group), group.front(), Type{Scalar::boolean});
  }

  void add_statement(Reader& reader, Statements& list) {
    const Token& first = reader.next();
    if (reader.done()) refuse(reader.last(), "expected a statement after '{}'", reader.last().text);
    if (first.is("struct")) refuse(first, "declare structs outside functions");
    if (!first.is_any({"{", "if", "switch", "for", "while", "do", "return", "break", "continue"})) {
      add_simple(reader.until(";"), list);
      reader.expect(";");
      return;
    }
    Statement made{.token = first};
    if (first.is("{")) {
      made.body = nested(reader);
    } else if (reader.accept("if")) {
      read_branches(reader, made);
    } else if (reader.accept("switch")) {
      read_cases(reader, made);
    } else if (first.is_any({"for", "while", "do"})) {
      read_loop(reader, made);
    } else {
      read_jump(reader, made);
    }
    count(first, 1);
    count_jumps(made);
    list.push_back(std::move(made));
  }

  /// A declaration, an expression or nothing.
  void add_simple(TokenSpan tokens, Statements& list) {
    if (tokens.empty()) return;
    const Token& first = tokens.front();
    const Token& second = peek(tokens, 1);
    if (qualifies(first, "shared", second)) {
      for (const SharedDeclaration& shared : read_shared(tokens)) add_shared(shared);
    } else if (first.is("const") || qualifies(first, "precise", second) ||
               begins_declaration(tokens, 0)) {
      for (const Variable& variable : read_variables(tokens)) {
        list.push_back(declaration(variable, first.is("const") || second.is("const")));
      }
    } else if (first.kind == TokenKind::name &&
               (second.kind == TokenKind::name || second.kind == TokenKind::type ||
                second.is("const"))) {
      refuse_as_type(first);
    } else {
      list.push_back({Action::evaluate, first, expression(tokens, first)});
    }
  }

  void descend(const Token& where) {
    if (++depth_ > deepest_nesting) {
      refuse(where, "statements are nested more than {} deep", deepest_nesting);
    }
    open_block();
  }

  void ascend() {
    close_block();
    --depth_;
  }

  /// One statement, or those between braces, in a scope of their own.
  Statements nested(Reader& reader) {
    descend(reader.last());
    Statements list;
    if (reader.next().is("{")) {
      const TokenSpan group = reader.group("{");
      for (Reader inner(without_brackets(group), group.front()); !inner.done();) {
        add_statement(inner, list);
      }
    } else {
      add_statement(reader, list);
    }
    ascend();
    return list;
  }

  static void check_chain(const Statement& made, const Token& where) {
    const auto tests = std::ssize(made.arms) - (made.action == Action::select ? 1 : 0);
    if (tests > longest_chain) {
      refuse(where, "this '{}' has more than {} branches", made.token.text, longest_chain);
    }
  }

  void read_branches(Reader& reader, Statement& made) {
    made.action = Action::branch;
    do {
      const Expression* test = test_in_brackets(reader);
      made.arms.push_back({test, nested(reader)});
      check_chain(made, reader.last());
      if (!reader.accept("else")) return;
    } while (reader.accept("if"));
    made.arms.push_back({nullptr, nested(reader)});
  }

  const Expression* read_label(Reader& cases, const Type& type) {
    const Token& word = cases.last();
    std::size_t length = 0;
    for (int open = 0; !cases.next(length).is(":") || open > 0; ++length) {
      if (cases.next(length).kind == TokenKind::end) refuse(word, "expected ':' after a case");
      open += static_cast<int>(cases.next(length).is("?")) - cases.next(length).is(":");
    }
    const Expression* label = parse_expression(cases.take(length), word, scope_, typing_);
    if (!label->is_constant || !label->type.is_integer_scalar()) {
      refuse(word, "a case needs a constant integer");
    }
    return finished(label->type == type ? typing_.stored(label, type)
                                        : typing_.construction(word, type, {label}));
  }

  void read_cases(Reader& reader, Statement& made) {
    made.action = Action::select;
    made.value = expression(without_brackets(reader.group("(")), made.token);
    if (!made.value->type.is_integer_scalar()) refuse(made.token, "a switch needs an integer");
    descend(made.token);
    std::set<std::optional<std::uint32_t>> labels;
    for (Reader cases(without_brackets(reader.group("{")), made.token); !cases.done();) {
      const Token& first = cases.next();
      if (cases.accept("case") || cases.accept("default")) {
        const Expression* label = first.is("case") ? read_label(cases, made.value->type) : nullptr;
        if ((label == nullptr || label->bits) &&
            !labels.insert(label == nullptr ? std::nullopt : label->bits).second) {
          refuse(first, "the switch has this case already");
        }
        cases.expect(":");
        made.arms.push_back({label, {}});
        check_chain(made, first);
        continue;
      }
      if (made.arms.empty()) refuse(first, "expected 'case' or 'default'");
      add_statement(cases, made.arms.back().body);
      // C++ cannot jump past an initialiser to a later case.
      if (!blocks_.back().empty()) {
        refuse(first, "a case that declares a variable needs braces of its own");
      }
    }
    ascend();
  }

  /// A variable that the condition declares is declared before the loop, and assigned in it.
  const Expression* loop_test(TokenSpan tokens, const Token& word, Statements& start) {
    if (begins_declaration(tokens, 0)) {
      add_simple(tokens.first(find_outside_brackets(tokens, 0, "=")), start);
      tokens = tokens.subspan(1);
    }
    return expression(tokens, word, Type{Scalar::boolean});
  }

  void read_loop(Reader& reader, Statement& made) {
    const Token& word = reader.take(1).front();
    Statement loop{.action = Action::loop, .token = word};
    scope_.routine->needs.loops = true;
    open_block();
    if (word.is("for")) {
      const std::vector<TokenSpan> head = split(without_brackets(reader.group("(")), ";");
      if (head.size() != 3) refuse(word, "expected for (start; condition; step)");
      add_simple(head[0], made.body);
      if (!head[1].empty()) loop.value = loop_test(head[1], word, made.body);
      if (!head[2].empty()) loop.step = expression(head[2], word);
      loop.trips = most_trips(made.body, loop.value);
    } else if (word.is("while")) {
      loop.value = loop_test(without_brackets(reader.group("(")), word, made.body);
    }
    loop.body = nested(reader);
    if (word.is("do")) {
      reader.expect("while");
      loop.value = test_in_brackets(reader);
      reader.expect(";");
    }
    close_block();
    count_jumps(loop);
    made.body.push_back(std::move(loop));
  }

  void read_jump(Reader& reader, Statement& made) {
    made.action = Action::jump;
    const Token& word = reader.take(1).front();
    const Type& result = scope_.routine->result;
    if (word.is("return") && (result != Type{} || !reader.next().is(";"))) {
      if (result == Type{}) refuse(word, "a void function returns no value");
      made.value = expression(reader.until(";"), word, result);
    }
    reader.expect(";");
  }

  Module& module_;
  Typing typing_;
  Scope scope_;
  std::vector<std::vector<std::string>> blocks_;  ///< The names that each open block declares.
  unsigned variables_ = 0;
  int depth_ = 0;
  std::int64_t operations_ = 0;
};

}  // namespace

void parse_module(const Outline& outline, Module& module) {
  ModuleParser(module).parse(outline);
}

}  // namespace runnel::detail::stream
