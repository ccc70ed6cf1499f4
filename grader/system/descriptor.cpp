#include "system/descriptor.hpp"

#include <fcntl.h>
#include <poll.h>
#include <sys/socket.h>

#include <cerrno>

#include "system/error.hpp"

namespace kgrade {
namespace {

template <class Byte, class Step>
Transfer transfer(int socket, std::span<Byte> data, short event, Clock::time_point deadline, Step step) {
    while (!data.empty()) {
        const ssize_t moved = step(data);
        if (moved > 0) {
            data = data.subspan(static_cast<std::size_t>(moved));
            continue;
        }
        if (moved == 0 || (errno != EAGAIN && errno != EINTR)) return Transfer::closed;
        if (Clock::now() >= deadline) return Transfer::late;
        throw_if_interrupted();
        pollfd ready{socket, event, 0};
        poll(&ready, 1, 50);
    }
    return Transfer::done;
}

}  // namespace

DescriptorPair make_pipe() {
    int ends[2];
    if (pipe2(ends, O_CLOEXEC) != 0) throw_system_error("cannot make a pipe");
    return {Descriptor(ends[0]), Descriptor(ends[1])};
}

DescriptorPair make_socket_pair() {
    int ends[2];
    if (socketpair(AF_UNIX, SOCK_STREAM | SOCK_CLOEXEC, 0, ends) != 0) throw_system_error("cannot make a socket pair");
    return {Descriptor(ends[0]), Descriptor(ends[1])};
}

Transfer receive_all(int socket, std::span<std::byte> data, Clock::time_point deadline) {
    return transfer(socket, data, POLLIN, deadline,
                    [&](std::span<std::byte> rest) { return recv(socket, rest.data(), rest.size(), MSG_DONTWAIT); });
}

Transfer send_all(int socket, std::span<const std::byte> data, Clock::time_point deadline) {
    return transfer(socket, data, POLLOUT, deadline, [&](std::span<const std::byte> rest) {
        return send(socket, rest.data(), rest.size(), MSG_DONTWAIT | MSG_NOSIGNAL);
    });
}

}  // namespace kgrade
