/* The members that are taken form one group: a single file, a folder of parts, or the files of one
 * Graphalytics graph. A member of a second group makes the archive ambiguous. */
#include "members.h"

#include <stdio.h>
#include <string.h>

static const char *without_dot(const char *path) {
    return strncmp(path, "./", 2) == 0 ? path + 2 : path;
}

static bool is_called(const char *path, const char *wanted) {
    return strcmp(without_dot(path), without_dot(wanted)) == 0 ||
           strcmp(name_base(path), wanted) == 0;
}

static bool lies_in(const char *path, const char *folder) {
    path = without_dot(path);
    folder = without_dot(folder);
    size_t length = strlen(folder);
    return length > 0 && strncmp(path, folder, length) == 0 &&
           (folder[length - 1] == '/' || path[length] == '/');
}

/* What a member is to someone who asked for `wanted`. */
static file_kind kind_as_wanted(const char *path, file_kind kind, const char *wanted) {
    if (is_called(path, wanted))
        return kind == FILE_EDGES ? kind : FILE_OTHER;
    if (is_companion(kind) && name_kind(wanted, "") == FILE_EDGES &&
        is_called(name_stem(path).text, name_stem(wanted).text))
        return kind;
    if (kind == FILE_ASIDE || !lies_in(path, wanted))
        return FILE_ASIDE;
    return kind >= FILE_EDGES ? kind : FILE_PART;
}

static bool joins_group(member_choice *choice, const char *path, file_kind kind) {
    file_name group = name_stem(path);
    if (kind == FILE_PART)
        group.text[choice->wanted ? 0 : name_base(group.text) - group.text] = 0;
    file_kind family = is_companion(kind) ? FILE_EDGES : kind;
    if (choice->kind == FILE_ASIDE) {
        choice->kind = family;
        choice->group = group;
        return true;
    }
    return family == choice->kind && strcmp(group.text, choice->group.text) == 0 &&
           (kind == FILE_PART || is_companion(kind) || choice->taken == 0);
}

file_kind member_choose(member_choice *choice, const char *path) {
    file_kind kind = name_kind(path, choice->archive);
    if (!choice->graph && kind > FILE_PART)
        kind = FILE_OTHER;
    name_list_add(&choice->members, path);
    if (choice->wanted)
        kind = kind_as_wanted(path, kind, choice->wanted);
    if (kind == FILE_ASIDE)
        return kind;
    name_list_add(&choice->candidates, path);
    snprintf(choice->candidate.text, sizeof choice->candidate.text, "%s", path);

    bool on_trust = choice->one_pass && choice->kind <= FILE_OTHER;
    if (kind == FILE_OTHER && !choice->wanted && !on_trust) {
        name_list_add(&choice->passed, path);
        choice->passed_table = choice->passed_table || name_is_table(path);
        return FILE_ASIDE;
    }
    choice->ambiguous = choice->ambiguous || !joins_group(choice, path, kind);
    if (choice->ambiguous)
        return FILE_ASIDE;
    choice->taken += !is_companion(kind);
    return kind;
}

weir_status member_conclude(const member_choice *choice, bool *again, weir_error *error) {
    *again = choice->kind == FILE_ASIDE && choice->candidates.count == 1;
    /* A table beside the graph may hold more of its edges, unless that is a whole matrix. */
    bool doubted = choice->ambiguous || (choice->passed_table && choice->kind != FILE_MATRIX);
    if (*again || (choice->taken > 0 && !doubted))
        return WEIR_OK;
    const char *advice = choice->graph ? "choose with --member" : "unpack the one you mean";
    if (choice->members.count == 0)
        return weir_fail(error, WEIR_BAD_INPUT, "%s: the archive holds no files", choice->archive);
    if (choice->wanted && choice->candidates.count == 0)
        return weir_fail(error, WEIR_BAD_INPUT, "%s: no member is called \"%s\"; it holds %s",
                         choice->archive, choice->wanted, choice->members.text);
    return weir_fail(
        error, WEIR_BAD_INPUT, "%s: cannot tell which member to read, of %s (%s)", choice->archive,
        choice->candidates.count > 1 ? choice->candidates.text : choice->members.text, advice);
}
