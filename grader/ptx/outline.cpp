#include "ptx/outline.hpp"

#include <utility>

#include "ptx/declarations.hpp"
#include "ptx/lexer.hpp"
#include "ptx/operands.hpp"

namespace kgrade::ptx {
namespace {

/// A body is taken to run up to the next function, so no mistake about braces can lose a `.loc`.
class OutlineReader {
public:
    explicit OutlineReader(std::string_view text) : lexer_(text) {}

    Outline read() {
        while (!lexer_.at(Token::end)) {
            const Token token = lexer_.take();
            if (token.kind != Token::directive) continue;
            try {
                read_directive(token.text);
            } catch (const SyntaxError&) {
                // An assembler would have refused it, so nothing that runs depends on it.
            }
        }
        return std::move(outline_);
    }

private:
    void read_directive(std::string_view directive) {
        if (directive == ".loc") {
            current_files().insert(parse_count(lexer_));
        } else if (directive == ".file") {
            const std::uint64_t number = parse_count(lexer_);
            outline_.paths.emplace(number, parse_path(lexer_));
        } else if (directive == ".func") {
            in_kernel_ = false;
        } else if (directive == ".entry") {
            in_kernel_ = false;
            read_kernel_header();
        }
    }

    FileNumbers& current_files() {
        if (in_kernel_) return outline_.kernels.back().files;
        return outline_.files_of_functions;
    }

    void read_kernel_header() {
        KernelOutline kernel{.name = std::string(lexer_.expect(Token::word, "the kernel's name"))};
        try {
            kernel.parameters = parse_parameters(lexer_);
            read_attributes(kernel);
        } catch (const SyntaxError&) {
            kernel.header_understood = false;
            while (!at_header_end()) lexer_.take();
        }
        if (!lexer_.accept("{")) return;
        outline_.kernels.push_back(std::move(kernel));
        in_kernel_ = true;
    }

    [[nodiscard]] bool at_header_end() const { return lexer_.at("{") || lexer_.at(";") || lexer_.at(Token::end); }

    void read_attributes(KernelOutline& kernel) {
        while (!at_header_end()) {
            const std::string_view attribute = lexer_.take().text;
            if (attribute == ".pragma") {
                lexer_.skip_past(";");
            } else if (attribute == ".maxntid") {
                kernel.largest_block = read_extents();
            }
        }
    }

    std::vector<std::uint64_t> read_extents() {
        std::vector<std::uint64_t> extents;
        do {
            extents.push_back(parse_count(lexer_));
        } while (lexer_.accept(","));
        return extents;
    }

    Lexer lexer_;
    Outline outline_;
    bool in_kernel_ = false;
};

}  // namespace

Outline read_outline(std::string_view text) { return OutlineReader(text).read(); }

}  // namespace kgrade::ptx
