/* A machine that fails. A program linked with this has its own malloc, pread, io_uring_submit and
 * so on, which pass each call on to the real one unless it is chosen to fail. So the library needs
 * no hooks, and the allocations of libc, zlib and libarchive fail too. Its fsync does nothing. */
#ifndef WEIR_TEST_INJECTOR_H
#define WEIR_TEST_INJECTOR_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

/* A call may be of several kinds. Reads and writes include those on io_uring. */
enum {
    CALL_ALLOCATE = 1 << 0, /* the malloc family and mmap */
    CALL_THREAD = 1 << 1,
    CALL_READ = 1 << 2,
    CALL_WRITE = 1 << 3,
    CALL_SYNC = 1 << 4,
    CALL_RENAME = 1 << 5,
    CALL_LINK = 1 << 6,
    CALL_OPEN = 1 << 7,
    CALL_CREATE = 1 << 8,   /* an open that makes a file */
    CALL_NAMELESS = 1 << 9, /* with O_TMPFILE */
    CALL_RESERVE = 1 << 10, /* fallocate, to take disk */
    CALL_PUNCH = 1 << 11,   /* and to give it back */
    CALL_LOOK_UP = 1 << 12, /* stat, fstat and access */
    CALL_LOCK = 1 << 13,
    CALL_UNLINK = 1 << 14,
    CALL_CLOSE = 1 << 15,
    CALL_WAIT = 1 << 16, /* for a descriptor or a completion */
    CALL_RING_SETUP = 1 << 17,
    CALL_RING_SUBMIT = 1 << 18,
    CALL_ASK_DIRECT = 1 << 19, /* turning O_DIRECT on */
    CALL_DIRECT_READ = 1 << 20,
    CALL_DIRECT_WRITE = 1 << 21
};

typedef struct fault {
    unsigned calls; /* the kinds that are counted */
    uint64_t first; /* the one that fails, from 1; or 0 for none */
    bool onward;    /* so do all later ones; with EINTR, each once */
    int error;      /* 0 halves a transfer, as ENOSPC does to the first */
    int signal;     /* if any, it is raised before the call, which does not fail */
    size_t spared;  /* allocations of up to so many bytes are not counted */
    unsigned lacks; /* kinds that the file system never supports */
} fault;

typedef struct injection {
    uint64_t calls, struck;
    int64_t blocks, mapped_bytes; /* taken meanwhile, and not given back */
} injection;

/* Between these, only the code under test should run. */
void injector_start(fault fault);
injection injector_stop(void);

/* Started and not joined, at any time. */
int injector_threads(void);

#endif
