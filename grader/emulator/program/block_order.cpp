#include "emulator/program/block_order.hpp"

#include <algorithm>
#include <utility>

namespace kgrade::emulator {
namespace {

constexpr int none = -1;
constexpr int deepest_loop = 32;

struct BasicBlock {
    Pc begin = 0, end = 0;  ///< Empty for the block that closes a loop.
    int taken = none, next = none;
};

std::vector<BasicBlock> split(const std::vector<Instruction>& code) {
    std::vector<int> block_at(code.size() + 1, none);
    block_at[0] = 0;
    for (Pc pc = 0; pc < code.size(); ++pc) {
        if (code[pc].flow == Flow::branch) block_at[code[pc].target] = 0;
        if (code[pc].flow == Flow::branch || code[pc].flow == Flow::leave) block_at[pc + 1] = 0;
    }
    std::vector<BasicBlock> blocks;
    for (Pc pc = 0; pc < code.size(); ++pc) {
        if (block_at[pc] != none) {
            block_at[pc] = static_cast<int>(blocks.size());
            blocks.push_back({pc});
        }
        blocks.back().end = pc + 1;
    }
    for (BasicBlock& block : blocks) {
        const Instruction& last = code[block.end - 1];
        if (last.flow == Flow::branch && !last.guard) {
            block.next = block_at[last.target];
            --block.end;
        } else if (last.flow != Flow::leave) {
            block.next = block_at[block.end];
            if (last.flow == Flow::branch) block.taken = block_at[last.target];
        }
    }
    return blocks;
}

/// A weak topological order: strongly connected components in order, each one ordered in turn without its header.
class Sorter {
public:
    explicit Sorter(std::vector<BasicBlock>& blocks) : blocks_(blocks) {}

    std::vector<int> sort() {
        std::vector<int> everything(blocks_.size());
        for (std::size_t i = 0; i < everything.size(); ++i) everything[i] = static_cast<int>(i);
        arrange(everything, 0);
        return std::move(order_);
    }

private:
    struct Visit {
        int round = 0, number = 0, lowest = 0;
        bool open = false;
    };

    /// Tarjan's algorithm within `members`, from the first of them. Later components come first, each header first.
    std::vector<std::vector<int>> components(const std::vector<int>& members) {
        visits_.resize(blocks_.size());
        ++round_;
        for (const int member : members) visits_[member] = {round_};
        std::vector<std::vector<int>> found;
        std::vector<int> open;
        std::vector<std::pair<int, int>> path{{members[0], 0}};
        for (int count = 0; !path.empty();) {
            const int block = path.back().first;
            const int step = path.back().second++;
            Visit& visit = visits_[block];
            if (step == 0) {
                ++count;
                visit = {round_, count, count, true};
                open.push_back(block);
            }
            if (step < 2) {
                const int successor = step == 0 ? blocks_[block].taken : blocks_[block].next;
                if (successor == none || visits_[successor].round != round_) continue;
                if (visits_[successor].number == 0) path.emplace_back(successor, 0);
                if (visits_[successor].open) visit.lowest = std::min(visit.lowest, visits_[successor].number);
                continue;
            }
            path.pop_back();
            if (!path.empty()) {
                int& lowest = visits_[path.back().first].lowest;
                lowest = std::min(lowest, visit.lowest);
            }
            if (visit.lowest != visit.number) continue;
            const auto header = std::find(open.rbegin(), open.rend(), block).base() - 1;
            for (const int member : found.emplace_back(header, open.end())) visits_[member].open = false;
            open.erase(header, open.end());
        }
        return found;
    }

    void arrange(const std::vector<int>& members, int depth) {
        const auto found = components(members);
        for (auto component = found.rbegin(); component != found.rend(); ++component) {
            const int header = component->front();
            const bool loops =
                component->size() > 1 || blocks_[header].taken == header || blocks_[header].next == header;
            if (!loops || depth == deepest_loop) {
                order_.insert(order_.end(), component->begin(), component->end());
                continue;
            }
            const int closer = static_cast<int>(blocks_.size());
            blocks_.push_back({.next = header});
            for (const int member : *component) {
                if (blocks_[member].taken == header) blocks_[member].taken = closer;
                if (blocks_[member].next == header) blocks_[member].next = closer;
            }
            arrange(*component, depth + 1);
            order_.push_back(closer);
        }
    }

    std::vector<BasicBlock>& blocks_;
    std::vector<Visit> visits_;
    std::vector<int> order_;
    int round_ = 0;
};

}  // namespace

std::vector<Instruction> order_blocks(std::vector<Instruction> code) {
    std::vector<BasicBlock> blocks = split(code);
    const std::vector<int> order = Sorter(blocks).sort();
    std::vector<Instruction> ordered;
    std::vector<Pc> starts(blocks.size());
    for (std::size_t i = 0; i < order.size(); ++i) {
        BasicBlock block = blocks[order[i]];
        const int following = i + 1 < order.size() ? order[i + 1] : none;
        starts[order[i]] = ordered.size();
        for (Pc pc = block.begin; pc < block.end; ++pc) ordered.push_back(std::move(code[pc]));
        if (block.taken != none) {
            if (block.taken == following) {
                std::swap(block.taken, block.next);
                ordered.back().guard.negated = !ordered.back().guard.negated;
            }
            ordered.back().target = block.taken;
        }
        if (block.next != none && block.next != following) {
            const std::uint32_t line = ordered.empty() ? code[block.begin].line : ordered.back().line;
            ordered.push_back({.flow = Flow::branch, .target = static_cast<std::uint32_t>(block.next), .line = line});
        }
    }
    for (Instruction& instruction : ordered) {
        if (instruction.flow == Flow::branch) instruction.target = starts[instruction.target];
    }
    return ordered;
}

}  // namespace kgrade::emulator
