// Lays translated text out in lines. For a compiler, each line is labelled with the user's line
// that it came from. For a reader, it is indented, and has the user's comments and line breaks.
#pragma once

#include <string>
#include <string_view>

#include "stream/language/names.hpp"
#include "stream/language/token.hpp"

namespace runnel::detail::stream {

class TextLayout {
 public:
  TextLayout(const Comments& comments, bool is_for_reader)
      : comments_(comments), is_for_reader_(is_for_reader) {}

  void write(std::string_view code) { text_ += code; }
  /// Compilers will blame the line of `origin` for this, and for what follows.
  void write(const Token& origin, std::string_view code);

  /// Begins a struct, a constant or a function, which may stand anywhere in the user's text.
  void begin_declaration(int line);
  /// Begins a statement that the user wrote on this line. One of our own has none.
  void begin_line(int line = 0);
  /// Goes on to a later line of the user's, on the same line of ours.
  void catch_up(int line);
  void open();
  void close(int line = 0);

  [[nodiscard]] std::size_t mark() const { return text_.size(); }
  /// Adds a line at a mark that was made just inside a function.
  void insert_line(std::size_t mark, const std::string& code);

  /// All that was written since the last call. What follows it is not blamed on the user.
  [[nodiscard]] std::string take();

 private:
  void break_line(int line, int extra_indent);
  void end_line(int before);

  const Comments& comments_;
  bool is_for_reader_;
  std::string text_;
  int depth_ = 0;
  int line_ = 0;
  /// The first lines whose comments, above and beside them, are still to be written.
  int next_above_ = 0;
  int next_beside_ = 0;
};

}  // namespace runnel::detail::stream
