/* Walks paths, folders and archives, with one file open at a time. */
#include "parts.h"

#include "context.h"
#include "decoders.h"
#include "fail.h"
#include "fields.h"
#include "file.h"
#include "members.h"
#include "unpacker.h"

#include <dirent.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/stat.h>

typedef struct walk {
    weir_context *context;
    const parts_request *request;
    bool graph;
    name_list skipped; /* in folders, so far */
} walk;

/* A stream on its way to the visitor. */
typedef struct place {
    const char *name; /* for messages */
    const char *path; /* of the file or the member itself */
    file_kind kind;
} place;

typedef struct text_request {
    part_visitor *visitor;
    void *data;
} text_request;

static void list_containers(const source *top, char *list, size_t size) {
    for (const source *listed = NULL; listed != top;) {
        const source *next = top;
        while (next->below != listed)
            next = next->below;
        size_t used = strlen(list);
        if (next->title)
            (void)snprintf(list + used, size - used, "%s%s", used ? ", " : "", next->title);
        listed = next;
    }
}

static weir_status check_content(const walk *walk, source **top, place place, weir_error *error) {
    if (signature_container(source_head(*top)) != CONTAINER_NONE)
        return weir_fail(error, WEIR_BAD_INPUT,
                         "%s: this is one archive inside another (unpack the outer one)",
                         place.name);
    if (walk->request->binary && !is_companion(place.kind))
        return WEIR_OK;
    TRY(decode_characters(top, error));
    const char *refusal = signature_of_bytes(source_head(*top));
    if (!refusal && !walk->request->any_text)
        refusal = signature_of_text(source_head(*top));
    if (refusal && (*top)->failure.status != WEIR_OK)
        return source_fail(*top, place.name, error);
    return refusal ? weir_fail(error, WEIR_BAD_INPUT, "%s: this is %s", place.name, refusal)
                   : WEIR_OK;
}

/* Damage to compressed data first shows as a bad line, whose advice alone would mislead. */
static weir_status blame(source *top, const weir_error *failure, weir_error *error) {
    const source *damaged = failure->status == WEIR_BAD_INPUT ? source_find_damage(top) : NULL;
    if (!damaged || strstr(failure->message, damaged->failure.message))
        return fail_with(error, failure);
    return weir_fail(error, WEIR_BAD_INPUT, "%s; the likelier cause comes later: %s",
                     failure->message, damaged->failure.message);
}

static weir_status visit_stream(const walk *walk, source **top, place place, weir_error *error) {
    TRY(check_content(walk, top, place, error));
    file_name own = name_unpacked(name_base(place.path));
    graph_part part = {.kind = place.kind, .name = own.text};
    list_containers(*top, part.containers, sizeof part.containers);
    weir_error failure = {0};
    weir_status status = text_open(&part.text, *top, place.name, &failure);
    if (status == WEIR_OK)
        status = walk->request->visit(walk->request->data, &part, &failure);
    text_close(&part.text);
    failure.status = status; /* a caller's visitor may have left it unset */
    if (status != WEIR_OK)
        return blame(*top, &failure, error);
    return source_drain(*top, NULL) == WEIR_OK ? WEIR_OK : source_fail(*top, place.name, error);
}

static weir_status visit_member(const walk *walk, source *archive, const char *archive_name,
                                const char *path, file_kind kind, weir_error *error) {
    file_name name;
    (void)snprintf(name.text, sizeof name.text, "%s(%s)", archive_name, path);
    name_make_printable(name.text);
    source *top = archive;
    weir_status status = decode_compression(&top, error);
    if (status == WEIR_OK)
        status = visit_stream(walk, &top, (place){name.text, path, kind}, error);
    source_close(top, archive);
    return status;
}

static weir_status visit_members(const walk *walk, source *archive, member_choice *choice,
                                 weir_error *error) {
    for (const char *path; (path = unpacker_next(archive));) {
        const char *refusal = choice->wanted ? NULL : signature_of_member(path);
        if (refusal)
            return weir_fail(error, WEIR_BAD_INPUT, "%s: this is %s", choice->archive, refusal);
        file_kind kind = member_choose(choice, path);
        if (kind != FILE_ASIDE)
            TRY(visit_member(walk, archive, choice->archive, path, kind, error));
    }
    return archive->failure.status ? source_fail(archive, choice->archive, error) : WEIR_OK;
}

/* `*again` is as for member_conclude. */
static weir_status visit_content(const walk *walk, source **top, place place, member_choice *choice,
                                 bool *again, weir_error *error) {
    TRY(source_open(top, walk->context, place.path, place.name, error));
    choice->one_pass = (*top)->size == 0 || strcmp(place.path, "-") == 0;
    TRY(decode_compression(top, error));
    container found = signature_container(source_head(*top));
    if (found == CONTAINER_TAR || found == CONTAINER_ZIP) {
        TRY(unpacker_push(top, found, error));
        TRY(visit_members(walk, *top, choice, error));
        TRY(member_conclude(choice, again, error));
        if (!*again && choice->passed.count > 0)
            weir_tell(walk->context, WEIR_DETAIL, "%s: skipped %s%s", place.name,
                      choice->passed.text, walk->graph ? " (--member chooses another)" : "");
        return WEIR_OK;
    }
    if (choice->wanted && (*top)->failure.status == WEIR_OK)
        return weir_fail(error, WEIR_BAD_ARGUMENT, "%s: this is not an archive (drop --member)",
                         place.name);
    return visit_stream(walk, top, place, error);
}

static weir_status visit_file(const walk *walk, const char *path, file_kind kind,
                              weir_error *error) {
    place place = {strcmp(path, "-") == 0 ? "standard input" : path, path, kind};
    const char *wanted = is_companion(kind) ? NULL : walk->request->member;
    file_name sole;
    for (bool again = true; again; wanted = sole.text) {
        member_choice choice = {.archive = place.name, .wanted = wanted, .graph = walk->graph};
        source *top = NULL;
        again = false;
        weir_status status = visit_content(walk, &top, place, &choice, &again, error);
        source_close(top, NULL);
        TRY(status);
        sole = choice.candidate;
    }
    return WEIR_OK;
}

/* The file beside `path` with another ending, and perhaps that of a container; or an empty name. */
static weir_status find_sibling(const char *path, const char *ending, file_name *sibling,
                                weir_error *error) {
    file_name stem = name_stem(path);
    mode_t type = 0;
    for (const char *const *packed = container_endings; *packed && !type; packed++)
        if (snprintf(sibling->text, sizeof sibling->text, "%s%s%s", stem.text, ending, *packed) <
            (int)sizeof sibling->text)
            TRY(file_look_up(sibling->text, &type, error));
    if (!type)
        *sibling->text = '\0';
    return WEIR_OK;
}

static weir_status visit_sibling(const walk *walk, const char *path, const char *ending,
                                 file_kind kind, weir_error *error) {
    file_name sibling;
    TRY(find_sibling(path, ending, &sibling, error));
    return *sibling.text ? visit_file(walk, sibling.text, kind, error) : WEIR_OK;
}

static weir_status visit_with_companions(const walk *walk, const char *path, weir_error *error) {
    file_kind kind = walk->graph ? name_kind(name_base(path), "") : FILE_OTHER;
    if (is_companion(kind)) {
        file_name edges;
        TRY(find_sibling(path, ".e", &edges, error));
        if (*edges.text)
            return weir_fail(error, WEIR_BAD_INPUT,
                             "%s: this has no edges (give %s, which brings it along)", path,
                             edges.text);
    }
    if (kind != FILE_EDGES)
        return visit_file(walk, path, FILE_OTHER, error);
    TRY(visit_file(walk, path, FILE_EDGES, error));
    TRY(visit_sibling(walk, path, ".v", FILE_VERTICES, error));
    return visit_sibling(walk, path, ".properties", FILE_PROPERTIES, error);
}

static int is_entry(const struct dirent *entry) {
    return strcmp(entry->d_name, ".") != 0 && strcmp(entry->d_name, "..") != 0;
}

static int compare_entries(const struct dirent **one, const struct dirent **other) {
    return strcmp((*one)->d_name, (*other)->d_name);
}

/* A folder's files are all parts, unless one has a collection's name for the graph itself. */
static weir_status visit_entries(walk *walk, const char *folder, struct dirent **entries, int count,
                                 weir_error *error) {
    file_name holder;
    int length = snprintf(holder.text, sizeof holder.text, "%s", folder);
    while (length > 0 && length < PATH_MAX && holder.text[length - 1] == '/')
        holder.text[--length] = 0;
    file_kind sought = FILE_OTHER;
    for (int i = 0; walk->graph && i < count; i++) {
        file_kind kind = name_kind(entries[i]->d_name, holder.text);
        if (kind == FILE_MATRIX || kind == FILE_EDGES)
            sought = kind;
    }
    bool any = false;
    for (int i = 0; i < count; i++) {
        const char *name = entries[i]->d_name;
        file_kind kind = name_kind(name, holder.text);
        file_name path;
        if (kind == FILE_ASIDE || (sought != FILE_OTHER && kind != sought)) {
            if (sought != FILE_EDGES || !is_companion(kind))
                name_list_add(&walk->skipped, name);
            continue;
        }
        if (snprintf(path.text, sizeof path.text, "%s/%s", holder.text, name) >= PATH_MAX)
            return fail_system(error, ENAMETOOLONG, folder, "list");
        mode_t type = 0;
        TRY(file_look_up(path.text, &type, error));
        if (S_ISDIR(type))
            return weir_fail(error, WEIR_BAD_INPUT,
                             "%s: this is a folder within a folder (name the folders that hold "
                             "the parts)",
                             path.text);
        TRY(visit_with_companions(walk, path.text, error));
        any = true;
    }
    return any ? WEIR_OK
               : weir_fail(error, WEIR_BAD_INPUT, "%s: the folder holds no files to read", folder);
}

static weir_status visit_folder(walk *walk, const char *folder, weir_error *error) {
    struct dirent **entries = NULL;
    int count = scandir(folder, &entries, is_entry, compare_entries);
    if (count < 0)
        return fail_system(error, errno, folder, "list");
    weir_status status = visit_entries(walk, folder, entries, count, error);
    for (int i = 0; i < count; i++)
        free(entries[i]);
    free(entries);
    return status;
}

/* Whether `paths` has a `.e` file, and whether the companion `path` lies beside one. */
static bool has_edges(weir_paths paths, const char *path, bool *beside) {
    bool found = false;
    for (size_t i = 0; i < paths.count && !*beside; i++)
        if (name_kind(name_base(paths.paths[i]), "") == FILE_EDGES) {
            found = true;
            *beside = strcmp(name_stem(paths.paths[i]).text, name_stem(path).text) == 0;
        }
    return found;
}

static weir_status visit_paths(walk *walk, weir_paths paths, weir_error *error) {
    for (size_t i = 0; i < paths.count; i++) {
        const char *path = paths.paths[i];
        file_kind kind = name_kind(name_base(path), "");
        bool beside = false; /* if so, it is read with its edges */
        mode_t type = 0;
        TRY(strcmp(path, "-") == 0 ? WEIR_OK : file_look_up(path, &type, error));
        if (S_ISDIR(type))
            TRY(visit_folder(walk, path, error));
        else if (!walk->graph || !is_companion(kind) || !has_edges(paths, path, &beside))
            TRY(visit_with_companions(walk, path, error));
        else if (!beside || !type)
            TRY(visit_file(walk, path, kind, error));
    }
    if (walk->skipped.count > 0)
        weir_tell(walk->context, WEIR_DETAIL, "skipped %zu file%s in the folder: %s",
                  walk->skipped.count, plural(walk->skipped.count), walk->skipped.text);
    return WEIR_OK;
}

static weir_status visit_guarded(walk *walk, weir_paths paths, weir_error *error) {
    weir_guard *guard = NULL;
    TRY(weir_guard_create(walk->context, paths, &guard, error));
    weir_status status = visit_paths(walk, paths, error);
    weir_guard_free(guard);
    return status;
}

weir_status parts_visit_graph(weir_context *context, weir_paths paths, const parts_request *request,
                              weir_error *error) {
    return visit_guarded(&(walk){.context = context, .request = request, .graph = true}, paths,
                         error);
}

static weir_status visit_text(void *data, graph_part *part, weir_error *error) {
    const text_request *request = data;
    return request->visitor(request->data, &part->text, error);
}

weir_status parts_visit_text(weir_context *context, weir_paths paths, part_visitor *visitor,
                             void *data, weir_error *error) {
    parts_request request = {.visit = visit_text, .data = &(text_request){visitor, data}};
    return visit_guarded(&(walk){.context = context, .request = &request}, paths, error);
}
