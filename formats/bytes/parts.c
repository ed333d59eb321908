/* Walks paths, folders and archives, with one file open at a time. Files that would each keep few
 * workers busy wait, to be read side by side. */
#include "parts.h"

#include "arrow_files.h"
#include "context.h"
#include "fail.h"
#include "fields.h"
#include "file.h"
#include "members.h"
#include "source.h"
#include "team.h"
#include "webgraph_files.h"

#include <dirent.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/stat.h>

/* A fraction of a second of unpacking, so that a refusal is still quick. */
#define DAMAGE_LOOKAHEAD (32 * MIB)

#define MOST_WAITING 1024
#define ENOUGH_WAITING 4       /* fewer do better with all the workers on each */
#define TINY_FILE (32 * KIB)   /* which is nearly all beginning */
#define READER_BYTES (3 * MIB) /* for a part that has one worker, windows aside */

typedef struct walk {
    weir_context *context;
    const parts_request *request;
    bool graph;
    unsigned partitions; /* the folders named KEY=VALUE that it is inside */
    name_list skipped;   /* in folders, so far */
    char *waiting[MOST_WAITING];
    size_t waiting_count;
    uint64_t window; /* the most that one of those needs */
} walk;

/* A stream on its way to the visitor. */
typedef struct place {
    const char *name; /* for messages */
    const char *path; /* of the file or the member itself */
    file_kind kind;
    lineup_place *in_lineup;
} place;

static weir_status check_content(const walk *walk, source **top, place place, weir_error *error) {
    if (place.kind == FILE_WEBGRAPH)
        return WEIR_OK;
    if (signature_container(source_head(*top)) != CONTAINER_NONE)
        return weir_fail(error, WEIR_BAD_INPUT,
                         "%s: this is one archive inside another (unpack the outer one)",
                         place.name);
    if (walk->request->binary && !is_companion(place.kind))
        return WEIR_OK;
    bool is_file = !(*top)->below && (*top)->size > 0 && strcmp(place.path, "-") != 0;
    if (walk->graph && !walk->request->any_text)
        TRY(webgraph_check_stray(source_head(*top), place.path, place.name, error));
    TRY(decode_characters(top, error));
    weir_status status =
        signature_check(source_head(*top), walk->request->any_text, place.name, is_file, error);
    return status != WEIR_OK && (*top)->failure.status ? source_fail(*top, place.name, error)
                                                       : status;
}

/* Damage to compressed data first shows as a bad line, whose advice alone would mislead. So this
 * looks some way ahead for a wrong checksum, unless that is in a pipe, which may block. */
static weir_status blame(source *top, const weir_error *failure, weir_error *error) {
    bool looks = failure->status == WEIR_BAD_INPUT && source_fraction(top) >= 0;
    while (looks && top->below && source_skip(top, DAMAGE_LOOKAHEAD) != WEIR_BAD_INPUT)
        top = top->below;
    if (!looks || !top->below || strstr(failure->message, top->failure.message))
        return fail_with(error, failure);
    return weir_fail(error, WEIR_BAD_INPUT, "%s; the likelier cause comes later: %s",
                     failure->message, top->failure.message);
}

static weir_status visit_stream(const walk *walk, source **top, place place, weir_error *error) {
    TRY(check_content(walk, top, place, error));
    file_name own = name_unpacked(name_base(place.path));
    const parts_request *request = walk->request;
    text_file text;
    weir_error failure = {0};
    weir_status status = text_open(&text, *top, place.name, &failure);
    text.own_name = own.text;
    text.binary = place.kind == FILE_WEBGRAPH || (request->binary && !is_companion(place.kind));
    text.place = place.in_lineup;
    if (status == WEIR_OK && text.place && (status = text_load(&text, &failure)) == WEIR_OK)
        status = lineup_begin(text.place, &failure);
    if (status == WEIR_OK)
        status = request->visit(request->data, &text, request->list ? FILE_VERTICES : place.kind,
                                &failure);
    arena_release(&text.arena);
    failure.status = status; /* a caller's visitor may have left it unset */
    if (status != WEIR_OK)
        return blame(*top, &failure, error);
    return source_skip(*top, UINT64_MAX) == WEIR_OK ? WEIR_OK
                                                    : source_fail(*top, place.name, error);
}

static weir_status visit_member(const walk *walk, source *archive, const char *archive_name,
                                const char *path, file_kind kind, weir_error *error) {
    file_name name;
    snprintf(name.text, sizeof name.text, "%s(%s)", archive_name, path);
    name_make_printable(name.text);
    source *top = archive;
    weir_status status = decode_compression(&top, error);
    if (status == WEIR_OK)
        status = visit_stream(walk, &top, (place){name.text, path, kind, NULL}, error);
    source_close(top, archive);
    return status;
}

/* Such a name is how results are kept in an input folder, but it may also be a part's. */
static void warn_of_underscore(const walk *walk, const char *holder, const char *path) {
    name_list shown = {0};
    name_list_add(&shown, path);
    if (*name_base(path) == '_' && name_is_table(path))
        weir_tell(walk->context, WEIR_WARNING,
                  "%s: skipped %s, since its name begins with _ (rename it if it is a part)",
                  holder, shown.text);
}

static weir_status visit_members(const walk *walk, source *archive, member_choice *choice,
                                 weir_error *error) {
    for (const char *path; (path = unpacker_next(archive));) {
        TRY(choice->wanted ? WEIR_OK : signature_check_member(choice->archive, path, error));
        file_kind kind = member_choose(choice, path);
        if (kind != FILE_ASIDE)
            TRY(visit_member(walk, archive, choice->archive, path, kind, error));
        else if (!choice->wanted)
            warn_of_underscore(walk, choice->archive, path);
    }
    return archive->failure.status ? source_fail(archive, choice->archive, error) : WEIR_OK;
}

/* `*again` is as for member_conclude. */
static weir_status visit_content(const walk *walk, source **top, place place, member_choice *choice,
                                 bool *again, weir_error *error) {
    TRY(source_open(top, walk->context, place.path, place.name, error));
    choice->one_pass = (*top)->size == 0 || strcmp(place.path, "-") == 0;
    /* WebGraph's bits may begin as a container does. */
    bool bare = place.kind == FILE_WEBGRAPH && name_ends_with(place.path, ".graph");
    TRY(bare ? WEIR_OK : decode_compression(top, error));
    container found = bare ? CONTAINER_NONE : signature_container(source_head(*top));
    if (!place.in_lineup && (found == CONTAINER_TAR || found == CONTAINER_ZIP)) {
        TRY(unpacker_push(top, found, error));
        TRY(visit_members(walk, *top, choice, error));
        TRY(member_conclude(choice, again, error));
        if (!*again && choice->passed.count > 0)
            weir_tell(walk->context, choice->kind == FILE_PART ? WEIR_WARNING : WEIR_DETAIL,
                      "%s: skipped %s%s", place.name, choice->passed.text,
                      walk->graph ? " (--member chooses another)" : "");
        return WEIR_OK;
    }
    if (choice->wanted && (*top)->failure.status == WEIR_OK)
        return weir_fail(error, WEIR_BAD_ARGUMENT, "%s: this is not an archive (drop --member)",
                         place.name);
    return visit_stream(walk, top, place, error);
}

static weir_status visit_now(const walk *walk, const char *path, file_kind kind,
                             lineup_place *in_lineup, weir_error *error) {
    place place = {strcmp(path, "-") == 0 ? "standard input" : path, path, kind, in_lineup};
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

static weir_status visit_in_lineup(void *data, lineup_place *place, weir_error *error) {
    const walk *walk = data;
    return visit_now(walk, walk->waiting[place->number], FILE_OTHER, place, error);
}

static weir_status visit_waiting(walk *walk, weir_error *error) {
    weir_context *context = walk->context;
    size_t count = walk->waiting_count;
    /* Half is left for windows that grow, in files that join several streams. */
    unsigned workers =
        team_size(context, budget_spare(context, 0) / 2, READER_BYTES + walk->window, count);
    bool together = workers > 1 && count >= MIN(team_threads(context), ENOUGH_WAITING);
    weir_status status =
        together ? lineup_run(context, workers, count, visit_in_lineup, walk, error) : WEIR_OK;
    for (size_t i = 0; i < count; i++) {
        if (!together && status == WEIR_OK)
            status = visit_now(walk, walk->waiting[i], FILE_OTHER, NULL, error);
        free(walk->waiting[i]);
    }
    walk->waiting_count = walk->window = 0;
    return status;
}

/* A file waits if it is compressed or small, and no archive. Any fault shows when it is read. */
static bool should_wait(walk *walk, const char *path) {
    struct stat facts;
    unsigned threads = team_threads(walk->context);
    if (!walk->request->side_by_side || walk->request->member || threads == 1 ||
        strcmp(path, "-") == 0 || stat(path, &facts) != 0 || !S_ISREG(facts.st_mode) ||
        (walk->waiting_count == 0 && (uint64_t)facts.st_size < TINY_FILE))
        return false;
    source *top = NULL;
    bool waits = source_open(&top, walk->context, path, path, NULL) == WEIR_OK &&
                 decode_compression(&top, NULL) == WEIR_OK &&
                 signature_container(source_head(top)) == CONTAINER_NONE &&
                 top->failure.status == WEIR_OK && (top->below || top->size < threads * MIB);
    uint64_t window = 0;
    for (const source *layer = top; waits && layer; layer = layer->below)
        window += layer->arena.charged + layer->unpaid;
    walk->window = MAX(walk->window, window);
    source_close(top, NULL);
    return waits;
}

static weir_status visit_table(walk *walk, const char *path, weir_file_format format,
                               weir_error *error) {
    const parts_request *request = walk->request;
    TRY(visit_waiting(walk, error));
    if (strcmp(path, "-") == 0 || request->member)
        return weir_fail(error, WEIR_BAD_ARGUMENT,
                         "%s cannot come from standard input or an archive (give its own file)",
                         arrow_format_title(format));
    return request->visit_table(request->data, path, format, request->list, error);
}

static weir_status visit_file(walk *walk, const char *path, file_kind kind, weir_error *error) {
    const weir_file_format *told = walk->request->table_format;
    weir_file_format format = told ? *told : WEIR_FILE_PARQUET;
    if (walk->request->visit_table && !is_companion(kind) &&
        (told || (kind == FILE_OTHER && arrow_format_of_file(walk->context, path, &format))))
        return visit_table(walk, path, format, error);
    if (walk->partitions > 0)
        return weir_fail(error, WEIR_BAD_INPUT,
                         "%s: this lies in a folder within a folder, and is not Parquet or Arrow "
                         "(name the folders that hold the parts)",
                         path);
    bool waits = kind == FILE_OTHER && should_wait(walk, path);
    if (waits && !(walk->waiting[walk->waiting_count] = strdup(path)))
        return fail_allocation(error);
    walk->waiting_count += waits;
    TRY(!waits || walk->waiting_count == MOST_WAITING ? visit_waiting(walk, error) : WEIR_OK);
    return waits ? WEIR_OK : visit_now(walk, path, kind, NULL, error);
}

/* As webgraph_find, unless another format was asked for. */
static weir_status find_webgraph(const walk *walk, const char *path, file_name *lists,
                                 weir_error *error) {
    const parts_request *request = walk->request;
    *lists->text = '\0';
    return walk->graph && (request->webgraph || !request->any_text)
               ? webgraph_find(walk->context, path, request->webgraph, lists, error)
               : WEIR_OK;
}

static weir_status visit_with_companions(walk *walk, const char *path, weir_error *error) {
    file_kind kind = walk->graph ? name_kind(name_base(path), "") : FILE_OTHER;
    file_name sibling;
    TRY(find_webgraph(walk, path, &sibling, error));
    if (*sibling.text)
        return visit_file(walk, sibling.text, FILE_WEBGRAPH, error);
    TRY(is_companion(kind) ? name_find_beside(path, FILE_EDGES, &sibling, error) : WEIR_OK);
    if (*sibling.text)
        return weir_fail(error, WEIR_BAD_INPUT,
                         "%s: this has no edges (give %s, which brings it along)", path,
                         sibling.text);
    TRY(visit_file(walk, path, kind == FILE_EDGES ? kind : FILE_OTHER, error));
    for (file_kind next = FILE_VERTICES; kind == FILE_EDGES && next <= FILE_PROPERTIES; next++) {
        TRY(name_find_beside(path, next, &sibling, error));
        TRY(*sibling.text ? visit_file(walk, sibling.text, next, error) : WEIR_OK);
    }
    return WEIR_OK;
}

static int is_entry(const struct dirent *entry) {
    return strcmp(entry->d_name, ".") != 0 && strcmp(entry->d_name, "..") != 0;
}

// NOLINTBEGIN(misc-no-recursion): to a depth of MOST_PARTITIONS
static weir_status visit_folder(walk *walk, const char *folder, weir_error *error);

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
        if (kind != FILE_ASIDE && sought == FILE_EDGES && name_is_table(name))
            return weir_fail(error, WEIR_BAD_INPUT,
                             "%s: cannot tell whether %s is a part (name the files to read)",
                             folder, name);
        if (kind == FILE_ASIDE || (sought != FILE_OTHER && kind != sought)) {
            if (sought != FILE_EDGES || !is_companion(kind))
                name_list_add(&walk->skipped, name);
            warn_of_underscore(walk, folder, name);
            continue;
        }
        if (snprintf(path.text, sizeof path.text, "%s/%s", holder.text, name) >= PATH_MAX)
            return fail_system(error, ENAMETOOLONG, folder, "list");
        mode_t type = 0;
        TRY(file_look_up(path.text, &type, error));
        if (S_ISDIR(type) && (!name_is_partition(name) || walk->partitions == MOST_PARTITIONS))
            return weir_fail(error, WEIR_BAD_INPUT,
                             "%s: this is a folder within a folder (name the folders that hold "
                             "the parts)",
                             path.text);
        walk->partitions += S_ISDIR(type);
        TRY((S_ISDIR(type) ? visit_folder : visit_with_companions)(walk, path.text, error));
        walk->partitions -= S_ISDIR(type);
        any = true;
    }
    return any ? WEIR_OK
               : weir_fail(error, WEIR_BAD_INPUT, "%s: the folder holds no files to read", folder);
}

/* A WebGraph lies among indexes, and often beside its transpose, so nothing else is a part. */
static weir_status find_sole_webgraph(const walk *walk, const char *folder, struct dirent **entries,
                                      int count, file_name *lists, weir_error *error) {
    name_list graphs = {0};
    for (int i = 0; i < count; i++) {
        const char *name = entries[i]->d_name;
        file_name path, found = {""};
        if (name_kind(name, "") == FILE_ASIDE)
            continue;
        if (name_is_webgraph(name) && snprintf(path.text, PATH_MAX, "%s%s%s", folder,
                                               *name_base(folder) ? "/" : "", name) < PATH_MAX)
            TRY(find_webgraph(walk, path.text, &found, error));
        if (*found.text)
            *lists = found;
        if (name_is_webgraph(name) || name_is_table(name))
            name_list_add(&graphs, name);
    }
    if (*lists->text && graphs.count > 1)
        return weir_fail(error, WEIR_BAD_INPUT,
                         "%s: cannot tell which to read, of %s (name the files to read)", folder,
                         graphs.text);
    return WEIR_OK;
}

/* Such a table keeps the files that it has deleted or replaced, and only its log tells which. */
static weir_status refuse_logged_table(const char *folder, weir_error *error) {
    static const struct {
        const char *log, *format;
    } tables[] = {{"_delta_log", "Delta Lake"}, {".hoodie", "Hudi"}};
    for (size_t i = 0; i < sizeof tables / sizeof *tables; i++) {
        file_name path;
        struct stat facts;
        if (snprintf(path.text, PATH_MAX, "%s/%s", folder, tables[i].log) < PATH_MAX &&
            stat(path.text, &facts) == 0)
            return weir_fail(error, WEIR_BAD_INPUT,
                             "%s: this is a %s table, whose files may hold deleted rows (in "
                             "Python, give weir.load an Arrow stream from a %s reader)",
                             folder, tables[i].format, tables[i].format);
    }
    return WEIR_OK;
}

static weir_status visit_folder(walk *walk, const char *folder, weir_error *error) {
    TRY(refuse_logged_table(folder, error));
    struct dirent **entries = NULL;
    int count = scandir(folder, &entries, is_entry, versionsort);
    if (count < 0)
        return fail_system(error, errno, folder, "list");
    file_name lists = {""};
    weir_status status = find_sole_webgraph(walk, folder, entries, count, &lists, error);
    if (status == WEIR_OK)
        status = *lists.text ? visit_file(walk, lists.text, FILE_WEBGRAPH, error)
                             : visit_entries(walk, folder, entries, count, error);
    for (int i = 0; i < count; i++)
        free(entries[i]);
    free(entries);
    return status;
}

// NOLINTEND(misc-no-recursion)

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

/* Whether `path` is the properties of a `.graph` file in `paths`, which brings them along. */
static bool is_brought(weir_paths paths, const char *path) {
    for (size_t i = 0; i < paths.count; i++)
        if (name_is_webgraph(paths.paths[i]) &&
            strcmp(name_stem(paths.paths[i]).text, name_stem(path).text) == 0)
            return true;
    return false;
}

/* The name counts too, or a store that was cut to nothing would be read as an empty table. */
static bool should_be_store(const char *path) {
    return weir_is_store(path) || name_ends_with(path, ".weir");
}

static weir_status visit_store(walk *walk, const char *path, weir_error *error) {
    TRY(visit_waiting(walk, error));
    return walk->request->visit_store(walk->request->data, path, error);
}

static weir_status visit_paths(walk *walk, weir_paths paths, weir_error *error) {
    for (size_t i = 0; i < paths.count; i++) {
        const char *path = paths.paths[i];
        file_kind kind = name_kind(name_base(path), "");
        bool beside = false; /* if so, it is read with its edges */
        mode_t type = 0;
        TRY(strcmp(path, "-") == 0 ? WEIR_OK : file_look_up(path, &type, error));
        if (walk->graph && kind == FILE_PROPERTIES && type && is_brought(paths, path))
            continue;
        if (S_ISDIR(type))
            TRY(visit_folder(walk, path, error));
        else if (walk->request->visit_store && S_ISREG(type) && should_be_store(path))
            TRY(visit_store(walk, path, error));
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

weir_status parts_visit(weir_context *context, weir_paths paths, const parts_request *request,
                        weir_error *error) {
    weir_guard *guard = NULL;
    TRY(weir_guard_create(context, paths, &guard, error));
    walk walk = {context, request, .graph = !request->list};
    weir_status status = visit_paths(&walk, paths, error);
    weir_status earlier = visit_waiting(&walk, error); /* whose fault comes first */
    weir_guard_free(guard);
    return earlier != WEIR_OK ? earlier : status;
}
