/* Small files in the context's `kernel_cache`, for other processes. Each is named by a hash of all
 * that it depends on, has a checksum, and is replaced in one step. The folder is a convenience, so
 * a file that cannot be written is forgotten, and one that is damaged is absent. */
#ifndef WEIR_KEPT_FILE_H
#define WEIR_KEPT_FILE_H

#include "weir.h"

#define LARGEST_KEPT_FILE ((size_t)16 << 20)

/* Makes the folder if need be, and says whether files can be kept there. */
bool kept_folder_is_writable(const weir_context *context);

/* What was saved under the key, for the caller to free; or NULL. */
void *kept_file_load(weir_context *context, uint64_t key, size_t *size);
void kept_file_save(weir_context *context, uint64_t key, const void *bytes, size_t size);

#endif
