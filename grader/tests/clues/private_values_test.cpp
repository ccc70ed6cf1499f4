#include "tests/clues/kernel_study.hpp"

using namespace kgrade;
using namespace kgrade::testing;

TEST_CASE("a variable that one thread sets for all must be shared") {
    const std::pair<const char*, const char*> bodies[] = {
        {"int start = 0;\nif (t == 0) start = atomicAdd(out, 8);\nout[start + t] = 1;", "set_for_one_thread:4"},
        {"float top;\nif (threadIdx.x == 0) { top = in[r]; }\n__syncthreads(); out[r] = top;", "set_for_one_thread:4"},
        {"__shared__ int start;\nif (t == 0) start = atomicAdd(out, 8);\n__syncthreads(); out[start + t] = 1;", ""},
        {"int own = 0;\nif (t == 0) own = atomicAdd(out, 8);\nout[__shfl_sync(~0U, own, 0) + t] = 1;", ""},
        {"int own = 0;\nif (t == 0) own = atomicAdd(out, 8);\nif (t == 0) tile[0] = own;", ""},
        {"int own = 0;\nif (t == 0) own = atomicAdd(out, 1);\nif (t == 0 && own == 1) tile[0] = 1;", ""},
        {"int own = 0;\nif (t == 0) own = atomicAdd(out, 1);\nif (t != 0) return; out[own] = 1;", ""},
        {"int own = 0;\nif (t == 0) own = atomicAdd(out, 8);\nout[__shfl_sync(~0U, (int)own, 0) + t] = 1;", ""},
        {"float carry = 0;\nif (t == 0) carry = in[0];\nout[r] = in[r] + carry;", ""},
        {"float carry = 0;\nif (t == 0) { carry = in[0]; tile[0] = 0; }\n__syncthreads(); out[r] = carry;", ""},
    };
    for (const auto& [text, clue] : bodies) {
        const std::string body = text;
        CHECK_MESSAGE(clue_in(body, {Cause::wrong_values}) == clue, body);
    }
    CHECK_CONTAINS(said_in(bodies[0].first, {Cause::wrong_values}), "start is not __shared__");
}

TEST_CASE("a sum that stays in an inner variable, or is replaced by a shuffle, is named") {
    const std::pair<const char*, const char*> bodies[] = {
        {"float s = 0;\nfor (int c = 0; c < w; c++) { float s = 0; s += in[c]; }\nout[r] = s;", "hides_outer:5"},
        {"float s = 0;\nif (r < h) { float s = in[r]; }\nout[r] = s;", "hides_outer:5"},
        {"float s = 0;\nif (r < h) { float s = in[r]; tile[t] = s; }\nout[r] = s;", ""},
        {"for (int w = 0; w < w; w++) out[r] += 1;", "hides_parameter:4"},
        {"for (int w = 0; w < h; w++) out[r] += in[r * w + w];", "hides_parameter:4"},
        {"for (int w = 0; w < 8; w++) out[r] += tile[w] * tile[w];", ""},
        {"for (int i = 0; i < i; i++) out[r] += 1;", ""},
        {"const float s = 2;\nif (r < h) { float s = in[r]; }\nout[r] = s;", ""},
        {"float2 s = pair(0);\nif (r < h) { float2 s = pair(r); tile[t] = s.x; }\nout[r] = sum_of(s);", ""},
        {"float s = 0;\nif (r < h) { float& s = tile[t]; s += 1; }\nout[r] = s;", ""},
        {"float s = in[r];\nfor (int d = 4; d; d /= 2) s = __shfl_down_sync(~0U, s, d);\nout[r] = s;",
         "shuffle_replaces:5"},
        {"float s = in[r];\nfor (int d = 4; d; d /= 2) s = __shfl_down_sync(~0U, s, d) + s;\nout[r] = s;", ""},
        {"float s = in[r];\nfor (int d = 4; d; d /= 2) { s = __shfl_xor_sync(~0U, s, d); tile[t] += s; }", ""},
    };
    for (const auto& [text, clue] : bodies) {
        const std::string body = text;
        CHECK_MESSAGE(clue_in(body, {Cause::wrong_values}) == clue, body);
    }
}

TEST_CASE("a helper that changes only its copy of an argument is named at the call") {
    const auto clue_with = [](const std::string& helper, const std::string& call) {
        return first_clue("__device__ " + helper + "\n" + kernel_with("float s = 1; " + call + " out[r] = s;"),
                          {{Cause::wrong_values}});
    };
    const std::string returns =
        "float more(float v) { for (int d = 1; d < 4; d *= 2) v += __shfl_xor_sync(~0U, v, d); return v; }";
    CHECK(clue_with(returns, "more(s);") == "helper_changes_copy:5");
    CHECK(clue_with(returns, "s = more(s);").empty());
    CHECK(clue_with("void trade(float p, float q) { float o = p; p = q; q = o; }", "trade(s, tile[t]);") ==
          "helper_changes_copy:5");
    CHECK(clue_with("void trade(float& p, float &q) { float o = p; p = q; q = o; }", "trade(s, tile[t]);").empty());
    CHECK(clue_with("void put(float v, float* to) { v *= 2; *to = v; }", "put(s, out);").empty());
    CHECK(clue_with("void put(Matrix m, float v) { v *= 2; m.cells[0] = v; }", "put(all, s);").empty());
}
