#include "stream/language/names.hpp"

#include <algorithm>

#include "stream/language/syntax.hpp"
#include "stream/language/vocabulary.hpp"

namespace runnel::detail::stream {
namespace {

/// Temporaries and flags begin with rn_.
bool has_reserved_start(std::string_view name) {
  return name.starts_with("rn_") || name.starts_with("gl_") || name.starts_with("GL_") ||
         name.starts_with('_');
}

}  // namespace

Names::Names(const Module& module, Audience audience) : module_(module), audience_(audience) {
  for (const std::string& name : module.names) {
    taken_.insert(is_for_reader() ? name : std::string(user_prefix) + name);
  }
  for (const StructType& structure : module.structures) globals_.insert(structure.name.text);
  for (const Statement& constant : module.constants) globals_.insert(constant.token.text);
  for (const SharedVariable& shared : module.shared) {
    if (shared.is_global) globals_.insert(shared.name.text);
  }
  for (const Routine& routine : module.routines) {
    if (routine.kind != FunctionKind::kernel) globals_.insert(routine.name.text);
  }
}

std::string Names::user(const std::string& name) {
  if (!is_for_reader()) return std::string(user_prefix) + name;
  const bool is_reserved =
      has_reserved_start(name) || is_reserved_by_compilers(name) || module_.builtins.contains(name);
  return is_reserved ? own(name + ".#user") : name;
}

std::string Names::claim(const std::string& name) {
  return globals_.insert(name).second ? user(name) : own(name + ".#" + std::to_string(own_.size()));
}

const std::string& Names::own(const std::string& key) {
  if (const auto found = own_.find(key); found != own_.end()) return found->second;
  std::string stem = has_reserved_start(key) ? "my_" : "";
  for (const char letter : key.substr(0, key.find('#'))) {
    if (!stem.ends_with('_') || (letter != '.' && letter != '_'))
      stem += letter == '.' ? '_' : letter;
  }
  std::string name = stem;
  for (int number = 2;
       is_reserved_by_compilers(name) || is_keyword(name) || is_builtin_type(name) ||
       is_builtin_function(name) || !taken_.insert(name).second;
       ++number) {
    name = stem + (stem.ends_with('_') ? "" : "_") + std::to_string(number);
  }
  return own_[key] = name;
}

}  // namespace runnel::detail::stream
