#include "problem/watched_oracle.hpp"

#include <utility>

namespace kgrade {
namespace {

class WatchedOracle final : public Oracle {
public:
    WatchedOracle(std::shared_ptr<const Oracle> oracle, ShowPasses show)
        : oracle_(std::move(oracle)), show_(std::move(show)) {}

    [[nodiscard]] OracleAnswer answer(const OracleQuery& query) const override {
        OracleQuery watched = query;
        watched.show_share = [this](double share) { show_(finished_, share); };
        watched.show_share(0);
        OracleAnswer result = oracle_->answer(watched);
        ++finished_;
        return result;
    }

    [[nodiscard]] std::string digest() const override { return oracle_->digest(); }
    [[nodiscard]] std::string file() const override { return oracle_->file(); }
    [[nodiscard]] bool is_one_pass() const override { return oracle_->is_one_pass(); }

private:
    std::shared_ptr<const Oracle> oracle_;
    ShowPasses show_;
    mutable int finished_ = 0;
};

}  // namespace

std::shared_ptr<const Oracle> watched_oracle(std::shared_ptr<const Oracle> oracle, ShowPasses show) {
    return std::make_shared<WatchedOracle>(std::move(oracle), std::move(show));
}

}  // namespace kgrade
