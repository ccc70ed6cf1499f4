#include "emulator/linker/block_order.hpp"

#include <algorithm>
#include <numeric>
#include <utility>

namespace kgrade::emulator {
namespace {

/// An index into a function's basic blocks.
using BlockId = int;
constexpr BlockId no_block = -1;
constexpr int deepest_loop = 32;

struct BasicBlock {
    // Without any unconditional branch at its end, for which `next` stands. Empty for the block that closes a loop.
    Pc begin = 0;
    Pc end = 0;
    BlockId taken = no_block;  ///< Where the conditional branch at its end goes.
    BlockId next = no_block;

    [[nodiscard]] bool leads_to(BlockId block) const { return taken == block || next == block; }
    void redirect(BlockId from, BlockId to) {
        if (taken == from) taken = to;
        if (next == from) next = to;
    }
};

/// For each instruction, and for the end, the block that starts there if any does.
std::vector<BlockId> number_blocks(const std::vector<Instruction>& code) {
    constexpr BlockId unnumbered = 0;
    std::vector<BlockId> block_at(code.size() + 1, no_block);
    block_at[0] = unnumbered;
    for (Pc pc = 0; pc < code.size(); ++pc) {
        if (code[pc].flow == Flow::branch) block_at[code[pc].target] = unnumbered;
        if (code[pc].flow == Flow::branch || code[pc].flow == Flow::leave) block_at[pc + 1] = unnumbered;
    }
    BlockId count = 0;
    for (BlockId& block : block_at) {
        if (block == no_block) continue;
        block = count;
        ++count;
    }
    return block_at;
}

std::vector<BasicBlock> split_into_blocks(const std::vector<Instruction>& code) {
    const std::vector<BlockId> block_at = number_blocks(code);
    std::vector<BasicBlock> blocks;
    for (Pc pc = 0; pc < code.size(); ++pc) {
        if (block_at[pc] != no_block) blocks.push_back({.begin = pc});
        blocks.back().end = pc + 1;
    }
    for (BasicBlock& block : blocks) {
        const Instruction& last = code[block.end - 1];
        if (last.flow == Flow::leave) continue;
        if (last.flow == Flow::branch && !last.guard) {
            block.next = block_at[last.target];
            --block.end;
            continue;
        }
        block.next = block_at[block.end];
        if (last.flow == Flow::branch) block.taken = block_at[last.target];
    }
    return blocks;
}

/// Blocks that can all reach each other. The first is the header, by which they are entered.
using Component = std::vector<BlockId>;

/// Tarjan's algorithm, without recursion, since the text decides how deep it would go.
class ComponentFinder {
public:
    explicit ComponentFinder(const std::vector<BasicBlock>& blocks) : blocks_(blocks) {}

    /// Among `members`, those that the first of them reaches. Later components come first.
    std::vector<Component> find(const std::vector<BlockId>& members) {
        visits_.resize(blocks_.size());
        ++search_;
        for (const BlockId member : members) visits_[member] = {.search = search_};
        visited_ = 0;

        std::vector<Component> found;
        enter(members[0]);
        while (!path_.empty()) {
            const BlockId block = path_.back();
            const int edge = visits_[block].edges_followed++;
            if (edge == 0) {
                follow(block, blocks_[block].taken);
            } else if (edge == 1) {
                follow(block, blocks_[block].next);
            } else {
                leave(block, found);
            }
        }
        return found;
    }

private:
    struct Visit {
        int search = 0;  ///< The latest in which the block was a member.
        int number = 0;  ///< In the order of the visits. Zero before its own.
        int lowest = 0;  ///< The lowest number of an open block that it reaches.
        int edges_followed = 0;
        bool open = false;  ///< Visited, and in no component yet.
    };

    void enter(BlockId block) {
        ++visited_;
        visits_[block] = {.search = search_, .number = visited_, .lowest = visited_, .open = true};
        path_.push_back(block);
        open_.push_back(block);
    }

    void follow(BlockId from, BlockId to) {
        if (to == no_block || visits_[to].search != search_) return;
        if (visits_[to].number == 0) {
            enter(to);
        } else if (visits_[to].open) {
            note_reach(from, visits_[to].number);
        }
    }

    void leave(BlockId block, std::vector<Component>& found) {
        const Visit& visit = visits_[block];
        path_.pop_back();
        if (!path_.empty()) note_reach(path_.back(), visit.lowest);
        if (visit.lowest != visit.number) return;

        const auto header = std::find(open_.rbegin(), open_.rend(), block).base() - 1;
        found.emplace_back(header, open_.end());
        open_.erase(header, open_.end());
        for (const BlockId member : found.back()) visits_[member].open = false;
    }

    void note_reach(BlockId block, int number) { visits_[block].lowest = std::min(visits_[block].lowest, number); }

    const std::vector<BasicBlock>& blocks_;
    std::vector<Visit> visits_;  ///< By block.
    std::vector<BlockId> path_;
    std::vector<BlockId> open_;
    int search_ = 0;
    int visited_ = 0;
};

/// A weak topological order: the components in order, and each loop ordered in turn without its back edges. Those go
/// through a block that is added at the loop's end.
class BlockSorter {
public:
    explicit BlockSorter(std::vector<BasicBlock>& blocks) : blocks_(blocks), finder_(blocks) {}

    std::vector<BlockId> sort() {
        std::vector<BlockId> everything(blocks_.size());
        std::iota(everything.begin(), everything.end(), 0);
        arrange(everything, 0);
        return std::move(order_);
    }

private:
    void arrange(const std::vector<BlockId>& members, int depth) {
        const std::vector<Component> components = finder_.find(members);
        for (auto component = components.rbegin(); component != components.rend(); ++component) {
            const BlockId header = component->front();
            const bool is_loop = component->size() > 1 || blocks_[header].leads_to(header);
            if (is_loop && depth < deepest_loop) {
                arrange_loop(*component, depth);
            } else {
                for (const BlockId member : *component) order_.push_back(member);
            }
        }
    }

    void arrange_loop(const Component& loop, int depth) {
        const BlockId header = loop.front();
        const auto closer = static_cast<BlockId>(blocks_.size());
        blocks_.push_back({.next = header});
        for (const BlockId member : loop) blocks_[member].redirect(header, closer);
        arrange(loop, depth + 1);
        order_.push_back(closer);
    }

    std::vector<BasicBlock>& blocks_;
    ComponentFinder finder_;
    std::vector<BlockId> order_;
};

/// Moves a block's instructions to the end of `ordered`, with blocks as their branches' targets.
void append_block(std::vector<Instruction>& ordered, std::vector<Instruction>& code, BasicBlock block,
                  BlockId following) {
    for (Pc pc = block.begin; pc < block.end; ++pc) ordered.push_back(std::move(code[pc]));
    if (block.taken != no_block) {
        Instruction& branch = ordered.back();
        if (block.taken == following) {
            std::swap(block.taken, block.next);
            branch.guard.negated = !branch.guard.negated;
        }
        branch.target = block.taken;
    }
    if (block.next != no_block && block.next != following) {
        const std::uint32_t line = ordered.empty() ? code[block.begin].line : ordered.back().line;
        ordered.push_back({.flow = Flow::branch, .target = static_cast<Pc>(block.next), .line = line});
    }
}

}  // namespace

std::vector<Instruction> order_blocks(std::vector<Instruction> code) {
    std::vector<BasicBlock> blocks = split_into_blocks(code);
    const std::vector<BlockId> order = BlockSorter(blocks).sort();
    std::vector<Instruction> ordered;
    std::vector<Pc> block_starts(blocks.size());
    for (std::size_t i = 0; i < order.size(); ++i) {
        const BlockId following = i + 1 < order.size() ? order[i + 1] : no_block;
        block_starts[order[i]] = ordered.size();
        append_block(ordered, code, blocks[order[i]], following);
    }
    for (Instruction& instruction : ordered) {
        if (instruction.flow == Flow::branch) instruction.target = block_starts[instruction.target];
    }
    return ordered;
}

}  // namespace kgrade::emulator
