#include "stream/language/text_layout.hpp"

#include <algorithm>

#include "stream/language/compiler_log.hpp"

namespace runnel::detail::stream {

void TextLayout::write(const Token& origin, std::string_view code) {
  if (is_for_reader_ && origin.line > line_) break_line(origin.line, 4);
  catch_up(origin.line);
  write(code);
}

void TextLayout::begin_declaration(int line) {
  if (is_for_reader_) end_line(line_ + 1);
  next_above_ = next_beside_ = line;
  line_ = 0;
  begin_line(line);
}

void TextLayout::begin_line(int line) {
  if (is_for_reader_) {
    break_line(std::max(line, line_), 0);
  } else {
    write(" ");
  }
  if (line > 0) catch_up(line);
}

void TextLayout::catch_up(int line) {
  if (!is_for_reader_ && line != line_) text_ += fmt::format("\n#line {}\n", line_label(line));
  line_ = is_for_reader_ ? std::max(line, line_) : line;
}

void TextLayout::open() {
  write(text_.ends_with(' ') ? "{" : " {");
  ++depth_;
}

void TextLayout::close(int line) {
  if (is_for_reader_ && line > line_) {
    break_line(line, 0);  // The comments above a closing brace belong inside.
    text_.resize(text_.rfind('\n'));
    line_ = line;
  } else if (is_for_reader_) {
    end_line(line_ + (line == line_ ? 0 : 1));
  }
  --depth_;
  begin_line();
  write("}");
}

void TextLayout::insert_line(std::size_t mark, const std::string& code) {
  text_.insert(mark, (is_for_reader_ ? "\n  " : " ") + code);
}

std::string TextLayout::take() {
  if (is_for_reader_) end_line(line_ + 1);
  line_ = next_beside_ = 0;
  if (text_.empty()) return {};
  if (text_.starts_with("\n\n")) text_.erase(0, 1);
  return std::exchange(text_, "") + (is_for_reader_ ? "\n" : "\n#line 1\n");
}

/// Writes what stood beside the user's lines so far.
void TextLayout::end_line(int before) {
  text_.erase(text_.find_last_not_of(' ') + 1);
  if (next_beside_ == 0) return;
  for (auto at = comments_.lower_bound(next_beside_); at != comments_.end() && at->first < before;
       ++at) {
    text_ += at->second.beside;
  }
  next_beside_ = std::max(next_beside_, before);
}

void TextLayout::break_line(int line, int extra_indent) {
  end_line(line);
  const std::string indent = "\n" + std::string(2 * depth_ + extra_indent, ' ');
  for (auto at = comments_.lower_bound(next_above_); at != comments_.end() && at->first <= line;
       ++at) {
    for (const std::string& comment : at->second.above) {
      text_ += comment.empty() ? "\n" : indent + comment;
    }
  }
  next_above_ = std::max(next_above_, line + 1);
  text_ += indent;
}

}  // namespace runnel::detail::stream
