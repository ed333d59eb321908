/* Pairs the two files of a WebGraph by their names, and by a look into the properties. */
#include "webgraph_files.h"

#include "fail.h"
#include "fields.h"
#include "file.h"
#include "source.h"

#include <sys/stat.h>

static weir_status visit_text(weir_context *context, const char *path, properties_visitor *visitor,
                              void *data, weir_error *error) {
    source *top = NULL;
    text_file text = {0};
    weir_status status = source_open(&top, context, path, path, error);
    if (status == WEIR_OK)
        status = decode_compression(&top, error);
    if (status == WEIR_OK)
        status = decode_characters(&top, error);
    if (status == WEIR_OK)
        status = text_open(&text, top, path, error);
    if (status == WEIR_OK)
        status = visitor(data, &text, error);
    arena_release(&text.arena);
    source_close(top, NULL);
    return status;
}

static weir_status look_for_marks(void *data, text_file *text, weir_error *error) {
    static const char *const marks[] = {"graphclass", "BVGraph"};
    TRY(text_load(text, error));
    for (size_t i = 0; i < LENGTH(marks); i++)
        if (memmem(text->pending, text->pending_bytes, marks[i], strlen(marks[i])))
            *(bool *)data = true;
    return WEIR_OK;
}

weir_status webgraph_find(weir_context *context, const char *path, bool declared, file_name *lists,
                          weir_error *error) {
    file_name named, properties;
    mode_t type = 0;
    *lists->text = '\0';
    if (strcmp(path, "-") == 0)
        return WEIR_OK;
    TRY(file_look_up(path, &type, error));
    if (!name_in_webgraph(path, type != 0, &named))
        return WEIR_OK;
    TRY(name_find_beside(named.text, FILE_PROPERTIES, &properties, error));
    if (!*properties.text)
        return WEIR_OK;
    TRY(file_look_up(properties.text, &type, error));
    bool marked = declared;
    if (!marked && S_ISREG(type)) /* a look would empty a pipe */
        TRY(visit_text(context, properties.text, look_for_marks, &marked, error));
    if (!marked)
        return WEIR_OK;
    if (name_is_webgraph(path))
        *lists = named;
    else
        TRY(name_find_beside(named.text, FILE_WEBGRAPH, lists, error));
    return *lists->text ? WEIR_OK
                        : weir_fail(error, WEIR_BAD_INPUT,
                                    "%s: these are WebGraph's properties, but there is no %s.graph "
                                    "(fetch it; of a labelled graph, name the underlying one)",
                                    properties.text, name_stem(named.text).text);
}

static weir_status fail_alone(const char *name, const char *what, const char *otherwise,
                              weir_error *error) {
    return weir_fail(error, WEIR_BAD_INPUT,
                     "%s: %s is read from a file NAME.graph with its NAME.properties beside it, "
                     "and not from standard input or an archive (fetch or unpack both%s)",
                     name, what, otherwise);
}

weir_status webgraph_visit_properties(weir_context *context, const char *lists,
                                      properties_visitor *visitor, void *data, weir_error *error) {
    file_name properties = {""};
    if (name_is_webgraph(lists))
        TRY(name_find_beside(lists, FILE_PROPERTIES, &properties, error));
    return *properties.text ? visit_text(context, properties.text, visitor, data, error)
                            : fail_alone(lists, "the properties are missing: WebGraph", "", error);
}

/* Of coded bits, over half the bytes are neither a character nor the NUL of UTF-16. */
weir_status webgraph_check_stray(text_span head, const char *path, const char *name,
                                 weir_error *error) {
    if (!name_is_webgraph(path))
        return WEIR_OK;
    size_t strange = 0;
    for (const char *next = head.start; next < head.end;) {
        size_t bytes = weir_printable_character(next, (size_t)(head.end - next));
        strange += bytes == 0 && !strchr("\t\r\n", *next);
        next += MAX(bytes, 1);
    }
    return strange <= field_length(head) / 3
               ? WEIR_OK
               : fail_alone(name, "this looks like WebGraph that lacks its properties: it",
                            "; --format names any other format", error);
}
