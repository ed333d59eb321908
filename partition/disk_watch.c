/* An import's steps each free the disk of the one before, so it needs what the fullest needs. */
#include "disk_watch.h"

#include "context.h"

#include <math.h>
#include <sys/statvfs.h>

#define IDS_A_VERTEX 8  /* a guess, for ids that do not lie close together */
#define VERTEX_BYTES 24 /* in the store, and in paged arrays */

typedef struct outlook {
    spool_size size;
    double vertices;
    double weight_bytes;
    bool named;
} outlook;

static outlook look_at(spool *spool) {
    pthread_mutex_lock(&spool->lock);
    outlook seen = {{(double)spool->bytes, (double)spool->edges, (double)spool->ids},
                    spool->named ? INFINITY : (double)(spool->greatest_id - spool->least_id),
                    (double)weight_bytes(spool_weight_type(spool)),
                    spool->named};
    pthread_mutex_unlock(&spool->lock);
    return seen;
}

static double store_need(outlook graph, double arcs, bool directed) {
    /* Each arc is there twice, or three times with in-lists, as its distance from another in its
     * row. */
    double bits = log2(1 + graph.vertices * graph.vertices / MAX(arcs, 1)) + 2;
    double names = graph.named ? graph.size.bytes / MAX(graph.size.ids, 1) : 0;
    return (2 + directed) * arcs * (bits / 8 + graph.weight_bytes) +
           graph.vertices * (VERTEX_BYTES + names);
}

static double peak_need(const disk_watch *watch, outlook graph, double arcs, bool directed) {
    double position_bytes = ceil(log2(2 + graph.vertices) / 8);
    double spool =
        fmin(graph.size.edges * (2 * position_bytes + graph.weight_bytes), graph.size.bytes);
    double bins = arcs * (2 + position_bytes + graph.weight_bytes);
    /* Ids that are not numbered in place are copied to parts, and answered twice. */
    double numbering = graph.size.bytes > 1.1 * spool ? 2 * graph.size.bytes + 8 * graph.size.ids
                                                      : graph.size.bytes;
    bool paged =
        graph.vertices * VERTEX_BYTES > (double)watch->spool->shuffle.context->options.memory;
    double shuffles = paged ? spool + 8 * graph.size.edges + graph.vertices * VERTEX_BYTES : 0;
    /* A directed graph keeps its spool for the second side, which then lies beside the first's. */
    double beside = directed ? fmax(spool, store_need(graph, arcs, false)) : 0;
    double dealing = beside + bins + graph.vertices * VERTEX_BYTES;
    return fmax(fmax(numbering, shuffles), fmax(dealing, store_need(graph, arcs, directed)));
}

/* `held` bytes of the need are on the file's disk already. */
static void compare(disk_watch *watch, const file *file, double need, double held,
                    const char *advice) {
    struct statvfs disk;
    if (watch->warned || fstatvfs(file->descriptor, &disk) != 0 || disk.f_blocks == 0)
        return;
    double room = held + (double)disk.f_bavail * (double)disk.f_frsize;
    watch->warned = need > room;
    if (watch->warned)
        weir_tell(file->context, WEIR_WARNING,
                  "%s: the import needs about %.0fM of disk, and there are %.0fM (%s)", file->name,
                  need / MIB, room / MIB, advice);
}

static void check(disk_watch *watch, outlook graph, double held) {
    bool directed = watch->options->direction != WEIR_UNDIRECTED;
    double arcs = graph.size.edges * (directed ? 1 : 2);
    compare(watch, &watch->writer->parts[SECTION_TILES], store_need(graph, arcs, directed), held,
            "free some, or write the store elsewhere");
    compare(watch, &watch->spool->shuffle.file, peak_need(watch, graph, arcs, directed), held,
            "free some, or name another folder with --scratch");
}

void disk_watch_expect(disk_watch *watch, uint64_t edges, uint64_t vertices) {
    if (!watch)
        return;
    outlook graph = look_at(watch->spool);
    graph.vertices = fmin(graph.vertices, graph.size.ids / IDS_A_VERTEX) + (double)vertices;
    double held = graph.size.bytes;
    graph.size.edges += (double)edges;
    graph.size.bytes += 2 * (double)edges * ceil(log2(2 + graph.vertices) / 8);
    check(watch, graph, held);
}

void disk_watch_start_file(disk_watch *watch) {
    if (watch)
        watch->before_file = look_at(watch->spool).size;
}

void disk_watch_progress(disk_watch *watch, double fraction) {
    if (!watch)
        return;
    outlook graph = look_at(watch->spool);
    spool_size now = graph.size;
    if (now.bytes < 1.1 * watch->checked_bytes + MIB)
        return;
    watch->checked_bytes = now.bytes;
    spool_size before = watch->before_file;
    double scale = fraction > 0 ? 1 / fraction : 1;
    graph.size = (spool_size){before.bytes + scale * (now.bytes - before.bytes),
                              before.edges + scale * (now.edges - before.edges),
                              before.ids + scale * (now.ids - before.ids)};
    graph.vertices = fmin(graph.vertices, graph.size.ids / IDS_A_VERTEX);
    check(watch, graph, now.bytes);
}
