/* Reads a file that lies in memory as far as the spool, in the least budget. */
#include "reading.h"

#include "context.h"
#include "import.h"
#include "signatures.h"

#include <errno.h>
#include <fcntl.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <unistd.h>

/* Of processor time. A small file may rightly take longer only by unpacking to a great one. */
#define PATIENCE_SECONDS 2

/* The spool cannot grow past this, so declaring many vertices soon fails, as on a full disk. */
#define SPOOL_BYTES (256 * KIB)

static weir_context *context;
static weir_graph *graphs[2]; /* with numeric ids, and with text ids */
static int spool_descriptor;

static void check_message(void *data, const char *text) {
    (void)data;
    require(*text != 0, "a message is empty");
    for (; *text; text++)
        require((unsigned char)*text >= ' ' && *text != 0x7f, "a message has a control character");
}

static void set_up(void) {
    weir_context_options options = {
        .memory = 2 * BUDGET_FLOOR, .threads = 1, .note = check_message};
    require(weir_context_create(&options, &context, &last_error) == WEIR_OK, "cannot start");
    spool_descriptor = memfd_create("spool", MFD_ALLOW_SEALING);
    require(ftruncate(spool_descriptor, SPOOL_BYTES) == 0 &&
                fcntl(spool_descriptor, F_ADD_SEALS, F_SEAL_GROW) == 0,
            "cannot make the spool's file");
    const char *texts[] = {"1 2\n2 3\n", "a,1\nb c,a\n"};
    for (size_t i = 0; i < LENGTH(texts); i++) {
        const char *input = put_file(texts[i], strlen(texts[i]));
        require(weir_import(context, &input, 1, NULL,
                            &(weir_import_options){.header = WEIR_HEADER_NO}, &graphs[i],
                            &last_error) == WEIR_OK,
                "cannot make a graph");
    }
    context->options.memory = BUDGET_FLOOR;
}

static weir_status check_label(void *data, uint32_t position, const char *label, size_t length,
                               weir_error *failure) {
    (void)failure;
    require(position < weir_graph_describe(data)->vertices, "a label is for no vertex");
    require(length == 0 || !memchr(label, 0, length), "a label has a NUL");
    return WEIR_OK;
}

static char folder[] = "/tmp/weir-fuzz-XXXXXX", pair[2][sizeof folder + sizeof "/g.properties"];

static void remove_pair(void) {
    unlink(pair[0]);
    unlink(pair[1]);
    rmdir(folder);
}

/* A WebGraph's two files need names, which are links to memory. Returns that of the lists. */
static const char *put_pair(text_span text) {
    static int descriptor;
    const char *cut = text.start + strnlen(text.start, (size_t)(text.end - text.start));
    const char *rest = cut + (cut < text.end), *lists = put_file(rest, (size_t)(text.end - rest));
    if (!descriptor) {
        char properties[64];
        descriptor = memfd_create("properties", 0);
        snprintf(properties, sizeof properties, "/proc/self/fd/%d", descriptor);
        require(mkdtemp(folder) && atexit(remove_pair) == 0, "cannot make a folder");
        snprintf(pair[0], sizeof pair[0], "%s/g.graph", folder);
        snprintf(pair[1], sizeof pair[1], "%s/g.properties", folder);
        require(symlink(lists, pair[0]) == 0 && symlink(properties, pair[1]) == 0, "cannot link");
    }
    require(ftruncate(descriptor, 0) == 0 &&
                pwrite(descriptor, text.start, (size_t)(cut - text.start), 0) == cut - text.start,
            "cannot write the properties");
    return pair[0];
}

static weir_status read_as(const fuzz_variant *variant, const char *path, text_span text,
                           spool *spool) {
    weir_paths file = {&path, 1};
    weir_graph *graph = graphs[variant->named];
    if (variant->use == FUZZ_LABELS)
        return weir_read_labels(graph, file, check_label, graph, &last_error);
    if (variant->use == FUZZ_INPUTS) {
        weir_input *inputs = NULL;
        size_t count = 0;
        weir_status status = weir_read_inputs(graph, path, &inputs, &count, &last_error);
        weir_free(context, inputs);
        return status;
    }
    weir_import_options options = variant->options;
    if (variant->use == FUZZ_VERTICES) {
        options.vertices = file;
        file.count = 0;
    }
    char columns[64] = "";
    if (variant->use == FUZZ_COLUMNS && text.start < text.end) {
        memcpy(columns, text.start, MIN((size_t)(text.end - text.start), sizeof columns - 1));
        columns[strcspn(columns, "\n")] = 0;
        options.columns = columns;
    }
    import_findings findings;
    require(context_enter(context, &last_error) == WEIR_OK, "cannot enter the context");
    return context_leave(context,
                         import_read(context, file, &options, spool, NULL, &findings, &last_error));
}

int fuzz_read(const fuzz_variant *variants, size_t count, const uint8_t *data, size_t size) {
    if (!context)
        set_up();
    if (size == 0)
        return 0;
    const fuzz_variant *variant = &variants[(uint8_t)(data[0] - '0') % count];
    text_span text = {(const char *)data + 1, (const char *)data + size};
    const char *path =
        variant->use == FUZZ_WEBGRAPH ? put_pair(text) : put_file(data + 1, size - 1);
    bool packed = signature_container(text) != CONTAINER_NONE;
    start_watch(context, PATIENCE_SECONDS);
    uint64_t used = context->used;
    spool spool = {.shuffle.context = context, .least_id = UINT64_MAX};
    require(file_attach(&spool.shuffle.file, context, spool_descriptor, "spool", &last_error) ==
                WEIR_OK,
            "cannot open the spool");

    weir_status status = read_as(variant, path, text, &spool);
    if (status != WEIR_OK) {
        require(last_error.status == status, "the status is not the error's");
        require(status != WEIR_SYSTEM || last_error.system_error == EPERM,
                "the input is not blamed");
        require(status != WEIR_CANCELLED || packed, "the reader hangs");
        check_message(NULL, last_error.message);
    }
    spool_close(&spool);
    require(context->used == used, "the reader kept some of the budget");
    return 0;
}
