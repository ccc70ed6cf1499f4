#include "ptx/canonical_form.hpp"

#include <algorithm>
#include <unordered_map>
#include <utility>

#include "ptx/lexer.hpp"

namespace kgrade::ptx {
namespace {

/// These tell where the code came from, and what compiled it.
bool tells_origin(std::string_view directive) {
    return directive == ".loc" || directive == ".file" || directive == ".version" || directive == ".target";
}

bool is_word_part(char c) { return is_name_part(c) || c == '%' || c == '.'; }

/// Opcodes and directives have dots, registers start with '%', and numbers with a digit.
bool is_chosen_name(std::string_view word) {
    return word.find('.') == std::string_view::npos && word[0] != '%' && !is_digit(word[0]);
}

/// Writes a space before each word and none before punctuation, and numbers the names as they first appear.
class CanonicalWriter {
public:
    void add(std::string_view code) {
        while (!code.empty()) {
            const std::size_t word_size = std::find_if_not(code.begin(), code.end(), is_word_part) - code.begin();
            if (word_size > 0) {
                add_word(code.substr(0, word_size));
                code.remove_prefix(word_size);
            } else {
                if (code[0] != ' ' && code[0] != '\t') form_ += code[0];
                code.remove_prefix(1);
            }
        }
    }

    std::string finish() { return std::move(form_); }

private:
    void add_word(std::string_view word) {
        form_ += ' ';
        if (is_chosen_name(word)) {
            const auto entry = name_numbers_.try_emplace(word, name_numbers_.size()).first;
            form_ += '#';
            form_ += std::to_string(entry->second);
        } else {
            form_ += word;
        }
    }

    std::string form_;
    std::unordered_map<std::string_view, std::size_t> name_numbers_;
};

}  // namespace

std::string canonical_form(std::string_view text) {
    if (text.find(".entry") == std::string_view::npos) return {};
    Lexer lexer(text, BlockComments::read_as_code);
    CanonicalWriter writer;
    // Only debugging data follows the first section.
    while (!lexer.at(Token::end) && !lexer.at(".section")) {
        const std::size_t line = lexer.peek().line;
        if (tells_origin(lexer.peek().text)) lexer.skip_line(line);
        while (!lexer.at(Token::end) && lexer.peek().line == line) writer.add(lexer.take_unspaced());
    }
    return writer.finish();
}

}  // namespace kgrade::ptx
