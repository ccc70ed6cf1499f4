// kgrade-worker: carries out kgrade's orders until the socket closes.
#include <unistd.h>

#include <cstdio>

#include "worker/channel.hpp"
#include "worker/worker.hpp"

int main() {
    using namespace kgrade;
    std::setvbuf(stdout, nullptr, _IOLBF, 0);
    Worker worker;
    while (const std::optional<Order> order = receive_order(order_socket)) {
        if (!send_answer(order_socket, worker.answer(*order))) break;
    }
    _exit(0);  // A kernel may still be running, and tidying up would wait for it.
}
