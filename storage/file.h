/* Files whose failures have names: scratch files that no exit can leave behind, and drafts that
 * replace their destination in one step. Both are nameless where the file system allows. */
#ifndef WEIR_FILE_H
#define WEIR_FILE_H

#include "weir.h"

#include <sys/types.h>

/* A zeroed file is closed. */
typedef struct file {
    weir_context *context;
    int descriptor;
    char *name;                      /* for messages; NULL when closed */
    struct destination *destination; /* of an output, until it is published */
    char *temporary;                 /* a draft's name, while it has one */
} file;

/* Opens an existing file with open(2)'s flags. */
weir_status file_open(file *file, weir_context *context, const char *path, int flags,
                      weir_error *error);

/* Sets `*type` to S_IFREG, S_IFDIR and so on, or to 0 if nothing is there. It fails if the system
 * cannot tell, which must not pass for that. */
weir_status file_look_up(const char *path, mode_t *type, weir_error *error);

/* Takes a copy of a descriptor. */
weir_status file_attach(file *file, weir_context *context, int descriptor, const char *name,
                        weir_error *error);

/* The folder for scratch files while writing `store`, which may be NULL; for the caller to free. */
weir_status file_scratch_folder(const weir_context *context, const char *store, char **folder,
                                weir_error *error);

/* A NULL `folder` is the usual one. */
weir_status file_scratch(file *file, weir_context *context, const char *folder, weir_error *error);

/* The calls that open outputs, each of which must get past the guard. A draft is what file_publish
 * will put at `path`, or at the end of its links; anything there must be a regular file. */
weir_status file_draft(file *file, weir_context *context, const char *path, weir_error *error);

/* It replaces only a store, which may be open, or an empty file. */
weir_status file_draft_store(file *file, weir_context *context, const char *path,
                             weir_error *error);

/* A draft, unless `path` is a device, a pipe or a descriptor's name, which is written in place. */
weir_status file_output(file *file, weir_context *context, const char *path, weir_error *error);
weir_status file_attach_output(file *file, weir_context *context, int descriptor, const char *name,
                               weir_error *error);

/* For an output in place there is nothing to do. */
weir_status file_publish(file *file, weir_error *error);

/* Turns direct I/O on where the file system both accepts and honours it, and says whether. */
bool file_try_direct_io(const file *file);

/* Takes the disk for a file's first bytes, where the file system can. */
weir_status file_reserve(const file *file, uint64_t bytes, weir_error *error);

/* Gives the disk back under some bytes of a scratch file, where the file system can. */
void file_punch(const file *file, uint64_t offset, uint64_t bytes);

/* All of `bytes`, or a failure. */
weir_status file_read(const file *file, uint64_t offset, void *buffer, size_t bytes,
                      weir_error *error);
weir_status file_write(const file *file, uint64_t offset, const void *buffer, size_t bytes,
                       weir_error *error);

/* For pipes too, at the descriptor's own position; a wait can be cancelled. Reading stops short of
 * `capacity` only at the end of the file. */
weir_status file_read_next(const file *file, void *buffer, size_t capacity, size_t *bytes,
                           weir_error *error);
weir_status file_write_next(const file *file, const void *buffer, size_t bytes, weir_error *error);

/* Discards a draft that was not published. */
void file_close(file *file);

#endif
