/* Names and paths. */
#include "basics.h"

#include <errno.h>
#include <ftw.h>
#include <stdio.h>
#include <string.h>

size_t find_name(const char *const *names, size_t count, const char *name) {
    size_t place = 0;
    while (place < count && strcmp(names[place], name) != 0)
        place++;
    return place;
}

name_list list_names(const char *(*name)(size_t number)) {
    name_list list = {""};
    for (size_t i = 0; name(i); i++) {
        size_t length = strlen(list.text);
        const char *separator = name(i + 1) ? ", " : " or ";
        snprintf(list.text + length, sizeof list.text - length, "%s%s", i ? separator : "",
                 name(i));
    }
    return list;
}

path path_in(const char *folder, const char *name) {
    path joined;
    if (snprintf(joined.text, sizeof joined.text, "%s/%s", folder, name) >= (int)sizeof joined.text)
        *joined.text = '\0';
    return joined;
}

static int remove_entry(const char *name, const struct stat *status, int kind, struct FTW *place) {
    (void)status, (void)kind, (void)place;
    (void)remove(name);
    return 0;
}

void remove_tree(const char *top) {
    nftw(top, remove_entry, 16, FTW_DEPTH | FTW_PHYS);
}

weir_status fail_on(const char *name, const char *action, weir_error *error) {
    return weir_fail(error, WEIR_SYSTEM, "%s: cannot %s: %s", name, action, strerror(errno));
}
