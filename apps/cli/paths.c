/* What a path looks like. Whether it is safe to write there is for the library to say. */
#include "paths.h"

#include <string.h>
#include <sys/stat.h>

static const char *file_name(const char *path) {
    const char *slash = strrchr(path, '/');
    return slash ? slash + 1 : path;
}

bool path_is_standard(const char *path) {
    return path && strcmp(path, "-") == 0;
}

const char *path_extension(const char *path) {
    const char *dot = strrchr(file_name(path), '.');
    return dot ? dot + 1 : "";
}

bool path_is_stream(const char *path) {
    struct stat status;
    return stat(path, &status) == 0 && !S_ISREG(status.st_mode);
}
