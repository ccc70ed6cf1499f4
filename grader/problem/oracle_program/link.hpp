// The process's end of the socket. Under gVisor the watch's ticks interrupt a wait on it, in spite of SA_RESTART.
#pragma once

#include <sys/socket.h>
#include <unistd.h>
#include <unwind.h>

#include <cstddef>
#include <cstring>

#include "problem/oracle_program/messages.hpp"

namespace kgrade::oracle_program {

inline void receive_bytes(void* data, std::size_t bytes) {
    for (std::size_t done = 0; done < bytes;) {
        const ssize_t got =
            TEMP_FAILURE_RETRY(recv(socket_descriptor, static_cast<char*>(data) + done, bytes - done, 0));
        if (got <= 0) _exit(0);
        done += got;
    }
}

inline void send_bytes(const void* data, std::size_t bytes) {
    for (std::size_t done = 0; done < bytes;) {
        const ssize_t sent =
            TEMP_FAILURE_RETRY(send(socket_descriptor, static_cast<const char*>(data) + done, bytes - done, 0));
        if (sent <= 0) _exit(0);
        done += sent;
    }
}

/// The request is left on the socket.
inline Request next_request() {
    Request request;
    if (TEMP_FAILURE_RETRY(recv(socket_descriptor, &request, sizeof request, MSG_PEEK | MSG_WAITALL)) <= 0) _exit(0);
    return request;
}

inline _Unwind_Reason_Code note_frame(_Unwind_Context* context, void* into) {
    Reply& reply = *static_cast<Reply*>(into);
    int was_interrupted = 0;
    const std::uint64_t next = _Unwind_GetIPInfo(context, &was_interrupted);
    // A return address may already belong to the line after the call.
    reply.frames[reply.frame_count++] = was_interrupted != 0 ? next : next - 1;
    return reply.frame_count < Reply::most_frames ? _URC_NO_REASON : _URC_END_OF_STACK;
}

/// Also for a signal handler, so it allocates nothing.
inline void report_fault(Reply reply, const char* text = "") {
    std::strncpy(reply.text, text, sizeof reply.text - 1);
    _Unwind_Backtrace(note_frame, &reply);
    send_bytes(&reply, sizeof reply);
}

[[noreturn]] inline void give_up(const Reply& reply, const char* text = "") {
    report_fault(reply, text);
    _exit(1);
}

}  // namespace kgrade::oracle_program
