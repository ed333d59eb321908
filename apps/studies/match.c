/* Finding many patterns in a text. No pattern has a line end, so the plain way gives each line a
 * work item. Partitioning cuts the text into equal, overlapping pieces instead. Reordering
 * interleaves a warp's pieces, so that each step reads neighbouring bytes. */
#include "workloads.h"

#include <ctype.h>
#include <stdlib.h>
#include <string.h>

#define USUAL_TEXT (1 << 20)
#define USUAL_PATTERNS 256
#define EVEN_LINE 32
#define CHECKED_AT_ONCE 4096
#define UNIT_PIECES 1024             /* for each compute unit */
#define MOST_PATTERN_BYTES (1 << 22) /* each may be a state, of 1 KiB */

/* The last two ways may be combined. */
enum { MATCH_LINES, MATCH_PARTITIONED, MATCH_REORDERED };

extern const char match_source[];

/* As in match.cl. */
typedef struct piece {
    uint32_t start, length, overlap, at;
} piece;

typedef struct lines {
    const uint8_t *bytes;
    piece *of; /* and then empty ones, to fill a group */
    uint32_t count, longest, total;
} lines;

/* Empty lines are left out. A line ends at LF or CR. */
static lines split_lines(trial *trial, const uint8_t *bytes, size_t size) {
    lines found = {.bytes = bytes};
    uint32_t most = 1;
    for (size_t at = 0; at < size; at++)
        most += bytes[at] == '\n' || bytes[at] == '\r';
    found.of = trial_take(trial, most + TRIAL_GROUP, sizeof *found.of);
    for (uint32_t at = 0, start = 0; found.of && at <= size; at++) {
        if (at < size && bytes[at] != '\n' && bytes[at] != '\r')
            continue;
        if (at > start)
            found.of[found.count++] = (piece){start, at - start, 0, start};
        found.longest = at - start > found.longest ? at - start : found.longest;
        found.total += at - start;
        start = at + 1;
    }
    return found;
}

static lines read_patterns(trial *trial, const study_file *file) {
    size_t mark = file->size >= 3 && memcmp(file->bytes, "\xef\xbb\xbf", 3) == 0 ? 3 : 0;
    lines patterns = split_lines(trial, file->bytes + mark, file->size - mark);
    bool wide = file->size >= 2 && (memcmp(file->bytes, "\xff\xfe", 2) == 0 ||
                                    memcmp(file->bytes, "\xfe\xff", 2) == 0);
    const char *fault = wide
                            ? "this is UTF-16, and patterns are matched as bytes (save it as UTF-8)"
                        : patterns.count == 0 ? "there is no pattern (put one on each line)"
                        : patterns.total > MOST_PATTERN_BYTES ? "the patterns have over 4 MiB"
                                                              : NULL;
    if (fault && trial->status == WEIR_OK)
        trial->status = weir_fail(trial->error, WEIR_BAD_INPUT, "%s:1: %s", file->name, fault);
    return patterns;
}

/* Random letters, of which the first are the commonest. Uneven lines have a heavy tail. */
static study_file make_text(trial *trial, uint32_t size, uint32_t least_line, uint32_t spread) {
    study_file made = {"default", trial_take(trial, size, 1), size};
    uint64_t seed = size;
    for (uint32_t at = 0, left = least_line; made.bytes && at < size; at++) {
        uint32_t random = input_random(&seed);
        made.bytes[at] = (uint8_t)(--left ? 'a' + (random % 64) * (random / 64 % 64) / 160 : '\n');
        left = left ? left : least_line + spread / (1 + (random >> 24));
    }
    made.size = made.bytes ? size : 0;
    return made;
}

typedef struct automaton {
    uint32_t states;
    uint32_t *moves, *endings; /* as in match.cl */
} automaton;

/* A trie; then, breadth first, a missing move becomes that of the longest proper suffix. */
static automaton build_automaton(trial *trial, const lines *patterns) {
    uint32_t most = patterns->total + 1;
    automaton made = {1, trial_take(trial, most, 256 * sizeof(uint32_t)),
                      trial_take(trial, most, sizeof(uint32_t))};
    uint32_t *suffixes = trial_take(trial, most, sizeof *suffixes);
    uint32_t *queue = trial_take(trial, most, sizeof *queue);
    if (trial->status != WEIR_OK)
        return made;
    for (const piece *pattern = patterns->of; pattern < patterns->of + patterns->count; pattern++) {
        uint32_t state = 0;
        for (uint32_t step = 0; step < pattern->length; step++) {
            uint32_t *move = &made.moves[256 * state + patterns->bytes[pattern->start + step]];
            state = *move = *move ? *move : made.states++;
        }
        made.endings[state]++;
    }
    for (uint32_t next = 0, queued = 1; next < queued; next++) {
        uint32_t state = queue[next];
        made.endings[state] += made.endings[suffixes[state]];
        for (uint32_t byte = 0; byte < 256; byte++) {
            uint32_t *move = &made.moves[256 * state + byte];
            uint32_t shorter = state ? made.moves[256 * suffixes[state] + byte] : 0;
            if (*move)
                suffixes[queue[queued++] = *move] = shorter;
            else
                *move = shorter;
        }
    }
    for (uint32_t i = 0; i < 256 * made.states; i++)
        made.moves[i] = 256 * made.moves[i] + (made.endings[made.moves[i]] > 0);
    return made;
}

/* Enough to fill the device, unless the overlaps would then be over a fifth of what is read. */
static lines partition(trial *trial, const study_file *text, uint32_t overlap) {
    uint32_t size = (uint32_t)text->size, own = size / (trial->compute_units * UNIT_PIECES) + 1;
    own = own > 4 * overlap ? own : 4 * overlap;
    lines cut = {text->bytes, .of = trial_take(trial, size / own + 1 + TRIAL_GROUP, sizeof(piece))};
    for (uint32_t first = 0; cut.of && first < size; first += own) {
        uint32_t start = first > 0 ? first - overlap : 0;
        uint32_t end = first + own < size ? first + own : size;
        cut.of[cut.count++] = (piece){start, end - start, first - start, start};
    }
    return cut;
}

/* Each warp's pieces take the room of its longest. Returns the bytes of them all. */
static uint64_t interleave(trial *trial, lines *pieces) {
    uint64_t bytes = 0;
    for (uint32_t first = 0; first < pieces->count; first += WARP) {
        uint32_t longest = 0;
        for (uint32_t lane = 0; lane < WARP; lane++) {
            piece *own = &pieces->of[first + lane];
            own->at = (uint32_t)bytes + lane;
            longest = own->length > longest ? own->length : longest;
        }
        bytes += (uint64_t)longest * WARP;
    }
    if (bytes > UINT32_MAX && trial->status == WEIR_OK)
        trial->status = weir_fail(trial->error, WEIR_BAD_INPUT,
                                  "the lines are too uneven to reorder in 4 GiB (--only both "
                                  "partitions them first)");
    return bytes;
}

static uint32_t *find_on_device(trial *trial, const study_file *text, const lines *patterns) {
    automaton automaton = build_automaton(trial, patterns);
    if (trial->status != WEIR_OK)
        return NULL;
    lines pieces = trial->way & MATCH_PARTITIONED ? partition(trial, text, patterns->longest - 1)
                                                  : split_lines(trial, text->bytes, text->size);
    bool reorders = trial->way & MATCH_REORDERED && trial->status == WEIR_OK;
    cl_mem reordered = reorders ? trial_buffer(trial, NULL, interleave(trial, &pieces)) : NULL;
    cl_mem listed = trial_buffer(trial, pieces.of, (pieces.count + TRIAL_GROUP) * sizeof(piece));
    cl_mem bytes = trial_buffer(trial, text->bytes, text->size);
    cl_mem moves = trial_buffer(trial, automaton.moves, automaton.states * sizeof(uint32_t[256]));
    cl_mem endings = trial_buffer(trial, automaton.endings, automaton.states * sizeof(uint32_t));
    cl_mem found = trial_buffer(trial, NULL, text->size * sizeof(uint32_t));
    trial_note(trial, "pieces", pieces.count);
    trial_build(trial, match_source);
    if (reorders)
        trial_launch(trial,
                     &(launch){"reorder", (pieces.count + WARP - 1ULL) / WARP * TRIAL_GROUP,
                               .arguments = {BUFFER(listed), BUFFER(bytes), BUFFER(reordered)}});
    trial_launch(trial,
                 &(launch){"match", pieces.count,
                           .arguments = {BUFFER(listed), BUFFER(reorders ? reordered : bytes),
                                         NUMBER(reorders ? WARP : 1), BUFFER(moves),
                                         BUFFER(endings), BUFFER(found)}});
    return trial_read(trial, found, text->size * sizeof(uint32_t));
}

static int compare_patterns(const void *one, const void *other, void *bytes) {
    const piece *a = one, *b = other;
    int order = memcmp((uint8_t *)bytes + a->start, (uint8_t *)bytes + b->start,
                       a->length < b->length ? a->length : b->length);
    return order ? order : (a->length > b->length) - (a->length < b->length);
}

/* Of sorted patterns that agree before `step`, the first that has at least `byte` there. */
static uint32_t first_from(const lines *patterns, uint32_t low, uint32_t high, uint32_t step,
                           unsigned byte) {
    while (low < high) {
        uint32_t middle = low + (high - low) / 2;
        if (patterns->bytes[patterns->of[middle].start + step] < byte)
            low = middle + 1;
        else
            high = middle;
    }
    return low;
}

/* From each byte of the text, narrows the sorted patterns to those that still agree. Each that ends
 * is taken away from `found`, which must leave nothing. */
static bool check(trial *trial, const study_file *text, lines *patterns, uint32_t *found) {
    double matches = 0;
    for (size_t at = 0; at < text->size; at++)
        matches += found[at];
    trial_note(trial, "matches", matches);
    qsort_r(patterns->of, patterns->count, sizeof(piece), compare_patterns,
            (void *)patterns->bytes);
    for (size_t start = 0; start < text->size; start++) {
        if (start % CHECKED_AT_ONCE == 0 && !trial_goes_on(trial))
            return false;
        uint32_t low = 0, high = patterns->count;
        for (uint32_t step = 0; low < high && start + step < text->size; step++) {
            unsigned byte = text->bytes[start + step];
            low = first_from(patterns, low, high, step, byte);
            high = first_from(patterns, low, high, step, byte + 1);
            for (; low < high && patterns->of[low].length == step + 1; low++)
                found[start + step]--;
        }
        if (found[start] != 0)
            return false;
    }
    return true;
}

/* A blank at a pattern's end cannot be seen in its file, and may not be meant. */
static void describe(trial *trial, const study_file *text, const lines *patterns) {
    bool blank = false;
    for (uint32_t i = 0; i < patterns->count; i++)
        blank |= isblank(patterns->bytes[patterns->of[i].start + patterns->of[i].length - 1]) != 0;
    input_describe(trial, trial->request->text.name, "%s, %s patterns%s",
                   report_spell((double)text->size, UNIT_BYTES).text,
                   report_spell(patterns->count, UNIT_COUNT).text,
                   blank ? " (some end in a blank, which must match too)" : "");
}

static bool run_match(trial *trial) {
    study_file text = trial->request->text, list = trial->request->patterns;
    if (!text.name) {
        bool even = trial->workload->shape != WEIR_KRONECKER;
        text = make_text(trial, trial_scaled(trial, USUAL_TEXT), EVEN_LINE, even ? 0 : 4096);
        list = make_text(trial, 6 * USUAL_PATTERNS, 6, 12);
    }
    if (trial->status != WEIR_OK)
        return false;
    lines patterns = read_patterns(trial, &list);
    describe(trial, &text, &patterns);
    uint32_t *found = find_on_device(trial, &text, &patterns);
    return found && check(trial, &text, &patterns, found);
}

const study match_study = {
    "match",
    "string matching, with the text partitioned and reordered",
    "An automaton finds every pattern in one pass. lines has a work item for each line. "
    "Partitioning cuts the text into equal, overlapping pieces. Reordering interleaves a warp's "
    "pieces so that its reads coalesce, and its cycles include doing so.",
    INPUT_TEXT,
    .portable = true,
    .workloads = {{"text", .run = run_match},
                  {"text-even", run_match, .shape = WEIR_UNIFORM, .built_in = true}},
    .variants = {{"lines", .way = MATCH_LINES},
                 {"partitioned", .way = MATCH_PARTITIONED},
                 {"reordered", .way = MATCH_REORDERED},
                 {"both", .way = MATCH_PARTITIONED | MATCH_REORDERED}},
    .columns = {{{"reordering_cycles", "cycles reordering", UNIT_COUNT}, "reorder", "cycles"},
                {.field = {"coalescing", "coalescing", UNIT_SHARE}},
                {.field = {"pieces", "pieces", UNIT_COUNT}},
                {.field = {"matches", "matches", UNIT_COUNT}}}};
