/* Reading a text or a list of patterns, as plain bytes. */
#include "study.h"

#include <errno.h>
#include <string.h>
#include <unistd.h>
#include <zlib.h>

static weir_status read_rest(weir_context *context, gzFile stream, study_file *file,
                             weir_error *error) {
    for (size_t room = 1 << 16;; room *= 2) {
        void *larger = NULL;
        if (room > (size_t)1 << 30)
            return weir_fail(error, WEIR_BAD_INPUT, "%s: a study takes under 1 GiB", file->name);
        weir_status status = weir_allocate(context, room, &larger, error);
        if (status != WEIR_OK)
            return status;
        if (file->bytes)
            memcpy(larger, file->bytes, file->size);
        weir_free(context, file->bytes);
        file->bytes = larger;
        file->size += gzfread(file->bytes + file->size, 1, room - file->size, stream);
        int code = Z_OK;
        gzerror(stream, &code);
        if (code == Z_ERRNO)
            return weir_fail(error, WEIR_SYSTEM, "%s: cannot read: %s", file->name,
                             strerror(errno));
        if (code != Z_OK)
            return weir_fail(error, WEIR_BAD_INPUT, "%s: the gzip data is damaged or cut short",
                             file->name);
        if (file->size < room)
            return WEIR_OK;
    }
}

weir_status study_read_file(weir_context *context, const char *path, study_file *file,
                            weir_error *error) {
    bool standard = strcmp(path, "-") == 0;
    *file = (study_file){.name = standard ? "standard input" : path};
    gzFile stream = standard ? gzdopen(dup(STDIN_FILENO), "rb") : gzopen(path, "rbe");
    if (!stream)
        return weir_fail(error, WEIR_SYSTEM, "%s: cannot open: %s", file->name, strerror(errno));
    weir_status status = read_rest(context, stream, file, error);
    gzclose(stream);
    return status;
}
