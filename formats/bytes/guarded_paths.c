/* Tells the guard which files a list of paths brings in, now or on the next run: the files
 * themselves, the parts of a folder, and the companions of a Graphalytics graph or a WebGraph. A
 * path that cannot be looked up is left for its reader to report. */
#include "fail.h"
#include "file_names.h"
#include "guard.h"

#include <dirent.h>
#include <stdio.h>
#include <stdlib.h>
#include <unistd.h>

struct weir_guard {
    weir_context *context;
    weir_paths paths;
    guarded_input input;
};

static bool leads_to(const char *path, const destination *output) {
    destination found;
    return destination_find(&found, path, NULL) == WEIR_OK && destinations_are_same(output, &found);
}

/* The files of the kinds from `first` to `last` beside `model`, which `input` stands for. */
static weir_status check_companions(const char *input, const char *model, file_kind first,
                                    file_kind last, const destination *output, weir_error *error) {
    file_name path;
    for (file_kind kind = first; kind <= last; kind++)
        for (const char *packings = CONTAINER_ENDINGS; name_beside(model, kind, &packings, &path);)
            if (leads_to(path.text, output))
                return weir_fail(error, WEIR_BAD_ARGUMENT,
                                 "%s: writing there would %s %s, which is read along with %s",
                                 output->name, output->old.st_mode ? "replace" : "make", path.text,
                                 input);
    return WEIR_OK;
}

static weir_status check_webgraph(const char *path, bool exists, const destination *output,
                                  weir_error *error) {
    file_name model, properties;
    if (!name_in_webgraph(path, exists, &model) ||
        name_find_beside(model.text, FILE_PROPERTIES, &properties, NULL) != WEIR_OK ||
        !*properties.text)
        return WEIR_OK;
    return check_companions(path, model.text, FILE_PROPERTIES, FILE_WEBGRAPH, output, error);
}

static bool is_part(const char *name) {
    return name_kind(name, "") != FILE_ASIDE;
}

/* A part may be a link to the output, and of a descriptor only the file is known. */
static weir_status check_parts(const char *folder, const destination *output, weir_error *error) {
    DIR *listing = opendir(folder);
    if (!listing)
        return WEIR_OK;
    weir_status status = WEIR_OK;
    struct stat part;
    for (const struct dirent *entry; status == WEIR_OK && (entry = readdir(listing));)
        if (fstatat(dirfd(listing), entry->d_name, &part, 0) == 0 &&
            destination_is_file(output, &part) && is_part(entry->d_name))
            status = weir_fail(error, WEIR_BAD_ARGUMENT,
                               "%s: writing there would %s %s, a part of the input folder %s",
                               output->name, output->in_place ? "change" : "replace", entry->d_name,
                               folder);
    closedir(listing);
    return status;
}

static weir_status check_folder(const char *folder, const struct stat *status,
                                const destination *output, weir_error *error) {
    if (S_ISREG(output->old.st_mode))
        return check_parts(folder, output, error);
    if (destination_is_in(output, status) && is_part(destination_file_name(output)))
        return weir_fail(error, WEIR_BAD_ARGUMENT,
                         "%s: the next run would read this as a part of the input folder %s (put "
                         "it elsewhere, or begin its name with _)",
                         output->name, folder);
    return WEIR_OK;
}

// NOLINTNEXTLINE(misc-no-recursion): to a depth of MOST_PARTITIONS
static weir_status check_partitions(const char *folder, const struct stat *facts, unsigned depth,
                                    const destination *output, weir_error *error) {
    TRY(check_folder(folder, facts, output, error));
    DIR *listing = depth < MOST_PARTITIONS ? opendir(folder) : NULL;
    if (!listing)
        return WEIR_OK;
    weir_status status = WEIR_OK;
    file_name path;
    struct stat inner;
    for (const struct dirent *entry; status == WEIR_OK && (entry = readdir(listing));)
        if (name_is_partition(entry->d_name) && is_part(entry->d_name) &&
            snprintf(path.text, PATH_MAX, "%s/%s", folder, entry->d_name) < PATH_MAX &&
            stat(path.text, &inner) == 0 && S_ISDIR(inner.st_mode))
            status = check_partitions(path.text, &inner, depth + 1, output, error);
    closedir(listing);
    return status;
}

static weir_status check_path(const char *path, const destination *output, weir_error *error) {
    bool standard = strcmp(path, "-") == 0;
    struct stat status;
    if ((standard ? fstat(STDIN_FILENO, &status) : stat(path, &status)) != 0)
        return check_webgraph(path, false, output, error);
    if (destination_is_file(output, &status) &&
        !(output->is_store && !standard && weir_is_store(path)))
        return guard_refuse(output, standard ? "standard input" : path, error);
    if (S_ISDIR(status.st_mode))
        return check_partitions(path, &status, 0, output, error);
    return name_kind(name_base(path), "") == FILE_EDGES
               ? check_companions(path, path, FILE_VERTICES, FILE_PROPERTIES, output, error)
               : check_webgraph(path, true, output, error);
}

static weir_status check_paths(const void *data, const destination *output, weir_error *error) {
    const weir_paths *paths = data;
    for (size_t i = 0; i < paths->count; i++)
        TRY(check_path(paths->paths[i], output, error));
    return WEIR_OK;
}

weir_status weir_guard_create(weir_context *context, weir_paths inputs, weir_guard **guard,
                              weir_error *error) {
    weir_guard *made = malloc(sizeof *made);
    *guard = NULL;
    if (!made)
        return fail_allocation(error);
    *made = (weir_guard){context, inputs, {.check = check_paths, .data = &made->paths}};
    weir_status status = guard_enter_input(context, &made->input, error);
    if (status == WEIR_OK)
        *guard = made;
    else
        free(made);
    return status;
}

void weir_guard_free(weir_guard *guard) {
    if (guard)
        guard_remove_input(guard->context, &guard->input);
    free(guard);
}
