// A confined program's standard streams, passed to and from kgrade's own as they come. The program never holds the
// terminal, so it cannot type into it, and kgrade knows where a line of its own may go.
#pragma once

#include <poll.h>

#include <cstdio>
#include <functional>
#include <optional>
#include <string>
#include <vector>

#include "system/descriptor.hpp"

namespace kgrade {

class PassedStreams {
public:
    /// `before_output` is called before anything of the program's is written.
    explicit PassedStreams(std::function<void()> before_output);

    // The children's ends.
    [[nodiscard]] int input() const;
    [[nodiscard]] int output() const { return outputs_.front().pipe.theirs.get(); }
    [[nodiscard]] int errors() const { return outputs_.back().pipe.theirs.get(); }

    /// What `pass_on` has work for once it is ready.
    [[nodiscard]] std::vector<pollfd> watched() const;
    /// Does not wait for more than has arrived. False if nothing was printed.
    bool pass_on();

    /// Whether the program has left a line unfinished where kgrade's standard error goes.
    [[nodiscard]] bool is_in_mid_line() const { return outputs_.back().is_in_mid_line; }

private:
    struct Output {
        std::FILE* destination;
        DescriptorPair pipe = make_pipe();
        bool is_in_mid_line = false;
    };

    [[nodiscard]] bool awaits_typing() const;
    void pass_typing_on();
    bool pass_on(Output& output);

    std::function<void()> before_output_;
    std::vector<Output> outputs_;           ///< Only one if both go to the same place, which keeps their order.
    std::optional<DescriptorPair> typing_;  ///< Only from a terminal. Any other input is the program's own.
    std::string typed_;                     ///< What the program has no room for yet.
};

}  // namespace kgrade
