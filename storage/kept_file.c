/* A kept file is a header, and then its bytes. */
#include "kept_file.h"

#include "context.h"
#include "store.h"

#include <fcntl.h>
#include <inttypes.h>
#include <libgen.h>
#include <limits.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/stat.h>
#include <unistd.h>

typedef struct kept_header {
    uint64_t size, checksum;
} kept_header;

static bool find_path(const weir_context *context, uint64_t key, char path[PATH_MAX]) {
    const char *folder = context->options.kernel_cache;
    return folder && snprintf(path, PATH_MAX, "%s/%016" PRIx64, folder, key) < PATH_MAX;
}

bool kept_folder_is_writable(const weir_context *context) {
    const char *folder = context->options.kernel_cache;
    char parent[PATH_MAX];
    if (!folder || snprintf(parent, sizeof parent, "%s", folder) >= PATH_MAX)
        return false;
    (void)mkdir(dirname(parent), 0700); /* a new account has no ~/.cache */
    (void)mkdir(folder, 0700);
    return access(folder, W_OK | X_OK) == 0;
}

void *kept_file_load(weir_context *context, uint64_t key, size_t *size) {
    char path[PATH_MAX];
    file file = {0};
    kept_header header = {0};
    void *bytes = NULL;
    bool sound = find_path(context, key, path) &&
                 file_open(&file, context, path, O_RDONLY | O_NONBLOCK, NULL) == WEIR_OK &&
                 file_read(&file, 0, &header, sizeof header, NULL) == WEIR_OK &&
                 header.size <= LARGEST_KEPT_FILE && (bytes = malloc(header.size + 1)) &&
                 file_read(&file, sizeof header, bytes, header.size, NULL) == WEIR_OK &&
                 store_checksum(bytes, header.size, key) == header.checksum;
    file_close(&file);
    *size = header.size;
    if (sound)
        return bytes;
    free(bytes);
    return NULL;
}

void kept_file_save(weir_context *context, uint64_t key, const void *bytes, size_t size) {
    char path[PATH_MAX];
    file file = {0};
    kept_header header = {size, store_checksum(bytes, size, key)};
    if (kept_folder_is_writable(context) && find_path(context, key, path) &&
        file_draft(&file, context, path, NULL) == WEIR_OK &&
        file_write(&file, 0, &header, sizeof header, NULL) == WEIR_OK &&
        file_write(&file, sizeof header, bytes, size, NULL) == WEIR_OK)
        (void)file_publish(&file, NULL);
    file_close(&file);
}
