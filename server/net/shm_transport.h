// Messages that travel through shared memory (protocol.md 1.10). A client's bytes are copied out
// before anything looks at them, so nothing that it does to the memory can matter afterwards.
#pragma once

#include "base/platform/shared_memory.h"
#include "protocol/msgpack_writer.h"
#include "server/net/receive_buffer.h"

enum { SHM_INWARD = 4 << 20, SHM_OUTWARD = 36 << 20 }; // a 4K picture fits

typedef enum NoticeKind {
    NOTICE_NONE,
    NOTICE_PIECE = 3,
    NOTICE_SHARE,
    NOTICE_RUN,
    NOTICE_PARTS
} NoticeKind;

// A message about the transport: [kind, offset, size].
typedef struct Notice {
    NoticeKind kind;
    uint64_t offset, size;
} Notice;

typedef struct ShmTransport {
    SharedMemory memory;
    ReceiveBuffer receive_buffer; // the client's pieces, end to end
    Text piece;                   // what is still to be copied of the present one
    Notice run;                   // the open run, if it has a kind
    size_t taken;                 // of the run's bytes
    size_t copied;                // for the caller to count, and reset
    size_t charged;               // the memory that has been touched
    bool lent;                    // the outward part holds a piece that has no receipt
    bool takes_parts;             // the client can read a piece while it is copied in
} ShmTransport;

// Its kind is NOTICE_NONE for any other message.
Notice notice_read(const Incoming *incoming);
void notice_write(MsgpackWriter *writer, Notice notice);

// Sends the memory to the peer of `socket`. NULL, with nothing sent, if there is none to spare.
ShmTransport *shm_offer(intptr_t socket);
// Takes up an announced piece or run, which must come after the last is used up.
bool shm_begin(ShmTransport *shm, Notice notice, Error *error);
// Ends the open run, unless `next`, the socket's next message, only announces it again.
void shm_end_run(ShmTransport *shm, Notice next);
// Copies from the present piece until a message is whole. `receive_buffer` then has it.
ScanResult shm_next(ShmTransport *shm, size_t max_message, Incoming *incoming, Error *error);
// If it pays and there is room, moves `output` into the memory and leaves a notice in its place.
// `socket` has nothing else to send, and gets word of each part as it is ready; or it is -1.
void shm_lend(ShmTransport *shm, MsgpackWriter *output, intptr_t socket);
